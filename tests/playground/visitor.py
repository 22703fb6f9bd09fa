"""A browser tab on the playground, and everything that went wrong in it."""

import json
import os
import shlex
from urllib.parse import urlencode

import pytest

REPORT_VIOLATIONS = """addEventListener("securitypolicyviolation",
    (event) => console.error("CSP violation:", event.violatedDirective, event.blockedURI))"""

# Nothing is loading, and the text on screen is not waiting for a token, unless it never will come.
SETTLED = """() => new Promise((resolve, reject) => {
    const busy = "main[aria-busy=true],"
        + "main:has(#problem[hidden]) > :not([hidden]) [aria-busy=true]";
    const check = () => document.querySelector(busy) ? requestAnimationFrame(check) : resolve();
    check();
    setTimeout(() => reject(new Error("The page stayed busy.")), 30000);
})"""

MARKUP = "<img/src=x/onerror=alert(1)>"
# Tokens that break a careless page: markup, a key that JavaScript moves, and one that it swallows.
AWKWARD_TABLE = {
    "<s>": [["__proto__", 0.25], [MARKUP, 0.5], ["1984", 0.25]],
    "__proto__": [["</s>", 1]],
    MARKUP: [["__proto__", 0.5], ["1984", 0.5]],
    "1984": [["</s>", 1]],
}


def link_to(url, settings):
    if "table" in settings:
        settings["table"] = json.dumps(settings["table"])
    return f"{url}/#{urlencode(settings)}"


def give_up(why):
    """For want of a browser, a test skips, except in CI."""
    (pytest.fail if os.environ.get("CI", "").lower() == "true" else pytest.skip)(why)


class Visitor:
    def __init__(self, page):
        self.page = page
        self.url = None
        self.complaints = []
        self._expected = set()
        page.add_init_script(REPORT_VIOLATIONS)
        page.on("console", self._hear)
        page.on("pageerror", lambda error: self.complaints.append(str(error)))
        page.on("request", self._watch)

    def arrive(self, url):
        self.url, self.complaints, self._expected = url, [], set()
        self.page.set_viewport_size({"width": 1280, "height": 720})
        self.page.emulate_media(color_scheme="light")

    def leave(self):
        """Leave nothing behind for the next test, and give what went wrong."""
        complaints = list(self.complaints)
        self.page.unroute_all()
        self.page.evaluate("localStorage.clear(); sessionStorage.clear()")
        self.page.goto("about:blank")
        return complaints

    def expect_error(self, status):
        """Chromium logs each failed request as an error, even one that the page handles."""
        self._expected.add(f"status of {status}")

    def open(self, **settings):
        self.follow(link_to(self.url, settings))

    def follow(self, link):
        # A link that differs from the address only after the "#" would load nothing.
        self.page.goto(link.replace("/#", "/?new#", 1))
        self.settle()

    def settle(self):
        # Asked at each frame, where `expect` would sleep for a tenth of a second and more.
        self.page.evaluate(SETTLED)

    def reload(self):
        self.page.reload()
        self.settle()

    def choose(self, label, menu="#model"):
        self.page.locator(menu).select_option(label=label)
        self.settle()

    def hold(self, path):
        """Keep a route's replies back, as a slow server would, until the result is called."""
        held = []
        self.page.route(f"**{path}", lambda route: held.append(route))

        def release():
            for route in held:
                route.continue_()
            self.page.unroute(f"**{path}")
            self.settle()

        return release

    def drop(self, path):
        self._expected.add("net::ERR_FAILED")
        self.page.route(f"**{path}", lambda route: route.abort())

    def download(self, kind="JSON"):
        with self.page.expect_download() as started:
            self.press(f"Download {kind}")
        text = started.value.path().read_text(encoding="utf-8")
        return json.loads(text) if kind == "JSON" else text

    def press(self, name):
        self.page.get_by_role("button", name=name, exact=True).click()
        self.settle()

    def enter(self, label, text):
        field = self.page.get_by_label(label, exact=True).locator("visible=true")
        field.fill(text)
        field.blur()
        self.settle()

    def texts(self, selector):
        return self.page.locator(selector).all_text_contents()

    def text(self, selector):
        return self.page.locator(selector).text_content()

    @property
    def written(self):
        return self.texts("#sentence button")

    @property
    def request(self):
        """The body in the curl line."""
        return json.loads(shlex.split(self.text("#curl"))[-1])

    @property
    def chosen_model(self):
        return self.text("#model option:checked")

    def _hear(self, message):
        expected = any(words in message.text for words in self._expected)
        if message.type == "error" and not expected:
            self.complaints.append(message.text)

    def _watch(self, request):
        if not request.url.startswith((f"{self.url}/", "data:", "blob:")):
            self.complaints.append(f"A request left the server: {request.url}")
