"""A correction changes how its table is read, in each format and in each edition that it fits."""

import hashlib
import io
import json
import zipfile
from dataclasses import replace

import openpyxl
import pytest

from tests.formats.samples import JSON_STAT
from tests.pdf.printing import FERRIES, Printer
from warehouse_crawler.core import unfold
from warehouse_crawler.core.documents import Document
from warehouse_crawler.core.errors import UsageError
from warehouse_crawler.core.relations import Problem
from warehouse_crawler.formats.filetypes import sniff
from warehouse_crawler.tables import delimited, extract
from warehouse_crawler.tables.api import review
from warehouse_crawler.tables.corrections import model
from warehouse_crawler.tables.corrections.drafting import drafted, sight
from warehouse_crawler.tables.corrections.editions import concerns
from warehouse_crawler.tables.corrections.text import parse, written

LANDINGS = "Port,Landings,Boats\nAvel,431,12\nIssel,977,35\nQuay,28,7\n"
ROWS = [line.split(",") for line in LANDINGS.split()]


def file(name, content):
    content = content.encode() if isinstance(content, str) else content
    return Document(content, f"https://example.org/{name}", name)


def workbook(rows):
    book, out = openpyxl.Workbook(), io.BytesIO()
    for row in rows:
        book.active.append([int(each) if each.isdigit() else each for each in row])
    book.save(out)
    return file("fish.xlsx", out.getvalue())


def page(*tables):
    def html(rows):
        body = "".join(f"<tr>{''.join(f'<td>{c}</td>' for c in row)}</tr>" for row in rows[1:])
        return f"<table><tr>{''.join(f'<th>{c}</th>' for c in rows[0])}</tr>{body}</table>"

    return file("fish.html", f"<!doctype html><html><body>{''.join(map(html, tables))}")


def printed(rows):
    printer = Printer()
    printer.table(rows, rules="open")
    return printer.document()


def zipped(name, text):
    out = io.BytesIO()
    with zipfile.ZipFile(out, "w") as archive:
        archive.writestr("other.csv", LANDINGS.replace("Port", "Harbour"))
        archive.writestr(name, text)
    return file("fish.zip", out.getvalue())


def correction(document, *saids, member=None, nth=0):
    """Correct the *nth* table once for each of *saids*, and return the correction."""
    type, sha256 = sniff(document).type, hashlib.sha256(document.read()).hexdigest()
    origin = unfold.Origin("key", document.url, sha256, "", "tables@1")
    stored = replace(relations(document)[0], member=member)
    for said in saids:
        tables = list(review(document, type, member))
        seen = sight(tables[nth:], bool, origin, stored)
        seen = replace(seen, earlier=list(dict.fromkeys(t.cells for t in tables[: nth + 1])))
        stated = {k: v for k, v in said.items() if k in model.Statement.__annotations__}
        layout = model.values_for(model.Correction, {k: said[k] for k in said.keys() - stated})
        made = drafted(seen, origin, layout, model.statement_of(stated))
        document = replace(document, corrections=((made.name, written(made)),))
    return made


def relations(document):
    found = extract(document, sniff(document).type)
    return [each.relation for each in found if not isinstance(each, Problem)]


def read(document, *corrections):
    """Return the figures, and what is said of corrections that do not fit."""
    document = replace(document, corrections=tuple((c.name, written(c)) for c in corrections))
    figures, told = [], []
    for found in extract(document, sniff(document).type):
        if isinstance(found, Problem):
            told += [found.message] * (found.kind == "correction")
        else:
            origin = unfold.Origin("", "", "", "", "")
            figures += unfold.figures(origin, found.relation, found.batches)
    return figures, told


def corrected(document, *saids, **where):
    figures, told = read(document, correction(document, *saids, **where))
    assert not told
    return figures


def amounts(figures):
    return [each["amount"] for each in figures]


FORMATS = {
    "csv": lambda: file("fish.csv", LANDINGS),
    "xlsx": lambda: workbook(ROWS),
    "html": lambda: page(ROWS),
    "pdf": lambda: printed(ROWS),
}


@pytest.mark.parametrize("format", FORMATS)
@pytest.mark.parametrize(
    ("saids", "expected"),
    [
        ([{"scale": 10}], [4310, 120, 9770, 350, 280, 70]),
        ([{"scale": 1, "columns": "C"}, {"scale": 10}], [4310, 12, 9770, 35, 280, 7]),
        ([{"scale": 10, "rows": "3-4"}], [431, 12, 9770, 350, 280, 70]),
        ([{"scale": 10, "rows": "3", "columns": "C"}], [431, 12, 977, 350, 28, 7]),
        (
            [{"scale": 10, "rows": "2"}, {"scale": 2, "label": "boats"}],
            [4310, 24, 977, 70, 28, 14],
        ),
        ([{"unit": "thousand euros", "label": "Quay"}], [431, 12, 977, 35, 28000, 7000]),
        ([{"label_columns": "A,B"}], [12, 35, 7]),
        ([{"range": "A1:B3"}], [431, 977]),
        ([{"header_rows": 2}], [977, 35, 28, 7]),
        ([{"not_a_table": True}], []),
    ],
)
def test_each_correction_in_each_format(format, saids, expected):
    figures = corrected(FORMATS[format](), *saids)
    assert amounts(figures) == expected
    assert all(each["corrected"] for each in figures)


