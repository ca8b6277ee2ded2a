"""index.html in headless Chromium, which must be on PATH."""

import shutil

import pytest
from playwright.sync_api import sync_playwright

from tests.browser.fleet import audit_with_baseline, place_oddities
from tests.jobs import run_steps
from tests.support import place_model

QUIET = ["--disable-background-networking", "--disable-component-update", "--disable-sync", "--disable-quic"]


@pytest.fixture(scope="session")
def context():
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium") or "chromium", args=QUIET)
        yield browser.new_context(offline=True, permissions=["clipboard-read", "clipboard-write"])


@pytest.fixture
def opened(context):
    """Open a report offline, in a new tab. Any dialog, script error or request for another file fails the test."""
    events = []

    def open_report(folder, view=""):
        page, address = context.new_page(), (folder / "index.html").as_uri()
        page.on("dialog", events.append)
        page.on("pageerror", events.append)
        page.on("request", lambda request: request.url.startswith(address) or events.append(request))
        page.goto(f"{address}#{view}" if view else address)
        return page

    yield open_report
    for page in context.pages:
        page.close()
    assert events == []


@pytest.fixture(scope="session")
def audit(tmp_path_factory):
    """The report's folder, and the run."""
    home = tmp_path_factory.mktemp("audit")
    return home / "report", audit_with_baseline(home)


@pytest.fixture(scope="session")
def conversion(tmp_path_factory):
    home = tmp_path_factory.mktemp("conversion")
    place_oddities(home / "in")
    for case in ("3.0.0/model_mlp", "3.3.1/model_mlp", "3.0.0/cast_float16"):
        place_model(home / "in" / case, case)
    return home / "report", run_steps(home, target="3.3.1")
