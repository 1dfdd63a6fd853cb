import io
import json
import random
import subprocess
import zipfile
from hashlib import sha256

import openpyxl
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from lxml import html
from playwright.sync_api import expect
from reportlab.platypus import SimpleDocTemplate, Table
from warcio import ArchiveIterator

import warehouse_crawler as wc
from tests.helpers import Store
from tests.web import page, table
from tests.web_app.looking import PHONE, accessible
from tests.web_app.serving import serving

IDS = {}  # of the figures above 7,000, by value, once `desk` is made
SITE = "https://www.ports.example/"
PX = """CHARSET="ANSI";TITLE="Sailings";STUB="port";HEADING="year";
VALUES("port")="Farrow","Skerrow";VALUES("year")="2022","2023";DATA=410 432 96 7003;"""
STAT = {
    "version": "2.0",
    "class": "dataset",
    "label": "Cargo",
    "id": ["port", "year"],
    "size": [2, 2],
    "dimension": {
        "port": {"category": {"index": ["Farrow", "Skerrow"]}},
        "year": {"category": {"index": ["2022", "2023"]}},
    },
    "value": [410, 432, 96, 7004],
}


def rows(last):
    return [["Port", "2022", "2023"], ["Farrow", "410", "432"], ["Skerrow", "96", str(last)]]


def write_files(folder):
    SimpleDocTemplate(str(folder / "a.pdf")).build(
        [Table(rows(7001), style=[("GRID", (0, 0), (-1, -1), 0.5, "black")])]
    )
    cells = ["".join(f"<tc><p><r><t>{text}</t></r></p></tc>" for text in row) for row in rows(7002)]
    body = "".join(f"<tr>{row}</tr>" for row in cells)
    with zipfile.ZipFile(folder / "b.docx", "w") as packed:
        packed.writestr("[Content_Types].xml", "<Types/>")
        packed.writestr(
            "word/document.xml", f'<document xmlns="w"><body><tbl>{body}</tbl></body></document>'
        )
    (folder / "c.px").write_text(PX)
    (folder / "d.json").write_text(json.dumps(STAT))
    pq.write_table(
        pa.table({"port": ["Farrow", "Skerrow"], "cars": [4, 7005]}), folder / "e.parquet"
    )
    (folder / "$(f) <b>.csv").write_text("port,gulls\n<script>Farrow,10\nSkerrow,7006\n")
    book, chance = openpyxl.Workbook(), random.Random(0)
    for line in [["Berths"], *[["See the notes."]] * 10, [], ["Quay", *range(1950, 2020)]]:
        book.active.append(line)
    for n in range(90):
        book.active.append(
            [f"Quay {chr(65 + n // 26)}{chr(97 + n % 26)}", *chance.sample(range(100, 999), 70)]
        )
    book.active["BK95"] = 7007
    book.save(folder / "g.xlsx")


@pytest.fixture(scope="module")
def desk(tmp_path_factory):
    files, folder = tmp_path_factory.mktemp("files"), tmp_path_factory.mktemp("desk") / "w"
    write_files(files)
    with wc.open(folder, create=True) as opened:
        opened.add(files)
        for last in (7008, 7009):
            lines = ["Ferry passengers (thousands)", "", *map(",".join, rows(last))]
            (files / "h.csv").write_text("\n".join(lines))
            opened.add(files / "h.csv", url=f"{SITE}h.csv")
            ids = opened.sql("select value, id from figures where value > 7000")
            IDS.update({row.value: row.id for row in ids})
        yield opened


@pytest.fixture(scope="module")
def served(desk):
    with serving(Store(desk.folder)) as app:
        yield app


def test_a_citation_reads_as_a_sentence(desk):
    (cited,) = desk.cite(IDS[7009])
    assert cited.text.startswith(
        "“Ferry passengers (thousands)” (ports.example) gives 7,009,000 "
        f"(shown as “7009”) in 2023 for Skerrow. Source: {SITE}h.csv, cell C5; "
    )
    assert f"SHA-256 {cited.source.sha256}." in cited.text
    assert "donne 7\u202f009\u202f000 (" in desk.cite(IDS[7009], language="fr")[0].text


def test_a_pdfs_figure_is_cited_by_row_and_column(desk):
    assert desk.cite(IDS[7001])[0].place == "page 1, row “Skerrow”, column “2023”"