def test_a_streamed_file(monkeypatch):
    monkeypatch.setattr(delimited, "STREAMED", 1000)
    lines = "".join(f"Port {n},{n * 37 % 991},{n * 13 % 97}\n" for n in range(6000))
    document = file("fish.csv", "Port,Landings,Boats\n" + lines)
    made = correction(document, {"range": "A1:B6001", "scale": 10})
    longer = file("fish.csv", document.read() + b"Port Avel,5,6\n")
    assert [len(read(each, made)[0]) for each in (document, longer)] == [6000, 6001]
    assert amounts(read(longer, made)[0])[-1] == 50


def test_a_member_of_an_archive_and_its_next_edition():
    made = correction(zipped("fish-2024.csv", LANDINGS), {"scale": 10}, member="fish-2024.csv")
    for name in ("fish-2024.csv", "fish-2025.csv"):
        assert amounts(read(zipped(name, LANDINGS), made)[0])[::6] == [431, 4310]
    assert "does not apply" in read(zipped("crabs.csv", LANDINGS), made)[1][0]


def test_a_cube_takes_a_scale_unit_and_period_but_no_layout():
    cube = file("cube.json", json.dumps(JSON_STAT))
    figures = corrected(cube, {"scale": 1000, "unit": "EUR", "period": "Q3 2024"})
    keys = ("scale", "unit", "unit_kind", "period", "period_end")
    assert {tuple(map(each.get, keys)) for each in figures} == {
        (1000, "EUR", "currency", "2024-Q3", "2024-09-30")
    }
    with pytest.raises(model.InvalidError, match="declares its own structure"):
        correction(cube, {"header_rows": 2})


def test_a_decimal_mark_settles_its_doubt_and_leaves_stored_numbers():
    rows = [["Port", "Landings"], ["Avel", "1.431"], ["Issel", "-2.977"], ["Quay", "5.208"]]
    text = file("fish.csv", "\n".join(map(";".join, rows)))
    for mark, values in (("comma", [1431, -2977, 5208]), ("point", [1.431, -2.977, 5.208])):
        figures = corrected(text, {"decimal": mark})
        assert [(each["value"], each["doubt"]) for each in figures] == [(v, None) for v in values]
    book, out = openpyxl.Workbook(), io.BytesIO()
    for row in [*rows[:3], ["Quay", 5.208]]:
        book.active.append(row)
    book.save(out)
    assert amounts(corrected(file("a.xlsx", out.getvalue()), {"decimal": ","})) == [
        1431,
        -2977,
        5.208,
    ]


def test_a_doubt_of_the_checks_goes_with_its_cause():
    shares = file("fish.csv", "Port,Share (%)\nAvel,43100\nIssel,97700\nQuay,20800\n")
    assert all("percentage" in each["doubt"] for each in read(shares)[0])
    assert [each["doubt"] for each in corrected(shares, {"unit": "tonnes"})] == [None] * 3


def report(title, years, ports, name="fish-2024.csv"):
    rows = [[title], [], ["Port", *map(str, years), "Change"]]
    rows += [[p, *(str(len(p) * 131 + y % 7) for y in years), "3"] for p in ports]
    return file(name, "\n".join(map(",".join, [*rows, ["Memo item", *["99"] * len(years), "1"]])))


def test_a_range_grows_with_the_table():
    old = report("Landings up to 2023", [2022, 2023], ["Avel", "Issel"])
    made = correction(old, {"range": "A3:C5", "scale": 1000})
    new = report("Landings up to 2024", [2022, 2023, 2024], ["Avel", "Issel", "Old Quay"])
    figures, told = read(replace(new, content=b"\n" + new.read()), made)
    assert (len(figures), told) == (9, [])
    assert {each["corrected"] for each in figures} == {f"{made.name}: range A4:D7; scale 1000"}


def test_another_title_stops_a_correction_and_says_so():
    made = correction(report("Landings", [2022, 2023], ["Avel", "Issel"]), {"scale": 1000})
    figures, (told,) = read(report("Catches", [2022, 2023], ["Avel", "Issel"]), made)
    assert "does not apply" in told
    assert all(not f["corrected"] and not f["scale"] and made.name in f["doubt"] for f in figures)


