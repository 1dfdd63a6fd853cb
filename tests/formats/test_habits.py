"""Files as publishers' programs write them: each has one habit, and must give the right value."""

import io
import struct
import zlib
from pathlib import Path

import inflate64
import py7zr
import pytest
from msoffcrypto.format.ooxml import OOXMLFile
from openpyxl.formatting.rule import Rule
from openpyxl.styles.differential import DifferentialStyle
from openpyxl.styles.numbers import NumberFormat

from tests.formats.reading import read, zipped
from tests.formats.test_documents import WORD
from tests.formats.test_workbooks import unzipped
from tests.tables.helpers import workbook
from warehouse_crawler.core.documents import Document
from warehouse_crawler.core.encoding import decode
from warehouse_crawler.core.errors import UnreadableError
from warehouse_crawler.formats import archives
from warehouse_crawler.tables import read_grids

FIXTURES = Path(__file__).parents[2] / "fixtures" / "formats"
ROWS = [["Region", "2021", "2022"], ["North", 3, 134], ["South", 224, 189], ["East", 87, 12]]
CSV = "\n".join(",".join(map(str, row)) for row in ROWS).encode()
NORTH = ("North", "2022", 134)


def rewritten(content, *pairs):
    members = unzipped(content)
    for old, new in pairs:
        assert any(old.encode() in each for each in members.values())
        members = {
            name.replace(old, new): each.replace(old.encode(), new.encode())
            for name, each in members.items()
        }
    return zipped(members)


def encrypted(password):
    OOXMLFile(io.BytesIO(workbook(ROWS))).encrypt(password, stream := io.BytesIO())
    return stream.getvalue()


def seven_zipped(members, **options):
    with py7zr.SevenZipFile(stream := io.BytesIO(), "w", **options) as archive:
        for name, content in members.items():
            archive.writestr(content, name)
    return stream.getvalue()


def deflated64(content, crc):
    deflater = inflate64.Deflater()
    packed = deflater.deflate(content) + deflater.flush()
    about = struct.pack("<5H3I2H", 21, 0, 9, 0, 33, crc, len(packed), len(content), 5, 0)
    member = b"PK\3\4" + about + b"a.csv" + packed
    directory = b"PK\1\2\x15\0" + about + bytes(14) + b"a.csv"
    end = struct.pack("<4H2IH", 0, 0, 1, 1, len(directory), len(member), 0)
    return member + directory + b"PK\5\6" + end


def cells(name, content):
    grid = next(iter(read_grids(Document(content, name=name))))
    return [(cell.text, cell.number) for cell in grid.cells()]


STRICT = (
    "schemas.openxmlformats.org/spreadsheetml/2006/main",
    "purl.oclc.org/ooxml/spreadsheetml/main",
)
PREFIXED = [
    ("<worksheet ", f'<worksheet xmlns:x="http://{STRICT[0]}" '),
    *((f"<{tag}", f"<x:{tag}") for tag in ("row ", "v>")),
    *((f"</{tag}>", f"</x:{tag}>") for tag in ("row", "v")),
]


@pytest.mark.parametrize("name", ["a.xlsx", "download"])
@pytest.mark.parametrize("pairs", [[STRICT], PREFIXED, [("workbook.xml", "book2.xml")]])
def test_other_spellings_of_a_workbook(name, pairs):
    assert NORTH in read(name, rewritten(workbook(ROWS), *pairs)).facts


def test_only_the_default_password_is_tried():
    assert NORTH in read("a.xlsx", encrypted("VelvetSweatshop")).facts
    with pytest.raises(UnreadableError, match="password"):
        read("a.xlsx", encrypted("secret"))


def test_deflate64_is_unpacked_and_checked():
    assert NORTH in read("a.zip", deflated64(CSV, zlib.crc32(CSV))).facts
    assert "damaged" in read("a.zip", deflated64(CSV, 1)).problems[0].message


def test_7z_is_read_under_the_limits_of_archives(monkeypatch):
    content = seven_zipped({"in/a.csv": CSV, "b.zip": zipped({"c.csv": CSV})})
    found = read("a.7z", content)
    assert [each.member for each in found.relations] == ["in/a.csv", "b.zip/c.csv"]
    assert found.facts.count(NORTH) == 2
    with pytest.raises(UnreadableError, match="damaged"):
        read("a.7z", content[:-20])
    with pytest.raises(UnreadableError, match="password"):
        read("a.7z", seven_zipped({"a.csv": CSV}, password="secret"))
    monkeypatch.setattr(archives, "MAX_UNPACKED", 100)
    with pytest.raises(UnreadableError, match="unpacks to more"):
        read("a.7z", content)