def test_a_replaced_figure_gives_the_current_one(desk, served):
    (cited,) = desk.cite(IDS[7008])
    assert cited.latest.id == IDS[7009]
    assert "replaced: h.csv gives 7,009,000 (" in cited.text
    notice = html.parse(served.ask(f"/source/{IDS[7008]}")).find(".//*[@id='replaced']/a")
    assert notice.get("href") == f"/source/{IDS[7009]}"
    assert desk.cite(IDS[7009])[0].latest is None


@pytest.mark.parametrize("value", range(7002, 7008))
def test_every_format_is_drawn_with_its_cell_marked(served, value):
    (cell,) = html.parse(served.ask(f"/source/{IDS[value]}")).getroot().find_class("marked")
    assert cell.text == str(value)


def test_a_bundle_passes_the_checks_that_its_page_gives(desk, tmp_path):
    citations = desk.cite(*IDS.values(), bundle=tmp_path / "all.zip")
    zipfile.ZipFile(tmp_path / "all.zip").extractall(tmp_path)
    subprocess.run(["sha256sum", "-c", "--quiet", "SHA256SUMS"], cwd=tmp_path, check=True)
    for number, cited in enumerate(citations, 1):
        (original,) = tmp_path.glob(f"originals/{number}-*")
        with (tmp_path / f"warc/{number}.warc.gz").open("rb") as file:
            body = next(ArchiveIterator(file, check_digests="raise")).content_stream().read()
        assert body == original.read_bytes()
        assert sha256(body).hexdigest() == cited.source.sha256
    index = html.parse(tmp_path / "index.html").getroot()
    assert {cell.text for cell in index.find_class("marked")} == set(map(str, range(7002, 7010)))
    assert (tmp_path / index.find(".//image").get("href")).exists()
    assert index.find(".//script") is None
    assert not any("$" in each.text for each in index.iter("pre"))


def test_bytes_first_seen_elsewhere_come_with_both_records(web, store):
    web.routes |= {"/": page("a.csv", "b.csv"), "/a.csv": table(), "/b.csv": table()}
    store.crawl(web.url)
    with wc.open(store.folder) as opened:
        ids = opened.sql("select min(id) as id from figures group by source.url")
        opened.cite(*(row.id for row in ids), bundle=(out := io.BytesIO()))
    packed = zipfile.ZipFile(out)
    kinds = [[r.rec_type for r in ArchiveIterator(packed.open(f"warc/{n}.warc.gz"))] for n in "12"]
    assert sorted(kinds) == [["response"], ["response", "revisit"]]


def test_a_questions_working_goes_in_its_bundle(desk, tmp_path):
    question = "How many ferry passengers were there in Skerrow in 2023?"
    said = Store(desk.folder)("cite", question, "--bundle", tmp_path / "a.zip").out
    working = desk.ask(question).working
    assert said.startswith(working)
    assert working in zipfile.ZipFile(tmp_path / "a.zip").read("index.html").decode()


def test_what_cannot_be_cited_is_refused(served):
    asked = {"": 400, "q=zebras": 404, f"id={IDS[7001]},x": 400, f"id={IDS[7001]}&field=x": 400}
    assert {each: served.ask(f"/export/bundle.zip?{each}").status for each in asked} == asked


def test_a_wrappers_value_is_cited_and_marked_at_its_own_cell(app):
    with wc.open(app.store.folder) as opened:
        found = next(each for each in opened.tuples() if each.relation == "ferry_passengers")
        places = opened.trace(found.id).places
        for name, text in found.fields.items():
            (cited,) = opened.cite(found.id, field=name)
            assert (cited.raw, cited.source.xpath) == (text, places[name]["xpath"])
            frame = json.load(app.ask(f"/api/source/{found.id}?field={name}"))["view"]["url"]
            (cell,) = html.parse(app.ask(frame)).getroot().find_class("marked")
            assert text in cell.text_content()


def test_a_deep_cell_has_its_labels_in_view_and_its_bundle_by_keyboard(served, tab):
    on_top = """cell => {
        const box = cell.getBoundingClientRect();
        return document.elementFromPoint(box.x + box.width / 2, box.y + box.height / 2) === cell;
    }"""
    tab.set_viewport_size(PHONE | {"height": 2000})
    tab.goto(f"{served.url}/source/{IDS[7007]}")
    cells = tab.locator(".leading, .marked")
    expect(cells).to_have_text(["2011", "Quay Dd", "7007"])
    assert all(cell.evaluate(on_top) for cell in cells.all())
    accessible(tab)
    with tab.expect_download() as download:
        tab.get_by_role("link", name="Download the evidence").press("Enter")
    assert "originals/1-g.xlsx" in zipfile.ZipFile(download.value.path()).namelist()
