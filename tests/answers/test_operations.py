"""Plans and questions give the right amount with its cells, or no answer."""

import json
from types import SimpleNamespace

import pytest

import warehouse_crawler as wc
from tests.helpers import Store
from tests.search.office import publish, workbook
from warehouse_crawler.analysis.answers.asking import answer
from warehouse_crawler.analysis.answers.binding import Binder, Unbound
from warehouse_crawler.analysis.answers.operations import evaluate
from warehouse_crawler.language.plans import Plan, Subject, When
from warehouse_crawler.store.warehouse import Warehouse
from warehouse_crawler.web import answers
from warehouse_crawler.web.context import Call

QUARTERS = [f"Q{n} {year}" for year in (2021, 2022) for n in (1, 2, 3, 4)][:-1]
TABLES = {
    "births": ("Number of births by country", ["Country", 2020, 2021], ["Austria", 800, 1000],
               ["Belgium", 1200, 1260], ["Denmark", 600, 570], ["Finland", 400, 1260]),
    "jobless": ("Unemployment rate by country (%)", ["Country", 2020, 2021],
                ["Austria", 5.4, 5.2], ["Belgium", 6.1, 6.3], ["Denmark", 4.4, 4.9]),
    "deaths": ("Number of deaths in Norway", ["Quarter", "Deaths"],
               *zip(QUARTERS, (110, 95, 90, 105, 120, 98, 93), strict=True)),
    "people": ("Population of Iceland", ["Quarter", "Population"],
               *zip(QUARTERS, (3610, 3620, 3640, 3650, 3660, 3690, 3700), strict=True)),
    "homes": ("Households in Ireland by tenure (%)", ["Tenure", 2020, 2021], ["Owners", 61.5, 60.2],
              ["Tenants", 30.1, 31.3], ["Lodgers", 8.4, 8.5], ["Total", 100, 100]),
    "costs": ("Spending in Malta by service (EUR million)", ["Service", 2020, 2021],
              ["Water", 20, 30], ["Roads", 70, 75], ["Parks", 0, 15], ["Total", 90, 120]),
    "crops": ("Harvest in Cyprus (tonnes)", [None, 2020, 2021], ["Figs", 9, 4], ["Plums", 5, 7]),
    "guests": ("Visitors to Latvia by age (%)", ["Age", 2020, 2021], ["Under 25", 22, 20],
               ["25 to 34", 30, 35], ["35 and over", 48, 45], ["Total", 100, 100]),
    "lamps": ("Lamps sold in Estonia", ["Kind", "Indoor", "Outdoor"], ["Pendant", 41, 7],
              ["Lantern", 12, 66], ["Spot", 30, 25], ["Total", 83, 98]),
    "depots": ("Parcels handled in Lithuania", ["Depot", "Code", "Grade", 2020, 2021],
               *([f"{name} Yard", f"Y{n}0", "ab"[n % 2], 50 + n, 90 - n * n]
                 for n, name in enumerate(("Alder", "Birch", "Cedar", "Elm", "Fir", "Hazel")))),
    "pesos": ("Cost of bridges", ["Country", "Currency", 2020, 2021], ["Chile", "Pesos", 31, 35],
              ["Mexico", "Pesos", 72, 70], ["Peru", "Soles", 18, 16]),
    "piers": ("Cargo by pier (tonnes)", ["Country", "Pier", 2020, 2021],
              ["Ghana", "Egret", 5, 6], ["Ghana", "Ibis", 8, 7], ["Togo", "Tern", 31, 30],
              ["Benin", "Gull", 12, 11], ["Kenya", "Crane", 3, 4], ["Gabon", "Stork", 9, 9]),
    "shares": ("Share of spending in Malta by service (%)", ["Service", 2019, 2020],
               ["Water", 21.7, 22.4], ["Roads", 78.3, 77.6]),
}  # fmt: skip


