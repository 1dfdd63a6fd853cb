"""PostgreSQL, Dask and Scrapyd, as `.ci/run` starts them."""

import json
import os
import shutil
import subprocess
import urllib.parse
import urllib.request
from itertools import pairwise

import psutil
import sqlalchemy as sa
from distributed import Client

from tests.helpers import BIN, ROOT, wait_for
from tests.recurring.sites import configure
from tests.servers import address_of, new_database
from tests.web import fill
from warehouse_crawler.store.warehouse import Warehouse


def test_when_a_worker_dies_its_crawl_stops_and_another_resumes_it(web, store, tmp_path):
    address = address_of("Dask")
    fill(web, 25)
    configure(tmp_path, {"slow": web.url}, delay=0.1, extract=False, catalogue=new_database())
    with Client(address, timeout=60) as client:
        client.wait_for_workers(2, timeout=60)
        workers = [psutil.Process(pid) for pid in client.run(os.getpid).values()]
    with store.start("schedule", "--once", "--cluster", address) as scheduler:
        wait_for(lambda: len(web.log) > 10)
        (busy,) = [worker for worker in workers if worker.children()]
        (crawl,) = busy.children()
        busy.kill()
        said = scheduler.communicate(timeout=120)[1]
    assert scheduler.returncode == 0, said
    assert not crawl.is_running() or crawl.status() == psutil.STATUS_ZOMBIE
    assert store.column("select outcome from crawls") == ["interrupted", "finished"]
    assert len(web.hits("/")) == 1
    assert min(after.time - before.time for before, after in pairwise(web.log)) >= 0.1

    store("reextract", "--cluster", address)
    assert store.column("select count(*) from tuples") == [50]
    store("verify")


def test_a_crawl_that_loses_its_lock_stops(web, store):
    catalogue = new_database()
    fill(web, 200)
    with store.start("crawl", web.url, "--delay", 0.1, "--catalogue", catalogue) as crawl:
        wait_for(lambda: len(web.log) > 3)
        with Warehouse(store.folder) as warehouse:
            holders = (
                "select pg_terminate_backend(pid) from pg_locks where locktype = 'advisory' and "
                "database = (select oid from pg_database where datname = current_database())"
            )
            assert warehouse.catalogue.rows(sa.text(holders))
        said = crawl.communicate(timeout=60)[1]
    assert (crawl.returncode, "lock on this site was lost" in said) == (1, True)
    assert len(web.log) < 100


def test_the_project_deploys_to_scrapyd_unchanged(store, tmp_path, demo_site):
    scrapyd = address_of("Scrapyd")
    copy = tmp_path / "project"
    shutil.copytree(ROOT / "warehouse_crawler", copy / "warehouse_crawler")
    for name in ("pyproject.toml", "README.md", "LICENSE", "scrapy.cfg"):
        shutil.copy(ROOT / name, copy)
    with (copy / "scrapy.cfg").open("a") as cfg:
        cfg.write(f"\n[deploy:test]\nurl = {scrapyd}\n")
    subprocess.run([BIN / "scrapyd-deploy", "test"], cwd=copy, check=True)

    def ask(service, **form):
        data = urllib.parse.urlencode(form).encode() or None
        with urllib.request.urlopen(scrapyd + service, data) as answer:
            return json.load(answer)

    options = {"mirror": demo_site, "warehouse": store.folder, "wrappers": ROOT / "models"}
    job = ask("schedule.json", project="warehouse_crawler", spider="site", **options)["jobid"]
    wait_for(lambda: job in str(ask("listjobs.json")["finished"]), 120)
    assert store.column("select outcome from crawls") == ["finished"]
    assert store.column("select count(*) from population")[0] > 0
    assert store.sql("select * from problems where kind in ('unreadable', 'crashed')") == []
