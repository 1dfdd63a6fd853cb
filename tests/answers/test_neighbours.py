"""A figure that only stands beside the one asked for is not given in its place."""

import io

import openpyxl
import pytest

from tests.search.office import publish, workbook
from warehouse_crawler.analysis.answers.binding import Binder, Unbound
from warehouse_crawler.analysis.answers.operations.results import listed
from warehouse_crawler.language.asking import read_subject
from warehouse_crawler.store.warehouse import Warehouse

FILES = {
    "poverty": {"Gini coefficient": 40},
    "unemployment": {"Harshness of unemployment": 10, "Stubbornness of unemployment": 20},
    "obesity": {"Harshness of obesity": 30, "Obesity": 50},
    "asthma": {"Harshness of asthma": 60},
}
SCHOOLING = (
    "Schooling in Malta (%)",
    ["", 2020, 2021],
    ["Adults with some college or a trade diploma", 21, 22],
    ["Adults with a doctoral diploma", 3, 4],
    ["Adults with a driving licence", 71, 72],
)


def sheets(titles):
    book = openpyxl.Workbook()
    book.remove(book.active)
    for title, first in titles.items():
        sheet = book.create_sheet()
        rows = ([x, first + n, first + n + 5] for n, x in enumerate(("Peru", "Chile", "Bolivia")))
        for row in ([title], [], ["Country", 2020, 2021], *rows):
            sheet.append(row)
        sheet["A1"].font = openpyxl.styles.Font(bold=True)
    book.save(saved := io.BytesIO())
    return saved.getvalue()


@pytest.fixture(scope="module")
def bind(tmp_path_factory):
    with Warehouse(tmp_path_factory.mktemp("neighbours") / "warehouse", create=True) as warehouse:
        for name, titles in FILES.items():
            publish(warehouse, f"https://stats.example/{name}.xlsx", sheets(titles))
        publish(warehouse, "https://schools.example/t1.xlsx", workbook(*SCHOOLING))
        binder = Binder(warehouse)
        yield lambda text: binder.bind(read_subject(text, "en"), "en")


def test_a_file_name_does_not_overrule_a_title(bind):
    assert bind("poverty in Peru in 2020").reason == "no-subject"
    assert bind("Gini coefficient in Peru in 2020").amount == 40


def test_the_word_that_tells_sibling_tables_apart_must_be_named(bind):
    found = bind("unemployment in Peru in 2020")
    assert found.reason == "ambiguous"
    assert {cell.amount for cell in found.nearest} == {10, 20}
    assert bind("harshness of unemployment in Peru in 2020").amount == 10


def test_the_plain_sibling_is_taken(bind):
    found = bind("obesity in Peru in 2020")
    assert (found.amount, found.rivals) == (50, ())


def test_the_governing_word_of_an_only_table_is_assumed(bind):
    assert 'the table\'s "Harshness"' in bind("asthma in Peru in 2020").assumed


def test_words_from_different_alternatives_name_neither(bind):
    assert isinstance(bind("share of adults with a college diploma in Malta in 2020"), Unbound)
    assert bind("share of adults with a trade diploma in Malta in 2020").amount == 21


def test_an_age_does_not_name_one_of_several_labels_for_it(bind):
    assert isinstance(bind("share of adults in Malta in 2020"), Unbound)


@pytest.mark.parametrize("joint", [" / ", ", "])
def test_a_long_label_keeps_its_end(joint):
    said = listed([f"{'Schooling of adults ' * 8}{joint}with a doctoral diploma"])
    assert said.startswith("Schooling of adults")
    assert said.endswith("with a doctoral diploma")
    assert len(said) == 100
