"""A worker that crashes, hangs or swells costs one document."""

import os
import threading
from contextlib import closing
from dataclasses import replace

import psutil
import pytest

from tests.extraction.conftest import PLUGIN
from tests.helpers import wait_for
from tests.store.filling import fetched
from tests.web import table
from warehouse_crawler.core.processes import Limits
from warehouse_crawler.extraction.intake import Intake
from warehouse_crawler.extraction.toolkit import Toolkit
from warehouse_crawler.store.warehouse import Warehouse

pytestmark = pytest.mark.usefixtures("real_children")


@pytest.fixture
def warehouse(store):
    with Warehouse(store.folder, create=True) as opened:
        yield opened


@pytest.fixture
def endless(tmp_path):
    """A document whose reader waits for ever."""
    os.mkfifo(tmp_path / "pipe.csv")
    return tmp_path / "pipe.csv"


def workers():
    return [p for p in psutil.Process().children() if "extraction.child" in " ".join(p.cmdline())]


def outcome(warehouse, limits, content, meanwhile=None):
    stuck = fetched(warehouse, "http://example.org/stuck.csv")
    after = fetched(warehouse, "http://example.org/after.csv", table().body)
    with closing(Intake(warehouse, Toolkit([]), limits, 1)) as intake:
        first, second = intake.submit(stuck, content), intake.submit(after)
        threading.Thread(target=meanwhile).start()
        (problem,), reading = first.result(60).problems, second.result(60)
    assert not workers()
    assert problem.kind == "crashed"
    return problem.message, sum(part.count for part in reading.parts)


def test_a_killed_worker(warehouse, endless):
    message, tuples = outcome(warehouse, Limits(), endless, lambda: wait_for(workers)[0].kill())
    assert "ended with status -9" in message
    assert tuples == 2


def test_a_hung_worker(warehouse, endless):
    message, tuples = outcome(warehouse, Limits(seconds=5), endless)
    assert "more than 5 s" in message
    assert tuples == 2


def test_a_worker_past_its_memory(warehouse, endless):
    assert "more than 1 MB" in outcome(warehouse, Limits(megabytes=1), endless)[0]


def test_reextract_tries_a_lost_document_again(store, tmp_path):
    (tmp_path / "a.csv").write_bytes(table().body)
    assert "took more" in store("add", tmp_path / "a.csv", "--max-memory", 1, status=1).err
    store("reextract")
    assert store.column("select count(*) from tuples") == [2]
    assert store.sql("select * from problems") == []


def test_a_worker_ends_when_its_parent_is_killed(store, tmp_path):
    (tmp_path / "hangs.csv").write_bytes(table().body)
    environment = os.environ | {"PYTHONPATH": str(PLUGIN)}
    with store.start("add", "hangs.csv", "--extractors=unruly", env=environment) as parent:
        (worker,) = wait_for(psutil.Process(parent.pid).children)
        wait_for(lambda: worker.num_threads() > 1)
        parent.kill()

    def has_ended():
        try:
            return worker.status() == psutil.STATUS_ZOMBIE
        except psutil.NoSuchProcess:
            return True

    assert wait_for(has_ended, 20)


def test_a_page_with_no_table_is_marked_as_read_without_a_worker(warehouse):
    body = b"<!DOCTYPE html><p>No figures here.</p>"
    version = replace(fetched(warehouse, "http://example.org/", body), role="page", type="html")
    with closing(Intake(warehouse, Toolkit(), Limits(60, 4000), 1)) as intake:
        for content in (body, None):  # as it arrives, and from the archive
            reading = intake.submit(version, content).result()
            assert (list(reading.extractors), reading.problems) == (["tables"], [])
        assert not workers()
