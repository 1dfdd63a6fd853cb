import json
import random

import pytest

from tests.formats import samples
from tests.formats.reading import at_pointer, read
from warehouse_crawler.core.errors import UnreadableError
from warehouse_crawler.formats.support import json_stream as json_text

ROWS = [["Avel", 1.5], ["Quay", 2.5]]
OBJECTS = [{"port": port, "tonnes": tonnes} for port, tonnes in ROWS]
POINT = {"type": "Point", "coordinates": [4.5, 50.25]}
SHAPES = {
    "records": OBJECTS,
    "envelope": {"success": True, "result": {"total": 2, "records": OBJECTS}},
    "description first": [{"page": 1, "pages": 1}, OBJECTS],
    "header row": [["port", "tonnes"], *ROWS],
    "named columns": {"columns": ["port", "tonnes"], "data": ROWS},
    "columns named after": {"data": ROWS, "columns": ["port", "tonnes"]},
    "described columns": {"meta": {"fields": [{"id": "port"}, {"id": "tonnes"}]}, "rows": ROWS},
    "a list a field": {"port": ["Avel", "Quay"], "tonnes": [1.5, 2.5]},
    "by row number": {"port": {"0": "Avel", "1": "Quay"}, "tonnes": {"0": 1.5, "1": 2.5}},
    "by name": {"Avel": {"tonnes": 1.5}, "Quay": {"tonnes": 2.5}},
    "lists by name": {"Avel": [{"tonnes": 1.5}], "Quay": [{"tonnes": 2.5}]},
    "features": {
        "type": "FeatureCollection",
        "features": [
            {"type": "Feature", "properties": each, "geometry": {"coordinates": [[1, 2], [3, 4]]}}
            for each in OBJECTS
        ],
    },
    "remote context": {"@context": "http://127.0.0.1:9/context", "@graph": OBJECTS},
}


@pytest.mark.parametrize("shape", SHAPES)
def test_every_shape_of_one_table_gives_the_same_figures(shape):
    found = read("ports.json", SHAPES[shape])
    assert found.facts == [("Avel", "tonnes", 1.5), ("Quay", "tonnes", 2.5)]
    for figure in found.figures:
        assert at_pointer(SHAPES[shape], figure["source"]["pointer"]) == figure["raw"]


def test_inner_records_have_the_fields_around_them():
    found = read("ports.json", samples.RECORDS)
    assert found.facts == [
        ("Avel", "2011", "tonnes", 1.234),
        ("Avel", "2012", "tonnes", None),
        ("Quay", "2011", "tonnes", 3e-7),
    ]
    assert found.of("title", "period", "flag")[1] == ("Port traffic", "2012", "..")
    for text, place in found.places:
        assert at_pointer(samples.RECORDS, place["pointer"]) == text


def test_a_stored_number_is_not_read_by_the_commas_of_another_field():
    found = read("a.json", [{"port": "Avel", "share": "1,5", "tonnes": 1.234}] * 2)
    assert found.of("value")[:2] == [1.5, 1.234]


def test_keys_that_are_periods_date_the_figures():
    found = read("a.json", {"country": "Ambre", "Avel": {"2011": 1.5, "2012": 2.5}})
    assert found.of("period", "value") == [("2011", 1.5), ("2012", 2.5)]
    assert "Ambre" in found.facts[0]


def test_a_point_gives_its_position_but_no_figure():
    found = read("a.geojson", {"features": [{"properties": OBJECTS[0], "geometry": POINT}]})
    assert found.tuples[0]["fields"]["latitude"] == "50.25"
    assert found.of("value") == [1.5]


def test_a_bad_line_costs_only_itself():
    lines = [json.dumps(OBJECTS[0]), "", '{"port": ', json.dumps(OBJECTS[1])]
    found = read("ports.jsonl", "\r\n".join(lines))
    assert [each["source"]["pointer"] for each in found.figures] == ["/0/tonnes", "/3/tonnes"]
    assert "line 3" in found.problems[0].message


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "cp1252"])
def test_encodings(encoding):
    content = '[{"port": "Côte", "tonnes": 1.5}]'.encode(encoding)
    assert read("a.json", content).facts == [("Côte", "tonnes", 1.5)]