@pytest.mark.parametrize("stored", ["<v/>", "", "<v>0</v>"])
def test_formulas_that_were_never_computed_are_reported(stored):
    members = unzipped(workbook([*ROWS, ["Total", 998, 999]]))
    for number in (b"998", b"999"):
        members["xl/worksheets/sheet1.xml"] = members["xl/worksheets/sheet1.xml"].replace(
            b"<v>%s</v>" % number, f"<f>SUM(B2:B4)</f>{stored}".encode()
        )
    found = read("a.xlsx", zipped(members))
    assert found.of("value") == [3, 134, 224, 189, 87, 12]
    assert "2 formulas with no stored result, from B5" in found.problems[-1].message


def masked_by_rule(**rule):
    style = DifferentialStyle(numFmt=NumberFormat(170, '"<5"'))
    return workbook(
        ROWS,
        edit=lambda book: book.active.conditional_formatting.add("B2:C4", Rule(dxf=style, **rule)),
    )


@pytest.mark.parametrize(
    "content",
    [
        workbook(ROWS, [], {"B2": '[<5]"<5";0', "C2": '[<5]"<5";0'}),
        masked_by_rule(type="cellIs", operator="between", formula=["1", "4"]),
        masked_by_rule(type="expression", formula=["AND(B2>0,B2<5)"]),
    ],
    ids=["format", "rule", "formula"],
)
def test_a_masked_number_stays_masked(content):
    assert read("a.xlsx", content).of("raw", "value", "amount")[:2] == [
        ("<5", None, None),
        ("134", 134, 134),
    ]


@pytest.mark.parametrize(
    ("shown", "stored", "kept"),
    [("<5", 3, None), ("x", 3, None), ("1-4", 1, None), ("-", 0, 0), ("€ 1,2", 1.23, 1.23)],
)
def test_masks_in_files_that_store_the_text_beside_the_number(shown, stored, kept):
    names = " ".join(
        f'xmlns:{name}="urn:oasis:names:tc:opendocument:xmlns:{name}:1.0"'
        for name in ("office", "table", "text")
    )
    text = shown.replace("<", "&lt;")
    flat = f"""<office:document {names} office:mimetype="opendocument.spreadsheet"><table:table>
    <table:table-row><table:table-cell office:value="{stored}"><text:p>{text}</text:p>
    </table:table-cell></table:table-row></table:table></office:document>"""
    page = (
        f'<meta charset="utf-8"><table><tr><td x:num="{stored}">{text}<td>a<tr><td>1<td>2</table>'
    )
    assert cells("a.fods", flat.encode())[0] == cells("a.xls", page.encode())[0] == (shown, kept)


def table(cell="<td>134</td>"):
    return (
        "<table><tr><th>Region<th>2021<th>2022"
        f"<tr><td>North</td>{cell}<td>7<tr><td>South<td>224<td>189</table>"
    )


@pytest.mark.parametrize(
    "cell",
    [
        '<td><span style="display:none">000134</span>134',
        '<td><span class="sortkey">000134</span>134',
        '<td><span class="k">000134</span>134',
        '<td><span class="wide">134</span>',
        '<td><span class="d-none d-md-inline">134</span>',
        "<td hidden>9</td><td>134",
        '<td>134<a href="#n1"><span class="sr-only">Footnote </span>1</a>',
        '<td>134 <a href="notes.html">2</a>',
        '<td>134<span class="up">1</span>',
        '<td>134<span class="footnote">1</span>',
        '<td rowspan="1 data-sort=" colspan="1;">134',
    ],
)
def test_a_cell_of_a_page_gives_what_it_shows(cell):
    css = "@media print{.a{top:0}.wide{display:none}} .k{display:none} .up{vertical-align:super}"
    found = read("a.html", f"<html><style>{css}</style>{table(cell)}")
    assert found.facts[:2] == [("North", "2021", 134), ("North", "2022", 7)]


