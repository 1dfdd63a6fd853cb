"""A subject is bound to the figure that it names, and to no other."""

import random
from datetime import date, timedelta

import pytest

from tests.search.office import publish, workbook
from warehouse_crawler.analysis import observations
from warehouse_crawler.analysis.answers.binding import Binder, Bound, Unbound, timing
from warehouse_crawler.language.asking import read_subject
from warehouse_crawler.language.plans import Subject, When
from warehouse_crawler.store.warehouse import Warehouse

TABLES = {
    "arrests": ("Arrests in Ireland by offence", ["Offence", 2020, 2021],
                ["Drug law violations", 410, 460], ["Armed robbery", 52, 47],
                ["Burglary", 220, 205], ["Total", 682, 712]),
    "births": ("Number of births by country", ["Country", 2020, 2021], ["Austria", 800, 1000],
               ["Belgium", 1200, 1260], ["Denmark", 600, 570], ["Finland", 400, 380]),
    "people": ("Population of Iceland by age", ["Age", 2020, 2021], ["0-14", 700, 710],
               ["15-64", 2400, 2420], ["65-79", 400, 415], ["80+", 120, 125],
               ["Total", 3620, 3670]),
    "suicides": ("Deaths by suicide in Norway", ["Year", "Deaths by suicide"], [2019, 61],
                 [2020, 64], [2021, 66]),
    "chomage": ("Taux de chômage en France selon le sexe (en %)", ["", 2020, 2021],
                ["Femmes", 8.0, 7.8], ["Hommes", 8.2, 6.1], ["Ensemble", 8.1, 6.9]),
    "prices": ("Fuel prices in Malta (EUR)", ["Code", "Fuel", 2020, 2021],
               ["A", "Petrol", 1.41, 1.34], ["B", "Diesel", 1.28, 1.21],
               ["C", "Kerosene", 1.02, 0.98], ["D", "Propane", 0.81, 0.88]),
    "forests": ("Forest area by country (hectares)", ["Country", "Footnote", 2020, 2021],
                ["Latvia", "a", 341, 342], ["Estonia", "b", 243, 244], ["Poland", "c", 948, 949],
                ["Slovenia", "d", 123, 124], ["Hungary", "e", 205, 206]),
    "flocks": ("Sheep in Scotland", ["", 2020, 2021], ["Total sheep and lambs", 670, 680],
               ["Breeding ewes", 250, 255], ["Rams", 9, 8], ["Lambs", 411, 417]),
    "wages": ("Earnings of nurses in public hospitals in Greece (EUR)",
              ["Year", "Current prices", "Constant prices"], [2019, 900, 990], [2020, 930, 985],
              [2021, 970, 995]),
    "ports": ("Cargo by harbour in Peru (tonnes)", ["Harbour", "CY 18 Cargo", "CY 19 Cargo"],
              ["Admiral Tomas Quill Terminal", 31, 37], ["Saltmarsh Quay", 12, 14],
              ["Heron Wharf", 5, 6]),
    "rents": ("Quarterly ZORB Rent Index in Croatia", ["Year", "Flats (SA)", "Flats (NSA)"],
              [2019, 101, 103], [2020, 104, 107], [2021, 109, 111]),
    "literacy": ("Illiterate population of Canada by province (%)", ["Province", 2020, 2021],
                 ["Ontario", 1.1, 1.2], ["Quebec", 1.4, 1.3], ["Alberta", 0.9, 0.8]),
    "otters": ("Otters counted", ["Year", "Otters"], [2019, 17], [2020, 19], [2021, 23], [],
               ["Source: Statistics Sweden"]),
    "ferries": ("Ferry passengers in Tonga", ["Route", "Embarkations", "% change"],
                ["1.- Outer loop", 510, 2.5], ["2.- Inner loop", 320, 1.5], ["3.- Reef", 90, 4.5]),
    "victims": ("Insomnia in Fiji (%)", ["", 2020, 2021], ["Never a victim of theft", 11, 12],
                ["Students", 20, 21], ["Pensioners", 30, 33]),
    "storms": ("Hail and frost damage in Nepal (%)", ["", 2020, 2021], ["Hail", 14, 15],
               ["Frost", 22, 21], ["Wind", 31, 36]),
    "exports": ("Exports of Chile", ["Year", "Exports"], [2019, 70], [2020, 74], [2021, 94]),
    "trade": ("Exports of Chile", ["Year", "Exports"], [2019, 310], [2020, 125], [2021, 588]),
}  # fmt: skip


@pytest.fixture(scope="module")
def binder(tmp_path_factory):
    with Warehouse(tmp_path_factory.mktemp("binding") / "warehouse", create=True) as warehouse:
        for name, rows in TABLES.items():
            publish(warehouse, f"https://{name}.example/{name}.xlsx", workbook(*rows))
        for last, amounts in ((2021, (5200, 5310, 5400)), (2022, (5200, 5310, 5480, 5520))):
            rows = zip(range(2019, last + 1), amounts, strict=True)
            body = workbook("Marriages in Portugal", ["Year", "Marriages"], *rows)
            publish(warehouse, f"https://weddings.example/marriages-{last}.xlsx", body)
        yield Binder(warehouse)


def bind(binder, text, language="en"):
    return binder.bind(read_subject(text, language), language)


