import csv
import io
import json
import shutil
from xml.etree import ElementTree

import pytest
from playwright.sync_api import expect

import warehouse_crawler as wc
from tests.helpers import Store
from tests.web import Reply, Web
from tests.web_app.looking import accessible
from tests.web_app.serving import serving
from warehouse_crawler.analysis.watches import Outbox
from warehouse_crawler.recurring import webhook

URL = "https://statistics.example.org/ferries.csv"
NORTH = "<b>North</b> @everyone"
FIRST = {2020: 1204, 2021: 1377, 2022: 1461}
ATOM = {"": "http://www.w3.org/2005/Atom"}


def publish(opened, north, url=URL):
    rows = [f"{NORTH},{year},{count}\nSouth,{year},{year * 3}\n" for year, count in north.items()]
    path = opened.folder.parent / "ferries.csv"
    path.write_text("port,year,passengers\n" + "".join(rows))
    opened.add(path, url=url)


def told(watch):
    return [
        [(c.change, c.new.period, c.old and c.old.value, c.new.value) for c in alert.changes]
        for alert in watch.alerts
    ]


def address_of(server):
    return f"json://127.0.0.1:{server.server_port}/secret"


@pytest.fixture(scope="module")
def watched(tmp_path_factory):
    """A warehouse with three watches, whose file was revised, and then extended."""
    with wc.open(tmp_path_factory.mktemp("watched") / "w", create=True) as opened, Web() as chat:
        chat.fallback = Reply(b"ok")
        publish(opened, FIRST)
        id = opened.sql("select id from figures where value = 1377")[0].id
        for kind in (None, "series", "table", "table"):
            opened.watch(id, kind)
        opened.notify(address_of(chat))
        publish(opened, FIRST | {2021: 1380, 2022: 1470})
        publish(opened, FIRST | {2021: 1380, 2022: 1470, 2023: 1512})
        yield opened, [json.loads(hit.body) for hit in chat.log]


@pytest.fixture
def copy(watched, tmp_path):
    """The same, to change, and with nobody to notify."""
    folder = shutil.copytree(watched[0].folder, tmp_path / "copy")
    (folder / "watches" / "addresses.json").unlink()
    return folder


@pytest.fixture(scope="module")
def desk(watched):
    with serving(Store(watched[0].folder)) as served:
        yield served


def test_each_kind_of_watch_gets_its_own_revisions_and_new_periods(watched):
    opened, messages = watched
    own, next_year = ("revised", "2021", 1377, 1380), ("revised", "2022", 1461, 1470)
    new = ("added", "2023", None, 1512)
    assert {each.kind: told(each) for each in opened.watches()} == {
        "figure": [[new], [own]],
        "series": [[new], [own, next_year]],
        "table": [[new, ("added", "2023", None, 6069)], [own, next_year]],
    }
    assert len(messages) == 1 + 6
    assert "1377 → 1380" in messages[1]["message"]
    assert URL in messages[1]["message"]
    assert not [each for each in messages if "@everyone" in str(each) or "<b>" in str(each)]
    assert "1377 → 1380" in Store(opened.folder)("watches").out
    assert "secret" not in Store(opened.folder)("notify").out


def test_watches_outlast_a_repair_and_tell_of_a_return_and_of_a_removal(watched, copy):
    for path in copy.glob("catalogue.sqlite*"):
        path.unlink()
    wc.repair(copy)
    with wc.open(copy) as opened:
        assert opened.watches() == watched[0].watches()
        publish(opened, FIRST | {2021: 1380, 2022: 1470})
        publish(opened, FIRST)
        for each in opened.watches():
            assert told(each)[0][0] == ("revised", "2021", 1380, 1377), each.kind
        opened.remove(URL)
        assert all("was removed" in each.problem for each in opened.watches())


def test_a_file_of_other_periods_continues_what_is_watched(tmp_path):
    with wc.open(tmp_path / "w", create=True) as opened:
        publish(opened, FIRST, URL.replace(".csv", "-2022.csv"))
        id = opened.sql("select id from figures where value = 1377")[0].id
        opened.watch(opened.series(id)[0].series)
        opened.watch(opened.tables()[0].id)
        publish(opened, {2023: 1512, 2024: 1533, 2025: 1590}, URL.replace(".csv", "-2025.csv"))
        counts = {each.kind: [a.counts for a in each.alerts] for each in opened.watches()}
    assert counts == {"series": [{"added": 3}], "table": [{"added": 6}]}


