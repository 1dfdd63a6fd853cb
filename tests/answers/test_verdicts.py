"""Sentences with several numbers, trends and comparisons, alone and in an article."""

import io
import zipfile

import pytest

import warehouse_crawler as wc
from tests.helpers import Store
from tests.search.office import publish, workbook
from warehouse_crawler.analysis.answers import check
from warehouse_crawler.core.documents import Document
from warehouse_crawler.core.errors import UnreadableError, UsageError
from warehouse_crawler.formats.articles import paragraphs_of
from warehouse_crawler.language.claiming import sentences_of
from warehouse_crawler.store.warehouse import Warehouse

TABLES = {
    "births": ("Number of births by town", ["Town", 2022, 2023], ["Old Quay", 1402, 1384],
               ["Crag End", 610, 692], ["Port Avel", 1790, 1822]),
    "work": ("Labour market in Crag End", ["", 2020, 2021],
             ["Employed", 7950, 8169], ["Unemployed", 550, 330]),
    "rate": ("Unemployment rate by town (%)", ["Town", 2020, 2021], ["Crag End", 6.4, 3.9],
             ["Old Quay", 5.1, 4.8], ["Port Avel", 7.7, 7.9]),
    "people": ("Population by country", ["Country", 2010, 2020], ["Austria", 8_360_000, 8_920_000],
               ["Belgium", 10_900_000, 11_540_000], ["Latvia", 2_100_000, 1_900_000]),
    "deaths": ("Number of deaths in Norway", ["Year", "Deaths"],
               *enumerate((41, 40, 42, 47, 40, 41, 39, 40, 43, 44, 45, 52), 2010)),
}  # fmt: skip
YES, NO, UNKNOWN = "supported", "contradicted", "no-evidence"


@pytest.fixture(scope="module")
def stored(tmp_path_factory):
    with Warehouse(tmp_path_factory.mktemp("verdicts") / "warehouse", create=True) as warehouse:
        for name, rows in TABLES.items():
            publish(warehouse, f"https://{name}.example/{name}.xlsx", workbook(*rows))
        yield warehouse


@pytest.mark.parametrize(
    ("claim", "parts"),
    [
        ("There were 1,384 murders in Old Quay in 2023.", [UNKNOWN]),
        ("The employment rate in Crag End was 6.4% in 2020.", [UNKNOWN]),
        ("The number of employed people in Crag End fell to 8,169 in 2021.", [NO]),
        ("The number of employed people in Crag End rose to 8,169 in 2021.", [YES]),
        ("Crag End had 8,169 employed and 330 unemployed people in 2021.", [YES, YES]),
        ("Crag End had 8,169 employed and 550 unemployed people in 2021.", [YES, NO]),
        ("Crag End had 8,169 employed and 330 homeless people in 2021.", [YES, UNKNOWN]),
        ("Unemployment in Crag End fell by 40% between 2020 and 2021.", [YES]),
        ("Births in Crag End fell by 13% in 2023.", [NO]),
        ("Births in Crag End rose 13% to 692 in 2023, from 610 a year earlier.", [YES] * 3),
        ("Old Quay had 1,384 births in 2023, compared with 692 in Crag End.", [YES, YES]),
        ("Old Quay had twice as many births as Crag End in 2023.", [YES]),
        ("Port Avel had 438 fewer births than Old Quay in 2023.", [NO]),
        ("The unemployment rate in Crag End fell by 2.5 points in 2021.", [YES]),
        ("The population of Austria grew by 0.7% a year from 2010 to 2020.", [UNKNOWN]),
        ("Crag End had half as many births as Old Quay in 2023.", [YES]),
        ("The number of unemployed in Crag End more than halved in 2021.", [NO]),
        ("Old Quay had 4 births a day in 2023.", [UNKNOWN]),
        ("The unemployment rate in Old Quay was up 4.8% in 2021.", [NO]),
        ("Births in Old Quay did not fall in 2023.", [NO]),
        ("There were not 1,384 births in Old Quay in 2023.", [NO]),
        ("Old Quay had about 1,440 births in 2023.", [UNKNOWN]),
        ("Austria had more inhabitants than Belgium in 2020.", [NO]),
        ("Belgium had the largest population of any country in 2020.", [YES]),
        ("Latvia had the largest population of any country in 2020.", [NO]),
        ("Spain had the largest population of any country in 2020.", [UNKNOWN]),
        ("Deaths in Norway hit a record high of 52 in 2021.", [YES]),
        ("Deaths in Norway hit a record high in 2020.", [NO]),
        ("Deaths in Norway hit a record high in 2013.", [UNKNOWN]),
        ("La population de la Lettonie a baissé de 9,5 % entre 2010 et 2020.", [YES]),
        (
            "La population belge est passée de 10,9 millions en 2010 à 13 millions en 2020.",
            [YES, NO],
        ),
        ("Die Bevölkerung in Österreich ist von 2010 bis 2020 um 6,7 Prozent gesunken.", [NO]),
        ("In Belgien lebten 2020 rund 11,5 Millionen Menschen, in Lettland 1,9 Mio.", [YES, YES]),
        ("La población de Letonia cayó a 1,9 millones en 2020 desde 2010.", [YES]),
        ("Según el gobierno, Austria tenía casi 9 millones de habitantes en 2020.", [YES]),
    ],
)
def test_each_part_gets_its_verdict(stored, claim, parts):
    verdict = check(stored, claim)
    assert [part["verdict"] for part in verdict["parts"]] == parts
    assert verdict["verdict"] == next(each for each in (NO, UNKNOWN, YES) if each in parts)
    cited = {figure["id"] for part in verdict["parts"] for figure in part["evidence"]}
    assert {figure["id"] for figure in verdict["evidence"]} == cited