@pytest.mark.parametrize(
    ("text", "language", "amount"),
    [
        ("people arrested for drugs in Ireland in 2020", "en", 410),
        ("arrests in Ireland in 2021", "en", 712),
        ("babies born in Denmark in 2021", "en", 570),
        ("Geburten in Österreich 2020", "de", 800),
        ("unemployment rate of women in France in 2021", "en", 7.8),
        ("tasa de paro en Francia en 2020", "es", 8.1),
        ("people aged 65 and over in Iceland in 2021", "en", 540),
        ("deaths by suicide in Norway in 2020", "en", 64),
        ("forest area of Estonia in 2021", "en", 244),
        ("sheep in Scotland in 2020", "en", 670),
        ("earnings of nurses in Greece in 2020", "en", 930),
        ("earnings of nurses in Greece in 2020 in real terms", "en", 985),
        ("arrests logged for burglary in Ireland in 2020", "en", 220),
        ("population of Iceland at the census in 2021", "en", 3670),
        ("police recorded arrests in Ireland in 2020", "en", 682),
        ("Geburten Dänemarks 2020", "de", 600),
        ("cargo at Quill in 2018", "en", 31),
        ("seasonally adjusted rent index for flats in Croatia in 2020", "en", 104),
        ("otters in Sweden in 2020", "en", 19),
        ("ferry passengers on the outer loop", "en", 510),
        ("price of diesel in Malta in 2021", "en", 1.21),
    ],
)
def test_everyday_words_find_their_figure(binder, text, language, amount):
    bound = bind(binder, text, language)
    assert (bound.amount, bound.rivals) == (amount, ())


@pytest.mark.parametrize(
    ("text", "reason"),
    [
        ("cannabis arrests in Ireland in 2020", "no-subject"),
        ("convictions for burglary in Ireland in 2020", "no-subject"),
        ("burglaries in Ireland in 2020", "no-subject"),
        ("robbery arrests in Ireland in 2020", "no-subject"),
        ("arrests for attempted burglary in Ireland in 2020", "no-subject"),
        ("arrests for burglary quashed in Ireland in 2020", "no-subject"),
        ("police suicides recorded in Norway in 2020", "no-subject"),
        ("deaths in Norway in 2020", "no-subject"),
        ("employment rate in France in 2021", "no-subject"),
        ("people aged 70 and over in Iceland in 2021", "no-subject"),
        ("births in Sweden in 2020", "other-place"),
        ("otters in Norway in 2020", "other-place"),
        ("insomnia after theft in Fiji in 2020", "no-subject"),
        ("hail or frost damage in Nepal in 2020", "no-subject"),
        ("births in 2020", "other-place"),
        ("births in Austria in 2018", "other-period"),
        ("births in Austria in March 2020", "other-period"),
        ("cargo at Quill in 2020", "other-period"),
        ("", "no-subject"),
    ],
)
def test_a_near_subject_is_not_bound(binder, text, reason):
    found = bind(binder, text)
    assert isinstance(found, Unbound)
    assert found.reason == reason


def test_a_rate_is_no_count(binder):
    found = binder.bind(Subject("unemployed in France", unit_kind="count"))
    assert (found.reason, found.nearest[0].unit_kind) == ("other-unit", "percent")


def test_an_areas_share_of_its_country_is_no_published_percentage(binder):
    found = binder.bind(Subject("Canada's illiterate population in Quebec", unit_kind="percent"))
    assert found.reason == "other-unit"


def test_what_is_assumed_is_said(binder):
    bound = bind(binder, "arrests")
    assert set(bound.assumed) == {"Total", "Ireland", "the latest period, 2021"}


def test_publishers_that_disagree_are_rivals_and_editions_are_not(binder):
    exports = bind(binder, "exports of Chile in 2021")
    assert {exports.amount, *(rival.amount for rival in exports.rivals)} == {94, 588}
    marriages = bind(binder, "marriages in Portugal in 2021")
    assert (marriages.amount, marriages.rivals) == (5480, ())
    assert [older.amount for older in marriages.superseded] == [5400]


@pytest.mark.parametrize(
    ("words", "over", "line"),
    [
        ("births", "country", {"Austria": 1000, "Belgium": 1260, "Denmark": 570, "Finland": 380}),
        ("arrests", "offence", {"Drug law violations": 460, "Armed robbery": 47, "Burglary": 205}),
        ("suicide deaths", "year", {"2019": 61, "2020": 64, "2021": 66}),
    ],
)
def test_a_line_leaves_out_its_total(binder, words, over, line):
    found = binder.bind_each(Subject(words), over)
    assert {member.label: member.amount for member in found.members} == line
    assert found.complete


def test_a_pair_counts_back_and_a_part_has_a_whole(binder):
    words = "arrests for burglary"
    before, latest = binder.bind_pair(Subject(words, When(grain="year", back=1)), Subject(words))
    assert (before.amount, latest.amount) == (220, 205)
    whole = binder.whole_of(latest)
    assert isinstance(whole, Bound)
    assert whole.amount == 712


def test_a_pair_keeps_the_rival_pair_of_another_table(binder):
    first, second = binder.bind_pair(
        *(read_subject(f"exports of Chile in {year}", "en") for year in (2020, 2021))
    )
    pairs = zip((first, *first.rivals), (second, *second.rivals), strict=True)
    assert {(a.amount, b.amount) for a, b in pairs} == {(74, 94), (125, 588)}


def test_days_make_up_a_span_only_if_none_is_missing():
    chance = random.Random(15)
    for _ in range(200):
        start = date(2020, 1, 1) + timedelta(chance.randrange(700))
        days = [str(start + timedelta(n)) for n in range(chance.randrange(4, 40))]
        asked, periods = (
            When(start=days[0], end=days[-1]),
            [observations.When(d, d, d) for d in days],
        )
        assert timing.choose(periods, asked, "2030").complete
        periods.pop(chance.randrange(len(periods)))
        assert not timing.choose(periods, asked, "2030").complete


def test_a_line_of_areas_takes_in_every_footnote(binder):
    line = binder.bind_each(read_subject("forest area in 2021", "en"), "country")
    assert sorted(member.amount for member in line.members) == [124, 206, 244, 342, 949]
