"""Sites as a journalist keeps them: mistyped, added twice, scheduled, and crawled in parts."""

import json
import re
import time
import tomllib
from datetime import UTC, datetime

import pytest
from playwright.sync_api import expect

from tests.crawl.certificates import HERE, issue
from tests.crawl.certificates import serving as tls_context
from tests.helpers import wait_for
from tests.web import Web, fill, page, table
from tests.web_app.looking import accessible
from tests.web_app.serving import serving
from warehouse_crawler.crawl import walls
from warehouse_crawler.recurring.timing import SiteState, Timetable
from warehouse_crawler.store import schedules
from warehouse_crawler.store.warehouse import Warehouse
from warehouse_crawler.web.pages import worded

SHARED = """delay = 0
settings = { RETRY_TIMES = 0, TWISTED_DNS_RESOLVER = "tests.crawl.test_safety.FakeResolver" }
"""
NO_PROXY = {"no_proxy": "*"}


@pytest.fixture
def config(tmp_path):
    (tmp_path / "warehouse.toml").write_text(SHARED)
    return tmp_path / "warehouse.toml"


@pytest.fixture
def desk(store, config):
    with serving(store, **NO_PROXY) as served:
        yield served


def post(app, path, **body):
    sent = json.dumps(body).encode()
    return json.load(app.ask(f"/api/sites{path}", sent, Content_Type="application/json"))


def details(app, name):
    return json.load(app.ask(f"/api/sites/{name}"))


def after_crawl(app, name):
    def is_over():
        time.sleep(0.2)  # each look costs the app several queries
        site = details(app, name)["site"]
        return site["last"] and not site["running"]

    wait_for(is_over)
    return details(app, name)


def test_a_mistyped_address_is_mended_where_its_error_is_shown(desk, browser, web):
    fill(web, 2)
    with browser.new_context(locale="en-GB", timezone_id="Asia/Tokyo") as context:
        tab = context.new_page()
        tab.goto(f"{desk.url}/sites")
        tab.get_by_label("Address of its home page").fill("mistyped.example")
        tab.keyboard.press("Enter")
        failure = tab.get_by_role("form", name="The last crawl failed")
        expect(failure).to_contain_text("mistyped.example is not found")
        expect(failure).not_to_contain_text("command")
        accessible(tab)
        failure.get_by_label("Address").fill(web.url)
        tab.keyboard.press("Enter")
        expect(tab.get_by_role("status")).to_have_text("finished")
        expect(tab.locator("#file-list a")).to_have_text(["0.csv", "1.csv"])
        started = tab.locator("#crawl-list time")
        utc = datetime.fromisoformat(started.get_attribute("datetime"))
        expect(started).to_contain_text(f"{(utc.hour + 9) % 24:02}:{utc.minute:02}")
        accessible(tab)

        tab.goto(f"{desk.url}/sites")
        expect(tab.locator("tbody .url")).to_have_text([web.url])
        tab.get_by_label("Address of its home page").fill(web.url.rstrip("/"))
        tab.keyboard.press("Enter")
        expect(tab.get_by_text("You have this site already")).to_be_visible()


def test_totals_and_files_are_those_of_every_run(desk, web):
    fill(web, 6)
    name = post(desk, "", url=web.url, budget=8)["name"]
    assert 0 < after_crawl(desk, name)["totals"]["files"] < 6
    post(desk, f"/{name}/change", budget="")
    for _ in ("the rest", "a recrawl that finds nothing new"):
        post(desk, f"/{name}/start")
        found = after_crawl(desk, name)
        assert found["totals"] == {"files": 6, "tuples": 12, "requests": len(web.log), "waiting": 0}
        assert [(f["name"], f["tuples"]) for f in found["files"]] == [
            (f"{n}.csv", 2) for n in range(6)
        ]
    post(desk, f"/{name}/remove")
    (kept,) = json.load(desk.ask("/api/sites"))["sites"]
    assert (kept["unlisted"], kept["files"]) == (True, 6)
    assert "Put it on the list" in desk.ask(f"/sites/{kept['name']}").read().decode()


