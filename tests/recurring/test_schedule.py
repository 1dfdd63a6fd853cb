import json
import subprocess

import psutil

from tests.helpers import run, wait_for, warehouse
from tests.recurring.sites import configure, make_due
from tests.web import Reply, Web, fill, page, table


def figures(value):
    return Reply(f"area,year,people\nNorth,2023,{value}\nSouth,2023,20\n".encode(), "text/csv")


def test_once_runs_what_is_due_tells_the_webhook_and_exits_with_its_health(web, store, tmp_path):
    web.routes |= {"/": page("a.csv"), "/a.csv": figures(10)}
    with Web() as hook, Web() as down:
        down.fallback = Reply(status=404)
        configure(tmp_path, {"up": web.url, "down": down.url}, webhook=hook.url + "secret")
        done = warehouse("schedule", "--once", cwd=tmp_path, status=1)
        assert "webhook was not told" in done.err
        assert "secret" not in done.err
        health = {each["name"]: each["health"] for each in store.records("status")[0]["schedule"]}
        assert health == {"up": "healthy", "down": "failing"}
        assert "next run" in warehouse("status", cwd=tmp_path).out

        hook.fallback, asked = Reply(b"ok"), len(web.log)
        hook.log.clear()
        warehouse("schedule", "--once", cwd=tmp_path)
        assert len(web.log) == asked
        events = {event["site"]: event for event in (json.loads(hit.body) for hit in hook.log)}
        assert events["up"]["examples"]["new"] == [web.url + "a.csv"]
        assert events["down"]["event"] == "failed"

        web.routes["/a.csv"] = figures(11)
        make_due(store, "up")
        store("watch", *store.column("select id from figures where value = 10"))
        with Web() as chat:
            chat.fallback = Reply(b"ok")
            store("notify", f"json://127.0.0.1:{chat.server_port}/")
            warehouse("schedule", "--once", cwd=tmp_path)
    _, alert, event = (json.loads(hit.body)["message"] for hit in chat.log)
    assert ("10 → 11" in alert, "1 figure revised" in event) == (True, True)
    assert len(hook.log) == 3
    (revised,) = json.loads(hook.log[-1].body)["examples"]["revised"]
    assert (revised["old"]["value"], revised["new"]["value"]) == (10, 11)


def test_a_crawl_ends_with_its_scheduler_and_goes_on_at_the_next_start(web, store, tmp_path):
    fill(web, 30)
    configure(tmp_path, {"slow": web.url}, delay=0.1)
    with store.start("schedule", stderr=subprocess.DEVNULL) as scheduler:
        wait_for(lambda: len(web.log) > 5)
        (crawl,) = psutil.Process(scheduler.pid).children()
        assert "another" in warehouse("schedule", "--once", cwd=tmp_path, status=1).err
        scheduler.kill()
    wait_for(lambda: not crawl.is_running() or crawl.status() == psutil.STATUS_ZOMBIE)
    assert len(web.log) < 62
    configure(tmp_path, {"slow": web.url})
    warehouse("schedule", "--once", cwd=tmp_path)
    assert len(store.file_names()) == 30
    assert len(web.hits("/")) == 1


def test_without_a_url_every_site_is_crawled_into_one_feed(web, store, tmp_path):
    web.routes |= {
        "/": page("a.csv"),
        "/other": page("b.csv"),
        "/a.csv": table(),
        "/b.csv": table(2),
    }
    configure(tmp_path, {"one": web.url, "same-host": web.url + "other"})
    settings = {"SCRAPY_SETTINGS_MODULE": "warehouse_crawler.settings"}
    done = run("scrapy", "crawl", "site", "-O", "out.json", cwd=tmp_path, env=settings)
    assert "already being crawled" not in done.err
    assert len(json.loads((tmp_path / "out.json").read_text())) == 4
    assert store.file_names() == ["a.csv", "b.csv"]
