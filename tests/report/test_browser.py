import os
import shutil

import pytest
from selenium import webdriver
from selenium.webdriver.common.by import By

import rwma_backtest as rb
from tests.helpers import scripted, walk

BROWSER, DRIVER = shutil.which("chromium"), shutil.which("chromedriver")
pytestmark = pytest.mark.skipif(not (BROWSER and DRIVER), reason="Chromium is not installed")


@pytest.fixture
def browser(tmp_path):
    options = webdriver.ChromeOptions()
    options.binary_location = BROWSER
    flags = ["headless", "disable-gpu", "disable-background-networking", "disable-component-update"]
    flags += ["host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1, EXCLUDE localhost"]
    if hasattr(os, "geteuid") and os.geteuid() == 0:
        flags.append("no-sandbox")  # Chromium does not start as root otherwise
    for flag in [*flags, f"user-data-dir={tmp_path / 'profile'}"]:
        options.add_argument(f"--{flag}")
    options.set_capability("goog:loggingPrefs", {"browser": "ALL"})
    with webdriver.Chrome(options, webdriver.ChromeService(DRIVER)) as driver:
        yield driver


def first_name(browser):
    return browser.find_element(By.CSS_SELECTOR, "#board tbody td").text


def test_the_leaderboard_sorts_and_fits_a_phone(browser):
    result = rb.backtest(walk(), strategies=["default", scripted([1] * 600, "</script><b>x")])
    browser.get(result.report().html.resolve().as_uri())
    assert first_name(browser) == result.experts.total_return.idxmax()
    browser.find_element(By.XPATH, "//table[@id='board']//button[.='Trades']").click()
    assert result.experts.trades[first_name(browser)] == result.experts.trades.max()
    browser.find_element(By.ID, "filter").send_keys("script")
    assert first_name(browser) == "</script><b>x"
    phone = {"width": 375, "height": 700, "deviceScaleFactor": 1, "mobile": True}
    browser.execute_cdp_cmd("Emulation.setDeviceMetricsOverride", phone)
    assert browser.execute_script("return document.documentElement.scrollWidth") <= 375
    assert browser.get_log("browser") == []


def test_a_portfolio_links_to_its_symbols(browser):
    browser.get(rb.backtest({"Nestlé": walk()}).report().html.resolve().as_uri())
    browser.find_element(By.LINK_TEXT, "Nestlé").click()
    assert browser.find_element(By.TAG_NAME, "h1").text == "Nestlé"
    assert browser.get_log("browser") == []
