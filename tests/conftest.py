import compileall
import gc
import json
import os

import pytest
from filelock import FileLock

from fixtures.demo import build
from tests.forks import fork_children
from tests.helpers import MODELS, ROOT, Done, Store, run
from tests.web import Web
from warehouse_crawler.core import processes

NEW_PYTHON = processes._start


def pytest_sessionstart():
    """Under PYTHONDONTWRITEBYTECODE, each of the many processes would compile the package anew."""
    compileall.compile_dir(ROOT / "warehouse_crawler", quiet=2)


def pytest_collection_finish():
    """Spare the garbage collector from searching every imported library, time after time."""
    gc.freeze()


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport(item, call):
    """CI installs every server and program, so there a skip means a broken set-up."""
    report = yield
    if report.skipped and os.environ.get("WAREHOUSE_TESTS_NO_SKIPS"):
        report.outcome, report.longrepr = "failed", f"skipped in CI: {report.longrepr}"
    return report


@pytest.fixture(scope="session", autouse=True)
def forked_children():
    with pytest.MonkeyPatch.context() as patch:
        fork_children(patch.setattr)
        yield


@pytest.fixture
def real_children(monkeypatch):
    """Start this process's workers as users get them, each in a new Python."""
    monkeypatch.setattr(processes, "_start", NEW_PYTHON)


@pytest.fixture
def web():
    with Web() as server:
        yield server


@pytest.fixture
def store(tmp_path):
    return Store(tmp_path / "warehouse")


@pytest.fixture(scope="session")
def run_folder(tmp_path_factory):
    """A folder for this run, which all of xdist's workers share."""
    own = tmp_path_factory.getbasetemp()
    return own.parent if "PYTEST_XDIST_WORKER" in os.environ else own


@pytest.fixture(scope="session")
def demo_site(run_folder):
    site = run_folder / "demo" / "site"
    with FileLock(run_folder / "demo-site.lock"):
        return site if site.exists() else build.build(site)


@pytest.fixture(scope="session")
def demo(run_folder, demo_site):
    """The demo, crawled once by `scrapy crawl site`. Tests only read it."""
    folder = run_folder / "crawled"
    folder.mkdir(exist_ok=True)
    crawled, done = Store(folder / "warehouse"), folder / "done.json"
    crawled.feeds = {kind: folder / f"tuples.{kind}" for kind in ("jsonl", "json", "csv")}
    options = {"url": build.URL, "mirror": demo_site, "wrappers": MODELS}
    arguments = [f"-a{k}={v}" for k, v in (options | {"warehouse": crawled.folder}).items()]
    feeds = [f"-O{path}" for path in crawled.feeds.values()]
    with FileLock(folder / "lock"):
        if not done.exists():
            done.write_text(json.dumps(vars(run("scrapy", "crawl", "site", *arguments, *feeds))))
    crawled.done = Done(**json.loads(done.read_text()))
    return crawled
