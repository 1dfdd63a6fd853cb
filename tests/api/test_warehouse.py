"""What a program can do that the commands' tests do not reach."""

import json
from datetime import date

import pytest

import warehouse_crawler as wc
from tests.helpers import MODELS
from tests.web import fill, table


@pytest.fixture(scope="module")
def w(demo):
    with wc.open(demo.folder) as opened:
        yield opened


def test_records_are_the_commands_and_have_no_key_that_is_not_typed(w, demo, demo_site):
    figure = w.search("ferry passengers 2023")[0]
    assert w.trace(figure.id) == demo.records("trace", figure.id)[0]
    read = wc.extract(demo_site / "files" / "businesses.csv")
    records = [figure, figure.source, w.trace(figure.id), w.check("3 ferries in 2023"), w.status()]
    records += [each[0] for each in (w.figures(), w.tuples(), w.files(), w.dictionaries())]
    records += [read.figures[0], read.tuples[0], read.tables_with_cells[0], w.changes()[0]]
    for record in records:
        typed = {k for kind in type(record).mro() for k in vars(kind).get("__annotations__", ())}
        assert record.keys() <= typed, type(record)
        assert json.loads(json.dumps(record)) == record.to_dict()


@pytest.mark.filterwarnings("error")
def test_parameters_are_values_and_never_sql(w):
    text = "x'; drop table tuples; --"
    assert w.sql("select ? as a, ? as b", [text, 2]) == [{"a": text, "b": 2}]
    query = "select count(*) as n from figures where relation = $name"
    name = w.figures()[0].relation
    assert w.sql(query, {"name": name})[0].n == len(w.figures(name)) > 0
    with pytest.raises(wc.UsageError, match="no other file"):
        w.sql("from read_text(?)", [str(w.folder / "catalogue.sqlite")])
    for wrong in ([], [1, 2], "a"):
        with pytest.raises(wc.WarehouseError, match="parameter"):
            w.sql("select ?", wrong)


def test_a_query_can_be_read_again_and_after_the_warehouse_is_closed(demo):
    with wc.open(demo.folder) as opened:
        rows = opened.sql("select range as n from range(25000)")
        assert not opened.tuples(as_of=date(1990, 1, 1))
    assert rows.to_arrow()["n"].to_pylist() == [row.n for row in rows] == list(range(25000))


def test_columns_of_one_name_are_told_apart_in_records_and_in_tables(w):
    rows = w.sql("select 1 as a, 2 as a")
    assert rows.to_arrow().to_pylist() == rows.to_dicts() == [{"a": 1, "a_2": 2}]


def test_what_a_file_loses_is_a_warning_and_a_problem(tmp_path):
    (tmp_path / "cut.xlsx").write_bytes(b"PK\x03\x04" + bytes(26) + b"xl/workbook.xml")
    read = wc.extract(tmp_path / "cut.xlsx")
    with pytest.warns(UserWarning, match="cut.xlsx"):
        assert not read.figures
    assert [problem.loses_data for problem in read.problems] == [True]
    with pytest.raises(wc.UnreadableError, match="No such file"):
        wc.extract(tmp_path / "lost.csv")


def test_add_warns_of_a_lost_file_and_knows_the_home_folder(tmp_path, monkeypatch):
    monkeypatch.setenv("HOME", str(tmp_path))
    (tmp_path / "a.csv").write_bytes(table().body)
    with wc.open("~/warehouse", create=True) as opened, pytest.warns(UserWarning, match="lost"):
        report = opened.add("~/lost.csv", "~/a.csv", extract=False)
    assert (report.documents, len(report.failures)) == (1, 1)
    assert len(wc.extract("~/a.csv").tuples) == 2


def test_a_diff_counts_its_pairs_though_nothing_changed(tmp_path):
    for name in ("old.csv", "new.csv"):
        (tmp_path / name).write_bytes(table().body)
    same = wc.diff(tmp_path / "old.csv", tmp_path / "new.csv")
    assert (list(same), same.paired, same.comparable) == ([], 2, True)
    with pytest.raises(wc.UsageError, match="Did you mean revised"):
        wc.diff(tmp_path / "old.csv", tmp_path / "new.csv", only="revise")


def test_one_program_crawls_twice_and_hears_of_a_failure(web, tmp_path):
    fill(web, 3)
    with wc.open(tmp_path / "warehouse", create=True) as opened:
        first = opened.crawl(web.url, delay=0, budget=3, extract=False)
        assert first.tally.requests == len(web.log) == 3
        opened.crawl(web.url, delay=0, extract=False, settings={"USER_AGENT": "notebook"})
        assert web.log[-1].headers["user-agent"] == "notebook"
        assert sorted(file.name for file in opened.files()) == ["0.csv", "1.csv", "2.csv"]
        with pytest.raises(wc.UsageError, match="Did you mean budget"):
            opened.crawl(web.url, budgett=1)
        with pytest.raises(wc.WarehouseError, match="nowhere"):
            opened.crawl(mirror=tmp_path / "nowhere", wrappers=MODELS)