def test_an_article_carries_its_subject_place_and_period(stored, tmp_path):
    (article := tmp_path / "draft.txt").write_text(
        "# Fewer cots\n\nOld Quay recorded 1,384 births in 2023. In 2022 the figure\nwas 1,402. "
        "Nobody knows why.\n\nAustria had 8.9 million inhabitants in 2020. Latvia had 3 million. "
        "Glimmerton had 1.9 million inhabitants."
    )
    with wc.open(stored.folder) as opened:
        verdicts = list(opened.check(file=article))
        with pytest.raises(UsageError, match="either"):
            opened.check("There were 3 births.", file=article)
    assert [each.verdict for each in verdicts] == [YES, YES, YES, NO, UNKNOWN]
    assert "Old Quay" in verdicts[1].assumed
    assert "2020" in verdicts[3].assumed
    shown = Store(stored.folder)("check", "--file", article)
    assert "> Latvia had 3 million.\ncontradicted" in shown.out
    assert "1 contradicted, 1 no-evidence, 3 supported" in shown.err


def docx(body):
    with zipfile.ZipFile(saved := io.BytesIO(), "w") as package:
        package.writestr("[Content_Types].xml", "<Types/>")
        package.writestr("word/document.xml", f'<document xmlns="w"><body>{body}</body></document>')
    return saved.getvalue()


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("a.txt", "Né en\r\n2020.\r\n\r\nIt was 5.".encode("utf-16")),
        ("a.html", "<!doctype html><meta charset=utf-8><nav>9 links</nav><p>Né en <b>2020</b>."
                   "<p hidden>8<p>It was 5<sup>1</sup>.<table><tr><td>7</table>".encode()),
        ("a.docx", docx("<p><r><t>Né en 2020.</t></r></p><tbl><p><r><t>7</t></r></p></tbl>"
                        "<p><del><r><t>8</t></r></del><r><t>It was 5.</t></r></p>")),
    ],
)  # fmt: skip
def test_only_an_articles_prose_is_read(name, content):
    assert paragraphs_of(Document(content, name=name)) == ["Né en 2020.", "It was 5."]


def test_a_file_that_is_no_article_is_refused():
    with pytest.raises(UnreadableError, match=r"a\.pdf: is not text"):
        paragraphs_of(Document(b"%PDF-1.4 ...", name="a.pdf"))


def test_abbreviations_and_dates_end_no_sentence():
    sentences = ["The U.S. Senate met Dr. Lee.", "Am 31. Dezember waren es 2 Mio. Euro.", "Why?"]
    assert list(sentences_of(" ".join(sentences))) == sentences
