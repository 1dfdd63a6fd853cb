"""What changes between the files of a run of editions, and leaves their series whole."""

import openpyxl
import pytest

import warehouse_crawler as wc
from warehouse_crawler.core import clock


def ranked(year, *rows):
    return "\n".join([f"Orchard harvest, {year}", "", "Harvest rank,Fruit,Tonnes picked", *rows])


def daily(days, *more):
    rows = [f"2021-03-{day:02},{1000 + 37 * day},{500 + 11 * day}" for day in days]
    return "\n".join(["Date,Parcels sent,Parcels lost", *rows, *more])


FILES = {
    "harvest-2020.csv": ranked(2020, "1,Apples,9137", "2,Pears,9011", "3,Plums,4125 (*)"),
    "harvest-2021.csv": ranked(2021, "1,Pears,9302", "2,Apples,9254", "3,Plums,4277"),
    "parcels-1.csv": daily(range(1, 9)),
    "parcels-2.csv": daily(range(1, 13), "2021-03-12,7,3"),
    "loans_20210527.csv": "Shelf,Books lent\nPoetry,1207\nTravel,2318\nCrime,3429",
    "loans_20210528.csv": "Shelf,Books lent\nPoetry,1251\nTravel,2377\nCrime,3461",
}


@pytest.fixture(scope="module")
def series_of(tmp_path_factory):
    folder = tmp_path_factory.mktemp("editions")
    (files := folder / "files").mkdir()
    for name, text in FILES.items():
        (files / name).write_text(text)
    for day in (14, 21):
        book = openpyxl.Workbook()
        book.active.title = f"Up_to_{day}.02.21"
        for row in (["Pool", "Swimmers"], ["Lido", 7700 + day], ["Baths", 6600 + day]):
            book.active.append(row)
        book.save(files / f"swimmers-2021-02-{day + 1}.xlsx")
    for year, grown in ((2010, 0), (2015, 208)):
        book = openpyxl.Workbook()
        rows = [["Oak", 51234 + grown], ["Elm", 32871 + grown], ["Ash", 44519 + grown]]
        for name, title in (("Report", [[f"Timber felled, {year}"], []]), (f"Raw {year}", [])):
            sheet = book.create_sheet(name)
            for row in (*title, ["Tree", "Tonnes"], *rows):
                sheet.append(row)
        book.save(files / f"timber-{year}.xlsx")
    with wc.open(folder / "warehouse", create=True) as opened:
        opened.add(files)
        ids = {each.value: each.id for each in opened.figures()}
        yield lambda value: opened.series(ids[value])


def test_a_row_is_followed_when_its_rank_changes(series_of):
    assert [each.value for each in series_of(9137)] == [9137, 9254]


def test_a_number_with_a_bracketed_star_is_a_point(series_of):
    assert [(each.value, each.flag) for each in series_of(4277)] == [(4125, "*"), (4277, None)]


def test_a_day_given_twice_does_not_end_the_series(series_of):
    assert len(series_of(1037)) == 12


def test_daily_files_are_dated_by_their_names_with_a_doubt(series_of):
    points = series_of(1207)
    assert [each.period for each in points] == ["2021-05-27", "2021-05-28"]
    assert all("file's name" in each.doubt for each in points)


def test_the_day_in_a_sheet_name_comes_before_that_of_publication(series_of):
    assert [each.period for each in series_of(7714)] == ["2021-02-14", "2021-02-21"]


def test_editions_that_give_their_table_twice_are_joined(series_of):
    assert [each.value for each in series_of(51234)] == [51234, 51442]


def test_of_the_versions_fetched_in_one_second_the_last_is_the_latest(tmp_path, monkeypatch):
    monkeypatch.setattr(clock, "now", lambda: "2024-06-30T14:00:00Z")
    path = tmp_path / "ferries.csv"
    with wc.open(tmp_path / "warehouse", create=True) as opened:
        for count in range(1461, 1466):
            path.write_text(f"port,year,passengers\nNorth,2021,1377\nNorth,2022,{count}\n")
            opened.add(path, url="https://statistics.example.org/ferries.csv")
        first = opened.sql("select id from figures where value = 1377")[0].id
        assert [each.value for each in opened.series(first)] == [1377, 1465]
