import random

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from warehouse_crawler.analysis.answers.amounts import Amount
from warehouse_crawler.language.claiming import read_sentence


def read_claims(sentence):
    return [part for part in read_sentence(sentence).parts if part.quantity]


def amount(sentence):
    (claim,) = read_claims(sentence)
    return Amount(**vars(claim.quantity))


@pytest.mark.parametrize(
    ("sentence", "value"),
    [
        ("La ville a 1,2 million d'habitants en 2020.", 1_200_000),
        ("La ville a 12\u202f345 habitants au 1er janvier 2021.", 12_345),
        ("Le prix est de 1,234 euro.", 1.234),
        ("La ville a 12.345 habitants.", 12_345),
        ("La dette est de 2 950,5 Md€.", 2950.5e9),
        ("The town had 12,345 people on March 31, 2021.", 12_345),
        ("Exports were worth $62.4bn in Q3 2019.", 62.4e9),
        ("Two million people aged 15 to 24 were in work.", 2e6),
        ("48,5 % des 25-34 ans ont récidivé dans les deux ans.", 48.5),
        ("There were 31 deaths per 100,000 people from COVID-19 in 2020-21.", 31),
        ("Life expectancy at age 65 was 21.4 years in 2019.", 21.4),
        ("The balance was −3.1% in 2014.", -3.1),
        ("In 2019, the county had 2015 farms.", 2015),
        ("Die Stadt hatte am 31. Dezember 2020 rund 12.345 Einwohner.", 12_345),
        ("Die Schulden lagen bei 2,3 Billionen Euro.", 2.3e12),
        ("The debt was 2.3 billion euros.", 2.3e9),
        ("La deuda fue de 1,5 mil millones de euros en 2020.", 1.5e9),
        ("Uno de cada cuatro hogares vive de alquiler.", 25),
        ("Half a million people live there.", 500_000),
        ("La ville a un million et demi d'habitants.", 1_500_000),
        ("Jeder vierte Haushalt hat ein Auto.", 25),
        ("The town has between 5 and 6 million visitors.", 5_500_000),
        ("The poorest 10% own 2% of the land.", 2),
        ("The catch was 40 t in 2019.", 40),
        ("One in five pupils walks to school.", 20),
        ("Un ménage sur quatre est locataire.", 25),
        ("Deux tiers des ménages ont un jardin.", 200 / 3),
        ("Sales were 40 tonnes in the first quarter of 2019.", 40),
        ("Sales were 40 tonnes in the March quarter of the year.", 40),
    ],
)
def test_the_claimed_number(sentence, value):
    assert amount(sentence).value == pytest.approx(value)


@pytest.mark.parametrize("sentence", ["Prices rose in 2019.", "Le chômage baisse au T3 2019.", ""])
def test_a_date_is_no_claim(sentence):
    assert read_claims(sentence) == []


@pytest.mark.parametrize(
    ("said", "admitted", "refused"),
    [
        ("8.1%", 8.14, 8.3),
        ("40%", 40.4, 42),
        ("2,700 people", 2741, 2790),
        ("100,000 people", 103_000, 140_000),
        ("about 100,000 people", 108_000, 120_000),
        ("1.2 million people", 1_249_000, 1_300_000),
        ("nearly 50%", 47, 52),
        ("près d'un million de gens", 960_000, 1_100_000),
        ("more than 400 people", 401, 399),
        ("no more than 400 people", 399, 402),
        ("weniger als 5 Prozent", 4.2, 5.3),
        ("moins de 5 %", 4.2, 5.3),
    ],
)
def test_rounding_and_hedges(said, admitted, refused):
    claimed = amount(f"It was {said}")
    assert claimed.admits(admitted)
    assert not claimed.admits(refused)


def test_coarse_figures_neither_bear_out_nor_refute_a_small_change():
    claimed = amount("It was 2.2%")
    assert not claimed.admits(1.3, step=3)
    assert not claimed.refutes(1.3, step=3)


def test_a_number_is_admitted_by_its_own_rounding_in_both_languages():
    chance = random.Random(0)
    for _ in range(300):
        value, decimals = 10 ** chance.uniform(0, 9), chance.randrange(4)
        english = f"{value:,.{decimals}f}"
        french = english.replace(",", " ").replace(".", ",")
        for sentence in (f"The total was {english} tonnes.", f"Le total est de {french} tonnes."):
            assert amount(sentence).admits(value), sentence
            assert not amount(sentence).admits(value * 2 + 1), sentence


PIECES = [*"0179 ,.-%$/'ß", "000", "million", "sur ", " in ", "half", " of ", "un ", "mai", "٣"]


@settings(derandomize=True, deadline=None, max_examples=300)
@given(st.lists(st.sampled_from(PIECES), max_size=14).map("".join))
def test_any_text_can_be_read(text):
    for claim in read_claims(text):
        claimed = Amount(**vars(claim.quantity))
        assert claimed.text in text
        assert claimed.admits(claimed.value)
        assert not claimed.admits(3 * abs(claimed.value) + 2 * claimed.step)
