import json
import zipfile
from concurrent.futures import ThreadPoolExecutor
from itertools import permutations

import pytest

from tests.servers import new_database
from tests.store.filling import ask, extracted, fetched
from warehouse_crawler.analysis.dictionaries import link, linking, listing
from warehouse_crawler.core.relations import Extracted, Measure, Relation, batched
from warehouse_crawler.store.parts import current_parts
from warehouse_crawler.store.warehouse import Warehouse

SITE = "http://stats.example/"
FILES = {
    "a/calls.csv": [("port", "ships"), ("AVL", "3"), ("LRK", "4")],
    "b/port.csv": [("code", "label"), ("AVL", "Far Avel"), ("LRK", "Far Rock")],
    "a/ports.csv": [("code", "label"), ("AVL", "Avel"), ("LRK", "Rock")],
}


def put(warehouse, path, rows, at="2024-01-01T00:00:00Z", kind="flat"):
    tuples = [{"values": list(row), "row": n} for n, row in enumerate(rows[1:], 2)]
    relation = Relation(path.split("/")[-1][:-4], kind, rows[0], columns=("A", "B"))
    version = fetched(warehouse, SITE + path, repr(rows).encode(), at)
    extracted(warehouse, version, Extracted(relation, batched(tuples)))


def codes(warehouse, as_of=None):
    return [record["codes"] for record in listing(warehouse, as_of)]


@pytest.fixture(params=["sqlite", "postgresql"])
def warehouse(request, tmp_path):
    catalogue = new_database() if request.param == "postgresql" else ""
    with Warehouse(tmp_path / "w", create=True, catalogue=catalogue) as opened:
        yield opened


def test_the_order_of_arrival_does_not_matter(tmp_path):
    results = []
    for number, order in enumerate(permutations(FILES)):
        with Warehouse(tmp_path / str(number), create=True) as warehouse:
            for path in order:
                put(warehouse, path, FILES[path])
                link(warehouse)
            results.append(list(listing(warehouse)))
    assert [record["codes"] for record in results[0]] == [{"AVL": "Avel", "LRK": "Rock"}]
    assert all(result == results[0] for result in results)


def test_a_new_edition_of_a_dictionary_changes_the_labels(warehouse):
    for path in ("a/calls.csv", "a/ports.csv"):
        put(warehouse, path, FILES[path])
    with ThreadPoolExecutor(2) as pool:
        list(pool.map(link, [warehouse] * 2))
    before = next(current_parts(warehouse)).links.key
    put(warehouse, "a/ports.csv", FILES["b/port.csv"], "2025-01-01T00:00:00Z")
    link(warehouse)
    assert codes(warehouse) == [{"AVL": "Far Avel", "LRK": "Far Rock"}]
    assert next(current_parts(warehouse)).links.key != before
    assert ask(warehouse, "select * from dictionaries") == list(listing(warehouse))
    put(warehouse, "a/ports.csv", [("a", "b"), ("x", "y")], "2026-01-01T00:00:00Z")
    link(warehouse)
    assert codes(warehouse) == []


def test_only_what_is_new_is_read(warehouse, monkeypatch):
    for path, rows in FILES.items():
        put(warehouse, path, rows)
    link(warehouse)
    read, real = [], linking.tables_of
    monkeypatch.setattr(linking, "tables_of", lambda w, h: read.append(h.version.url) or real(w, h))
    link(warehouse)
    put(warehouse, "c/other.csv", [("x", "y"), ("QQQ", "1")])
    link(warehouse)
    assert read == [SITE + "c/other.csv"]


def test_a_wrapper_view_has_a_label_column(warehouse):
    put(warehouse, "a/calls.csv", [*FILES["a/calls.csv"], (None, "5")], kind="wrapper")
    put(warehouse, "a/ports.csv", FILES["a/ports.csv"])
    link(warehouse)
    rows = ask(warehouse, "select port_label from calls order by ships")
    assert [row["port_label"] for row in rows] == ["Avel", "Rock", None]


def test_both_axes_of_a_large_cross_table_are_decoded(warehouse):
    cells = [(f"P{n:04}", kind) for n in range(600) for kind in ("FER", "CRG")]
    rows = (
        {"values": [*cell, "1"], "labels": list(cell), "numbers": [1.0], "place": {"cell": "B2"}}
        for cell in cells
    )
    relation = Relation("t", "cross", ("port", "column", "value"), measures=(Measure(2),))
    extracted(warehouse, fetched(warehouse, SITE + "a/t.xlsx"), Extracted(relation, batched(rows)))
    put(warehouse, "a/p.csv", [("port", "name"), *((f"P{n:04}", f"Port {n}") for n in range(600))])
    put(warehouse, "a/k.csv", [("code", "label"), ("FER", "Ferries"), ("CRG", "Cargo")])
    link(warehouse)
    (row,) = ask(warehouse, "select labels from figures where id like '%-1199.1'")
    assert row["labels"] == ["P0599", "Port 599", "CRG", "Cargo"]


def write(folder, files):
    folder.mkdir(exist_ok=True)
    for name, text in files.items():
        (folder / name).write_text(text.replace(" / ", "\n") + "\n", encoding="utf-8")
    return folder


