"""Transfers that go wrong, and the limits on them."""

import gzip
import random
import time

from tests.web import Reply, page, redirect, table

BIG = b"a,b\n" + b"".join(b"%d,%d\n" % (n, n * n) for n in range(20_000))
GZIP = {"Content-Encoding": "gzip"}


def errors(store):
    found = store.sql("select url, error from fetches where outcome = 'failed'")
    return {row["url"].rpartition("/")[2]: row["error"] for row in found}


def test_a_cut_compressed_or_chunked_transfer_is_archived_but_never_kept(web, store):
    web.routes["/"] = page("zipped.csv", "chunked.csv")
    web.routes["/zipped.csv"] = Reply(gzip.compress(BIG)[:5000], "text/csv", headers=GZIP)
    chunked = {"Transfer-Encoding": "chunked"}
    web.routes["/chunked.csv"] = Reply([b"8\r\na,b\n1,2\n\r\n"], "text/csv", headers=chunked)
    store.crawl(web.url, "-s", "RETRY_TIMES=1")
    assert store.file_names() == []
    assert [("cut short" in error) for error in errors(store).values()] == [True, True]
    assert store.column("select count(*) from fetches where warc is null") == [0]


def test_the_timeout_limits_silence_and_not_a_steady_download(web, store):
    def steadily():
        for start in range(0, len(BIG), 30_000):
            time.sleep(0.25)
            yield BIG[start : start + 30_000]

    web.routes |= {"/": page("a.csv"), "/a.csv": Reply(steadily(), "text/csv")}
    limits = "-s", "DOWNLOAD_TIMEOUT=1.5", "-s", "WAREHOUSE_MAX_PAGE_SECONDS=0.5"
    store.crawl(web.url, *limits, "--no-extract")
    assert [file["bytes"] for file in store.records("files")] == [len(BIG)]


def test_past_a_limit_a_document_is_refused_with_the_setting_to_change(web, store):
    def dripping():
        yield b"<html><body>"
        while not web.closing.wait(0.1):
            yield b"<p>tick</p>"

    web.routes |= {
        "/": page("big.csv", "bomb.csv", "long", "drip", "hop", "mislabelled", "x" * 300),
        "/big.csv": Reply(BIG * 5, "text/csv"),
        "/bomb.csv": Reply(gzip.compress(b"0," * 20_000_000), "text/csv", headers=GZIP),
        "/long": page(text="words " * 30_000),
        "/drip": Reply(dripping()),
        "/mislabelled": Reply(BIG),
        "/hop": redirect("/hop1"),
        **{f"/hop{n}": redirect(f"/hop{n + 1}") for n in range(1, 9)},
    }
    limits = {"PAGE_BYTES": "100kB", "PAGE_SECONDS": 1, "REDIRECTS": 3, "URL_LENGTH": 200}
    settings = [f"-sWAREHOUSE_MAX_{name}={value}" for name, value in limits.items()]
    store.crawl(web.url, *settings, "-sDOWNLOAD_MAXSIZE=1000000", "--no-extract")
    assert {name: error.split()[-1] for name, error in errors(store).items()} == {
        "big.csv": "DOWNLOAD_MAXSIZE)",
        "bomb.csv": "DOWNLOAD_MAXSIZE)",
        "long": "WAREHOUSE_MAX_PAGE_BYTES)",
        "drip": "WAREHOUSE_MAX_PAGE_SECONDS)",
        "hop3": "WAREHOUSE_MAX_REDIRECTS)",
    }
    assert store.file_names() == ["mislabelled"]
    assert max(map(len, web.paths)) < 200


def test_long_headers_are_read_or_named_and_cost_no_other_file(web, store):
    cookies = "\r\nSet-Cookie: ".join(f"c{n}={'x' * 4000}" for n in range(20))
    headers = {
        "policy": {"Content-Security-Policy": "x" * 250_000},
        "lines": {f"X-{n}": "x" * 100 for n in range(900)},
        "cookie": {"Set-Cookie": "long=" + "x" * 20_000},
        "cookies": {"Set-Cookie": cookies},  # more than this server takes back
        **{f"line{n}": {"Link": "x" * 300_000} for n in range(5)},
        "sum": {f"X-{n}": "x" * 10_000 for n in range(30)},
        "count": {f"X-{n}": "x" for n in range(3000)},
        "last": {},
    }
    web.routes["/"] = page(*(f"{name}.csv" for name in headers))
    web.routes |= {f"/{name}.csv": table(name, **each) for name, each in headers.items()}
    store.crawl(web.url, "--no-extract", "--policy", "bfs")
    kept = ["cookie", "cookies", "last", "lines", "policy"]
    assert store.file_names() == [f"{name}.csv" for name in kept]
    failed = errors(store)
    assert "headers are past the limit of 1,000 lines" in failed.pop("count.csv")
    assert ["headers are past the limit of 256 KiB" in why for why in failed.values()] == [True] * 6
    assert len(web.hits("/line0.csv")) == 1
    assert not any("long=" in hit.headers.get("cookie", "") for hit in web.log)
    store("verify")


