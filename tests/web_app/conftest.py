import shutil

import pytest
from playwright.sync_api import expect, sync_playwright

from tests.helpers import Store
from tests.web_app.serving import serving

expect.set_options(timeout=60_000)


@pytest.fixture(scope="session")
def app(demo, tmp_path_factory):
    """The app, on a copy of the crawled demo."""
    folder = shutil.copytree(demo.folder, tmp_path_factory.mktemp("app") / "warehouse")
    with serving(Store(folder)) as served:
        yield served


@pytest.fixture
def empty_app(store):
    with serving(store) as served:
        yield served


@pytest.fixture(scope="module")
def browser():
    if not (chromium := shutil.which("chromium")):
        pytest.skip("needs chromium on PATH")
    here_only = "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=chromium, args=[here_only])


@pytest.fixture
def tab(browser):
    errors = []
    with browser.new_context(locale="en-GB") as context:
        page = context.new_page()
        page.set_default_timeout(60_000)
        page.on("pageerror", lambda error: errors.append(error))
        yield page
    assert not errors
