import os

import pytest

from fixtures.demo import build
from tests.helpers import MODELS, Store, run
from tests.web import Web


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport(item, call):
    """CI installs every server and program, so there a skip means a broken set-up."""
    report = yield
    if report.skipped and os.environ.get("WAREHOUSE_TESTS_NO_SKIPS"):
        report.outcome, report.longrepr = "failed", f"skipped in CI: {report.longrepr}"
    return report


@pytest.fixture
def web():
    with Web() as server:
        yield server


@pytest.fixture
def store(tmp_path):
    return Store(tmp_path / "warehouse")


@pytest.fixture(scope="session")
def demo_site(tmp_path_factory):
    return build.build(tmp_path_factory.mktemp("demo") / "site")


@pytest.fixture(scope="session")
def demo(tmp_path_factory, demo_site):
    """The demo, crawled by `scrapy crawl site`. Tests only read it."""
    folder = tmp_path_factory.mktemp("crawled")
    crawled = Store(folder / "warehouse")
    crawled.feeds = {kind: folder / f"tuples.{kind}" for kind in ("jsonl", "json", "csv")}
    options = {"url": build.URL, "mirror": demo_site, "wrappers": MODELS}
    arguments = [f"-a{k}={v}" for k, v in (options | {"warehouse": crawled.folder}).items()]
    feeds = [f"-O{path}" for path in crawled.feeds.values()]
    crawled.done = run("scrapy", "crawl", "site", *arguments, *feeds)
    return crawled
