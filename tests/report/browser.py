"""Chromium, as a reader of a report uses it. It can resolve no host."""

import os
import shutil
from contextlib import contextmanager

from selenium import webdriver
from selenium.webdriver.common.by import By
from selenium.webdriver.support.wait import WebDriverWait

BROWSER, DRIVER = shutil.which("chromium"), shutil.which("chromedriver")
DESK, PHONE = 1280, 390
HEIGHT = 844

# Bokeh's own record of what it has drawn in a chart's element.
PLOT = "Bokeh.index.roots.find((view) => document.querySelector(`[data-chart=${arguments[0]}]`).contains(view.el))"


@contextmanager
def chromium(profile):
    options = webdriver.ChromeOptions()
    options.binary_location = BROWSER
    flags = ["headless", "disable-gpu", "disable-background-networking", "disable-component-update"]
    flags += ["host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1, EXCLUDE localhost"]
    if hasattr(os, "geteuid") and os.geteuid() == 0:
        flags.append("no-sandbox")  # Chromium does not start as root otherwise
    for flag in [*flags, f"user-data-dir={profile}"]:
        options.add_argument(f"--{flag}")
    options.set_capability("goog:loggingPrefs", {"browser": "ALL", "performance": "ALL"})
    with webdriver.Chrome(options, webdriver.ChromeService(DRIVER)) as driver:
        yield driver


class Reader:
    def __init__(self, driver, width, scheme="light"):
        self.driver, self.is_phone = driver, width == PHONE
        self.send = driver.execute_cdp_cmd
        screen = {"width": width, "height": HEIGHT, "deviceScaleFactor": 1, "mobile": self.is_phone}
        self.send("Emulation.setDeviceMetricsOverride", screen)
        self.send("Emulation.setTouchEmulationEnabled", {"enabled": self.is_phone})
        self.prefer(scheme)

    def prefer(self, scheme):
        self.send("Emulation.setEmulatedMedia", {"features": [{"name": "prefers-color-scheme", "value": scheme}]})

    def open(self, page):
        self.driver.get("about:blank")
        self.driver.get(page.resolve().as_uri())
        self.wait(lambda: self.find("#day input").get_property("value"))

    def wait(self, is_so):
        return WebDriverWait(self.driver, 30, 0.05).until(lambda _: is_so())

    def run(self, script, *arguments):
        return self.driver.execute_script(script, *arguments)

    def find(self, selector):
        return self.driver.find_element(By.CSS_SELECTOR, selector)

    def texts(self, selector):
        return self.run("return [...document.querySelectorAll(arguments[0])].map((each) => each.textContent)", selector)

    def reach(self, selector):
        element = self.find(selector)
        self.run("arguments[0].scrollIntoView({block: 'center'})", element)
        return element

    def click(self, selector):
        self.reach(selector).click()

    def plot(self, chart, expression):
        """Something of a chart's Bokeh `view`, once it is drawn."""
        self.reach(f"[data-chart={chart}] .plot")
        self.wait(lambda: self.run(f"return {PLOT}?.has_finished()", chart))
        return self.run(f"const view = {PLOT}; return {expression}", chart)
