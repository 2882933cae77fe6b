"""A server of our own on a free loopback port, and a user of its page in Chromium."""

import os
import re
import shutil
import subprocess
import sys
from contextlib import contextmanager
from pathlib import Path
from urllib.parse import urlsplit

import numpy as np
from playwright.sync_api import expect, sync_playwright

from infocore.figures.network.routes import resampled

PATIENCE = 90_000  # milliseconds; the first analysis may have to compile its kernels
expect.set_options(timeout=PATIENCE)

_MODEL = "Bokeh.documents[0].get_model_by_name"
_ON_SCREEN = f"""([x, y]) => {{
    const view = Bokeh.index.find_one({_MODEL}("network")), box = view.el.getBoundingClientRect()
    return [box.left + view.frame.x_scale.compute(x), box.top + view.frame.y_scale.compute(y)]
}}"""


@contextmanager
def served(log, *arguments, python=sys.executable):
    """The address of `infocore serve ARGUMENTS`, which writes its errors to the file `log`."""
    command = [Path(python).with_name("infocore"), "serve", "--port", "0", *map(str, arguments)]
    with (
        log.open("w") as errors,
        subprocess.Popen(command, stdout=subprocess.PIPE, stderr=errors, text=True) as server,
    ):
        try:
            address = re.search(r"http://\S+", server.stdout.readline())
            assert address, log.read_text()
            yield address[0]
        finally:
            server.terminate()


def our_errors(log):
    """Our own lines in a server's tracebacks. Tornado logs one of its own if a tab closes in mid-message."""
    return re.findall(r'File "[^"]*/(?:dashboard|infocore)/[\w/]+\.py.*', log)


@contextmanager
def chromium():
    names = (os.environ.get("INFOCORE_CHROMIUM"), "chromium", "chromium-browser", "google-chrome")
    path = next(filter(None, (shutil.which(name) for name in names if name)), None)
    assert path, "Chromium was not found. Put it on PATH, or its path in INFOCORE_CHROMIUM."
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=path)


class User:
    """One tab. `faults` gathers the errors that the page logs and its requests to other hosts."""

    def __init__(self, browser, address):
        self.page = page = browser.new_page(viewport={"width": 1366, "height": 768})
        self.faults = []
        page.set_default_timeout(PATIENCE)
        page.on("pageerror", lambda error: self.faults.append(str(error)))
        page.on("console", lambda entry: entry.type == "error" and self.faults.append(entry.text))
        page.route(lambda url: urlsplit(url).netloc != urlsplit(address).netloc, self._refuse)
        self.evidence = page.locator(".link-evidence h2")
        self.summary = page.locator(".summary")
        self.title = page.locator(".network-title h2")
        page.goto(address)
        expect(self.evidence).to_contain_text("→")
        self.until(lambda: self.links() and self.column("lags", "y"))

    def _refuse(self, route):
        self.faults.append(route.request.url)
        route.abort()

    def column(self, source, name):
        """A column of one of the page's data sources."""
        plain = "value => ArrayBuffer.isView(value) ? Array.from(value) : value"
        return self.page.evaluate(f"Array.from({_MODEL}('{source}').data['{name}'], {plain})")

    def until(self, condition):
        """Wait for what is drawn on a canvas, which follows the page's words by a moment."""
        for _ in range(PATIENCE // 50):
            if condition():
                return
            self.page.wait_for_timeout(50)
        raise AssertionError("The page never came to the expected state.")

    def links(self):
        ends = self.page.evaluate(f"[{_MODEL}('links').data.source, {_MODEL}('links').data.target]")
        return list(zip(*ends, strict=True))

    def link_place(self, link, panel=0):
        self.until(lambda: link in self.links())
        row = [row for row, each in enumerate(self.links()) if each == link][panel]
        path = np.transpose([self.column("links", axis)[row] for axis in ("xs", "ys")])
        return self.page.evaluate(_ON_SCREEN, resampled(path, 3)[1].tolist())

    def shape_place(self, tip, panel=0):
        """Where the node or the cell is whose tooltip starts with `tip`."""
        row = [row for row, text in enumerate(self.column("shapes", "tip")) if text.startswith(tip)][panel]
        outline = (self.column("shapes", axis)[row] for axis in ("xs", "ys"))
        return self.page.evaluate(_ON_SCREEN, [(min(values) + max(values)) / 2 for values in outline])

    def click_link(self, link):
        self.page.mouse.click(*self.link_place(link))

    def press(self, name):
        self.page.get_by_role("button", name=name, exact=True).click()

    def _control(self, label):
        labelled = self.page.locator("label", has_text=label)
        return self.page.locator(".MuiFormControl-root", has=labelled).first

    def field(self, label):
        return self._control(label).locator("input")

    def enter(self, label, text):
        self.field(label).fill(text)
        self.field(label).press("Enter")

    def choose(self, label, option):
        self._control(label).get_by_role("combobox").click()
        self.page.get_by_role("menuitem", name=option).first.click()
        expect(self.page.get_by_role("menuitem")).to_have_count(0)

    def upload(self, *paths):
        self.press("Open files")
        self.page.locator("input[type=file]").set_input_files(paths)

    def download(self, button):
        with self.page.expect_download() as waiting:
            self.press(button)
        return Path(waiting.value.path()).read_bytes()

    def export(self, what=None, format=None):
        self.press("Export")
        if what:
            self.choose("What", what)
        if format:
            self.press(format)
        content = self.download("Download")
        self.close_dialog()
        return content

    def close_dialog(self):
        self.page.get_by_role("dialog").get_by_role("button").first.click()
        expect(self.page.get_by_role("dialog")).to_have_count(0)