def test_a_figure_that_is_out_of_date_says_so_at_once(copy):
    with wc.open(copy) as opened:
        old = opened.changes(since="2000-01-01", only="revised")[1].old
        assert told(opened.watch(old.id)) == [[("revised", "2022", 1461, 1470)]]


def test_an_edition_that_only_its_arrival_dates_is_a_revision(tmp_path):
    with wc.open(tmp_path / "w", create=True) as opened:
        publish(opened, FIRST, URL.replace("ferries", "z/ferries"))
        id = opened.sql("select id from figures where value = 1377")[0].id
        for kind in ("figure", "series", "table"):
            opened.watch(id, kind)
        publish(opened, FIRST | {2021: 1380}, URL.replace("ferries", "a/ferries"))
        assert list(map(told, opened.watches())) == 3 * [[[("revised", "2021", 1377, 1380)]]]


def test_wrong_requests_and_later_formats_are_refused(copy):
    store = Store(copy)
    first = store.records("watches")[0]
    assert "not an id" in store("watch", "x", status=2).err
    assert "series" in store("watch", first["target"], "--kind", "serie", status=2).err
    assert "no watch" in store("watches", "--remove", "../x", status=None).err
    assert "not one address" in store("notify", "nonsense", status=2).err
    assert "name a file" in store("notify", "nonsense?%74emplate=x", status=2).err
    assert len(store.records("watches", "--remove", first["id"])) == 2
    (copy / "watches" / "watch-0.json").write_text('{"format": 2}')
    assert "later release" in store("watches", status=1).err


def test_a_refused_message_blocks_no_later_one(copy):
    def choosy(hit):
        return Reply(status=400 if b"bad" in hit.body else 200)

    with wc.open(copy) as opened, Web() as chat:
        with pytest.raises(wc.WarehouseError, match="did not take"):
            opened.notify(address_of(chat))
        chat.fallback, outbox, said = choosy, Outbox(opened._store), []
        opened.notify(address_of(chat))
        for text in ("bad", "good"):
            outbox.queue("title", text)
        assert not outbox.deliver(said.append)
        assert (b"good" in chat.log[-1].body, opened.notify()[0].waiting) == (True, 1)
        assert "secret" not in said[0]
        left, trouble = webhook.post(chat.url, [{"text": "bad"}, {"text": "good"}])
        assert (left, "400" in trouble) == ([{"text": "bad"}], True)
        chat.fallback = Reply(b"ok")
        assert outbox.deliver(said.append)


def test_the_feed_and_the_history_have_every_crawl(desk):
    entries = ElementTree.parse(desk.ask("/watches.atom")).findall("entry", ATOM)
    assert len({each.findtext("id", None, ATOM) for each in entries}) == 6
    assert NORTH in entries[0].findtext("content", None, ATOM)
    assert desk.ask(entries[0].find("link", ATOM).get("href")).status == 200
    assert json.load(desk.ask("/api/changes"))["changes"] == []
    crawls = json.load(desk.ask("/api/changes?history=1"))["crawls"]
    assert [len(each["changes"]) for each in crawls] == [0, 2]
    rows = list(
        csv.DictReader(io.StringIO(desk.ask("/export/changes.csv").read().decode("utf-8-sig")))
    )
    assert [float(row["new_value"]) for row in rows] == [1380, 1470]
    assert (rows[0]["found_at"], rows[0]["new_url"]) == (crawls[1]["at"], URL)
    for path in ("/watches", "/changes?all=1", f"/changes?crawl={crawls[1]['crawl']}"):
        page = desk.ask(path, Accept_Language="fr").read().decode()
        assert ("&lt;b&gt;North" in page, "<b>North" in page) == (True, False)
    foreign = {"Content_Type": "application/json", "Origin": "http://elsewhere.example"}
    assert desk.ask("/api/notify", b"{}", **foreign).status == 403


def test_a_watch_is_begun_and_ended_by_keyboard(desk, tab):
    tab.goto(desk.url + "/changes")
    accessible(tab)
    figure = json.load(desk.ask("/api/changes?history=1&all=1"))["crawls"][0]["changes"][0]["new"]
    tab.goto(f"{desk.url}/table/{figure['id']}")
    tab.get_by_role("button", name="Watch this table").press("Enter")
    expect(tab.locator(".watch")).to_have_count(4)
    accessible(tab)
    tab.locator(".watch:target").get_by_role("button", name="Stop watching").press("Enter")
    expect(tab.locator(".watch")).to_have_count(3)
