"""PC-Axis, Eurostat's TSV and RDF."""

import pyoxigraph as ox
import pytest

from tests.formats import samples
from tests.formats.reading import read
from warehouse_crawler.core.errors import UnreadableError
from warehouse_crawler.formats.pc_axis import tokens as pc_axis_text

PX_HEAD = samples.PX.partition("DATA=")[0]


@pytest.mark.parametrize("encoding", ["cp1250", "utf-8", "utf-8-sig"])
def test_pc_axis(encoding):
    found = read("a.px", samples.PX.replace("\n", "\r\n").encode(encoding))
    assert found.facts[::2] == [("Děčín (DE)", "20111", 1.234), ("Quay, Old (QU)", "20111", -3)]
    assert found.of("period", "flag_meaning")[1::2] == [
        ("2011-Q2", "Not collected"),
        ("2011-Q2", "nil"),
    ]
    assert set(found.of("title", "unit", "scale")) == {
        ("Přístavy; doprava", "thousand tonnes", 1e3)
    }
    assert [len(notes) for notes in found.of("notes")] == [0, 0, 1, 1]
    assert found.figures[3]["source"]["pointer"] == "/DATA/3"


@pytest.mark.parametrize("data", ["1.5,2,3,4;", "1.5\t2;\n3\t4;;\x1a", "1,5 2\n3 4"])
def test_pc_axis_separators(data, monkeypatch):
    monkeypatch.setattr(pc_axis_text, "_CHUNK", 1)
    assert read("a.px", f"{PX_HEAD}DATA={data}").of("value") == [1.5, 2, 3, 4]


@pytest.mark.parametrize(("keys", "key"), [("VALUES", "Quay, Old"), ("CODES", "QU")])
def test_pc_axis_with_keys(keys, key):
    found = read("a.px", f'{PX_HEAD}KEYS("port")={keys};\nDATA=\n"{key}",5 6;')
    assert found.facts == [("Quay, Old (QU)", "20111", 5), ("Quay, Old (QU)", "20112", 6)]


def test_pc_axis_has_a_unit_for_each_content():
    units = 'CONTVARIABLE="port";\nUNITS("Děčín")="euros";\n'
    found = read("a.px", f"{PX_HEAD}{units}DATA=1 2 3 4;")
    assert found.of("unit", "scale")[::2] == [("euros", None), ("thousand tonnes", 1000)]


def test_pc_axis_cut_short_gives_no_figure():
    with pytest.raises(UnreadableError, match="3 values, but its variables make 4"):
        read("a.px", f"{PX_HEAD}DATA=1 2 3")


@pytest.mark.parametrize("time", ["time", "TIME_PERIOD"])
def test_eurostat(time):
    found = read("a.tsv", samples.EUROSTAT.replace("time", time))
    assert found.facts[0] == ("THS_T", "AV", "2012M01", 1.234)
    assert found.of("value", "flag", "flag_meaning", "period") == [
        (1.234, "bp", "break in the series; provisional", "2012-01"),
        (None, ":", "not available", "2011-12"),
        (None, "c", "confidential", "2012-01"),
        (-7, None, None, "2011-12"),
    ]
    assert [each["cell"] for each in found.of("source")] == ["B2", "C2", "B3", "C3"]
    assert set(found.of("scale")) == {1000}


def test_eurostat_with_places_across_and_its_dictionaries():
    found = read("a.tsv", "sex,time\\geo\tAV \tQU \nF,2011\t1 \t2 e\n")
    assert (found.facts[1], found.of("period")) == (("F", "2011", "QU", 2), ["2011"] * 2)
    assert read("geo.dic", 'AV\t"Old" Avel\nQU\tQuay\n').rows("geo")[0] == ("AV", '"Old" Avel')


@pytest.mark.parametrize("extension", ["ttl", "nt", "rdf", "jsonld"])
def test_a_data_cube_in_every_syntax(extension):
    triples = ox.parse(samples.TURTLE, ox.RdfFormat.TURTLE)
    content = ox.serialize(triples, format=ox.RdfFormat.from_extension(extension))
    found = read(f"a.{extension}", content)
    assert found.facts == [("Avel (AV)", "2011", "cargo", 1.234), ("Avel (AV)", "2012", "cargo", 2)]
    assert found.of("title", "unit", "period", "flag")[1] == ("Traffic", "tonne", "2012", "P")
    assert found.figures[0]["source"]["pointer"] == "<http://example.org/o1>"


def test_other_graphs_give_triples_with_steady_blank_nodes():
    found = read("a.ttl", '@prefix : <http://x/> .\n<a> :p [ :name "Avel"@fr ] .')
    assert sorted(found.rows("a"), key=str) == [
        ("_:b1", "http://x/name", "Avel", None, "fr"),
        ("a", "http://x/p", "_:b1", None, None),
    ]
