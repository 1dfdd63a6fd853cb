import pytest

from warehouse_crawler.language import ANY, language_of
from warehouse_crawler.language.areas import areas_in
from warehouse_crawler.language.areas.gazetteer import country_of_host
from warehouse_crawler.language.editions import loose_words, read_name
from warehouse_crawler.language.sentences import periods_in, sentence_language, words_in
from warehouse_crawler.language.stems import root_of, singular, stem_of
from warehouse_crawler.language.terms import words_of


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


def test_every_listed_name_of_a_country_can_match():
    for table in (*ANY.values("places.names"), *ANY.values("places.adjectives")):
        names = [name for code in table if "-" not in code for name in table[code].split("|")]
        for name in names:
            assert areas_in(name, ANY) == [] or [w.kind for w in words_of(name)] == ["place"], name


@pytest.mark.parametrize(
    ("names", "code"),
    [
        ("Germany|Allemagne|Deutschland|Alemania|Alemanha|Duitsland|Tyskland|Niemcy|ドイツ", "DE"),
        ("Bayern|BAYERN", "DE-BY"),
        ("Wales|Cymru|pays de Galles", "GB-WLS"),
        ("Comunidad de Madrid", "ES-MD"),
        ("Île-de-France|ile de france", "FR-IDF"),
        ("Guadeloupe|Guadalupe", "FR-971"),
        ("European Union|UE", "EU"),
    ],
)
def test_a_place_is_known_in_any_language(names, code):
    assert {keys(name)[0] for name in names.split("|")} == {f"@{code}"}


def test_a_name_may_be_that_of_two_places_or_an_everyday_word():
    assert keys("Georgia") == ["@GE"]
    assert not any(word.kind == "place" for word in words_of("Island, Marche, Male, Federal, us"))


def test_a_place_gives_one_key_wherever_it_stands():
    texts = ["GDP of new brunswick", "West New Brunswick City", "word " * 500 + "New Brunswick1"]
    assert all("@CA-NB" in keys(text) for text in texts)


def test_the_country_of_a_host():
    hosts = ["www.ons.gov.uk", "bls.gov", "insee.fr", "data.example.org", "stats.io", ""]
    assert list(map(country_of_host, hosts)) == ["GB", "US", "FR", "", "", ""]


def test_a_stop_word_of_one_language_is_kept_in_another():
    def asked(sentence):
        return [word.key for word in words_in(sentence, sentence_language(sentence), False)]

    assert asked("Wie hoch war die Miete?") == ["miete"]
    assert asked("How many die in the war?") == ["die", "war"]
    assert asked("war deaths") == ["war", "death"]


@pytest.mark.parametrize(
    "forms", ["tax taxes taxe", "class classes", "county counties", "jeu jeux"]
)
def test_search_revisions_and_dictionaries_share_one_plural(forms):
    assert len(set(map(singular, forms.split()))) == 1
    assert len({tuple(loose_words(form)) for form in forms.split()}) == 1


def test_a_word_is_stemmed_in_its_own_language():
    assert stem_of("kindern", language_of("de")) == stem_of("kinder", language_of("de"))
    assert stem_of("kindern", ANY) == "kindern"


@pytest.mark.parametrize(
    ("early", "late"),
    [
        ("Births 2022, provisional", "Births 2023, revised"),
        ("Geburten 2022 vorläufig", "Geburten 2023 endgültig"),
        ("Urodzenia 2022 wstępne", "Urodzenia 2023 ostateczne"),
    ],
)
def test_a_title_is_parted_into_its_subject_and_its_edition(early, late):
    first, second = read_name(early), read_name(late)
    assert first.words == second.words == {singular(early.split()[0].lower())}
    assert (first.stage, second.stage, max(second.dates)) == (-1, 1, (2023, 12, 31))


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
        ("Wie viele Geburten gab es im dritten Quartal 2019?", ["2019-Q3"]),
        ("la población el 1 de enero de 2021", ["2021-01-01"]),
    ],
)
def test_periods_of_a_sentence(sentence, periods):
    assert periods_in(sentence, sentence_language(sentence)) == periods
