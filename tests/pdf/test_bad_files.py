"""Encrypted, damaged and oversized files are reported with their cause."""

import random

import pytest
from reportlab.lib.pdfencrypt import StandardEncryption

from tests.pdf.printing import FERRIES, Printer, figures, grids, problems
from warehouse_crawler.core.documents import Document
from warehouse_crawler.core.errors import UnreadableError
from warehouse_crawler.formats.pdf import characters, files, page_image


def three_pages():
    page = Printer(pageCompression=0)
    for _ in range(3):
        page.table(FERRIES, rules="grid").new_page()
    return page.document()


def test_a_password_is_named_as_the_cause():
    with pytest.raises(UnreadableError, match="needs a password"):
        grids(Printer(encrypt="secret").table(FERRIES).document())


def test_a_file_that_opens_without_a_password_is_read():
    locked = StandardEncryption("", ownerPassword="secret", canModify=0)
    assert grids(Printer(encrypt=locked).table(FERRIES).document()) == [FERRIES]


@pytest.mark.parametrize("length", [0, 9, 700])
def test_a_file_that_was_cut_short(length):
    with pytest.raises(UnreadableError, match="damaged or was cut short"):
        grids(Document(three_pages().content[:length]))


def test_one_bad_page_costs_one_page():
    document = Document(
        three_pages().content.replace(b"/Kids [ 3 0 R 4 0 R", b"/Kids [ 3 0 R 0 0 R")
    )
    assert grids(document) == [FERRIES, FERRIES]
    (problem,) = problems(document)
    assert problem.loses_data
    assert problem.message.startswith("page 2: not read: damaged")


def test_limits(monkeypatch):
    monkeypatch.setattr(characters, "MAX_CHARACTERS", 50)
    assert "pages 1-3: not read: it has more than 50" in problems(three_pages())[0].message
    monkeypatch.setattr(files, "MAX_PAGES", 2)
    with pytest.raises(UnreadableError, match="3 pages, and the limit is 2"):
        grids(three_pages())


def test_a_picture_of_a_page_that_is_not_there():
    with pytest.raises(UnreadableError, match="no page 4: the PDF has 3 pages"):
        page_image(three_pages(), 4, 1)


@pytest.mark.parametrize("seed", range(30))
def test_changed_bytes_never_show_a_fault_of_ours(seed):
    chance, content = random.Random(seed), bytearray(three_pages().content)
    for _ in range(25):
        content[chance.randrange(len(content))] = chance.choice(b"0123456789 -.()")
    try:
        found = problems(Document(bytes(content)))
    except UnreadableError:
        return
    assert not [problem for problem in found if "Please report" in problem.message]


@pytest.mark.parametrize("seed", range(30))
def test_scattered_words_and_rules_never_show_a_fault_of_ours(seed):
    chance, page = random.Random(seed), Printer()
    texts = [
        "12",
        "3 400",
        "Port",
        "of the",
        "2023",
        "-",
        "....",
        "$",
        "%",
        "Table 1",
        "Source:",
        "•",
    ]
    for _ in range(chance.randint(5, 120)):
        x, y = 60 + 20 * chance.randrange(14), 60 + 6 * chance.randrange(30)
        page.text(x, y, chance.choice(texts), size=chance.choice([6, 10, 10, 14]))
    for _ in range(chance.randrange(30)):
        x, y, length = (
            55 + 40 * chance.randrange(8),
            50 + 12 * chance.randrange(16),
            40 * chance.randint(1, 7),
        )
        page.line(x, y, *chance.choice([(x + length, y), (x, y + length)]))
    document = page.document()
    assert not [problem for problem in problems(document) if problem.loses_data]
    assert all(each["source"]["page"] == 1 for each in figures(document))
