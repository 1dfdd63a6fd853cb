"""Scales and months in languages that have no file, and scales that stand in rows of metadata."""

import pytest

from tests.tables.helpers import figures, workbook
from warehouse_crawler.language import ANY, detect_language
from warehouse_crawler.language.labels import aggregate_of
from warehouse_crawler.language.periods import normalise_period
from warehouse_crawler.language.units import unit_in
from warehouse_crawler.language.vocabulary import borrowed

BODY = [["Aa", 1520, 1634, 1701], ["Bb", 2210, 2189, 2305], ["Cc", 987, 1003, 1050]]
YEARS = [None, 2021, 2022, 2023]


# A title, a quarter, a month, a unit in millions and a total.
BORROWED = {
    "ru": "Доходы населения по регионам|III квартал 2023 г.|сентябрь 2023|в млн рублей|Всего",
    "uk": "Кількість осіб та доходи|ІІІ квартал 2023 року|вересень 2023|(млн грн)|Усього",
    "tr": "İllere göre gelir ve nüfus|2023 III. Çeyrek|Eylül 2023|(Milyon TL)|TOPLAM",
    "id": "Pendapatan menurut provinsi|Triwulan III 2023|Sep 2023|(Juta Rupiah)|Total",
    "vi": "Thu nhập phân theo tỉnh|Quý III năm 2023|Tháng 9 năm 2023|ĐVT: Triệu đồng|Tổng số",
    "ko": "시도별 소득|2023년 3/4분기|2023년 9월|(단위 : 백만원)|합계",
    "cs": "Příjmy obyvatel podle krajů|3. čtvrtletí 2023|září 2023|v mil. Kč|Celkem",
    "hu": "Jövedelem megye szerint|2023. III. negyedév|2023. szeptember|millió forint|Összesen",
    "ro": "Venituri pentru județe|Trimestrul III 2023|septembrie 2023|milioane lei|Total",
    "fi": "Tulot iän mukaan|3. neljännes 2023|syyskuu 2023|milj. euroa|Yhteensä",
    "nb": "Inntekt etter fylke og kjønn|3. kvartal 2023|september 2023|mill. kr|I alt",
    "hr": "Izvoz prema županijama|III. tromjesečje 2023.|rujan 2023.|u mil. kuna|Ukupno",
    "bg": "Заети лица|III тримесечие 2023|септември 2023|(млн. лв.)|Общо",
    "el": "Εισόδημα κατά περιφέρεια|3ο τρίμηνο 2023|Σεπτέμβριος 2023|σε εκατ. ευρώ|Σύνολο",
    "ca": "Renda dels homes i dones|3r trimestre 2023|setembre 2023|Milions d'euros|Total",
}


@pytest.mark.parametrize("code", BORROWED)
def test_each_borrowed_language_is_told_and_read(code):
    _, quarter, month, unit, total = texts = BORROWED[code].split("|")
    language = detect_language(texts)
    assert language.lent == (code,)
    assert normalise_period(quarter, language=language) == "2023-Q3"
    assert normalise_period(month, language=language) == "2023-09"
    assert unit_in(unit, language).scale == 1e6
    assert aggregate_of(total, language) == "total"


def test_the_borrowed_languages_use_only_keys_that_are_read():
    assert borrowed().keys() == BORROWED.keys()
    for sections in borrowed().values():
        assert all(ANY.values(f"{name}.{key}") for name in sections for key in sections[name])


def test_names_and_codes_borrow_no_language():
    assert not detect_language(["Name of the area", "Total", "VE", "ES", "Dan", "Yang"]).lent


def test_quarters_in_an_unknown_language_bring_a_doubt():
    quarters = [f"{n} ketvirtis" for n in ("I", "II", "III", "IV")] * 2
    rows = [[name, *numbers, *numbers, 1450, 1475] for name, *numbers in BODY]
    header = [[None, 2021, None, None, None, 2022], [None, *quarters]]
    found = figures(workbook([*header, *rows], merges=["B1:E1", "F1:I1"]))
    assert "not understood" in found["C3"]["doubt"]


def under(line):
    return figures(workbook([[line], [], YEARS, *BODY]))["B4"]


@pytest.mark.parametrize(
    ("line", "scale"),
    [
        ("Вывоз леса, тыс. тонн", 1e3),
        ("Sản lượng lúa (Triệu tấn)", 1e6),
        ("Produksi padi (ribu ton)", 1e3),
        ("财政收入(万元)", 1e4),
        ("취업자 (단위: 천명)", 1e3),
        ("Nüfus (Bin kişi)", 1e3),
    ],
)
def test_a_scale_is_read_in_another_language(line, scale):
    assert under(line)["scale"] == scale


@pytest.mark.parametrize("line", ["Doanh thu (Tỷ đồng)", "Multiplier: 1000", "Sales (Tsh. Mill)"])
def test_a_scale_that_is_not_applied_brings_a_doubt(line):
    assert under(line)["doubt"].startswith("scale:")


@pytest.mark.parametrize("line", ["인천 인구 (명)", "Công ty (doanh nghiệp)"])
def test_a_word_that_only_holds_a_scale_is_none(line):
    assert (under(line)["scale"], under(line)["doubt"]) == (None, None)


@pytest.mark.parametrize(
    ("months", "last"),
    [
        (["январь", "январь-февраль", "январь-апрель"], "2021-01/2021-04"),
        (["Ocak", "Şubat", "Mart"], "2021-03"),
    ],
)
def test_months_under_a_year_are_read_in_another_language(months, last):
    found = figures(workbook([[None, 2021], [None, *months], *BODY], merges=["B1:D1"]))
    assert found["D3"]["period"] == last


def test_a_row_of_multipliers_scales_its_columns():
    text = "Series,Loans,Branches\nUnit:,Currency,Number\nMultiplier:,1000000,1\n"
    text += "Currency:,USD,NA\nPeriod,LN.M,BR.M\n"
    text += "".join(f"2020-0{n},{n}41.5,{n}7.25\n" for n in range(1, 9))
    found = figures(text, "csv")
    assert (found["B6"]["scale"], found["C6"]["scale"]) == (1e6, None)


def test_a_quarter_may_be_written_as_a_fraction():
    assert normalise_period("2019.3/4") == "2019-Q3"
    assert normalise_period("2019/3/4") == "2019-03-04"


def test_multipliers_under_a_single_header_are_no_record():
    text = "Year,Loans,Deposits\nMultiplier,1000,1000000\n2019,31.5,44.2\n2020,35.1,46.8\n"
    found = figures(text + "2021,37.3,49.9\n", "csv")
    assert "B2" not in found
    assert (found["B3"]["scale"], found["C3"]["scale"]) == (1e3, 1e6)
