import pytest

from tests.pdf.printing import Printer
from warehouse_crawler.core.documents import Document
from warehouse_crawler.formats.filetypes import sniff
from warehouse_crawler.formats.pdf.files import declared_language, opened
from warehouse_crawler.formats.pdf.joining import without_continued
from warehouse_crawler.formats.registry import format_of, load

PX = 'LANGUAGE="{}";STUB="r";HEADING="t";VALUES("r")="A","B";VALUES("t")="2020";UNITS="x";DATA=1 2;'
ROWS = "<tr><th>A</th><th>B</th></tr><tr><td>x</td><td>1</td></tr><tr><td>y</td><td>2</td></tr>"


@pytest.mark.parametrize(
    ("type", "text"),
    [
        ("html", f'<html lang="sv"><table>{ROWS}</table></html>'),
        ("px", PX.format("sv")),
        ("xml", '<a xml:lang="sv"><r><n>x</n><v>1.5</v></r><r><n>y</n><v>2.5</v></r></a>'),
    ],
)
def test_a_format_passes_on_the_language_that_a_file_declares(type, text):
    document = Document(text.encode())
    (content,) = load(format_of(document, type).read)(document)
    assert content.language == "sv"


@pytest.mark.parametrize("language", ["fr-CA", None])
def test_the_language_of_a_pdf(language):
    page = Printer(lang=language)
    page.text(50, 50, "Bonjour")
    with opened(page.document()) as pdf:
        assert declared_language(pdf) == language


@pytest.mark.parametrize(
    ("caption", "rest"),
    [
        ("Table 1 (cont'd): Ferries", "Table 1: Ferries"),
        ("Table 1. Ferries — continued from page 3", "Table 1. Ferries"),
        ("Tableau 2 (suite et fin)", "Tableau 2"),
        ("Tablica 3. Promy (dok.)", "Tablica 3. Promy"),
        ("表4 港（続き）", "表4 港"),
        ("Table 5. Continued fractions (2020)", "Table 5. Continued fractions (2020)"),
    ],
)
def test_a_caption_says_that_its_table_goes_on(caption, rest):
    assert without_continued(caption) == rest


@pytest.mark.parametrize("text", ["Not found", "Filen hittades inte", "Nie znaleziono pliku"])
def test_an_error_message_is_no_csv(text):
    assert sniff(Document(f"{text}\nx\ny\nz".encode(), name="a.csv")).role == "other"
