"""One sheet, written in every format, must give one grid; a damaged file, one clear error."""

import datetime
import io
import random
import struct
import zipfile
from pathlib import Path

import openpyxl
import pytest
from openpyxl.cell.rich_text import CellRichText, TextBlock
from openpyxl.cell.text import InlineFont
from openpyxl.styles import Alignment

from tests.formats.test_html import PAGE
from tests.tables.helpers import document, figures, tuples, workbook
from tests.tables.test_figures import COURTS
from warehouse_crawler import tables
from warehouse_crawler.core.errors import UnreadableError
from warehouse_crawler.formats.ranges import Range

FIXTURES = Path(__file__).parents[2] / "fixtures" / "tables"


def zipped(members):
    stream = io.BytesIO()
    with zipfile.ZipFile(stream, "w") as archive:
        for name, content in members.items():
            archive.writestr(name, content)
    return stream.getvalue()


def unzipped(content):
    with zipfile.ZipFile(io.BytesIO(content)) as archive:
        return {name: archive.read(name) for name in archive.namelist()}


def xlsx():
    def edit(book):
        book.active.title = "Data"
        book.active["A2"].alignment = Alignment(indent=2)
        book.create_sheet("About", 0)

    coast = CellRichText("Coast", TextBlock(InlineFont(vertAlign="superscript"), "1"))
    rows = [[None, "!Rates"], [coast, 0.0812, datetime.date(2023, 7, 1)]]
    return workbook(rows, ["B1:C1"], {"B2": "0.0%", "C2": "mmm-yy"}, edit)


_NAMES = " ".join(
    f'xmlns:{name}="urn:oasis:names:tc:opendocument:xmlns:{name}:1.0"'
    for name in ("office", "table", "text", "style", "fo")
)
ODS_CONTENT = f"""<office:document {_NAMES}
office:mimetype="application/vnd.oasis.opendocument.spreadsheet">
<style:style style:name="strong"><style:text-properties fo:font-weight="bold"/></style:style>
<style:style style:name="head" style:parent-style-name="strong"/>
<style:style style:name="in"><style:paragraph-properties fo:margin-left="0.706cm"/></style:style>
<style:style style:name="up"><style:text-properties style:text-position="super 58%"/></style:style>
<table:table table:name="About"/><table:table table:name="Data">
<table:table-column table:default-cell-style-name="in"/>
<table:table-row><table:table-cell/>
<table:table-cell table:style-name="head" table:number-columns-spanned="2"><text:p>Rates</text:p>
<office:annotation><text:p>A comment</text:p></office:annotation></table:table-cell>
<table:covered-table-cell/></table:table-row><table:table-row>
<table:table-cell>
<text:p>Coast<text:span text:style-name="up">1</text:span></text:p></table:table-cell>
<table:table-cell office:value="0.0812"><text:p>8.1%</text:p></table:table-cell>
<table:table-cell office:date-value="2023-07-01"><text:p>Jul-23</text:p></table:table-cell>
</table:table-row><table:table-row table:number-rows-repeated="1048574">
<table:table-cell table:number-columns-repeated="16384"/>
</table:table-row></table:table></office:document>"""

XML_2003 = """<?xml version="1.0"?><Workbook xmlns="urn:schemas-microsoft-com:office:spreadsheet"
xmlns:ss="urn:schemas-microsoft-com:office:spreadsheet"><Styles>
<Style ss:ID="b"><Font ss:Bold="1"/></Style><Style ss:ID="i"><Alignment ss:Indent="2"/></Style>
<Style ss:ID="p"><NumberFormat ss:Format="0.0%"/></Style>
<Style ss:ID="d"><NumberFormat ss:Format="mmm\\-yy"/></Style></Styles>
<Worksheet ss:Name="About"/><Worksheet ss:Name="Data"><Table>
<Row><Cell ss:Index="2" ss:MergeAcross="1" ss:StyleID="b">
<Data ss:Type="String">Rates</Data></Cell></Row>
<Row><Cell ss:StyleID="i"><Data ss:Type="String">Coast<Sup>1</Sup></Data></Cell>
<Cell ss:StyleID="p"><Data ss:Type="Number">0.0812</Data></Cell>
<Cell ss:StyleID="d"><Data ss:Type="DateTime">2023-07-01T00:00:00.000</Data></Cell></Row>
</Table></Worksheet></Workbook>"""