def test_a_period_is_never_carried_until_that_edition_has_its_own():
    made = correction(file("fish.csv", LANDINGS), {"period": 2023, "scale": 10})
    later = file("fish.csv", LANDINGS.replace("431", "440"))
    figures, (told,) = read(later, made)
    assert "never carried" in told
    assert all(f["scale"] == 10 and not f["period"] and "2023" in f["doubt"] for f in figures)

    again = correction(replace(later, corrections=((made.name, written(made)),)), {"period": 2024})
    for edition, period in ((file("fish.csv", LANDINGS), "2023"), (later, "2024")):
        figures, told = read(edition, made, again)
        assert {(f["period"], f["scale"], f["doubt"]) for f in figures} == {(period, 10, None)}
        assert not told


def test_rows_are_carried_only_while_they_have_the_same_labels():
    made = correction(file("fish.csv", LANDINGS), {"scale": 10, "rows": "3"})
    assert amounts(read(file("fish.csv", LANDINGS + "Rock,5,6\n"), made)[0])[2] == 9770
    figures, told = read(file("fish.csv", LANDINGS.replace("Avel", "Rock,5,6\nAvel")), made)
    assert told
    assert not any(each["scale"] for each in figures)


def test_of_two_tables_with_one_header_only_the_one_meant_is_corrected():
    made = correction(page(ROWS, ROWS), {"scale": 10}, nth=1)
    for edition in (page(ROWS, ROWS), page(FERRIES, ROWS, ROWS)):
        assert amounts(read(edition, made)[0])[-12::6] == [431, 4310]


@pytest.mark.parametrize(
    ("one", "other", "is_edition"),
    [
        ("2024/03/fish-2023.csv", "2025/04/fish-2024.csv", True),
        ("fish_may_2024.xlsx", "fish_june_2024.xlsx", True),
        ("fish2024q1.xlsx", "fish2024q2.xlsx", True),
        ("fish-20240131.csv", "fish-20240229.csv", True),
        ("table-1-2024.csv", "table-2-2024.csv", False),
        ("2024/table1.csv", "2024/table2.csv", False),
        ("2024/01.xlsx", "2024/02.csv", False),
        ("fish-2024.csv", "crabs-2024.csv", False),
    ],
)
def test_which_addresses_are_editions(one, other, is_edition):
    table = model.Anchor(f"https://example.org/{one}", "", None)
    assert concerns(table, f"https://example.org/{other}") == is_edition
    assert not concerns(table, f"https://example.com/{one}")


def test_the_file_says_all_that_was_said():
    said = {"range": "A1:C4", "header_rows": 0, "label_columns": "none", "reason": 'a "b"\n\\é\x7f'}
    made = correction(page(ROWS), said, {"unit": "%", "rows": "2,3-4"})
    assert parse(made.name, written(made)) == made


@pytest.mark.parametrize(
    ("old", "new", "cause"),
    [
        ("format = 1", "format = 2", "later release"),
        ("scale = 10", "scale = -1", "not a scale"),
        ("scale = 10", "scael = 10", "Did you mean scale?"),
        ("scale = 10", "scale: 10", "key = value"),
        ('range = "A1:C4"', 'range = "A1-C4"', "not a range"),
        ('range = "A1:C4"', "range = “A1:C4”", "straight quotes"),
        ('range = "A1:C4"', 'header_rows = "two"', "whole number"),
        ("[[figures]]", "[figures]", "[[figures]]"),
        ('cells = "A1:C4"', "cells = 4", "not a range"),
    ],
)
def test_a_malformed_file_is_refused_with_its_line(old, new, cause):
    text = written(correction(file("fish.csv", LANDINGS), {"range": "A1:C4", "scale": 10}))
    with pytest.raises(UsageError) as refused:
        parse("a", text.replace(old, new), "a.toml")
    assert str(refused.value).startswith(f"a.toml, line {text.splitlines().index(old) + 1}: ")
    assert cause in str(refused.value)


@pytest.mark.parametrize(
    ("said", "wanted", "dimensions"),
    [
        ({"area": "Portugal"}, ["PT"] * 6, {"Name": "Italy"}),
        ({"area": "PT", "label": "Spain"}, ["IT", "IT", "PT", "PT", "FR", "FR"], {}),
        ({"area": "PT", "columns": "C"}, ["IT", "PT", "ES", "PT", "FR", "PT"], {}),
    ],
)
def test_a_stated_area_overrules_the_labels(said, wanted, dimensions):
    table = file("fish.csv", "Name,Landings,Boats\nItaly,431,12\nSpain,977,35\nFrance,28,7\n")
    figures = corrected(table, said)
    assert [each["area"]["id"] for each in figures] == wanted
    assert figures[0]["dimensions"] == dimensions


def test_an_area_that_is_not_known_is_refused():
    with pytest.raises(model.InvalidError, match="not known as one place"):
        model.statement_of({"area": "Nowhere at all"})
