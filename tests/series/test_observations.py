import random

import pytest

from warehouse_crawler.analysis.observations import Observations
from warehouse_crawler.analysis.series import align
from warehouse_crawler.core.relations import Measure, Relation, batched
from warehouse_crawler.core.unfold import Origin
from warehouse_crawler.store.parts import Part

ORIGIN = Origin("0" * 20, "https://example.org/a.csv", "", "", "tables@2", first=5)
KEYS = ("period", "unit", "measure", "flag", "doubt", "aggregate")


def part(rows, measures, **more):
    relation = Relation("t", "flat", ("name", "a", "b"), measures=measures, **more)
    rows = [{"values": [None, "", ""], "place": {"cell": "A1"}} | row for row in rows]
    # Batches of one table may have different columns.
    return Part(1, ORIGIN, relation, len(rows), (*batched(rows[:3]), *batched(rows[3:])))


@pytest.mark.parametrize("seed", range(10))
def test_columns_say_what_records_say(seed):
    pick = random.Random(seed).choice
    choices = {
        "period": ["2020", "2021", "2020-Q1"],
        "unit": ["kg"],
        "scale": [1000.0],
        "flags": [["p", None]],
        "doubts": [[None, "odd"]],
        "dimensions": [{"size": "big"}, {"size": "small", "sex": "male"}],
        "area": [{"id": "FR", "name": "France", "kind": "country"}],
    }
    rows = [
        {"values": [pick(["x", "y", None]), "", ""], "numbers": [pick([None, 2.0]), 3.0]}
        | {key: pick(values) for key, values in choices.items() if pick([True, False])}
        for _ in range(12)
    ]
    measures = Measure(1, period="2019", measure="sales"), Measure(2, dimensions={"size": "all"})
    table = Observations(whole := part(rows, measures, dimension_fields={"name": 0}))
    records = list(whole.figures())
    assert table.records(range(len(table))[::-2]) == records[::-2]
    for at, record in enumerate(records):
        assert [getattr(table, key).at(at) for key in KEYS] == [record[key] for key in KEYS]
        assert dict(table.dimensions.at(at)) == record["dimensions"]
        assert bool(table.area.at(at)) == bool(record["area"])
        assert record["amount"] in (None, table.amount[at])
    assert sorted(at for run in table.runs for at in run.at) == [*range(len(records))]
    assert all(len(set(run.periods)) == len(run.at) for run in table.runs)
    assert [
        (pair.a, pair.b) for pair in align(table.runs, table.runs) if pair.a is not pair.b
    ] == []


def test_the_first_release_has_runs_by_its_labels():
    rows = [{"labels": ["Pears", y], "period": y, "numbers": [1.0]} for y in ("2021", "2020")]
    (run,) = Observations(part(rows, (Measure(1),), dimension_fields=None)).runs
    assert run.dimensions == (("", "Pears"),)
    assert [each.end for each in run.periods] == ["2020-12-31", "2021-12-31"]


def runs(period, *members):
    rows = [{"dimensions": each, "period": period, "numbers": [50.0]} for each in members]
    return Observations(part(rows, (Measure(1),))).runs


@pytest.mark.parametrize(
    ("old", "new", "doubted"),
    [
        ({"name": "Mills"}, {"code": "C10", "name": "Mills"}, False),
        ({"code": "C10", "name": "Mills"}, {"code": "C10", "name": "Flour works"}, False),
        ({"code": "C10", "name": "Mills"}, {"code": "C11", "name": "Mills"}, True),
        ({"name": "Mills"}, {"name": "Food / Mills"}, True),
        ({"name": "Labour costs"}, {"name": "Labor costs"}, True),
        ({"name": "Aged 15-24"}, {"name": "Aged 15-29"}, None),
        ({"name": "Open on 31 March 2020"}, {"name": "Open on 30 June 2021"}, False),
        ({"name": "Pupils"}, {"name": "Female pupils"}, None),
    ],
)
def test_labels_are_paired_without_shared_periods(old, new, doubted):
    other = {"name": "Mines"}
    pairs = align(runs("2020", old, other), runs("2021", other, new))
    assert [bool(pair.doubt) for pair in pairs[1:]] == ([] if doubted is None else [doubted])
