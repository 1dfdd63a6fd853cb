import pytest

from tests.tables.helpers import document, fields, figures
from warehouse_crawler import tables
from warehouse_crawler.core.markup import parse_html

TABLE = """<table><caption>Rents (in euros)</caption>
<thead><tr><th rowspan=2>Town<th colspan=2>2023<sup>p</sup><tr><th>Flats<th>Houses</thead>
<tfoot><tr><td colspan=3>Source: notaries</tfoot>
<tbody><tr><th>Coast<td>1&nbsp;200,5<td>1 500<span style="display:none">0015</span>
<tr><th style="padding-left:2em">Nice<td>1 300<sup>2</sup><td>nd</tbody></table>"""
PAGE = f"<html><body><table><tr><td><a href=/>Home</a><td>{TABLE}<tr><td>1<td>2</table>"


def test_a_figure_of_a_page_points_at_its_element():
    found = figures(PAGE, "html")
    tree = parse_html(PAGE.encode())
    assert [tree.xpath(path)[0].text for path in found] == ["1\xa0200,5", "1 500", "1 300", "nd"]
    first, second, third, _ = found.values()
    assert (first["value"], second["value"], third["value"], third["flag"]) == (
        1200.5,
        1500,
        1300,
        "2",
    )
    assert third["labels"] == ["Coast", "Nice", "2023", "Flats"]
    assert (third["title"], third["unit"], third["period"]) == ("Rents (in euros)", "euros", "2023")
    assert "Source: notaries" in [note["text"] for note in third["notes"]]


def test_a_list_with_headers_gives_tuples():
    page = (
        "<h2>Codes</h2><table><tr><th>Code<th>Name<tr><td>A<td>Farming<tr><td>B<td>Mining</table>"
    )
    assert fields(page, "html") == [
        {"Code": "A", "Name": "Farming"},
        {"Code": "B", "Name": "Mining"},
    ]


@pytest.mark.parametrize(
    "body",
    [
        "<p>No table</p>",
        "<table><tr><td><a href=a>News</a><td><a href=b>Data</a>"
        "<tr><td><a href=c>1</a><td><a href=d>2</a></table>",
        "<table><tr><td>Name<td><input><tr><td>Town<td><input></table>",
        "<table><tr><td><h1>Office</h1><td>Welcome<tr><td><ul><li>Menu</ul><td>Some text</table>",
        "<table role=presentation><tr><td>a<td>1<tr><td>b<td>2<tr><td>c<td>3</table>",
        "<table><tr><th>Name<th>Size<tr><td><a href=a>a.csv</a><td>-"
        "<tr><td><a href=b>b.csv</a><td>-</table>",
        "<table>"
        + "".join(("<tr>" if day % 7 == 1 else "") + f"<td>{day}" for day in range(1, 31)),
    ],
)
def test_layout_gives_nothing(body):
    assert list(tables.extract(document(body), "html")) == []


def test_html_saved_as_a_workbook():
    body = (
        '<table><tr><td>Town<td>Rate<tr><td>Nice<td x:num="0.0812">8.1%'
        '<tr><td>Lyon<td x:num="0.05">5.0%</table>'
    )
    assert [(each["value"], each["scale"]) for each in figures(body, "xls").values()] == [
        (0.0812, 100),
        (0.05, 100),
    ]


def test_huge_spans_cost_nothing():
    body = (
        "<table><tr><th>a<th>b<tr><td rowspan=999999 colspan=999999>x<td>1<tr><td>2"
        "<tr><td>y<td>3<tr><td>z<td>4"
    )
    (grid,) = tables.read_grids(document(body), "xls")
    assert grid.merges == [(1, 0, 4, 999)]


def test_a_head_without_a_row():
    page = "<table><thead><th>Year<th>Value</thead><tr><td>2020<td>1.5<tr><td>2021<td>2.5</table>"
    assert fields(page, "html")[0] == {"Year": "2020", "Value": "1.5"}