@pytest.fixture(scope="module")
def stored(tmp_path_factory):
    with Warehouse(tmp_path_factory.mktemp("operations") / "warehouse", create=True) as warehouse:
        for name, rows in TABLES.items():
            publish(warehouse, f"https://{name}.example/{name}.xlsx", workbook(*rows))
        yield warehouse


@pytest.fixture(scope="module")
def opened(stored):
    with wc.open(stored.folder) as warehouse:
        yield warehouse


def plan(operation, *subjects, **more):
    """Each subject is its words, then a year."""

    def subject(text):
        words, _, year = text.rpartition(" ")
        return Subject(words, When(year, year, f"{year}-01-01", f"{year}-12-31", "year"))

    return Plan(operation, tuple(map(subject, subjects)), **more)


BIRTHS = "births Austria 2020", "births Austria 2021"
RATES = "unemployment rate Austria 2020", "unemployment rate Austria 2021"
TWO = "births Belgium 2020", "births Denmark 2020"
LATER = "births Austria 2021", "births Belgium 2021"
EACH = {"over": "country", "wants": "label"}


@pytest.mark.parametrize(
    ("asked", "value", "cells"),
    [
        (plan("lookup", "spending roads Malta 2021"), 75e6, 1),
        (plan("change", *BIRTHS), 200, 2),
        (plan("relative-change", *BIRTHS), 25, 2),
        (plan("change", *RATES), -0.2, 2),
        (plan("change", *RATES, wants="truth", direction="up"), False, 2),
        (plan("difference", *TWO), 600, 2),
        (plan("ratio", *TWO), 2, 2),
        (plan("share", "spending water Malta 2021"), 25, 2),
        (plan("share", "households tenants Ireland 2021"), 31.3, 1),
        (plan("sum", *TWO), 1800, 2),
        (plan("lookup", "deaths Norway 2021"), 400, 4),
        (plan("sum", "households tenants 2021", "households lodgers 2021"), 39.8, 2),
        (plan("mean", "population Iceland 2021"), 3630, 4),
        (plan("comparison", *TWO, wants="truth", direction="down"), False, 2),
        (plan("comparison", *TWO, wants="label", direction="down"), "Denmark", 2),
        (plan("extreme", "births 2020", **EACH), "Belgium", 4),
        (plan("extreme", "births 2021", **EACH), "Belgium and Finland", 4),
        (plan("extreme", "births 2020", over="country", direction="down"), 400, 4),
        (plan("extreme", "births 2020", "births 2021", of="relative-change", **EACH), "Finland", 8),
        (plan("comparison", *LATER, of="change", wants="label"), "Austria", 4),
        (plan("rank", "births Denmark 2020", "births 2020", over="country"), 3, 4),
        (plan("rank", "births Austria 2020", over="country"), 2, 4),
        (plan("count", "unemployment rate 2021", over="country", threshold=5), 2, 3),
    ],
)  # fmt: skip
def test_an_operation_gives_its_value_and_every_cell(stored, asked, value, cells):
    found = evaluate(asked, Binder(stored))
    assert not isinstance(found, Unbound), found
    assert (found.value, type(found.value) is bool) == (value, type(value) is bool)
    assert len(found.cells) == cells


@pytest.mark.parametrize(
    "asked",
    [
        plan("lookup", "deaths Norway 2022"),
        plan("sum", "population Iceland 2021"),
        plan("sum", "unemployment rate Austria 2020", "unemployment rate Belgium 2020"),
        plan("mean", "unemployment rate 2020", over="country"),
        plan("sum", "spending water Malta 2021", "total spending Malta 2021"),
        plan("sum", TWO[0], TWO[0]),
        plan("difference", TWO[0], TWO[0]),
        plan("difference", BIRTHS[0], RATES[0]),
        plan("relative-change", "spending parks Malta 2020", "spending parks Malta 2021"),
        plan("share", *TWO),
        plan("ratio", TWO[0]),
        plan("difference", "cost of bridges Chile 2020", "cost of bridges Mexico 2020"),
    ],
    ids=[
        "a quarter is missing", "a stock over time", "rates added", "rates averaged",
        "a total and its part", "one cell twice", "a cell against itself", "two units",
        "growth from zero", "a part above its whole", "one side only", "two lands' pesos",
    ],
)  # fmt: skip
def test_arithmetic_that_would_mislead_is_refused(stored, asked):
    assert isinstance(evaluate(asked, Binder(stored)), Unbound)


