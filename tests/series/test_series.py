import logging
import random
import shutil

import openpyxl
import pytest
from filelock import FileLock

import warehouse_crawler as wc
from tests.helpers import warehouse as command
from warehouse_crawler.analysis.series import SeriesIndex, blocks

GOODS = {"Apples": 41237, "Pears": 18411, "Plums": 9173, "Cherries": 5629}


def amount(base, year):
    return base + (year - 2000) * (base // 97)


def table(title, years, goods=GOODS, times=1.0):
    """Return a function that writes the table, with words and amounts that no other case has."""

    def written(case):
        own = times * (1 + list(CASES).index(case) / 7)
        rows = [
            ",".join([name, *(str(round(amount(base, year) * own)) for year in years)])
            for name, base in goods.items()
        ]
        brand = "".join(random.Random(case).choices("bcdfghklmnpqrtvwxz", k=12))
        return "\n".join([f"{brand} {title}", "", ",".join(["Fruit", *map(str, years)]), *rows])

    return written


def renamed(**names):
    return {names.get(name, name): base for name, base in GOODS.items()}


EARLY, LATE, OVERLAPPING = range(2010, 2014), range(2014, 2018), range(2012, 2018)
SOLD = "Fruit sold at markets"
# Each case has its files in the order of adding, and the years that Apples then has.
CASES = {
    "continued": ([table(SOLD, EARLY), table(SOLD, LATE, dict(reversed(GOODS.items())))], 8),
    "backwards": ([table(SOLD, OVERLAPPING, times=1.01), table(SOLD, EARLY)], 8),
    "marked": ([table(SOLD, EARLY), table(SOLD, LATE, renamed(Apples="Apples (1)"))], 8),
    "reworded": ([table(SOLD, EARLY), table(SOLD, OVERLAPPING, renamed(Apples="Malus"))], 8),
    "longer": ([table(SOLD, EARLY), table(SOLD, LATE, renamed(Apples="Fresh apples"))], 8),
    "retitled": ([table(SOLD, EARLY), table("Orchard produce", OVERLAPPING)], 8),
    "bridged": (
        [table(SOLD, EARLY), table("Orchard produce", LATE), table(SOLD, OVERLAPPING)],
        8,
    ),
    "gap": ([table(SOLD, EARLY), table(SOLD, range(2016, 2020))], 8),
    "scaled": (
        [table(f"{SOLD}\nTonnes", EARLY), table(f"{SOLD}\nThousand tonnes", LATE, times=0.001)],
        8,
    ),
    "leap": ([table(SOLD, EARLY), table(SOLD, LATE, times=3)], 8),
    "replaced": ([table(SOLD, EARLY), table(SOLD, LATE, renamed(Apples="Quinces"))], 4),
    "narrowed": ([table(SOLD, EARLY), table(SOLD, LATE, renamed(Apples="Other apples"))], 4),
    "sibling": ([table(SOLD, EARLY), table("Fruit bought at markets", LATE)], 4),
    "near": ([table(SOLD, EARLY), table("Fruit bought at markets", OVERLAPPING, times=1.01)], 4),
    "adjusted": ([table(SOLD, EARLY), table(f"{SOLD} (seasonally adjusted)", LATE)], 4),
    "rebased": ([table(f"{SOLD} (2005=100)", EARLY), table(f"{SOLD} (2008=100)", LATE)], 4),
    "units": ([table(f"{SOLD}\nIn euros", EARLY), table(f"{SOLD}\nIn tonnes", LATE)], 4),
}


@pytest.fixture(scope="module")
def filled(tmp_path_factory):
    folder = tmp_path_factory.mktemp("series")
    (files := folder / "files").mkdir()
    for case, (tables, _) in CASES.items():
        for name, written in enumerate(tables):
            (files / f"{case}-{name}.csv").write_text(written(case))
    with wc.open(folder / "warehouse", create=True) as opened:
        opened.add(files)
        opened.listed = list(opened.figures())
        yield opened


@pytest.fixture
def copy(filled, tmp_path):
    with wc.open(shutil.copytree(filled.folder, tmp_path / "warehouse")) as opened:
        yield opened


def apples(filled, case, name=0):
    """The first figure of a file."""
    return next(each for each in filled.listed if each.source.url.endswith(f"/{case}-{name}.csv"))


@pytest.mark.parametrize("case", CASES)
def test_editions_are_joined_and_siblings_are_not(filled, case):
    points = filled.series(apples(filled, case).id)
    periods = [each.period for each in points]
    assert periods == sorted(set(periods))
    assert len(periods) == CASES[case][1]
    assert all(f"/{case}-" in each.source.url for each in points)
    assert not {*points[-1].labels} & {"Pears", "Plums", "Cherries"}


def test_the_latest_edition_wins_though_it_was_added_first(filled):
    points = {each.period: each for each in filled.series(apples(filled, "backwards").id)}
    assert points["2012"].id == apples(filled, "backwards").id
    (earlier,) = map(filled.trace, points["2012"].history)
    assert (earlier.period, earlier.source.url) == ("2012", points["2011"].source.url)
    assert points["2011"].history == []


def test_gaps_breaks_and_doubts_are_marked(filled):
    def marked(case, key):
        return [each.period for each in filled.series(apples(filled, case).id) if each[key]]

    assert marked("gap", "gap") == ["2016"]
    assert marked("leap", "break") == ["2014"]
    assert marked("longer", "doubt") == marked("longer", "joined") == [*map(str, LATE)]
    for case in ("continued", "reworded", "scaled"):
        assert marked(case, "gap") == marked(case, "break") == marked(case, "doubt") == []


def test_every_figure_has_the_id_of_a_series_that_holds_it(filled):
    for figure in random.Random(1).sample(filled.listed, 12):
        points = filled.series(figure.series)
        assert figure.id in [id for each in points for id in (each.id, *each.history)]
        assert filled.trace(figure.id).series == figure.series == points[0].series


def test_a_join_and_a_split_last(filled, copy, tmp_path):
    first, second = (apples(filled, "sibling", name).id for name in (0, 1))
    assert copy.series(first, join=second)[-1].joined.reason == "a person joined them"
    later = tmp_path / "later.csv"
    later.write_text(table("Fruit bought at markets", range(2018, 2022))("sibling"))
    copy.add(later)
    assert len(copy.series(apples(filled, "leap", 1).id, split=True)) == 4
    SeriesIndex(copy._store).discard()
    assert len(points := copy.series(second)) == 12
    assert len(copy.sql("from figures where series = ?", [points[0].series])) == 12
    assert len(copy.series(apples(filled, "leap").id)) == 4


def test_a_removed_file_leaves_its_series(filled, copy):
    copy.remove(apples(filled, "continued").source.url)
    assert len(copy.series(apples(filled, "continued", 1).id)) == 4


def test_mistakes_are_explained(filled, copy):
    first = apples(filled, "continued")
    with pytest.raises(wc.UsageError, match="first table"):
        copy.series(first.id, split=True)
    with pytest.raises(wc.UsageError, match="already"):
        copy.series(first.id, join=first.series)
    with pytest.raises(wc.NotFoundError, match="no series"):
        copy.series(first.series[:-8] + "0" * 8)
    for text in ("format = 2", "format = 1\n[[decision]]\njoin = 3", "format = ["):
        (copy.folder / "series.toml").write_text(text)
        with pytest.raises(wc.WarehouseError, match=r"series\.toml"):
            copy.series(first.id)


def test_a_large_table_is_followed_through_its_blocks(tmp_path, monkeypatch):
    monkeypatch.setattr(blocks, "BLOCK_FIGURES", 10)
    with wc.open(tmp_path / "warehouse", create=True) as opened:
        for name, years in enumerate((range(2000, 2008), range(2008, 2016))):
            rows = [f"{y},{fruit},{amount(n, y)}" for y in years for fruit, n in GOODS.items()]
            (tmp_path / f"sales-{name}.csv").write_text("\n".join(["Year,Fruit,Sales", *rows]))
        opened.add(*tmp_path.glob("*.csv"))
        figures = list(opened.figures())
        assert len({each.series for each in figures}) == len(GOODS)
        wanted = [amount(GOODS["Cherries"], year) for year in range(2000, 2016)]
        assert [each.value for each in opened.series(figures[-1].id)] == wanted


def test_the_command_says_why_tables_were_joined(filled):
    done = command("series", apples(filled, "gap").id, "--warehouse", filled.folder)
    assert "periods are missing" in done.out
    assert "joined because the tables have the same subject" in done.err


def test_sheets_keep_to_their_own_series_through_a_correction(tmp_path):
    for name, years, sheets in (("a", EARLY, ["Sold"]), ("b", LATE, ["Bought", "Sold"])):
        book = openpyxl.Workbook()
        for sheet in map(book.create_sheet, sheets):
            for row in (["Fruit at markets"], [], ["Fruit", *years]):
                sheet.append(row)
            for fruit, base in GOODS.items():
                sheet.append([fruit, *(amount(base, year) + len(sheet.title) for year in years)])
        book.save(tmp_path / f"{name}.xlsx")
    with wc.open(tmp_path / "warehouse", create=True) as opened:
        opened.add(tmp_path / "a.xlsx", tmp_path / "b.xlsx")
        points = list(opened.series(opened.figures()[0].id))
        assert [each.source.sheet for each in points] == ["Sold"] * 8
        opened.series(points[-1].id, split=True)
        opened.correct(points[-1].id, unit="tonnes")
        assert [each.unit for each in opened.series(points[-1].id)] == ["tonnes"] * 4


def test_readers_do_not_wait_for_a_build_elsewhere(tmp_path, monkeypatch, caplog):
    monkeypatch.setattr("warehouse_crawler.analysis.indexing.PATIENCE", 0)
    monkeypatch.setattr("warehouse_crawler.analysis.series.column._log", logging.getLogger("heard"))
    (file := tmp_path / "fruit.csv").write_text(table(SOLD, EARLY)("continued"))

    def series(opened):
        hit = opened.search("Apples 2010")[0]
        row = opened.sql("SELECT series FROM figures")[0]
        return hit["series"], row["series"], opened.trace(hit["id"])["series"]

    with wc.open(tmp_path / "warehouse", create=True) as opened:
        opened.add(file)
        store = opened._store
        with FileLock(store.locks / "series.lock"):
            assert all(series(opened))
            for index in (*store.folder.glob("series.sqlite*"), *store.folder.glob("editions.*")):
                index.unlink()
            assert not any(series(opened))
        assert "still being built" in caplog.text
        assert all(series(opened))