@pytest.mark.parametrize(
    ("content", "cause"),
    [('[{"a": 1},\n{"a" 2}]', "line 2"), ('[{"a": 1},', "cut short"), ("[" * 100_000, "nested")],
)
def test_bad_json_names_its_cause(content, cause):
    with pytest.raises(UnreadableError, match=cause):
        read("a.json", content)


def test_streaming_gives_what_loading_does(monkeypatch):
    chance = random.Random(1)
    records = [
        {"port": "é" * chance.randrange(1, 30), "calls": [{"tonnes": chance.random()}] * (at % 40)}
        for at in range(60)
    ]
    content = {"title": "x" * 900, "data": records}
    loaded = read("a.json", content)
    monkeypatch.setattr(json_text, "WINDOW", 200)
    streamed = read("a.json", content)
    assert (streamed.figures, streamed.tuples) == (loaded.figures, loaded.tuples)


def test_json_stat_keeps_units_flags_notes_and_periods():
    found = read("ports.json", samples.JSON_STAT)
    assert found.facts[2] == ("Avel (AV)", "Cargo (C)", "2011M11", 1.234)
    assert found.of("flag", "period", "aggregate") == [
        (None, "2011-11", "total"),
        ("p", "2011-12", "total"),
        (None, "2011-11", None),
        ("..", "2011-12", None),
    ]
    assert set(found.of("unit", "scale")) == {("thousand tonnes", 1000)}
    assert [note["text"] for note in found.figures[2]["notes"]] == [
        "Closed in May",
        "Harbour Office",
    ]


def test_json_stat_bundles_collections_and_sparse_values():
    sparse = samples.JSON_STAT | {"value": {"2": 1.5}, "status": "e"}
    layout = {key: sparse[key] for key in ("id", "size", "role")}
    first = {"value": sparse["value"], "status": ["e"], "dimension": sparse["dimension"] | layout}
    items = [{"class": "dataset", "href": "http://127.0.0.1:9/"}, sparse, sparse]
    for content in ({"a": first, "b": first}, {"class": "collection", "link": {"item": items}}):
        found = read("ports.json", content)
        assert found.facts == [("Avel (AV)", "Cargo (C)", "2011M11", 1.5)] * 2
        assert found.of("flag") == ["e", "e"]
        assert at_pointer(content, found.figures[1]["source"]["pointer"]) == "1.5"


def test_json_stat_with_a_value_too_few_gives_no_figure():
    with pytest.raises(UnreadableError, match="3 values, but its dimensions make 4"):
        read("ports.json", samples.JSON_STAT | {"value": [1, 2, 3]})


def test_px_web():
    columns = [{"code": "Port"}, {"code": "Tid", "type": "t"}]
    columns.append({"code": "C1", "text": "Cargo", "type": "c"})
    found = read(
        "a.json", {"columns": columns, "data": [{"key": ["01", "2011K2"], "values": ["7"]}]}
    )
    assert (found.facts, found.of("period")) == ([("01", "2011K2", "Cargo (C1)", 7)], ["2011-Q2"])


def test_descriptors_give_columns_and_their_links():
    key = {"fields": "port", "reference": {"resource": "ports", "fields": "code"}}
    sex = {"name": "sex", "categories": [{"value": 1, "label": "Men"}]}
    package = {
        "resources": [
            {"name": "ports", "path": "p.csv", "schema": {"fields": [{"name": "code"}, sex]}},
            {"path": "t.csv", "schema": {"fields": [{"name": "port"}], "foreignKeys": [key]}},
        ]
    }
    found = read("datapackage.json", package)
    assert found.rows("datapackage/columns")[2] == ("t.csv", "port", *[None] * 4, "p.csv", "code")
    assert found.rows("datapackage/p.csv/sex") == [("1", "Men")]
    key = {"columnReference": "p", "reference": {"resource": "p.csv", "columnReference": "code"}}
    column = {"name": "p", "titles": ["Port"], "datatype": {"base": "string"}}
    table = {"url": "t.csv", "tableSchema": {"columns": [column], "foreignKeys": [key]}}
    found = read("m.json", {"@context": "http://www.w3.org/ns/csvw"} | table)
    assert found.rows("m/columns") == [
        ("t.csv", "Port", None, None, "string", None, "p.csv", "code")
    ]
