import pytest

from tests.search import office
from warehouse_crawler.analysis.answers import check


@pytest.mark.parametrize(
    ("claim", "value"),
    [
        ("Le taux de chômage des femmes était de 7,8 % en 2021.", 7.8),
        ("En France, 19 % des moins de 25 ans étaient au chômage en 2021.", 18.9),
        ("La France comptait près de 13 000 libraires en 2021.", 12717),
        ("Queensland ferries carried 1,2 million passengers in Q3 2019.", 1204.6),
        ("Tasmania had more than 300,000 ferry passengers in Q4 2019.", 342.5),
        ("Australia ran a current account deficit of 4.6% of GDP in 2015.", -4.6),
        ("Brazil's real GDP fell by 3.5% in 2015.", -3.5),
        ("Le taux de chômage est de 6,9 %.", 6.9),
        ("La tasa de paro de las mujeres fue del 7,8 % en 2021.", 7.8),
    ],
)
def test_supported(published, claim, value):
    verdict = check(published, claim)
    assert (verdict["verdict"], verdict["evidence"][0]["value"]) == ("supported", value)


@pytest.mark.parametrize(
    ("claim", "value"),
    [
        ("Le taux de chômage des femmes était de 12 % en 2021.", 7.8),
        ("Le taux de chômage des femmes était de 6,1 % en 2021.", 7.8),  # that of men
        ("Le taux de chômage des femmes était de 8,4 % en 2021.", 7.8),  # that of 2019
        ("La France comptait 7 630 libraires en 2021.", 12717),  # the women alone
        ("Queensland ferries carried 1.2 billion passengers in Q3 2019.", 1204.6),
        ("Tasmania had more than 400,000 ferry passengers in Q4 2019.", 342.5),
        ("Tasmania had 342,500 ferry passengers in 2019.", 310.2),  # four quarters are added
        ("Austria ran a current account deficit of 1.7% of GDP in 2015.", 1.7),
        ("Brazil's real GDP grew by 3.5% in 2015.", -3.5),
    ],
)
def test_contradicted(published, claim, value):
    verdict = check(published, claim)
    assert (verdict["verdict"], verdict["evidence"][0]["value"]) == ("contradicted", value)


@pytest.mark.parametrize(
    ("claim", "reason"),
    [
        ("La France comptait 12 717 pharmaciens en 2021.", "no-subject"),
        ("Households spent $1.4 billion on electricity in 2017.", "no-subject"),
        ("La Belgique comptait 12 717 libraires en 2021.", "other-place"),
        ("Il y avait 12 717 libraires à Lyon en 2021.", "no-subject"),
        ("Japan's current account balance was 8.6% of GDP in 2015.", "other-place"),
        ("La France comptait 12 717 libraires en 2015.", "other-period"),
        ("Le taux de chômage des femmes était de 7,8 % en mars 2021.", "other-period"),
        ("Le taux de chômage est de 11 %.", "no-period"),
        ("Le chômage touchait 2 millions de femmes en 2021.", "other-unit"),
        ("Households spent 1.4 billion euros on sewerage in 2017.", "other-unit"),
        ("Tasmania had 342,500 ferry passengers in December 2019.", "other-period"),
        ("There were 5 million ferry passengers in Q3 2019.", "other-place"),
        ("Household spending on utilities was $4 billion in 2017.", "no-subject"),
        ("Le chômage inquiète en 2021.", "no-number"),
    ],
)
def test_no_evidence(published, claim, reason):
    verdict = check(published, claim)
    assert (verdict["verdict"], verdict["reason"]) == ("no-evidence", reason)
    assert verdict["evidence"] == []


def test_a_missing_figure_is_not_replaced_by_its_neighbour(published):
    verdict = check(published, "Le taux de chômage des 50 ans ou plus était de 6,9 % en 2021.")
    assert verdict["verdict"] == "no-evidence"


def test_a_share_is_worked_out_from_counts(published):
    verdict = check(published, "60 % des libraires étaient des femmes en 2021.")
    assert (verdict["verdict"], verdict["reason"]) == ("supported", "agrees-as-share")
    assert [figure["value"] for figure in verdict["evidence"]] == [7630, 12717]


@pytest.mark.parametrize(
    ("later_url", "said"),
    [
        ("https://a.example/2022/wheat.xlsx", "contradicted"),
        ("https://a.example/2023/wheat.xlsx", "supported"),
    ],
)
def test_a_claim_from_an_earlier_edition_is_said_to_be_revised(warehouse, later_url, said):
    office.publish(warehouse, "https://a.example/2022/wheat.xlsx", office.wheat())
    later = office.wheat(north=420.9, years=(2020, 2021, 2022, 2023))
    office.publish(warehouse, later_url, later, "2024-06-01T00:00:00Z")
    sentence = "The North Coast harvested {} tonnes of wheat in 2021."
    old, new, neither = (
        check(warehouse, sentence.format(n)) for n in ("412,600", "420,900", "500,000")
    )
    assert (old["verdict"], old["reason"]) == (said, "since-revised")
    assert [old["revised"][side]["value"] for side in ("earlier", "latest")] == [412.6, 420.9]
    assert (new["verdict"], new["revised"]) == ("supported", None)
    assert (neither["verdict"], neither["found"]) == ("contradicted", 420_900)