def test_a_whole_download_that_cannot_be_read_is_kept_with_its_error(web, store):
    web.routes |= {"/": page("bad.xlsx", "a.csv"), "/a.csv": table()}
    web.routes["/bad.xlsx"] = Reply(b"PK\x03\x04" + bytes(200), "application/octet-stream")
    assert "could not be read" in store.crawl(web.url).err
    assert store.file_names() == ["a.csv", "bad.xlsx"]
    assert store.column("select kind from problems where url like '%xlsx'") == ["unreadable"]
    assert store.column("select count(*) from tuples") == [2]


def test_saved_files_stay_in_their_folder_and_overwrite_nothing(web, store, tmp_path):
    names = ["../../up.csv", "/etc/abs.csv", "same.csv", "SAME.csv", "mine.csv", "link.csv"]
    web.routes["/"] = page(*(f"get{n}" for n in range(len(names))))
    for n, name in enumerate(names):
        web.routes[f"/get{n}"] = table(n, Content_Disposition=f'attachment; filename="{name}"')
    saved = tmp_path / "a" / "saved"
    saved.mkdir(parents=True)
    (saved / "mine.csv").write_text("mine")
    (saved / "link.csv").symlink_to(tmp_path / "outside.csv")
    store.crawl(web.url, "--no-extract")
    for _ in range(2):
        store("files", "--save", saved)
    assert (saved / "mine.csv").read_text() == "mine"
    assert {path.parent for path in tmp_path.rglob("*.csv")} == {saved}
    assert len(list(saved.iterdir())) == len(names) + 2


def test_a_page_of_scripts_alone_says_how_to_render_it(web, store):
    web.routes["/"] = Reply(b'<html><div id="app"></div><script src="app.js"></script></html>')
    assert "--render" in store.crawl(web.url, "--no-extract").err


def test_a_refresh_header_is_followed(web, store):
    web.routes |= {
        "/": Reply(page().body, headers={"Refresh": "2; URL='a.csv'"}),
        "/a.csv": table(),
    }
    store.crawl(web.url, "--no-extract")
    assert store.file_names() == ["a.csv"]


def test_a_connection_dropped_before_its_answer_counts_against_the_budget(web, store):
    def hang_up(hit):
        raise ConnectionError

    web.routes |= {"/": page("a.csv"), "/a.csv": hang_up}
    store.crawl(web.url, "--budget", 3, "--no-extract")
    assert len(web.log) == 3


def test_odd_responses_and_links_never_stop_the_crawl(web, store):
    chance = random.Random(1)
    pieces = [
        "%",
        "%00",
        "[",
        "]",
        "\\",
        "|",
        "\u202e",
        "é",
        "xn--",
        "..",
        "//",
        "?",
        ":",
        "@",
        " ",
        "{",
    ]
    names = [
        "Location",
        "Content-Type",
        "Content-Encoding",
        "Content-Disposition",
        "ETag",
        "Retry-After",
    ]
    starts = [b"", b"<html><a href=", b"\x1f\x8b", b"PK\x03\x04", b"\xff\xfe", b"<?xml?><urlset>"]

    def noise():
        return "".join(chance.choices(pieces, k=4))

    def odd(hit):
        headers = {n: noise().encode().decode("latin-1") for n in chance.sample(names, 2)}
        body = chance.choice(starts) + chance.randbytes(chance.randrange(40))
        return Reply(body, status=chance.choice([200, 200, 200, 202, 302, 418]), headers=headers)

    web.routes |= {
        "/robots.txt": Reply(b"\xff\x00:\nSitemap: //[\nCrawl-delay: nan"),
        "/a.csv": table(),
    }
    web.routes["/"], web.fallback = page(*(f"/{n}{noise()}" for n in range(150)), "a.csv"), odd
    assert "Finished" in store.crawl(web.url).err
    assert "a.csv" in store.file_names()
    store("verify")
