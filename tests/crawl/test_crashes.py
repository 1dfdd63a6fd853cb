import os
import random
import signal
import sqlite3
from contextlib import closing, suppress

import psutil
import pytest
from warcio.archiveiterator import ArchiveIterator

from tests.helpers import wait_for
from tests.revisions.test_pairing import NEW, OLD
from tests.web import Reply, Web, fill, page, table

SECTIONS = 120


def test_kills_at_random_moments_lose_and_double_nothing(web, store, tmp_path):
    fill(web, SECTIONS)
    moments, feed = random.Random(5), tmp_path / "out.jsonl"
    for number in (signal.SIGKILL, signal.SIGINT, signal.SIGKILL, signal.SIGKILL):
        goal = len(web.log) + moments.randrange(30, 70)
        with store.start("crawl", web.url, "--delay", 0) as crawl:
            wait_for(
                lambda goal=goal, crawl=crawl: len(web.log) >= goal or crawl.poll() is not None
            )
            os.killpg(crawl.pid, number)
        store("verify")
    store.crawl(web.url, "-O", feed)
    people = store.column("select fields['people'] from tuples where fields['code'] = '001'")
    assert sorted(map(int, people)) == list(range(SECTIONS))
    assert len(feed.read_text().splitlines()) == 2 * SECTIONS
    assert len(web.hits("/")) <= 2
    store("verify")
    for warc in (store.folder / "archive").iterdir():
        with warc.open("rb") as file:
            assert list(ArchiveIterator(file, check_digests="raise"))
    assert "killed" in store("status").out


def has_a_worker(crawl):
    with suppress(psutil.NoSuchProcess):
        return "extraction.child" in str(
            [p.cmdline() for p in psutil.Process(crawl.pid).children()]
        )


def test_ctrl_c_while_a_worker_starts_costs_no_document(web, store):
    fill(web, 1)
    with store.start("crawl", web.url, "--delay", 0) as crawl:
        wait_for(lambda: has_a_worker(crawl))
        os.killpg(crawl.pid, signal.SIGINT)
        crawl.communicate()
    store.crawl(web.url)
    assert store.sql("from problems") == []
    assert store.column("select count(*) from tuples") == [2]


@pytest.fixture
def crawling(web, store):
    """A slow crawl that has made its first commit, and has minutes to go."""
    fill(web, 10 * SECTIONS)
    with store.start("crawl", web.url, "--delay", 0.1) as crawl:
        wait_for(lambda: len(web.log) > 25)
        yield crawl
        crawl.terminate()


def test_during_a_crawl_queries_work_its_site_is_locked_and_others_are_not(crawling, web, store):
    assert wait_for(store.file_names)
    assert "running" in store("status").out
    assert "already being crawled" in store.crawl(web.url + "s1", status=1).err
    with Web() as other:
        other.routes |= {"/": page("other.csv"), "/other.csv": table()}
        store.crawl(other.url)
    assert "other.csv" in store.file_names()
    assert crawling.poll() is None


def test_a_kill_in_the_final_indexing_costs_no_request_and_hides_no_change(web, store, tmp_path):
    def crawl(*options):
        before = len(web.log)
        store.crawl(web.url, *options)
        return [hit.path for hit in web.log[before:]]

    def leave_as_a_kill_does(statement):
        with closing(sqlite3.connect(store.folder / "catalogue.sqlite")) as db, db:
            db.execute(statement)

    web.routes |= {"/": page("a.csv"), "/a.csv": Reply(OLD.encode(), "text/csv")}
    crawl()
    # A recrawl that dies before its first commit has yet to begin.
    leave_as_a_kill_does(
        "insert into crawls (site, round, options, started_at) "
        "select site, 2, options, started_at from crawls"
    )
    web.routes["/a.csv"] = Reply(NEW.encode(), "text/csv")
    assert "/a.csv" in crawl()

    leave_as_a_kill_does("update crawls set outcome = null where round = 2")
    feed, log = tmp_path / "out.jsonl", tmp_path / "log"
    assert crawl("-O", feed, "-s", "LOG_LEVEL=INFO", "-s", f"LOG_FILE={log}") == []
    assert len(feed.read_text().splitlines()) == store.column("select count(*) from tuples")[0]
    assert "'storage/documents': 1," in log.read_text()  # the page has nothing to give again
    assert [each["change"] for each in store.records("changes")] == ["revised"]
    assert "/a.csv" in crawl()
    assert store.records("changes") == []
