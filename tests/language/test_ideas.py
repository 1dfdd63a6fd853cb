import random

import pytest

from warehouse_crawler.language import ANY, language_of
from warehouse_crawler.language.ages import find_age
from warehouse_crawler.language.ideas import (
    age_of,
    akin,
    clash,
    ideas_in,
    ideas_of,
    is_flow,
    is_qualifier,
    is_total,
)
from warehouse_crawler.language.lexicon import FILLER, _opening, entries, key_of
from warehouse_crawler.language.vocabulary import known_codes


@pytest.mark.parametrize(
    ("texts", "ideas"),
    [
        ("died|décédées|Gestorbenen|fallecidas", "death"),
        ("out of work|Chômeurs|Erwerbslosen|parados", "unemployment"),
        ("Arbeitslosenquote|taux de chômage|tasa de paro|UNEMPLOYMENT_RATE", "unemployment rate"),
        ("GDP per head|PIB par habitant|BIP je Einwohner|gdpPerCapita", "gdp per_capita"),
        ("Durchschnittsalter|Edad media|âge moyen", "mean age"),
        ("Gaspreise|prix du gaz", "gas price"),
        ("Treibhausgasemissionen|greenhouse gas emissions", "ghg emission"),
        ("Familien|familles", "family"),
        ("Salariés|employees", "employee"),
        ("Salaries|salaires", "wage"),
        ("No. of girls|Girls (no.)|nombre de filles", "number female"),
        ("no children|sans enfant", "not child"),
        ("Personal income", "income"),
        ("important plans|Media|Mar|waren", ""),
    ],
)
def test_wordings_meet_in_their_ideas(texts, ideas):
    assert {text: ideas_of(text) for text in texts.split("|")} == dict.fromkeys(
        texts.split("|"), frozenset(ideas.split())
    )


def test_the_language_decides_what_a_word_means():
    english, german = language_of("en"), language_of("de")
    assert (ideas_of("die", english), ideas_of("die", german)) == ({"death"}, set())
    assert (ideas_of("Waren", german), ideas_of("waren", german)) == ({"goods"}, set())


def test_words_are_weighed():
    terms = ideas_in("people recorded in US marijuana arrests", language_of("en"))
    assert [term.weight for term in terms] == ["light", "light", "stop", *["content"] * 3]


def test_a_shared_stem_does_not_join_different_ideas():
    employer, employed, jobs, quince, quinces = ideas_in(
        "employer, employed, jobs, quince, quinces"
    )
    assert employed.meets(jobs)
    assert quince.meets(quinces)
    assert not employer.meets(employed)


def test_ideas_relate():
    assert clash("import", "export")
    assert not clash(ideas_of("imports"), ideas_of("imports and exports"))
    assert akin("rate", "share")
    assert [is_flow(idea) for idea in ("birth", "population")] == [True, False]
    assert [is_qualifier(idea) for idea in ("per_capita", "birth")] == [True, False]


@pytest.mark.parametrize("code", known_codes())
def test_every_listed_phrase_gives_its_own_ideas(code):
    language = language_of(code)
    assert [p for p, ideas in entries(code) if ideas_of(p, language) != ideas - {FILLER}] == []


def test_every_idea_that_is_named_has_english_words():
    lines = [line for name in ("clashes", "akin") for line in ANY.values(f"ideas.{name}")[0]]
    lines += [
        ANY.values(f"ideas.{name}")[0] for name in ("light", "qualifiers", "classes", "flows")
    ]
    lines += [" ".join(ideas) for code in known_codes() for _, ideas in entries(code)]
    assert set(" ".join(lines).split()) == {idea for _, ideas in entries("en") for idea in ideas}


def test_totals_are_told_from_labels_that_say_more():
    totals = (
        "Total1|Men and women|All industries|Ensemble|Insgesamt|Todas las edades|Total (thousands)"
    )
    others = "All other industries|Total fertility rate|All women|Total exports|All under 18|Men|"
    assert [label for label in totals.split("|") if not is_total(label)] == []
    assert [label for label in others.split("|") if is_total(label)] == []


@pytest.mark.parametrize(
    ("texts", "ages"),
    [
        ("over-85s|85+|85 ans et plus|85 Jahre und älter|de 85 y más años|Y_GE85", (85, None)),
        ("under 18|kids|moins de 18 ans|unter 18-Jährige|menores de 18 años|aged 0–17", (0, 17)),
        ("15-24|15 bis unter 25 Jahre|de 15 à 24 ans|15- to 24-year-olds|Y15-24", (15, 24)),
        ("15- bis 24-Jährige|aged between 15 and 24 in 2020|15 to 24 years", (15, 24)),
        ("women in their 20s|for 20-29 year olds", (20, 29)),
        ("aged 40|40-year-olds|40 ans", (40, 40)),
        ("2015-16|over 50 employees|40|under 15 hours|in the last 5 years|£15-24|24-15", None),
    ],
)
def test_ages(texts, ages):
    assert {text: age_of(text) for text in texts.split("|")} == dict.fromkeys(
        texts.split("|"), ages
    )


def test_spans_point_into_any_text():
    chance = random.Random(15)
    pieces = [*"ßİé\u0301œ,(%-+ 日", "85", " ans", "out of", " work", "Geburten", "rate", "under "]
    for _ in range(300):
        text = "".join(chance.choices(pieces, k=chance.randrange(12)))
        terms = ideas_in(text)
        assert [text[slice(*term.span)] for term in terms] == [term.text for term in terms]
        edges = [edge for term in terms for edge in term.span]
        assert edges == sorted(edges)
        age = find_age(text)
        assert age is None or 0 <= age.start < age.end <= len(text)


@pytest.mark.parametrize("code", known_codes())
def test_every_form_of_a_listed_word_opens_as_it_does(code):
    """A word is looked for only among those with its opening."""
    words = {word for phrase, _ in entries(code) for word in phrase.lower().split()}
    assert [word for word in words if _opening(key_of(word)) != _opening(word)] == []
