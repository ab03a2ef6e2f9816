"""Pages in a headless Chromium. `with Browser() as browser: browser.check(page)` fails unless the page is sound."""

import base64
import json
import os
import shutil
from pathlib import Path
from typing import Any

from selenium import webdriver
from selenium.webdriver.chrome.service import Service

FLAGS = ["--headless", "--disable-gpu", "--disable-quic", "--no-first-run", "--disable-background-networking",
         "--disable-component-update", "--disable-sync", "--disable-dev-shm-usage",
         "--host-resolver-rules=MAP * ~NOTFOUND"]
FAULTS = (Path(__file__).parent / "browser_faults.js").read_text()


class Browser:
    def __init__(self) -> None:
        chromium, driver = shutil.which("chromium"), shutil.which("chromedriver")
        assert chromium and driver, "Chromium is not installed: run tools/packages test"
        options = webdriver.ChromeOptions()
        options.binary_location = chromium
        for flag in FLAGS + ["--no-sandbox"] * (os.geteuid() == 0):
            options.add_argument(flag)
        options.set_capability("goog:loggingPrefs", {"browser": "ALL", "performance": "ALL"})
        self.driver = webdriver.Chrome(service=Service(driver), options=options)

    def __enter__(self) -> "Browser":
        return self

    def __exit__(self, *_: object) -> None:
        self.driver.quit()

    def run(self, script: str) -> Any:
        return self.driver.execute_script(script)

    def view(self, width: int, scheme: str = "light") -> None:
        self.driver.execute_cdp_cmd("Emulation.setDeviceMetricsOverride",
                                    {"width": width, "height": 900, "deviceScaleFactor": 1, "mobile": width < 600})
        self.driver.execute_cdp_cmd("Emulation.setEmulatedMedia",
                                    {"features": [{"name": "prefers-color-scheme", "value": scheme}]})

    def open(self, page: Path) -> list[str]:
        """Returns what the page wrote to the console, and all else that it asked for."""
        self.driver.get("about:blank")
        for log in ("browser", "performance"):
            self.driver.get_log(log)
        self.driver.get(page.as_uri())
        events = [json.loads(entry["message"])["message"] for entry in self.driver.get_log("performance")]
        urls = [event["params"]["request"]["url"] for event in events if event["method"] == "Network.requestWillBeSent"]
        assert page.as_uri() in urls
        return ([f"console: {entry['message']}" for entry in self.driver.get_log("browser")] +
                [f"request: {url}" for url in urls if url != page.as_uri() and not url.startswith("data:")])

    def faults(self, page: Path) -> list[str]:
        """On a phone and on a desktop, each in light and in dark."""
        found = self.open(page)
        for width in (400, 1400):
            for scheme in ("light", "dark"):
                self.view(width, scheme)
                found += [f"{width} {scheme}: {fault}" for fault in self.driver.execute_script(FAULTS, width, scheme)]
        return found

    def check(self, page: Path) -> None:
        faults = self.faults(page)
        assert not faults, "\n".join(faults)

    def picture(self) -> bytes:
        """The whole page, as a PNG."""
        shot = self.driver.execute_cdp_cmd("Page.captureScreenshot", {"captureBeyondViewport": True})
        return base64.b64decode(shot["data"])