def xlsb():
    def record(kind, body=b""):
        return (
            bytes([kind] if kind < 128 else [kind & 127 | 128, kind >> 7])
            + bytes([len(body)])
            + body
        )

    def text(value):
        return struct.pack("<I", len(value)) + value.encode("utf-16-le")

    def font(weight, script):
        return record(43, struct.pack("<4HB", 220, 0, weight, script, 0))

    def xf(code, font, indent):
        return record(47, struct.pack("<5H2B2H", 0, code, font, 0, 0, 0, indent, 0, 0))

    links = {"s1": "worksheet", "s2": "worksheet", "st": "styles", "ss": "sharedStrings"}
    styles = [
        record(44, struct.pack("<H", 164) + text("0.0%")),
        font(400, 0),
        font(700, 0),
        font(400, 1),
    ]
    styles += [record(45, bytes(12)), record(46, bytes(51)), record(617)]
    cells = [record(0, struct.pack("<I", 0)), record(6, struct.pack("<2I", 1, 0) + text("Rates"))]
    cells += [record(0, struct.pack("<I", 1)), record(7, struct.pack("<3I", 0, 1, 0))]
    cells += [
        record(5, struct.pack("<2Id", 1, 2, 0.0812)),
        record(2, struct.pack("<3I", 2, 3, 45108 << 2 | 2)),
    ]
    return zipped(
        {
            "xl/workbook.bin": b"".join(
                record(156, bytes(8) + text(a) + text(b))
                for a, b in (("s1", "About"), ("s2", "Data"))
            ),
            "xl/_rels/workbook.bin.rels": "<R>{}</R>".format(
                "".join(
                    f'<L Id="{key}" Type="x/{kind}" Target="{key}.bin"/>'
                    for key, kind in links.items()
                )
            ),
            "xl/st.bin": b"".join([*styles, xf(0, 1, 0), xf(0, 0, 2), xf(164, 0, 0), xf(17, 0, 0)]),
            "xl/ss.bin": record(19, b"\1" + text("Coast1") + struct.pack("<I2H", 1, 5, 2)),
            "xl/s1.bin": b"",
            "xl/s2.bin": b"".join([*cells, record(176, struct.pack("<4I", 0, 0, 1, 2))]),
        }
    )


SAMPLES = {
    "xlsx": xlsx(),
    "xlsb": xlsb(),
    "xls": (FIXTURES / "styles.xls").read_bytes(),
    "ods": zipped(
        {"mimetype": "application/vnd.oasis.opendocument.spreadsheet", "content.xml": ODS_CONTENT}
    ),
    "fods": ODS_CONTENT.encode(),
    "xml": XML_2003.encode(),
}


@pytest.mark.parametrize("format", SAMPLES)
def test_every_format_gives_the_same_grid(format):
    # The name says nothing, and the type given is wrong: the bytes decide.
    about, grid = tables.read_grids(document(SAMPLES[format], "download"), "xls")
    assert (about.sheet, grid.sheet) == ("About", "Data")
    head, label, rate, month = grid.cells()
    assert (head.row, head.col, head.text, head.cols, head.style.bold) == (0, 1, "Rates", 2, True)
    assert (label.text, label.style.indent) == ("Coast¹", 2)
    assert (rate.text, rate.number) == ("8.1%", 0.0812)
    assert (month.text, month.number, grid.dates) == ("Jul-23", None, {(1, 2): "2023-07"})


@pytest.mark.parametrize("format", SAMPLES)
def test_one_sheet(format):
    assert [
        grid.sheet for grid in tables.read_grids(document(SAMPLES[format], sheet="data"), "xls")
    ] == ["Data"]
    with pytest.raises(UnreadableError, match="Its sheets are 'About', 'Data'"):
        list(tables.read_grids(document(SAMPLES[format], sheet="Other"), "xls"))


def test_excel_4():
    def record(kind, body):
        return struct.pack("<2H", kind, len(body)) + body

    label = record(0x204, struct.pack("<4H", 0, 0, 0, 4) + b"Lyon")
    number = record(0x203, struct.pack("<3Hd", 0, 1, 0, 40.5))
    content = (
        record(0x409, struct.pack("<3H", 0, 0x10, 0))
        + record(0x443, bytes(12))
        + label
        + number
        + record(10, b"")
    )
    (grid,) = tables.read_grids(document(content))
    assert list(grid.text_rows()) == [["Lyon", "40.5"]]