def test_a_change_of_percentages_is_in_points_and_carries_their_rounding(stored):
    found = evaluate(plan("change", *RATES), Binder(stored))
    assert (found.unit, found.step) == ("percentage points", pytest.approx(0.2))
    assert "5.4%" in found.working
    assert "5.2%" in found.working
    relative = evaluate(plan("relative-change", *RATES), Binder(stored))
    assert "-3.704% of the first figure, or -0.2 percentage points" in relative.working


def test_a_published_figure_beats_one_computed_from_rounded_cells(stored):
    share = plan("share", "spending water Malta 2020")
    found = answer(stored, [share, plan("lookup", "water share of spending Malta 2020")])
    assert (found["operation"], found["value"]) == ("lookup", 22.4)
    assert answer(stored, [share, plan("lookup", RATES[0])])["operation"] == "share"


def test_an_answer_says_what_it_assumed_and_its_plan_gives_it_again(opened):
    answer = opened.ask("How many births were there in Austria?")
    assert (answer.value, answer.evidence[0].source.cell) == (1000, "C4")
    assert "2021" in " ".join(answer.assumed)
    assert answer.evidence[0].series == next(iter(opened.series(answer.evidence[0].id))).series
    assert opened.ask(plan=answer.plan).evidence == answer.evidence
    subjects = [{"words": "births", "area": "Austria", "when": {"period": "2021"}}]
    assert opened.ask(plan={"operation": "change", "subjects": subjects}).value == 200


def test_a_plan_is_read_from_the_file_that_powershell_writes(opened, tmp_path):
    path = tmp_path / "plan.json"
    path.write_text('{"operation": "lookup", "subjects": [{"words": "Austria births"}]}', "utf-16")
    assert opened.ask(plan=path).value == 1000
    path.write_text("{operation: lookup}")
    with pytest.raises(wc.UsageError, match=r"plan\.json: The plan cannot be read"):
        opened.ask(plan=path)


@pytest.mark.parametrize(
    ("question", "value"),
    [
        ("What share of households in Ireland were tenants or lodgers in 2021?", 39.8),
        ("Where did births rise faster between 2020 and 2021, Belgium or Austria?", "Austria"),
        ("Where did births fall more between 2020 and 2021, Belgium or Denmark?", "Denmark"),
        ("What percentage of households were in Ireland in 2021?", None),
        ("Which kind of spending was there in Malta in 2021?", None),
        ("How many percentage points of spending in Malta was roads in 2021?", 62.5),
    ],
)
def test_a_question_gets_the_kind_of_answer_that_it_asks_for(opened, question, value):
    assert opened.ask(question).value == value


def test_silence_names_the_missing_word(opened):
    answer = opened.ask("How many murders were there in Austria in 2021?")
    assert (answer.value, answer.reason, answer.evidence) == (None, "no-subject", [])
    assert "murders" in answer.missing


@pytest.mark.parametrize(
    ("question", "message"),
    [(" ", "is empty"), ("births " * 200, "longer than"), ("?!", "asks for no figure")],
    ids=["empty", "overlong", "meaningless"],
)
def test_what_is_no_question_gets_a_message(opened, question, message):
    with pytest.raises(wc.UsageError, match=message):
        opened.ask(question)


def test_the_command_prints_the_answer_its_source_and_its_plan(stored):
    ask = Store(stored.folder)
    lines = ask("ask", "births in Austria in 2020", "--explain").out.splitlines()
    assert lines[0].startswith("800")
    assert any("births.xlsx" in line for line in lines)
    explained = next(line for line in lines if line.startswith("Plan: ")).removeprefix("Plan: ")
    assert ask.records("ask", "--plan", explained)[0]["value"] == 800