def test_an_https_site_is_refused_in_a_pages_words_until_its_issuer_is_trusted(
    desk, config, tmp_path
):
    root = issue("Test Root")
    with Web(tls_context(tmp_path, issue("site", root, HERE))) as web:
        web.routes |= {"/": page("a(1).x", "a1-x"), "/a(1).x": page("a.csv"), "/a.csv": table()}
        name = post(desk, "", url=web.url.removeprefix("https://"), containing="(1).")["name"]
        assert "--ca-file" in after_crawl(desk, name)["site"]["error"]
        shown = desk.ask(f"/sites/{name}").read().decode()
        assert "certificate is not valid" in shown
        assert "--" not in shown
        root.save(tmp_path / "root.pem")
        config.write_text('ca_file = "root.pem"\n' + config.read_text())
        post(desk, f"/{name}/start")
        found = after_crawl(desk, name)
    assert (found["totals"]["files"], found["site"]["containing"]) == (1, "(1).")
    assert "/a1-x" not in web.paths


def test_a_saved_schedule_waits_for_its_day_and_then_fires(desk, config, web):
    fill(web, 1)
    name = post(desk, "", url=web.url, start=False)["name"]
    post(desk, f"/{name}/change", schedule="0 6 * * MON", timezone="Asia/Tokyo", start=False)
    due = datetime.fromisoformat(details(desk, name)["site"]["next_run"])
    assert (due > datetime.now(UTC), due.strftime("%w %H:%M")) == (True, "0 21:00")
    with Warehouse(desk.store.folder) as warehouse:
        wait_for(lambda: schedules.load(warehouse))
    assert not web.log

    long_ago = 'schedule_from = "2020-06-01"'
    config.write_text(re.sub(r"schedule_from = .*", long_ago, config.read_text()))
    post(desk, f"/{name}/change", schedule="0 6 * * MON", about="ferries", start=False)
    assert long_ago in config.read_text()
    assert after_crawl(desk, name)["totals"]["files"] == 1


@pytest.mark.parametrize("last_run", [None, "2020-01-01T00:00:00Z"])
def test_a_schedule_counts_from_when_it_was_saved(last_run):
    mondays = Timetable("0 6 * * MON", "Europe/Paris", since="2024-07-03T10:00:00Z")
    before, then = datetime(2024, 7, 8, 3, 59, tzinfo=UTC), datetime(2024, 7, 8, 4, tzinfo=UTC)
    state = SiteState(last_run).planned(mondays, before)
    assert (state.is_due(before), state.is_due(then)) == (False, True)
    after = state.ended(then, then, "finished", None).planned(mondays, then)
    assert after.next_run == "2024-07-15T04:00:00Z"


def test_options_leave_the_released_keys_and_a_sites_password_alone(desk, config, web):
    secret = web.url.replace("://", "://me:secret@")
    first = post(desk, "", url=secret, allow="a|b", start=False)["name"]
    assert post(desk, "", url=web.url, unique=True)["name"] == first
    assert post(desk, "", url=web.url, start=False)["name"] != first
    other = post(desk, "", url=web.url + "other", unique=True, start=False)["name"]
    assert "already" in post(desk, f"/{other}/change", address=web.url)["error"]
    assert "true or false" in post(desk, f"/{other}/change", start="maybe")["error"]
    assert "not both" in post(desk, f"/{other}/change", allow="a", containing="b")["error"]
    assert 'name="allow" value="a|b"' in desk.ask(f"/sites/{first}").read().decode()
    post(desk, f"/{first}/change", address=web.url)
    assert tomllib.loads(config.read_text())["sites"][first] == {"url": secret, "allow": "a|b"}
    assert not web.log


@pytest.mark.parametrize(
    ("message", "shown"),
    [
        ("it is down. Run the same command later.", "it is down. Try later."),
        ("no crawl 3. `warehouse status` lists them.", "no crawl 3. The Sites page shows each"),
        ("it expired; -s A_B=False turns checks off", "it expired. This cannot be mended"),
        ("--as-of goes with a table.", "as of goes with a table."),
        ('B2 is "x. --all", at a--b.csv.', 'B2 is "x. --all", at a--b.csv.'),
        (f"it blocks us. {walls.ADVICE}", "it blocks us. Its links are kept. Try again later"),
    ],
)
def test_a_message_keeps_its_cause_and_loses_its_flags(message, shown):
    assert worded(message, "en").startswith(shown)
    assert "`" not in worded(message, "fr")