def test_a_choice_lasts_through_new_versions(store, tmp_path):
    files = {
        "wages.csv": "sex,grp,value / M,1,10.5 / F,2,11.5",
        "sex.csv": "code,label / M,Men / F,Women",
        "ages.csv": "code,label / 1,Young / 2,Old",
    }
    store("add", folder := write(tmp_path / "in", files))
    assert [each["column"] for each in store.records("dictionaries")] == ["sex"]
    store("dictionaries", "wages.csv", "--column", "grp", "--set", folder / "ages.csv")
    store("dictionaries", "wages.csv", "--column", "sex", "--remove")
    store("add", write(folder, {"wages.csv": "sex,grp,value / F,2,12.5 / M,1,9.5"}))
    assert [(e["column"], e["kind"]) for e in store.records("dictionaries")] == [("grp", "user")]
    store("dictionaries", "wages.csv", "--column", "sex", "--reset")
    row = store.records("export", "--relation", "wages")[0]
    assert list(row.values())[1:6] == ["F", "Women", "2", "Old", "12.5"]
    assert store.records("trace", row["id"])[0]["decoded"] == {"sex": ["Women"], "grp": ["Old"]}
    wrong = store("dictionaries", "wages.csv", "--column", "sex", "--set", "ages.csv", status=2)
    assert "--codes and --labels" in wrong.err
    typo = store("dictionaries", "wages.csv", "--column", "sexe", "--remove", status=2)
    assert "Did you mean sex?" in typo.err


def test_a_declared_link_comes_before_a_likely_one(store, tmp_path):
    key = {"fields": "grp", "reference": {"resource": "bands", "fields": "id"}}
    fields = [{"name": "grp"}, {"name": "value", "title": "Hourly pay"}]
    resources = [
        {"name": "pay", "path": "data/pay.csv", "schema": {"fields": fields, "foreignKeys": [key]}},
        {"name": "bands", "path": "x/bands.csv", "schema": {"fields": [{"name": "id"}]}},
    ]
    with zipfile.ZipFile(tmp_path / "package.zip", "w") as archive:
        archive.writestr("datapackage.json", json.dumps({"name": "pay", "resources": resources}))
        archive.writestr("data/pay.csv", "grp,value\n1,10.5\n2,11.5\n")
        archive.writestr("data/grp.csv", "code,label\n1,Wrong\n2,Worse\n")
        archive.writestr("x/bands.csv", "id,name\n1,Young\n2,Old\n")
    store("add", tmp_path / "package.zip")
    assert {
        each["column"]: (each["kind"], each["codes"]) for each in store.records("dictionaries")
    } == {
        "*": ("declared", {"value": "Hourly pay"}),
        "grp": ("declared", {"1": "Young", "2": "Old"}),
    }


def test_a_csvw_foreign_key_is_a_declared_link(store, tmp_path):
    key = {"columnReference": "grp", "reference": {"resource": "bands.csv", "columnReference": "n"}}
    pay = {"columns": [{"name": "grp", "titles": "Group"}, {"name": "value"}], "foreignKeys": [key]}
    bands = {"columns": [{"name": "n", "titles": "Band"}, {"name": "name"}]}
    tables = [{"url": "pay.csv", "tableSchema": pay}, {"url": "bands.csv", "tableSchema": bands}]
    files = {
        "csv-metadata.json": json.dumps(
            {"@context": "http://www.w3.org/ns/csvw", "tables": tables}
        ),
        "pay.csv": "Group,value / 1,10.5 / 2,11.5",
        "group.csv": "code,label / 1,Wrong / 2,Worse",
        "bands.csv": "Band,name / 1,Young / 2,Old",
    }
    store("add", write(tmp_path / "in", files))
    (record,) = store.records("dictionaries", "pay.csv")
    assert (record["column"], record["kind"]) == ("Group", "declared")
    assert record["codes"] == {"1": "Young", "2": "Old"}


def test_an_sdmx_structure_names_the_list_of_each_dimension(store, tmp_path):
    spaces = (
        'xmlns:m="http://www.sdmx.org/resources/sdmxml/schemas/v2_1/message" '
        'xmlns:s="http://www.sdmx.org/resources/sdmxml/schemas/v2_1/structure" '
        'xmlns:c="http://www.sdmx.org/resources/sdmxml/schemas/v2_1/common"'
    )
    lists = "".join(
        f'<s:Codelist id="{name}" agencyID="X" version="1.0"><c:Name>{name}</c:Name>'
        f'<s:Code id="1"><c:Name>{label}</c:Name></s:Code></s:Codelist>'
        for name, label in (("CL_GRP", "Wrong"), ("CL_BAND", "Young"))
    )
    structure = (
        f"<m:Structure {spaces}><m:Structures><s:Codelists>{lists}</s:Codelists><s:DataStructures>"
        '<s:DataStructure id="PAY" agencyID="X" version="1.0"><s:DataStructureComponents>'
        '<s:DimensionList><s:Dimension id="GRP"><s:ConceptIdentity><Ref id="GRP"/>'
        "</s:ConceptIdentity><s:LocalRepresentation><s:Enumeration>"
        '<Ref id="CL_BAND" agencyID="X" version="1.0"/></s:Enumeration></s:LocalRepresentation>'
        "</s:Dimension></s:DimensionList></s:DataStructureComponents></s:DataStructure>"
        "</s:DataStructures></m:Structures></m:Structure>"
    )
    data = "DATAFLOW,GRP,TIME_PERIOD,OBS_VALUE / X:PAY(1.0),1,2024,10.5"
    store("add", write(tmp_path / "in", {"structure.xml": structure, "pay.csv": data}))
    (record,) = store.records("dictionaries")
    assert (record["kind"], record["codes"]) == ("declared", {"1": "Young"})
    assert store.column("select labels from figures")[0][:2] == ["1", "Young"]
