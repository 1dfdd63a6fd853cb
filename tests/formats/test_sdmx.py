import pytest

from tests.formats import samples
from tests.formats.reading import at_pointer, at_xpath, read
from tests.formats.samples import SDMX
from warehouse_crawler.core.errors import UnreadableError

KEY = '<g:Value {0}="PORT" value="AV"/>'
DIALECTS = {
    "generic 2.0": f"""<m:GenericData {SDMX}><m:DataSet><g:KeyFamilyRef>P</g:KeyFamilyRef><g:Group>
        <g:Series><g:SeriesKey>{KEY.format("concept")}</g:SeriesKey><g:Obs><g:Time>2011</g:Time>
        <g:ObsValue value="1.5"/></g:Obs></g:Series></g:Group></m:DataSet></m:GenericData>""",
    "generic 2.1": f"""<m:GenericData {SDMX}><m:DataSet><g:Series><g:SeriesKey>{KEY.format("id")}
        </g:SeriesKey><g:Attributes><g:Value id="BANK" value="7"/></g:Attributes><g:Obs>
        <g:ObsDimension value="2011"/><g:ObsValue value="1.5"/></g:Obs></g:Series></m:DataSet>
        </m:GenericData>""",
    "generic flat": f"""<m:GenericData {SDMX}><m:DataSet><g:Obs><g:ObsKey>{KEY.format("id")}
        <g:Value id="TIME_PERIOD" value="2011"/></g:ObsKey><g:ObsValue value="1.5"/></g:Obs>
        </m:DataSet></m:GenericData>""",
    "compact": f"""<m:CompactData {SDMX}><g:DataSet><g:Series PORT="AV" TIME_FORMAT="P1Y">
        <g:Obs TIME="2011" OBS_VALUE="1.5"/></g:Series></g:DataSet></m:CompactData>""",
    "compact with value": f"""<m:CompactData {SDMX}><g:DataSet><g:Series PORT="AV">
        <g:Obs TIME_PERIOD="2011" VALUE="1.5"/></g:Series></g:DataSet></m:CompactData>""",
    "utility": f"""<m:UtilityData {SDMX}><g:DataSet><g:Series><g:Key><g:PORT>AV</g:PORT></g:Key>
        <g:Obs><g:TIME_PERIOD>2011</g:TIME_PERIOD><g:OBS_VALUE>1.5</g:OBS_VALUE></g:Obs></g:Series>
        </g:DataSet></m:UtilityData>""",
    "flat": f"""<m:StructureSpecificData {SDMX}><m:DataSet><Obs PORT="AV" TIME_PERIOD="2011"
        OBS_VALUE="1.5"/></m:DataSet><m:DataSet action="Delete"><Obs PORT="QU" TIME_PERIOD="2011"
        OBS_VALUE="9"/></m:DataSet></m:StructureSpecificData>""",
}


@pytest.mark.parametrize("dialect", DIALECTS)
def test_every_dialect_of_xml_gives_the_same_figure(dialect):
    found = read("a.xml", DIALECTS[dialect])
    assert (found.facts, found.of("period")) == ([("AV", "2011", 1.5)], ["2011"])
    assert at_xpath(DIALECTS[dialect], found.figures[0]["source"]["xpath"]).tag.endswith("Obs")


def test_cross_sections_name_their_measures():
    content = f"""<m:CrossSectionalData {SDMX}><g:DataSet><g:Group TIME="2011"><g:Section PORT="AV">
        <g:IN value="1"/><g:OUT value="2"/></g:Section></g:Group>
        </g:DataSet></m:CrossSectionalData>"""
    assert read("a.xml", content).facts == [("2011", "AV", "IN", 1), ("2011", "AV", "OUT", 2)]


def test_groups_give_their_attributes_to_the_series_that_they_match():
    found = read("a.xml", samples.SDMX_SPECIFIC)
    assert found.of("value", "flag_meaning", "unit", "scale", "period") == [
        (1.234, None, "TONNE", 1000, "2011-11"),
        (None, "missing", "TONNE", 1000, "2011-12"),
        (2000, None, None, None, "2011-12"),
    ]
    assert found.relations[0].notes[0]["text"] == "Structure: HO:PORTS(1.0)"
    for each in found.figures:
        element = at_xpath(samples.SDMX_SPECIFIC, each["source"]["xpath"])
        assert element.get("OBS_VALUE") == each["raw"]


