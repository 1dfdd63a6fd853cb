import csv
import io
import json
import pkgutil
import re

import openpyxl
import pyarrow.parquet as pq
import pytest
import typer

from fixtures.demo import build
from tests.helpers import MODELS, ROOT, warehouse
from tests.web import table
from warehouse_crawler.cli import app, commands
from warehouse_crawler.frontier.options import OPTIONS

RISKY = ["=1+1", "@SUM(A1)", "+cmd", "\x1b[2Jred", "001"]


@pytest.fixture
def files(tmp_path):
    folder = tmp_path / "my files"
    folder.mkdir()
    (folder / "a#1.csv").write_bytes(table().body)
    rows = "".join(f"{text},{-n}.5\n" for n, text in enumerate(RISKY, 1))
    (folder / "risky.csv").write_text("name,balance\n" + rows)
    (folder / "photo.png").write_bytes(b"\x89PNG\r\n\x1a\n" + bytes(50))
    return folder


def test_add_stores_once_what_extract_prints(store, files):
    assert "Passed over 1 other file" in store("add", files).err
    assert "0 new tuples" in store("add", files).err
    printed = warehouse("extract", *sorted(files.glob("*.csv")), "--format", "jsonl").records
    stored = store.records("export")
    for record in (*printed, *stored):
        del record["source"]["fetched_at"]
    assert printed == stored
    assert stored[0]["fields"] == {"area": "North", "code": "001", "people": "1"}
    assert stored[0]["source"]["cell"] == "A2:C2"
    assert stored[0]["source"]["url"] == (files / "a#1.csv").as_uri()


@pytest.mark.parametrize("command", ["add", "extract"])
def test_one_bad_input_is_reported_and_the_rest_are_processed(command, files):
    given = files / "lost.csv", files / "photo.png", files / "a#1.csv"
    done = warehouse(command, *given, status=1)
    assert "lost.csv: No such file" in done.err
    assert "photo.png: not a page or a data file" in done.err
    assert "2 new tuples" in done.err if command == "add" else "North" in done.out


def test_exported_text_never_becomes_a_formula_or_a_terminal_order(store, files, tmp_path):
    store("add", files / "risky.csv")
    (relation,) = store.column("select name from relations")
    rows = list(csv.DictReader(io.StringIO(store("export", "--relation", relation).out)))
    assert [row["name"] for row in rows] == ["'=1+1", "'@SUM(A1)", "'+cmd", *RISKY[3:]]
    assert rows[0]["balance"] == "-1.5"
    assert rows[0]["cell"] == "A2:B2"

    store("export", "--relation", relation, "-o", tmp_path / "out.xlsx")
    names = openpyxl.load_workbook(tmp_path / "out.xlsx").active["B"]
    assert [(cell.value, cell.data_type) for cell in names[:2]] == [("name", "s"), ("=1+1", "s")]

    store("export", "-o", tmp_path / "out.parquet")
    assert dict(pq.read_table(tmp_path / "out.parquet")["fields"][0].as_py())["name"] == "=1+1"
    assert "\x1b" not in store("sql", "select fields['name'] from tuples").out


def test_reextract_applies_a_new_wrapper_and_repairs_a_segment(store, demo_site):
    path, wanted = next(iter(build.truth()["harvests"].items()))
    store("add", demo_site / path / "index.html", "--no-extract")
    store("reextract", "--wrappers", MODELS)
    assert store.column("select count(*) from harvests") == [len(wanted)]
    assert "Every document" in store("reextract", "--wrappers", MODELS).err
    before = store.records("export")
    next(store.folder.glob("segments/*")).write_bytes(b"damaged")
    assert "--repair" in store("verify", status=1).err
    assert "verify" in store("sql", "select * from tuples", status=1).err
    store("reextract", "--wrappers", MODELS, "--repair")
    assert store.records("export") == before


@pytest.mark.parametrize(
    ("arguments", "status", "said"),
    [
        (["sql", "select * from tupels"], 2, "The views are tuples"),
        (["sql", "drop table tuples"], 2, "read-only"),
        (["sql", "select 1", "--as-of", "yesterday"], 2, "2024-06-30"),
        (["export", "--relation", "populaton"], 2, "Did you mean population?"),
        (["export", "-o", "out.txt"], 2, ".parquet"),
        (["export", "-o", "/dev/full", "--format", "csv"], 1, "disk is full"),
        (["trace", "12"], 2, "not an id"),
        (["trace", "0" * 20 + "-1"], 1, "holds no tuple"),
    ],
)
def test_mistakes_get_one_clear_message(demo, arguments, status, said):
    assert said in demo(*arguments, status=status).err


def test_a_missing_warehouse_is_not_created_by_a_query(store):
    assert "no warehouse there" in store("status", status=1).err
    assert not store.folder.exists()


def test_sums_are_numbers_in_json(demo):
    assert json.loads(demo("sql", "select sum(2) as n", "--format", "jsonl").out) == {"n": 2}


@pytest.mark.parametrize("name", [each.name for each in pkgutil.iter_modules(commands.__path__)])
def test_a_command_and_its_options_have_help_and_it_is_in_the_manual(name):
    command = typer.main.get_command(app.build(name)).commands[name]
    assert command.help
    assert [each.name for each in command.params if not each.help] == []
    assert re.search(rf"warehouse {name}\b", manual())


def test_every_option_of_the_spider_is_a_flag_and_is_in_the_manual():
    flags = warehouse("crawl", "--help", env={"COLUMNS": "200"}).out
    for name in OPTIONS.keys() - {"url"}:
        assert f"--{name.replace('_', '-')}" in flags
        assert f"`{name}`" in manual()


def manual():
    return "".join(path.read_text("utf-8") for path in (ROOT / "docs").glob("*.md"))
