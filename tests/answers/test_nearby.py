"""Claims that no figure fits in every word."""

import pytest

from tests.search.office import publish, workbook
from warehouse_crawler.analysis.answers import check
from warehouse_crawler.store.warehouse import Warehouse

TABLES = {
    "ferries": ("Ferry passengers in Norway", ["Route", 2022, 2023], ["Skerry", 48_213, 51_377],
                ["Holm", 20_950, 19_404], ["Sound", 598_100, 622_897]),
    "police": ("Police spending by state (dollars)", ["State", 2023], ["New York", 48_300],
               ["Texas", 31_900], ["Ohio", 12_700]),
    "farms": ("Organic dairy farm exports in Norway", ["Product", 2023], ["Cheese", 7_412],
              ["Butter", 2_958]),
    "taten": ("Straftaten nach Delikt", ["Delikt", 2021], ["Diebstahl", 184_211],
              ["Betrug", 79_362]),
    "trams": ("Tram trips in Sweden", ["Line", 2023], ["Total", 91_530], ["Quay", 60_212],
              ["Park", 31_318]),
    "crashes": ("Persons fatally injured in bus crashes", ["State", 2023], ["Utah", 418],
                ["Iowa", 377]),
    "wards": ("Arbeitslosenquote (%)", ["Name", 2016], ["Hollern", 12.8], ["Wiesau", 7.3]),
}  # fmt: skip
YES, NO, UNKNOWN = "supported", "contradicted", "no-evidence"


@pytest.fixture(scope="module")
def stored(tmp_path_factory):
    with Warehouse(tmp_path_factory.mktemp("nearby") / "warehouse", create=True) as warehouse:
        for name, rows in TABLES.items():
            publish(warehouse, f"https://{name}.example/{name}.xlsx", workbook(*rows))
        yield warehouse


def test_an_exact_number_picks_a_member_and_the_verdict_names_it(stored):
    verdict = check(stored, "Norway had 51,377 ferry passengers in 2023.")
    assert verdict["verdict"] == YES
    assert 'the table\'s "Skerry"' in verdict["assumed"]


@pytest.mark.parametrize(
    ("claim", "verdict"),
    [
        ("Norway had 51,388 ferry passengers in 2023.", UNKNOWN),
        ("Norway had 51,377 ferry passengers in 2022.", UNKNOWN),
        ("Sweden had 51,377 ferry passengers in 2023.", UNKNOWN),
        ("Norway had 51,377 female ferry passengers in 2023.", UNKNOWN),
        ("Norway had 51,377 seasick ferry passengers in 2023.", UNKNOWN),
        ("Norway had about 50,000 ferry passengers in 2023.", UNKNOWN),
        ("Norway had more than 51,000 ferry passengers in 2023.", UNKNOWN),
        ("At the regatta, Holm had 19,404 passengers in 2023.", UNKNOWN),
        ("Die Arbeitslosenquote in Hollern betrug 2016 12,8 Prozent.", YES),
        ("Die Armutsquote in Hollern betrug 2016 12,8 Prozent.", UNKNOWN),
        ("In Deutschland gab es 2021 184.211 Diebstähle.", YES),
        ("In Japan gab es 2021 184.211 Diebstähle.", UNKNOWN),
        ("In Österreich gab es 2021 184.211 Diebstähle.", UNKNOWN),
        ("Germany pardoned 184,211 thefts in 2021.", UNKNOWN),
        ("Norway's Holm route shuttled 19,404 ferry passengers in 2023.", YES),
        ("Norway's Holm route rescued 19,404 passengers in 2023.", UNKNOWN),
        ("According to the 2023 Harbour Survey, Holm had 19,404 ferry passengers.", YES),
        ("Sweden had 60,212 tram trips in 2023.", NO),
        ("Sweden notched 60,212 tram trips in 2023.", NO),
        ("Sweden notched 91,530 tram trips in 2023.", YES),
        ("418 people were injured in bus crashes in Utah in 2023.", UNKNOWN),
        ("Bus crashes killed 418 people in Utah in 2023.", YES),
        ("Holm had 51,377 ferry passengers in 2023.", NO),
        ("Sound had 1 million ferry passengers in 2023.", NO),
        ("Police spending in New York was $48,300 in 2023.", YES),
        ("Police spending in New York City was $48,300 in 2023.", UNKNOWN),
        (
            "Despite drought and gloom, organic dairy farm exports of cheese were 7,412 in 2023.",
            YES,
        ),
        ("Organic dairy farms exported and shipped 8,412 cheeses in 2023.", NO),
        (
            "Despite drought and gloom, organic dairy farm exports of cheese were 8,412 in 2023.",
            UNKNOWN,
        ),
    ],
)
def test_what_near_figures_may_settle(stored, claim, verdict):
    assert check(stored, claim)["verdict"] == verdict


def test_how_often_is_no_factor(stored):
    verdict = check(stored, "Holm, which is served 3 times a day, had 19,404 passengers in 2023.")
    assert [part["claimed"]["value"] for part in verdict["parts"]] == [19_404]
