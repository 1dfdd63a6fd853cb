from concurrent.futures import ThreadPoolExecutor

import pytest

from tests.pdf.printing import PROSE
from tests.search import office
from tests.store.filling import extracted, fetched
from warehouse_crawler.analysis import dictionaries
from warehouse_crawler.analysis.search import Searcher, building, times
from warehouse_crawler.core.errors import UsageError
from warehouse_crawler.core.relations import Extracted, Relation, batched


@pytest.mark.parametrize(
    ("question", "value"),
    [
        ("Quel est le taux de chômage des femmes en 2020 ?", 8.0),
        ("chomage femme 2020", 8.0),
        ("female unemployment rate in France in 2020", 8.0),
        ("chômeurs de moins de 25 ans en 2019", 20.7),
        ("taux de chômage en 2020", 8.1),  # the total
        ("taux de chômage des hommes", 6.1),  # the latest
        ("passagers des ferries en Tasmanie au T3 2019", 268.9),
        ("ferry pasengers Victoria second quarter of 2019", 871.0),
        ("solde du compte courant de l'Allemagne en 2014", 7.2),
        ("Wie hoch war die Arbeitslosigkeit der Frauen im Jahr 2020?", 8.0),
        ("¿Cuál fue el saldo de la cuenta corriente de Alemania en 2014?", 7.2),
        ("Austrian current account 2015", 1.7),
        ("current account of Niger in 2015", -15.3),
    ],
)
def test_the_right_cell_comes_first(searcher, question, value):
    assert searcher.search(question, 3)[0]["value"] == value


def test_a_result_is_a_figure_with_its_source(searcher):
    (found,) = searcher.search("libraires femmes 2021", 1)
    assert (found["value"], found["period"], found["source"]["cell"]) == (7630, "2021", "C4")
    assert (found["match"]["missing"], found["match"]["period"]) == ([], True)


def test_an_ambiguous_question_gives_every_candidate(searcher):
    found = searcher.search("ferry passengers in December 2019", 3)
    assert {each["value"] for each in found} == {342.5, 951.2, 1533.1}


def test_what_a_result_lacks_is_said(searcher):
    match = searcher.search("current account of Japan in 1990", 1)[0]["match"]
    assert (match["missing"], match["period"]) == (["Japan"], False)


@pytest.mark.parametrize("question", ["", "?", "the of", "number of zebras in 2020", "2020"])
def test_nothing_is_found_without_a_telling_word(searcher, question):
    assert searcher.search(question) == []


@pytest.mark.parametrize(
    "form", ['"{}', "{}*", "NEAR({}", "head: {} AND", "-{} ^", "{}\0", "{} \udc80", "{}' --"]
)
def test_a_question_is_only_text(searcher, form):
    assert searcher.search(form.format("libraires"), 1)[0]["value"] == 12717


def test_limits(searcher):
    with pytest.raises(UsageError, match="1,000 characters"):
        searcher.search("word " * 1000)
    with pytest.raises(UsageError, match="1 to 1,000"):
        searcher.search("word", 0)


def test_threads_share_a_searcher(searcher):
    with ThreadPoolExecutor(4) as pool:
        found = pool.map(searcher.search, ["libraires hommes 2020"] * 8)
    assert {each[0]["value"] for each in found} == {4988}


def test_a_cell_is_found_in_any_chunk_of_a_long_table(warehouse, monkeypatch):
    monkeypatch.setattr(building, "CHUNK_CELLS", 100)
    towns = [a + b for a in ("Ash", "Elm", "Oak", "Fir") for b in ("ford", "by", "ton", "wick")]
    rows = [(town, year) for year in range(1990, 2020) for town in towns]
    lines = (f"{town},{year},{at}.5,{at}.25" for at, (town, year) in enumerate(rows))
    body = "\n".join(["town,year,births,deaths", *lines]).encode()
    office.publish(warehouse, "https://a.example/vital.csv", body)
    at = rows.index(("Oakby", 2011))
    found = Searcher(warehouse).search("décès à Oakby en 2011")[0]
    assert (found["value"], found["source"]["cell"]) == (at + 0.25, f"D{at + 2}")
    assert Searcher(warehouse).search("births in Oakby")[0]["period"] == "2019"


