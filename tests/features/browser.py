"""Headless Chromium, for the HTML report. As a command, it prints the CPU seconds that a page takes to open."""

import contextlib
import json
import os
import shutil
import sys
from pathlib import Path

from selenium import webdriver
from selenium.webdriver.chrome.service import Service
from selenium.webdriver.common.by import By

FLAGS = ["--headless", "--disable-gpu", "--disable-quic", "--no-first-run", "--disable-background-networking",
         "--disable-component-update", "--disable-sync", "--disable-dev-shm-usage", "--hide-scrollbars",
         "--host-resolver-rules=MAP * ~NOTFOUND"]


class Browser:
    def __init__(self, has_webgl=False):
        options = webdriver.ChromeOptions()
        options.binary_location = shutil.which("chromium")
        for flag in FLAGS + (["--no-sandbox"] if os.geteuid() == 0 else []):
            options.add_argument(flag)
        if has_webgl:
            options.add_argument("--enable-unsafe-swiftshader")
        options.set_capability("goog:loggingPrefs", {"browser": "ALL", "performance": "ALL"})
        self.driver = webdriver.Chrome(service=Service(shutil.which("chromedriver")), options=options)
        self.pages = set()
        self.driver.get("about:blank")
        self.complaints()  # Those of the browser's own first page.

    def close(self):
        self.driver.quit()

    def emulate(self, width=1280, height=900, scheme="light"):
        self.driver.execute_cdp_cmd("Emulation.setDeviceMetricsOverride",
                                    {"width": width, "height": height, "deviceScaleFactor": 1, "mobile": False})
        self.driver.execute_cdp_cmd("Emulation.setEmulatedMedia",
                                    {"features": [{"name": "prefers-color-scheme", "value": scheme}]})

    def load(self, path):
        self.pages.add(path.as_uri())
        self.driver.get(path.as_uri())

    def open(self, path, **emulation):
        self.emulate(**emulation)
        self.load(path)
        self.settle()

    def settle(self):
        """Waits until what has changed is drawn."""
        self.driver.execute_async_script("requestAnimationFrame(() => requestAnimationFrame(arguments[0]))")

    def complaints(self):
        """Console messages, and requests for anything but the pages themselves, since the last call."""
        events = (json.loads(entry["message"])["message"] for entry in self.driver.get_log("performance"))
        urls = [event["params"]["request"]["url"] for event in events if event["method"] == "Network.requestWillBeSent"]
        console = [entry["message"] for entry in self.driver.get_log("browser")]
        return console + [url for url in urls if url.partition("?")[0] not in self.pages and url != "data:,"]

    def evaluate(self, expression, *arguments):
        return self.driver.execute_script(f"return {expression}", *arguments)

    def find(self, selector, text=None):
        """The first match; with text, the first that has exactly that text. It is scrolled into view."""
        found = self.driver.find_elements(By.CSS_SELECTOR, selector)
        element = found[0 if text is None else self.texts(selector).index(text)]
        self.evaluate("arguments[0].scrollIntoView({block: 'center'})", element)
        return element

    def texts(self, selector):
        return self.evaluate("[...document.querySelectorAll(arguments[0])].map(e => e.textContent)", selector)

    def table(self, selector):
        """The rows on show, as dictionaries by heading."""
        # In one call, since the page may fill the table between two.
        headings, cells = self.evaluate("['th', 'td'].map(tag => [...document.querySelectorAll(`${arguments[0]} ${tag}`)]"
                                        ".map(e => e.textContent))", selector)
        return [dict(zip(headings, cells[at:at + len(headings)])) for at in range(0, len(cells), len(headings) or 1)]


def seconds_to_open(page):
    """Of the page's own thread, until all is drawn."""
    with contextlib.closing(Browser()) as browser:
        browser.driver.execute_cdp_cmd("Performance.enable", {"timeDomain": "threadTicks"})
        browser.open(page)
        metrics = browser.driver.execute_cdp_cmd("Performance.getMetrics", {})["metrics"]
        return next(metric["value"] for metric in metrics if metric["name"] == "TaskDuration")


if __name__ == "__main__":
    print(seconds_to_open(Path(sys.argv[1]).resolve()))