def test_a_formula_gives_its_stored_result():
    members = unzipped(COURTS)
    formulas = (
        b'<c r="H1" t="str"><f>A1&amp;"&lt;"</f><v>a &amp; b_x000D_</v></c>'
        b'<c r="I1" t="e"><f t="shared"/><v>#N/A</v></c></row>'
    )
    sheet = members["xl/worksheets/sheet1.xml"].replace(b"</row>", formulas, 1)
    content = zipped({**members, "xl/worksheets/sheet1.xml": sheet})
    (grid,) = tables.read_grids(document(content))
    assert [cell.text for cell in grid.cells()][1:3] == ["a & b", "#N/A"]


def test_dates_from_1904():
    def edit(book):
        book.epoch = openpyxl.utils.datetime.MAC_EPOCH

    (grid,) = tables.read_grids(document(workbook([[datetime.date(2023, 7, 14)]], edit=edit)))
    assert grid.texts == ["2023-07-14"]


@pytest.mark.parametrize(
    "content",
    [
        b"\xd0\xcf\x11\xe0\xa1\xb1\x1a\xe1" + bytes(600) + "EncryptedPackage".encode("utf-16-le"),
        zipped({"content.xml": "?", "META-INF/manifest.xml": "<manifest:encryption-data/>"}),
    ],
    ids=["xlsx", "ods"],
)
def test_encrypted(content):
    with pytest.raises(UnreadableError, match="encrypted"):
        tuples(content, "xlsx")


@pytest.mark.parametrize("format", SAMPLES)
def test_cut_short(format):
    with pytest.raises(UnreadableError, match="Download it again"):
        tuples(SAMPLES[format][: len(SAMPLES[format]) // 4], "xls")


def test_a_billion_repeated_cells_are_refused():
    bomb = ODS_CONTENT.replace('repeated="16384"/>', 'repeated="16384" office:value="1"/>')
    with pytest.raises(UnreadableError, match="repeated rows and columns"):
        tuples(bomb, "ods")


def mutated(content, chance):
    data = bytearray(content)
    for _ in range(chance.randint(1, 4) if data else 0):
        at = chance.randrange(len(data))
        digit = next((n for n in range(at, len(data)) if data[n] in b"0123456789"), at)
        if chance.random() < 0.5:
            data[digit : digit + 1] = chance.choice(
                [b"0", b"7", b"-1", b"99999", b"9" * 20, b"1e400"]
            )
        else:
            data[at : at + chance.randint(0, 3)] = chance.randbytes(chance.randint(1, 3))
    return bytes(data)


FUZZED = {
    **SAMPLES,
    "xlsx": COURTS,
    "html": PAGE.encode(),
    "csv": b'Title\n\na;b;2020\nx;"1,5";3\ny;nd;(4)\n\n* Note\n',
}


@pytest.mark.parametrize("format", FUZZED)
def test_damage_gives_tuples_or_a_cause(format, rounds=40):
    chance, outcomes = random.Random(format), set()
    for _ in range(rounds):
        content = FUZZED[format]
        if content.startswith(b"PK"):  # past the checksums, to the parsers
            members = unzipped(content)
            name = chance.choice(
                [name for name in members if "theme" not in name and "Props" not in name]
            )
            content = zipped({**members, name: mutated(members[name], chance)})
        else:
            content = mutated(content, chance)
        try:
            outcomes.add(type(tuples(content, format)))
        except UnreadableError:
            outcomes.add(UnreadableError)
    assert list in outcomes


def random_sheet(chance):
    pool = [
        "Total",
        "dont",
        "North",
        ">South",
        "!East",
        "2020",
        2021,
        "Q1",
        "May",
        "(1)",
        "nd",
        "%",
        "a/",
        "|",
        "〃",
        "1,5",
        "²",
    ]
    width = chance.randint(1, 7)
    rows = [
        [
            chance.choice(
                [
                    None,
                    chance.choice(pool),
                    *[chance.randint(-5, 900)] * (3 * (row > 1 and col > 0)),
                ]
            )
            for col in range(width)
        ]
        for row in range(chance.randint(1, 12))
    ]
    row, col = chance.randint(1, 6), chance.choice("ABC")
    return rows, [
        f"{col}{row}:{chance.choice('CDE')}{row + chance.randint(0, 2)}"
    ] * chance.randint(0, 1)


def test_any_sheet_gives_figures_that_point_at_their_cells(rounds=100):
    chance, count = random.Random(0), 0
    for _ in range(rounds):
        rows, merges = random_sheet(chance)
        for cell, figure in figures(workbook(rows, merges)).items():
            area = Range.parse(cell)
            stored = rows[area.top][area.left]
            assert figure["value"] == stored or isinstance(stored, str) or figure["value"] is None
            count += 1
    assert count > rounds