def test_a_structure_gives_code_lists_and_their_uses():
    found = read("dsd.xml", samples.SDMX_STRUCTURE)
    assert found.rows("dsd/CL_PORT") == [
        ("T", "Tous", None, None, "All"),
        ("AV", "Avel", "T", None, None),
    ]
    assert found.rows("dsd/components") == [
        ("HO:PORTS(1.0)", "HO:FLOW(1.0)", "PORT", "dimension", "Port of call", "HO:CL_PORT(1.0)")
    ]
    assert at_xpath(samples.SDMX_STRUCTURE, found.tuples[1]["source"]["xpath"]).get("id") == "AV"


def test_structures_of_version_2_0_and_in_json():
    old = f"""<m:Structure {SDMX}><g:CodeList id="CL"><g:Code value="AV" parentCode="T">
        <g:Description>Avel</g:Description></g:Code></g:CodeList><g:KeyFamily id="P">
        <g:Dimension conceptRef="PORT" codelist="CL"/></g:KeyFamily></m:Structure>"""
    dimension = {"id": "PORT", "localRepresentation": {"enumeration": "urn:x=HO:CL(1.0)"}}
    parts = {"dimensionList": {"dimensions": [dimension]}}
    new = {
        "codelists": [{"id": "CL", "codes": [{"id": "AV", "name": "Avel", "parent": "T"}]}],
        "dataStructures": [{"id": "P", "dataStructureComponents": parts}],
    }
    for found in (read("s.xml", old), read("s.json", {"data": new})):
        assert found.rows("s/CL") == [("AV", "Avel", "T", None)]
        (link,) = found.rows("s/components")
        assert link[2] == "PORT" and "CL" in link[5]


def test_json_2_with_defaults_groups_and_annotations():
    found = read("a.json", samples.SDMX_JSON)
    assert found.facts == [("M", "Avel (AV)", "2011-12", 1.5), ("M", "Quay (QU)", "2011-12", 2.5)]
    assert found.of("flag_meaning", "unit", "scale", "period") == [
        (None, None, 1e6, "2011-12"),
        ("Guess", "Tonnes", 1e3, "2011-12"),
    ]
    assert found.figures[1]["notes"][0]["text"] == "Storm"
    assert at_pointer(samples.SDMX_JSON, found.figures[1]["source"]["pointer"]) == "2.5"


def test_json_1_without_series():
    dimensions = samples.SDMX_JSON["data"]["structures"][0]["dimensions"]
    structure = {"dimensions": {"observation": dimensions["series"] + dimensions["observation"]}}
    content = {"structure": structure, "dataSets": [{"observations": {"1:0": [7]}}]}
    assert read("a.json", content).facts == [("Quay (QU)", "2011-12", 7)]
    content["dataSets"][0]["observations"]["2:0"] = [8]
    with pytest.raises(UnreadableError, match="'2:0' names a code that is not listed"):
        read("a.json", content)


def test_csv_with_labels_decimal_commas_and_deletions():
    found = read("a.csv", samples.SDMX_CSV)
    assert found.facts == [("Avel (AV)", "2011-12", 1.234)]
    assert found.of("flag", "flag_meaning", "period", "title") == [
        ("P", "Early", "2011-12", "Traffic")
    ]
    assert found.figures[0]["source"]["cell"] == "F2"
    assert len(found.tuples) == 2


def test_csv_with_a_column_for_each_label():
    found = read(
        "a.csv",
        "STRUCTURE,STRUCTURE_ID,STRUCTURE_NAME,ACTION,SEX,Sex,TIME_PERIOD,Time,OBS_VALUE,Value,"
        "UNIT_MULT,Multiplier\ndataflow,HO:F(1.0),Crews,I,1,Men,2011,,12,,3,Thousands\n",
    )
    assert (found.facts, found.of("scale")) == ([("Men (1)", "2011", 12)], [1000])
    assert found.figures[0]["source"]["cell"] == "I2"


def test_csv_keeps_a_structure_whole():
    found = read("a.csv", "DATAFLOW,PORT,TIME_PERIOD,OBS_VALUE\nHO:F(1.0),01,2011,12\n")
    assert found.rows("a") == [("HO:F(1.0)", "01", "2011", "12")]
