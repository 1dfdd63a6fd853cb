"""Each mistake or mishap gives one message and an exit status, under `scrapy crawl` too."""

import random
import resource
import signal
import socket
from functools import partial

import pytest

from tests.helpers import run
from tests.web import Reply, page
from warehouse_crawler.core.errors import UsageError
from warehouse_crawler.frontier.options import CrawlOptions


@pytest.mark.parametrize(
    ("name", "value", "said"),
    [
        ("budget", "many", "whole number"),
        ("budget_bytes", "5 pints", "500MB"),
        ("policy", "aeur", "Did you mean auer?"),
        ("types", "csv,xslx", "Did you mean"),
        ("allow", "(", "regular expression"),
        ("delay", "-1", "seconds"),
        ("extract", "maybe", "true or false"),
        ("url", "file:///etc/", "https://"),
    ],
)
def test_a_bad_value_is_named_with_what_to_write(name, value, said):
    with pytest.raises(UsageError) as refusal:
        CrawlOptions.read({name: value})
    assert str(refusal.value).startswith(f"{name}=")
    assert said in str(refusal.value)


@pytest.mark.parametrize(
    ("argument", "said"),
    [
        ("-abugdet=5", "Did you mean budget?"),
        ("-awrappers=nowhere.json", "no wrapper"),
        ("-amirror=nowhere", "nowhere"),
        ("-sWAREHOUSE_MAX_PAGE_BYTE=1", "Did you mean WAREHOUSE_MAX_PAGE_BYTES?"),
        ("-Otuples.pickle", "cannot be written as pickle"),
    ],
)
def test_wrong_usage_is_refused_before_any_request(web, store, argument, said):
    given = f"-aurl={web.url}", f"-awarehouse={store.folder}", argument
    done = run("scrapy", "crawl", "site", *given, status=2)
    assert said in done.err
    assert len(done.err.splitlines()) == 1
    assert not web.log
    assert not store.folder.exists()


def test_with_nothing_to_crawl_it_shows_what_to_type():
    assert "make demo" in run("scrapy", "crawl", "site", status=2).err


def test_a_site_that_cannot_be_reached(store):
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        url = f"http://127.0.0.1:{closed.getsockname()[1]}/"
        given = f"-aurl={url}", f"-awarehouse={store.folder}", "-adelay=0"
        done = run("scrapy", "crawl", "site", *given, status=1)
    assert done.err.count("error:") == 1
    assert "connection was refused" in done.err


@pytest.mark.parametrize(
    ("routes", "said"),
    [
        ({}, "HTTP 404"),
        ({"/": Reply(status=500)}, "HTTP 500"),
        ({"/robots.txt": Reply(b"User-agent: *\nDisallow: /", "text/plain")}, "robots.txt forbids"),
    ],
)
def test_a_start_page_that_cannot_be_had(web, store, routes, said):
    web.routes |= routes
    assert said in store.crawl(web.url, status=1).err.splitlines()[-1]


def limit_files_to(size):
    signal.signal(signal.SIGXFSZ, signal.SIG_IGN)
    resource.setrlimit(resource.RLIMIT_FSIZE, (size, size))


def test_a_full_disk_ends_the_crawl_and_the_same_command_goes_on(web, store):
    noise = random.Random(0)
    web.routes["/"] = page(*(f"{n}.pdf" for n in range(70)))
    for n in range(70):
        web.routes[f"/{n}.pdf"] = Reply(b"%PDF-1.4\n" + noise.randbytes(20_000), "application/pdf")
    full = partial(limit_files_to, 1_200_000)
    done = store.crawl(web.url, "--no-extract", prepare=full, status=1)
    assert done.err.count("the disk is full") == 1
    store("verify")
    store.crawl(web.url, "--no-extract")
    assert len(store.file_names()) == 70
    assert len(web.hits("/")) == 1
    store("verify")


def test_a_feed_on_a_full_disk_fails_the_crawl(demo_site, store):
    done = store("crawl", "--mirror", demo_site, "-O", "/dev/full:jsonl", status=1)
    assert "the disk is full" in done.err
