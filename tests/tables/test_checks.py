import random

import pytest

from warehouse_crawler.core import unfold
from warehouse_crawler.core.relations import Extracted, Measure, Relation
from warehouse_crawler.tables.checks import Reading, reading

ORIGIN = unfold.Origin("key", "file:///test", "0" * 64, "2024-01-01T00:00:00Z", "tables@1")


def checked(rows, headers=("Births", "Deaths"), total=None, **shared):
    """Check a flat table, whose rows are a label and a number for each header."""
    shared = {"period": "2023"} | shared
    measures = tuple(Measure(at, (name,), **shared) for at, name in enumerate(headers, 1))
    relation = Relation(
        "test",
        "flat",
        ("place", *(f"field {at}" for at in range(len(headers)))),
        columns=tuple("ABCDEF"[: len(headers) + 1]),
        label_fields=(0,),
        measures=measures,
    )
    tuples = [
        {"values": list(map(str, row)), "numbers": row[1:], "row": number}
        | {"aggregate": "total" if row[0] == total else None}
        for number, row in enumerate(rows, 2)
    ]
    found = Reading(Extracted.of(relation, tuples)).extracted()
    figures = {
        f["source"]["cell"]: f for f in unfold.figures(ORIGIN, found.relation, found.batches)
    }
    return {each.check: each for each in found.relation.findings}, figures


SOUND = [["North", 120, 95], ["South", 310, 260], ["East", 75, 81]]


def test_a_sound_table_has_no_finding():
    findings, figures = checked([*SOUND, ["All", 505, 436]], total="All")
    assert findings == {}
    assert [each["doubt"] for each in figures.values()] == [None] * 8


def test_only_the_figures_that_cannot_be_told_apart_are_doubted():
    findings, figures = checked([*SOUND, ["North", 14, 95]])
    assert [cell for cell in figures if figures[cell]["doubt"]] == ["B2", "B5"]
    assert "B2 and B5" in figures["B2"]["doubt"]
    assert (findings["same-rows"].figures, findings["same-rows"].remedy) == (2, "--label-columns")
    assert figures["B2"]["confidence"] < figures["B3"]["confidence"]


def test_columns_with_one_name_point_to_a_lost_header_row():
    findings, _ = checked(SOUND, headers=("Total", "Total"))
    assert [(each.figures, each.remedy) for each in findings.values()] == [(6, "--header-rows")]


@pytest.mark.parametrize(
    ("check", "doubted", "rows", "options"),
    [
        ("no-period", False, SOUND, {"period": None}),
        ("totals", False, [*SOUND, ["All", 900, 800]], {"total": "All"}),
        ("large-percentage", True, [["A", 5200, 8100], ["B", 7300, 4]], {"unit_kind": "percent"}),
        ("serial-numbers", True, [[f"r{n}", n, n * n] for n in range(1, 12)], {}),
        ("period", True, SOUND, {"doubt": "period: the title names two years"}),
    ],
)
def test_each_fault_is_found(check, doubted, rows, options):
    findings, figures = checked(rows, **options)
    assert list(findings) == [check]
    assert any(each["doubt"] for each in figures.values()) is findings[check].doubted is doubted


def test_an_average_among_its_rows_is_no_wrong_total():
    assert checked([*SOUND, ["All", 168, 145]], total="All")[0] == {}


def test_checking_changes_no_value_and_holds_only_the_head(monkeypatch):
    monkeypatch.setattr(reading, "CHECKED", 50)
    monkeypatch.setattr("warehouse_crawler.core.relations.BATCH_ROWS", 10)
    draw = random.Random(0)
    rows = [[draw.choice("abc"), draw.randrange(99), draw.randrange(99)] for _ in range(200)]
    findings, figures = checked(rows)
    assert [each["value"] for each in figures.values()] == [n for row in rows for n in row[1:]]
    assert findings["same-rows"].figures == 60