def test_a_code_is_found_by_its_label_once_its_dictionary_is_linked(warehouse):
    names = dict(
        zip(
            range(11, 17),
            ["Ashford", "Elmby", "Oakton", "Firwick", "Yewdale", "Boxmoor"],
            strict=True,
        )
    )
    lines = (f"XA{code},{year},{code}.{year % 10}" for code in names for year in (2021, 2022))
    body = "\n".join(["geo,year,rainfall", *lines])
    office.publish(warehouse, "https://a.example/rain.csv", body.encode())
    searcher = Searcher(warehouse)
    assert searcher.search("rainfall in Oakton in 2022")[0]["match"]["missing"] == ["Oakton"]
    body = "\n".join(["geo,label", *(f"XA{code},{name}" for code, name in names.items())])
    office.publish(warehouse, "https://a.example/geo.csv", body.encode())
    searcher.search("rainfall")
    dictionaries.link(warehouse)
    assert searcher.search("rainfall in Oakton in 2022")[0]["value"] == 13.2


def test_a_wrappers_tuples_are_found_by_their_words_and_periods(warehouse):
    values = [[port, "2016", f"Q{n}", f"{n}00"] for port in ("Old Quay", "Avel") for n in (1, 2, 3)]
    rows = ({"values": each, "place": {"xpath": f"//tr[{at}]"}} for at, each in enumerate(values))
    relation = Relation("ferry_passengers", "wrapper", ("port", "year", "quarter", "passengers"))
    version = fetched(warehouse, "https://a.example/ports.html")
    extracted(warehouse, version, Extracted(relation, batched(rows)), extractor="ferry_passengers")
    found = Searcher(warehouse).search("passagers à Avel au deuxième trimestre 2016")[0]
    assert list(found["fields"].values()) == ["Avel", "2016", "Q2", "200"]


def test_the_text_of_a_pdf_is_found_with_its_passage(warehouse):
    pages = [PROSE * 3, PROSE * 3 + "The lighthouse keepers were pensioned off. " + PROSE]
    rows = ({"values": [str(n), text], "place": {"page": n}} for n, text in enumerate(pages, 1))
    text = Extracted(Relation("report-text", "flat", ("page", "text")), batched(rows))
    extracted(warehouse, fetched(warehouse, "https://a.example/report.pdf"), text)
    (found,) = Searcher(warehouse).search("lighthouse keeper")
    assert found["source"]["page"] == 2
    assert "lighthouse keepers" in found["match"]["excerpt"]
    assert len(found["match"]["excerpt"]) < 300


def test_the_latest_edition_comes_first(warehouse):
    later = office.wheat(north=420.9, years=(2020, 2021, 2022, 2023))
    office.publish(warehouse, "https://a.example/2023/wheat.xlsx", later)
    office.publish(warehouse, "https://a.example/2022/wheat.xlsx", office.wheat())
    found = Searcher(warehouse).search("wheat harvest North Coast 2021", 2)
    assert [(f["value"], f["match"]["later_edition"]) for f in found] == [
        (420.9, False),
        (412.6, True),
    ]


def test_the_demo_answers_from_wrappers(demo):
    found = demo.records("search", "ferry passengers at Lantern Rock in Q2 2016", "-n", 3)
    assert "110,647" in [each.get("fields", {}).get("passengers") for each in found]


def test_a_month_stands_for_its_quarter_only_in_a_quarterly_table():
    assert times.fits(["2019-Q3"], ["2019-06", "2019-09"]) == [0, times.EQUIVALENT]
    assert max(times.fits(["2019-Q3"], ["2019-07", "2019-08", "2019-09"])) < 0.5
    assert max(times.fits(["2019"], ["2019-03", "2019-06", "2019-09"])) < 0.5
