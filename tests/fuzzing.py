"""Each parser as a function of bytes, with seeds. It may raise only a WarehouseError.

`test_parsers.py` damages the seeds at random, and `benchmarks/fuzz.py` does so guided by coverage.
"""

import json
import math
from dataclasses import replace
from datetime import date

from tests.corrections.test_reading import LANDINGS, correction, file
from tests.formats import samples
from tests.formats.reading import as_bytes, read, zipped
from tests.formats.test_archives import NESTED, tarred
from tests.formats.test_documents import WORD, parquet
from tests.formats.test_html import PAGE
from tests.formats.test_workbooks import SAMPLES, unzipped
from tests.frontier.test_links import URLSET
from tests.language.test_asking import QUESTIONS
from tests.pdf.printing import FERRIES, Printer
from tests.portals.test_listings import CUTS, GUISES, SITE
from tests.portals.test_pages import HIDDEN, MENU
from warehouse_crawler import portals, tables
from warehouse_crawler.core.documents import Document
from warehouse_crawler.core.relations import Problem
from warehouse_crawler.formats import archives
from warehouse_crawler.formats.content import Archive
from warehouse_crawler.formats.filetypes import sniff
from warehouse_crawler.formats.registry import format_of, load
from warehouse_crawler.frontier import read_page, read_sitemap
from warehouse_crawler.language import numbers, periods, units
from warehouse_crawler.language.asking import read_question
from warehouse_crawler.language.claiming import read_sentence, sentences_of
from warehouse_crawler.tables.corrections.text import parse, written

BETWEEN = b"\n@@"  # stands between the parts of one input
TABLES = [
    LANDINGS,
    "Rent (1000 euros)\n\nArea;2020;2021\nNorth;1,5;3\n  Quay;nd;(4)\nTotal;1e300;7\n\n* Note",
    "Age,Men,%,Women,%\n0-14,10,25,30,50\n15+,30,75,30,50\nAll,40,100,60,100\nSource: Census",
    "Month,Index,Change\nJan 2020,100,1e-300\nFeb,1e308,2.5\nMar,1e308,-1\nApr,102.5,..\nMay,9,1",
]
VALUES = [
    "1 234,5 p",
    "(−3.5%)",
    "<5",
    "1e9",
    "3e trimestre 2023",
    "2019/20",
    "31 May 2011",
    "2020-W53",
    "Jan-Mar 2021",
    "FY2020",
    "€ million, 2015 prices",
    "per 100,000",
]
CLAIMS = [
    "Rents rose by 3.5% to €1.2 million between 2019 and May 2021, but fell in Wales.",
    "In 2020 one in five ports had more than twice as many boats as Avel, the third highest.",
    "Le chômage a baissé de 2 points en un an. Die Miete stieg 2021 um ein Drittel.",
]


def text(data):
    return data.decode(errors="replace")


def reader(type):
    """Take a file as far as `formats` does, which is many times quicker than to its figures."""

    def target(data):
        document = Document(data, name=f"a.{type}")
        sniff(document)
        for content in load(format_of(document, type).read)(document):
            if isinstance(content, Archive):
                list(archives.members(*content))
            list(getattr(content, "blocks", None) or getattr(content, "entries", ()))

    return target


def package(type, members):
    """Give the parts of an office file as one input, so that damage gets past the checksums."""
    members = {name: as_bytes(each) for name, each in members.items() if "theme" not in name}

    def target(data):
        reader(type)(zipped(dict(zip(members, data.split(BETWEEN), strict=False))))

    return target, [BETWEEN.join(members.values())]


def printed():
    printer = Printer()
    printer.table(FERRIES, rules="open")
    return printer.document().read()


def table(data):
    read("a", data, "html" if data.startswith(b"<") else "csv")


def value(data):
    said = text(data)
    number = numbers.read_number(said, numbers.infer_convention(said.split("|"))).value
    assert number is None or math.isfinite(number)
    for each in (periods.normalise_period, periods.cover_in, periods.part_in, periods.is_period):
        each(said)
    for each in (units.unit_in, units.as_unit, units.is_unit):
        each(said)


def links(data):
    page = read_page(f"{SITE}/d/", data)
    forms = list(portals.read_forms(page))
    list(portals.obstacles_in(page, forms))
    list(portals.entrances(page, is_start=True))
    portals.described_in(page)
    for form in forms:
        list(form.links())


def listing(data):
    path, _, body = data.partition(BETWEEN)
    answer = portals.Answer(Document(body, f"{SITE}/{text(path).lstrip('/')}"))
    portals.listing_of(answer)
    portals.cut_of(answer)
    portals.instead(answer.url)
    portals.query_of(answer.url)


def claim(data):
    for sentence in sentences_of(text(data)):
        read_sentence(sentence)


def corrected(data):
    again = written(parse("a", text(data)))
    document = replace(file("fish.csv", LANDINGS), corrections=(("a", again),))
    for found in tables.extract(document, "csv"):
        list(() if isinstance(found, Problem) else found.batches)


def corrections():
    saids = {"unit": "tonnes", "scale": 1000}, {"decimal": ",", "header_rows": 1, "range": "A1:C4"}
    return [written(correction(file("fish.csv", LANDINGS), said)) for said in saids]


DATASET = {"@type": "Dataset", "name": "A", "distribution": [{"contentUrl": "a.csv"}]}
TARGETS = {
    "html": (reader("html"), [PAGE]),
    "xlsx": package("xlsx", unzipped(SAMPLES["xlsx"])),
    "xlsb": package("xlsb", unzipped(SAMPLES["xlsb"])),
    "workbook": (reader("xls"), [SAMPLES[each] for each in ("fods", "xml", "xls")]),
    "word": package("docx", {"word/document.xml": WORD}),
    "pdf": (reader("pdf"), [printed()]),
    "json": (reader("json"), [samples.JSON_STAT, samples.SDMX_JSON, samples.RECORDS]),
    "xml": (reader("xml"), [samples.XML, samples.SDMX_SPECIFIC, samples.SDMX_STRUCTURE]),
    "csv-cube": (reader("csv"), [samples.SDMX_CSV, samples.EUROSTAT]),
    "pc-axis": (reader("px"), [samples.PX]),
    "rdf": (reader("ttl"), [samples.TURTLE]),
    "parquet": (reader("parquet"), [parquet({"port": ["Avel", "Quay"], "tonnes": [1.5, 2.5]})]),
    "archive": (reader("zip"), [NESTED, tarred({"a.csv": LANDINGS.encode()})]),
    "table": (table, [*TABLES, PAGE]),
    "value": (value, VALUES),
    "links": (
        links,
        [
            *(markup for markup, _ in HIDDEN),
            f"<base href=//a.example:80/><a href=b.csv>B</a><form>{MENU}<button>Export</button>",
            f'<script type="application/ld+json">{json.dumps(DATASET)}</script>',
        ],
    ),
    "sitemap": (lambda data: read_sitemap(f"{SITE}/sitemap.xml", data), [URLSET, f"{SITE}/a\n"]),
    "portal": (
        listing,
        [path.encode() + BETWEEN + as_bytes(body) for path, body, _ in GUISES + CUTS],
    ),
    "question": (lambda data: read_question(text(data), date(2024, 3, 1)), QUESTIONS),
    "claim": (claim, CLAIMS),
    "correction": (corrected, corrections()),
}
