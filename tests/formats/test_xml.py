import pytest

from tests.formats import samples
from tests.formats.reading import at_xpath, read
from warehouse_crawler.core.errors import UnreadableError
from warehouse_crawler.formats.xml import records as xml_records

SHAPES = {
    "elements": "<row><port>{}</port><tonnes>{}</tonnes></row>",
    "attributes": '<row port="{}" tonnes="{}"/>',
    "named fields": '<row><field name="port">{}</field><field name="tonnes">{}</field></row>',
    "named values": '<row><f name="port" value="{}"/><f name="tonnes" value="{}"/></row>',
    "wrapped": "<entry><content><properties><port>{}</port><tonnes>{}</tonnes></properties>"
    "</content></entry>",
}


def text_at(content, place):
    found = at_xpath(content, place["xpath"])
    return found if isinstance(found, str) else found.text


@pytest.mark.parametrize("shape", SHAPES)
def test_every_shape_of_one_table_gives_the_same_figures(shape):
    content = f"<data>{SHAPES[shape].format('Avel', 1.5)}{SHAPES[shape].format('Quay', 2.5)}</data>"
    found = read("a.xml", content)
    assert found.facts == [("Avel", "tonnes", 1.5), ("Quay", "tonnes", 2.5)]
    assert found.places
    assert all(text_at(content, place) == text for text, place in found.places)


def test_inner_records_have_the_fields_around_them():
    found = read("ports.xml", samples.XML)
    assert found.facts == [
        ("Ambre", "AV", "Avel", "2011", "tonnes", 1.5),
        ("Ambre", "AV", "Avel", "2012", "tonnes", 2.5),
        ("Ambre", "QU", "Quay", "2011", "tonnes", 3.5),
    ]
    assert found.of("title", "period")[0] == ("Port traffic", "2011")
    assert found.places
    assert all(text_at(samples.XML, place) == text for text, place in found.places)


def test_a_long_record_is_streamed_with_the_fields_before_it(monkeypatch):
    monkeypatch.setattr(xml_records, "_WAITING", 1)
    found = read("ports.xml", samples.XML)
    assert [(each[1], each[-1]) for each in found.facts] == [("AV", 1.5), ("AV", 2.5), ("QU", 3.5)]


def test_a_list_of_one_record():
    found = read("a.xml", f"<data>{SHAPES['elements'].format('Avel', 1.5)}</data>")
    assert found.facts == [("Avel", "tonnes", 1.5)]


@pytest.mark.parametrize("saved", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
@pytest.mark.parametrize("declared", ["UTF-8", "ISO-8859-1"])
def test_the_bytes_overrule_a_stale_declaration(saved, declared):
    content = f'\n<?xml version="1.0" encoding="{declared}"?><a><b port="Côte" tonnes="1.5"/></a>'
    assert read("a.xml", content.encode(saved)).facts == [("Côte", "tonnes", 1.5)]


@pytest.mark.parametrize("root", ["a", 'rdf:RDF xmlns:rdf="urn:r"', f"m:Structure {samples.SDMX}"])
def test_entities_neither_leave_the_file_nor_multiply(tmp_path, root):
    (tmp_path / "private").write_text("private")
    external = f'<!ENTITY e9 SYSTEM "{(tmp_path / "private").as_uri()}">'
    nested = "".join(f'<!ENTITY e{at + 1} "{f"&e{at};" * 10}">' for at in range(9))
    for entities in (external, f'<!ENTITY e0 "ha">{nested}'):
        content = f"<!DOCTYPE a [{entities}]><{root}><b>&e9;</b><b>1</b></{root.split()[0]}>"
        with pytest.raises(UnreadableError, match="not well-formed"):
            read("a.xml", content, "xml")


def test_a_lone_holder_labels_its_records_by_its_attributes():
    rows = SHAPES["attributes"].format("Avel", 1.5) + SHAPES["attributes"].format("Quay", 2.5)
    found = read("a.xml", f'<data made="2024-01-01"><day time="2011-05-02">{rows}</day></data>')
    assert found.of("period") == ["2011-05-02"] * 2
