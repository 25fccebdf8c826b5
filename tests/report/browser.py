"""Chromium, as a reader of a report uses it. It can resolve no host."""

import json
import os
import shutil
from contextlib import contextmanager

import pandas as pd
from selenium import webdriver
from selenium.webdriver.common.by import By
from selenium.webdriver.support.wait import WebDriverWait

BROWSER, DRIVER = shutil.which("chromium"), shutil.which("chromedriver")
DESK, PHONE = 1280, 390
HEIGHT = 844

# Bokeh's own record of what it has drawn in a chart's element.
PLOT = """Bokeh.index.roots.find(
    (view) => view.model.renderers && document.querySelector(`[data-chart=${arguments[0]}]`).contains(view.el)
)"""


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

    def shown_days(self, chart):
        """The first and the last moment on a chart's x axis."""
        return list(pd.to_datetime(self.plot(chart, "[view.model.x_range.start, view.model.x_range.end]"), unit="ms"))

    def shown_heights(self, chart):
        return self.plot(chart, "[view.model.y_range.start, view.model.y_range.end]")

    def place_of(self, chart, day):
        """Where a day is on the screen, half way up a chart."""
        left = f"view.frame.x_scale.compute({pd.Timestamp(day).timestamp() * 1000})"
        box = self.plot(chart, f"[{left}, view.el.getBoundingClientRect().toJSON()]")
        return {"x": box[1]["left"] + box[0], "y": box[1]["top"] + box[1]["height"] / 2}

    def point_at(self, place):
        if self.is_phone:
            self.touch([place])
        else:
            self.send("Input.dispatchMouseEvent", {"type": "mouseMoved", **place})

    def touch(self, *steps):
        """Each step is where the fingers are."""
        for number, fingers in enumerate(steps):
            self.send(
                "Input.dispatchTouchEvent", {"type": "touchMove" if number else "touchStart", "touchPoints": fingers}
            )
        self.send("Input.dispatchTouchEvent", {"type": "touchEnd", "touchPoints": []})

    def drag(self, place, right=0, down=0):
        path = [{"x": place["x"] + right * step / 8, "y": place["y"] + down * step / 8} for step in range(9)]
        if self.is_phone:
            return self.touch(*([each] for each in path))
        kinds = ["mousePressed", *["mouseMoved"] * 8, "mouseReleased"]
        for kind, each in zip(kinds, [*path, path[-1]], strict=True):
            self.send(
                "Input.dispatchMouseEvent", {"type": kind, "button": "left", "buttons": 1, "clickCount": 1, **each}
            )

    def wheel(self, place, down, ctrl=False):
        turn = {"type": "mouseWheel", "deltaX": 0, "deltaY": down, "modifiers": 2 * ctrl}
        self.send("Input.dispatchMouseEvent", turn | place)

    def zoom_in(self, place):
        if not self.is_phone:
            return self.wheel(place, -240, ctrl=True)
        spreads = range(20, 80, 10)
        self.touch(
            *([place | {"x": place["x"] + side * spread, "id": side + 1} for side in (-1, 1)] for spread in spreads)
        )

    def type(self, selector, text):
        box = self.reach(selector)
        box.send_keys("\ue009a\ue000\ue003", text)  # select all, and delete

    def faults(self):
        """All that the console has said, and every request but those for a page itself, since the last call."""
        events = [json.loads(entry["message"])["message"] for entry in self.driver.get_log("performance")]
        sent = [event["params"] for event in events if event["method"] == "Network.requestWillBeSent"]
        urls = [each["request"]["url"] for each in sent if each["documentURL"].startswith("file:")]
        requests = [url for url in urls if not url.startswith("data:") and not url.endswith(".html")]
        return [*self.driver.get_log("browser"), *requests]
