import pytest

from warehouse_crawler.analysis.search import lexicon, times
from warehouse_crawler.analysis.search.words import root_of, synonym_groups, words_of


def keys(text):
    return [word.key for word in words_of(text)]


@pytest.mark.parametrize(
    ("one", "other"),
    [
        ("Ménages", "menage"),
        ("tribunaux", "Tribunal"),
        ("countries", "country"),
        ("organizations", "Organisation"),
        ("labour", "labor"),
        ("œuvres", "oeuvre"),
        ("U.S. firms", "United States firms"),
        ("Allemagne", "German"),
        ("10 000 €", "10,000 euros"),
        ("deux ans", "2 ans"),
        ("un an", "1 an"),
        ("Salariés (1)", "salaries2"),
        ("de\u0301ce\u0300s", "décès"),
    ],
)
def test_two_spellings_give_the_same_words(one, other):
    assert keys(one) == keys(other) != []


@pytest.mark.parametrize("forms", ["condamné condamnées condamnation", "employed employment"])
def test_derived_words_share_a_root(forms):
    assert len({root_of(key) for key in keys(forms)}) == 1


def test_places_are_told_from_those_that_they_resemble():
    found = keys("New South Wales, Wales, South Africa, Africa, Niger, Nigeria")
    assert len(set(map(root_of, found))) == 6
    assert keys("tell us") == ["tell"]
    assert keys("Quel est le nord-est") == ["nord", "est"]


def test_every_entry_of_the_lexicon_can_match():
    written = [row[0].split("|") for row in lexicon.rows("synonyms")]
    assert list(map(len, synonym_groups())) == list(map(len, written))
    for code, _, names in lexicon.rows("places"):
        assert [keys(name) for name in names.split("|")] == [[f"@{code}"]] * (names.count("|") + 1)


@pytest.mark.parametrize(
    ("sentence", "periods"),
    [
        ("au troisième trimestre 2019", ["2019-Q3"]),
        ("in the third quarter of 2019", ["2019-Q3"]),
        ("in the June 2020 quarter", ["2020-06"]),
        ("au 1er janvier 2021", ["2021-01-01"]),
        ("in 2016-17", ["2016/17"]),
        ("prisoners released in 2016", ["2016"]),
        ("le prix en euros en 2007", ["2007"]),
        ("income in 2020 at 2015 prices", ["2020"]),
        ("between 2010 and 2015", ["2010", "2015", "2010/2015"]),
        ("31 February", []),
    ],
)
def test_periods_of_a_sentence(sentence, periods):
    assert times.asked_in(sentence) == periods


def test_a_month_stands_for_its_quarter_only_in_a_quarterly_table():
    assert times.fits(["2019-Q3"], ["2019-06", "2019-09"]) == [0, times.EQUIVALENT]
    assert max(times.fits(["2019-Q3"], ["2019-07", "2019-08", "2019-09"])) < 0.5
    assert max(times.fits(["2019"], ["2019-03", "2019-06", "2019-09"])) < 0.5