def test_search_gives_the_answer_with_its_cell_first_or_the_reason(opened):
    def search(**query):
        services = SimpleNamespace(warehouse=opened, sites=SimpleNamespace(names=list))
        return json.loads(json.dumps(answers.search(Call(services, query))))

    found = search(q="births in Austria in 2020")
    assert found["results"][0]["id"] == found["answer"]["evidence"][0]["id"]
    for query, reason in [
        ({"q": "births in Austria in 2015"}, "other-period"),
        ({"q": "births in Austria in 2020", "site": "deaths.example"}, "filtered"),
        ({"q": "2020"}, "no-question"),
    ]:
        found = search(**query)
        assert (found["answer"], found["unanswered"]["reason"]) == (None, reason)


@pytest.mark.parametrize(
    ("question", "value"),
    [
        ("Which country had the second highest number of births in 2020?", "Austria"),
        ("Which country had the 9th highest number of births in 2020?", None),
        ("What share of households in Ireland were tenants or lodgers in 2021?", 39.8),
        ("Which fruit had the largest harvest in Cyprus in 2021?", "Plums"),
        ("What percentage of visitors to Latvia were aged under 35 in 2021?", 55),
        ("What was the population of Iceland in mid-2021?", 3620),
        ("How many deaths were there in Norway until June 2021?", None),
    ],
)
def test_orders_sums_and_points_in_time(opened, question, value):
    assert opened.ask(question)["value"] == value


@pytest.mark.parametrize(
    ("question", "value"),
    [
        ("How many more pendant than spot indoor lamps were sold in Estonia?", 11),
        ("How many more indoor pendant lamps than outdoor spot lamps were sold?", 16),
        ("How many indoor pendant, lantern or spot lamps were sold?", 83),
        ("How many outdoor lantern lamps were sold for every pendant?", pytest.approx(66 / 7)),
        ("How many outdoor pendant or neon lamps were sold?", None),
        ("Did Belgium or Denmark have more births in 2020?", "Belgium"),
        ("Did births in Austria rise faster than in Belgium between 2020 and 2021?", True),
        ("Did spending on roads rise more than on water in Malta from 2020 to 2021?", False),
        ("Which country lost the most births between 2020 and 2021?", "Denmark"),
        ("What did births in Austria rise to in 2021?", 1000),
        ("How much did Austria's unemployment rate fall between 2020 and 2021?", -0.2),
        ("Which depot handled the most parcels in 2020?", "Hazel Yard"),
        ("Which pier had the most cargo in 2020?", "Tern"),
        ("Which pier in Ghana had the most cargo in 2020?", "Ibis"),
        ("Which yard handled the fewest parcels in 2020?", "Alder Yard"),
    ],
)
def test_the_table_tells_which_words_belong_to_which_side(opened, question, value):
    assert opened.ask(question).value == value


def test_a_level_does_not_answer_for_a_change(stored):
    found = evaluate(plan("lookup", "spending on roads in Malta increased 2021"), Binder(stored))
    assert isinstance(found, Unbound)


@pytest.mark.parametrize(
    ("claim", "verdict"),
    [
        ("Austria and Denmark together had 1,400 births in 2020.", "supported"),
        ("Austria and Denmark together had 800 births in 2020.", "contradicted"),
        ("Austria had 1,800 births in total in 2020 and 2021.", "supported"),
        ("Belgium had more births than any other country in 2020.", "supported"),
        ("No country had more births than Austria in 2020.", "contradicted"),
        ("Denmark ranked third for births in 2020.", "supported"),
        ("Births in Austria rose by about a quarter from 2020 to 2021.", "supported"),
        ("Births in Austria rose by about a half from 2020 to 2021.", "contradicted"),
    ],
)
def test_sums_and_orders_are_checked(opened, claim, verdict):
    assert opened.check(claim)["verdict"] == verdict
