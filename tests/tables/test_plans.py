"""A layout that is imposed on a table."""

from tests.tables.helpers import ORIGIN, document
from warehouse_crawler.core import unfold
from warehouse_crawler.formats.ranges import Range
from warehouse_crawler.tables.delimited import find_tables
from warehouse_crawler.tables.setting import Setting
from warehouse_crawler.tables.structure.plan import Plan


def read(text, plan):
    (table,) = find_tables(document(text), Setting(), [plan])
    found = table.extracted("test")
    figures = unfold.figures(ORIGIN, found.relation, found.batches)
    return {each["source"]["cell"]: each["labels"] for each in figures}


def test_records_take_a_range_and_label_columns():
    text = "farm,size,cows\nAsh,12,40\nElm,30,71\nOak,7,19\n"
    found = read(text, Plan(Range.parse("A1:C3"), label_columns={0, 1}))
    assert found == {"C2": ["Ash", "12", "cows"], "C3": ["Elm", "30", "cows"]}


def test_header_rows_count_the_blank_ones():
    text = "farm,cows,cows\n\n,12,30\nAsh,5,40\nElm,8,71\n"
    found = read(text, Plan(Range.parse("A1:C5"), header_rows=3))
    assert sorted(found) == ["B4", "B5", "C4", "C5"]
    assert found["C5"] == ["Elm", "cows", "30"]