@pytest.mark.parametrize(
    "page",
    [
        '<span id="title">Births</span><br><br>{0}<br><span id="title">Deaths</span><br><br>{0}',
        "<div><h2>Births</h2></div><div><p>See below.</p>{0}</div><p><b>Deaths</b></p>{0}",
        '<ul class="nav-tabs"><li><a href="#b">Births</a><li><a href="#d">Deaths</a></ul>'
        '<div id="b">{0}</div><div id="d">{0}</div>',
        "<details><summary>Births</summary>{0}</details><h3>Deaths</h3>{0}",
    ],
)
def test_a_table_is_titled_by_the_heading_or_tab_above_it(page):
    found = read("a.html", "<html><body>" + page.format(table()))
    assert [each.title for each in found.relations] == ["Births", "Deaths"]


@pytest.mark.parametrize("name", ["labelled.dta", "labelled.sav"])
def test_stata_and_spss_give_labels_and_no_figure_for_a_missing_value(name):
    content = (FIXTURES / name).read_bytes()
    found = read(name, content)
    assert found.of("value", "period") == [(1520.5, "2021"), (None, "2021"), (1634, "2022")]
    assert {"North", "Dwellings completed"} <= set(found.figures[0]["labels"])
    assert found.figures[1]["raw"] == "missing: Refused"
    assert ("reg", "Region", "2", "South") in found.rows(found.relations[1].name)
    with pytest.raises(UnreadableError, match="not valid"):
        read(name, content[:300])


@pytest.mark.parametrize(
    ("text", "encoding"),
    [
        ("Województwo;Ludność\nŁódzkie;12\nŚląskie;34\n", "cp1250"),
        ("Kraj;Počet obyvatel\nStředočeský;12\nPlzeňský;34\n", "cp1250"),
        ("İl;Nüfus\nMuğla;12\nEskişehir;34\n", "cp1254"),
        ("Apskritis;Gyventojų skaičius\nŠiaulių;12\nPanevėžio;34\n", "cp1257"),
        ("Land;Bevölkerung\nThüringen;12\nKöln;34\n", "mac-roman"),
    ],
)
def test_an_undeclared_code_page(text, encoding):
    assert decode(text.encode(encoding)) == text


def test_a_few_accented_lines_at_the_end_of_a_long_file():
    text = "Opole;123;456\n" * 20_000 + "Łódzkie;Ludność ogółem;1\n" * 3
    assert decode(text.encode("cp1250"))[-30:] == text[-30:]


def test_a_write_protected_xls_is_read_as_the_plain_one():
    plain, protected = (
        [list(grid.cells()) for grid in read_grids(Document(path))]
        for path in (FIXTURES.parent / "tables" / "styles.xls", FIXTURES / "write-protected.xls")
    )
    assert any(plain)
    assert protected == plain


@pytest.mark.parametrize("effect", ["<w:vanish/>", '<w:vertAlign w:val="superscript"/>'])
def test_word_with_another_part_name_and_a_digit_that_its_style_hides_or_raises(effect):
    mark = '</w:t></w:r><w:r><w:rPr><w:rStyle w:val="m"/></w:rPr><w:t>1'
    members = {
        "[Content_Types].xml": '<t ContentType="wordprocessingml.document.main+xml"/>',
        "_rels/.rels": '<r><l Type="x/officeDocument" Target="/word/document2.xml"/></r>',
        "word/document2.xml": WORD.replace(">45<", f">45{mark}<"),
        "word/styles.xml": f'<s xmlns:w="urn:w"><w:style w:styleId="m">{effect}</w:style></s>',
    }
    assert read("download", zipped(members)).of("value") == [15, 25, 35, 45]


def test_formulas_with_no_result_in_the_xml_formats():
    flat = b"""<office:document xmlns:office="urn:o" office:mimetype="opendocument.spreadsheet"
    xmlns="urn:oasis:names:tc:opendocument:xmlns:table:1.0"
    xmlns:t="urn:oasis:names:tc:opendocument:xmlns:table:1.0"><table><table-row>
    <table-cell t:formula="of:=1+1"/></table-row></table></office:document>"""
    old = b"""<Workbook xmlns="urn:schemas-microsoft-com:office:spreadsheet"><Worksheet><Table>
    <Row><Cell Formula="=1+1"><Data Type="Number"/></Cell></Row></Table></Worksheet></Workbook>"""
    for name, content in (("a.fods", flat), ("a.xls", old)):
        assert "1 formula with no stored result" in read(name, content).problems[-1].message
