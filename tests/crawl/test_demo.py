"""The main job, on the demo mirror."""

import csv
import hashlib
import json
from collections import defaultdict

from warcio.archiveiterator import ArchiveIterator

from fixtures.demo import build
from tests.helpers import MODELS
from warehouse_crawler.core.markup import parse_html
from warehouse_crawler.core.text import squeeze


def feed(demo):
    return [json.loads(line) for line in demo.feeds["jsonl"].read_text("utf-8").splitlines()]


def by_id(records):
    return sorted(records, key=lambda record: record["id"])


def test_wrappers_give_the_true_tuples_under_their_pages(demo):
    found = defaultdict(lambda: defaultdict(list))
    for record in feed(demo):
        if not record["extractor"].startswith("tables@"):
            path = record["source"]["url"].removeprefix(build.URL)
            found[record["relation"]][path].append(record["fields"])
    for relation, pages in build.truth().items():
        assert found[relation].keys() == pages.keys()
        for path, tuples in pages.items():
            assert sorted(found[relation][path], key=str) == sorted(tuples, key=str)


def test_every_data_file_is_found_with_its_bytes(demo, tmp_path):
    files = demo.records("files", "--save", tmp_path)
    saved = {
        file["source"]["url"].removeprefix(build.URL): (tmp_path / file["saved_as"]).read_bytes()
        for file in files
    }
    assert saved == build.data_files()


def test_sources_are_true_and_marked_as_a_replay(demo, demo_site):
    for source in {r["source"]["url"]: r["source"] for r in feed(demo)}.values():
        path = demo_site / source["url"].removeprefix(build.URL)
        body = (path / "index.html" if path.is_dir() else path).read_bytes()
        assert source["sha256"] == hashlib.sha256(body).hexdigest()
        assert source["mirror"] == str(demo_site)
        assert source["fetched_at"] < "2026"
        assert source["cell"] or source["xpath"]


def test_the_feeds_the_views_and_the_export_agree(demo):
    lines = feed(demo)
    assert len({record["id"] for record in lines}) == len(lines)
    assert json.loads(demo.feeds["json"].read_text("utf-8")) == lines
    assert by_id(demo.sql("select * from tuples")) == by_id(lines)
    assert by_id(demo.records("export")) == by_id(lines)
    with demo.feeds["csv"].open(encoding="utf-8", newline="") as file:
        rows = [(r["id"], r["url"], json.loads(r["fields"])) for r in csv.DictReader(file)]
    assert rows == [(r["id"], r["source"]["url"], r["fields"]) for r in lines]


def test_trace_leads_from_the_start_page_to_each_fields_node(demo, demo_site):
    record = demo.sql("select id from ferry_passengers order by id limit 1")[0]
    (traced,) = demo.records("trace", record["id"])
    assert traced["links"][0]["url"] == build.URL
    assert traced["links"][-1]["url"] == traced["source"]["url"]
    path = demo_site / traced["source"]["url"].removeprefix(build.URL) / "index.html"
    tree = parse_html(path.read_bytes()).getroottree()
    for name, text in traced["fields"].items():
        assert text in squeeze(tree.xpath(f"string({traced['places'][name]['xpath']})"))
    assert traced["source"]["sha256"] in demo("trace", record["id"]).out


def test_the_archive_is_sound_and_warcio_reads_a_record_for_each_response(demo):
    assert "is sound" in demo("verify").err
    (warc,) = (demo.folder / "archive").iterdir()
    with warc.open("rb") as file:
        kinds = [record.rec_type for record in ArchiveIterator(file, check_digests="raise")]
    responses = demo.column("select count(*) from fetches where status is not null")[0]
    assert kinds.count("response") + kinds.count("revisit") == responses


def test_replaying_its_own_warc_gives_the_same_tuples(demo, store):
    (warc,) = (demo.folder / "archive").iterdir()
    store("crawl", build.URL, "--mirror", warc, "--wrappers", MODELS)
    query = "select id, fields, source.url, source.sha256, source.fetched_at from tuples order by 1"
    assert store.sql(query) == demo.sql(query)


def test_the_same_seed_gives_the_same_crawl(demo, demo_site, store):
    store("crawl", build.URL, "--mirror", demo_site, "--no-extract")
    order = "select url from fetches order by id"
    assert store.column(order) == demo.column(order)
    assert store.column("select count(*) from tuples") == [0]


def test_status_shows_counts_and_arms(demo):
    shown = demo("status").out
    assert f"{len(build.data_files())} data files" in shown
    assert "Best arms" in shown
    assert "no longer fits" not in shown + demo.done.err
