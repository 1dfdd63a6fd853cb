"""Questions in four languages, and the plans that they are read as."""

import json
import random
import re
from datetime import date

import pytest

from warehouse_crawler.core.errors import UsageError
from warehouse_crawler.language.asking import (
    plan_from_json,
    plan_to_json,
    read_question,
    read_subject,
    whens_in,
)

# A question, then one of its readings: the operation, and each subject's words and period.
READINGS = """
How many people died in Wales in the week to 17 April 2020?
    lookup: people died in Wales @2020-04-17
How many more men than women died in Wales in 2020?
    difference: men died in Wales @2020 / women died in Wales @2020
How many fewer births in Scotland than in England in 2019?
    difference: births in England @2019 / births in Scotland @2019
Compared with 2019, how many more homes were sold in 2021?
    difference: homes were sold @2021 / homes were sold @2019
Did France export more to China than to Japan?
    comparison up truth: France export to China / France export to Japan
Was the male unemployment rate higher than the female rate in Texas?
    comparison up truth: male unemployment rate in Texas / female unemployment rate in Texas
Were residents more likely to vote than non-residents?
    comparison up truth: residents likely to vote / non-residents likely to vote
Was inflation higher in March 2022 than in the same month of 2021?
    comparison up truth: inflation @2022-03 / inflation @2021-03
Is the population of Ohio over 10 million?
    comparison up truth 10000000.0: population of Ohio
By what percentage were wages in Oslo higher than those in Bergen?
    relative-change: wages in Bergen / wages in Oslo
How many times larger is the population of China than that of Japan?
    ratio: population of China / population of Japan
What was the gap between urban and rural poverty in 2015?
    difference: urban poverty @2015 / rural poverty @2015
Which had more deaths in 2020, England or Wales?
    comparison up label: deaths, England @2020 / deaths, Wales @2020
Which age group had the most deaths in week 16 of 2020?
    extreme age group up label: deaths @2020-W16
Which region had more fatal or serious crashes in 2020?
    extreme region up label: fatal or serious crashes @2020
What was the highest weekly number of deaths in 2020?
    extreme week up: number of deaths @2020
Which region grew fastest between 2010 and 2020?
    extreme region up label: population @2010 / population @2020
What was the minimum wage in 2020?
    lookup: minimum wage @2020
How many states had unemployment above 10% in May 2020?
    count states up 10.0: unemployment @2020-05
By how much did the share of renters increase between 2006 and 2016?
    change up: share of renters @2006 / share of renters @2016
How much did the gender pay gap change between 2010 and 2020?
    change: gender pay gap @2010 / gender pay gap @2020
How much has the population grown since 2000, in percent?
    relative-change up: population @2000 / population
How did rents change in March 2021 compared with a year earlier?
    change: rents @-1 / rents @2021-03
What share of deaths were due to cancer in Wales in 2020?
    share: deaths due to cancer in Wales @2020 / deaths Wales @2020
What proportion of households own a car?
    share: households own a car / households
What was the combined population of Norway, Sweden and Denmark?
    sum: population of Norway / population of Sweden / population of Denmark
On average, how many people died per week in 2019?
    mean week: people died @2019
Y avait-il plus de naissances que de décès en France en 2022 ?
    comparison up truth: naissances en France @2022 / décès en France @2022
Quelle région avait le taux de pauvreté le plus élevé en 2018 ?
    extreme région up label: taux de pauvreté @2018
Quelle a été l'évolution du PIB entre 2019 et 2020, en pourcentage ?
    relative-change: PIB @2019 / PIB @2020
Um wie viel nahm die Bevölkerung zwischen 2011 und 2021 zu?
    change up: Bevölkerung @2011 / Bevölkerung @2021
Starben 2020 mehr Männer als Frauen?
    comparison up truth: Starben Männer @2020 / Starben Frauen @2020
Wie viel Prozent der Haushalte hatten 2019 ein Auto?
    share: Haushalte Auto @2019 / Haushalte @2019
¿Qué provincia tuvo la tasa de paro más baja en 2021?
    extreme provincia down label: tasa de paro @2021
¿Cuántas veces mayor es la población de Madrid que la de Soria?
    ratio: población de Madrid / población de Soria
¿Bajó el paro en Aragón en 2021 respecto al año anterior?
    change down truth: paro en Aragón @-1 / paro en Aragón @2021
""".strip().splitlines()
QUESTIONS = READINGS[::2]


def described(plan):
    def subject(each):
        when = each.when
        return each.words + (f" @{when.period or -when.back}" if when else "")

    wants = plan.wants != "amount" and plan.wants
    head = filter(None, (plan.operation, plan.over, plan.direction, wants, plan.threshold))
    return f"{' '.join(map(str, head))}: {' / '.join(map(subject, plan.subjects))}"


@pytest.mark.parametrize(("question", "reading"), list(zip(QUESTIONS, READINGS[1::2], strict=True)))
def test_a_question_has_its_reading(question, reading):
    assert reading.strip() in [described(plan) for plan in read_question(question)]


def test_a_published_figure_is_tried_before_a_computed_one():
    plans = read_question("What was GDP growth in 2021?")
    assert [plan.operation for plan in plans] == ["lookup", "relative-change"]


@pytest.mark.parametrize(
    ("text", "language", "start", "end"),
    [
        ("in the week to 17 April 2020", "en", "2020-04-11", "2020-04-17"),
        ("the first week of January 2021", "en", "2021-01-01", "2021-01-07"),
        ("the first nine months of 2022", "en", "2022-01-01", "2022-09-30"),
        ("the year ending June 2022", "en", "2021-07-01", "2022-06-30"),
        ("from January to March 2021", "en", "2021-01-01", "2021-03-31"),
        ("in 2017-2019", "en", "2017-01-01", "2019-12-31"),
        ("since 2010", "en", "2010-01-01", None),
        ("au 2e trimestre 2021", "fr", "2021-04-01", "2021-06-30"),
        ("in der 16. Kalenderwoche 2020", "de", "2020-04-13", "2020-04-19"),
        ("el 1 de enero de 2020", "es", "2020-01-01", "2020-01-01"),
    ],
)
def test_a_period_has_its_days(text, language, start, end):
    subject = read_subject(f"rent {text}", language)
    assert (subject.words, subject.when.start, subject.when.end) == ("rent", start, end)


def test_last_year_is_counted_from_today():
    (plan,) = read_question("How many births were there last year?", date(2020, 3, 1))
    assert plan.subjects[0].when.period == "2019"


def test_a_day_takes_the_month_of_the_next():
    days = [each.period for each in whens_in("am 19. und 20. Juni 2021", "de")]
    assert days == ["2021-06-19", "2021-06-20"]


def test_a_price_base_is_no_period():
    assert [each.period for each in whens_in("GDP in 2020 in 2015 prices")] == ["2020"]


@pytest.mark.parametrize(
    ("question", "kept"),
    [
        ("How many homes were built before 1990?", "before 1990"),
        ("How many cases were there until 2020?", "until 2020"),
        ("How many births were there on 31 February 2020?", "31 February 2020"),
        ("How many visitors came in summer 2019?", "summer"),
        ("What was the jobless rate in May?", "May"),
        ("What was inflation a year earlier?", "a year earlier"),
        ("What was the poverty rate in 2020 compared to 2019?", "2019"),
        ("Which three states had the most murders?", "three"),
        ("How many people aged 65 and over lived in Ohio?", "65 and over"),
    ],
)
def test_what_is_not_read_stays_among_the_words(question, kept):
    assert all(kept in each.words for plan in read_question(question) for each in plan.subjects)


@pytest.mark.parametrize(
    "question",
    [
        "Why did prices rise in 2022?",
        "Was unemployment up or down in 2021?",
        "Was unemployment at its highest in 2020?",
        "By how much did wages rise faster than prices in 2022?",
        "Did more than half of adults vote in 2020?",
    ],
)
def test_a_question_that_no_figure_answers_has_nothing_to_compare(question):
    (plan,) = read_question(question)
    assert (plan.wants, len(plan.subjects), plan.threshold) == ("truth", 1, None)


def test_any_mixture_of_words_gives_plans_that_keep_an_unknown_word():
    chance = random.Random(15)
    for _ in range(300):
        one, other = (chance.choice(QUESTIONS).split() for _ in range(2))
        words = one[: chance.randrange(len(one))] + other[chance.randrange(len(other)) :]
        words.insert(chance.randrange(len(words) + 1), "zorbled")
        for plan in read_question(" ".join(words)):
            said = " ".join((plan.over, *(each.words for each in plan.subjects)))
            # Only the kind of the alternatives goes, as in "which county, A or B?".
            assert "zorbled" in said or plan.options, " ".join(words)


def test_a_plan_comes_back_from_its_json():
    for plan in (each for question in QUESTIONS for each in read_question(question)):
        assert plan_from_json(json.dumps(plan_to_json(plan))) == plan


@pytest.mark.parametrize(
    ("plan", "said"),
    [
        ({"operation": "guess", "subjects": [{"words": "births"}]}, '"operation"'),
        ({"operation": "ratio", "subjects": [{"words": "births"}]}, "takes 2, and has 1"),
        ({"operation": "sum", "subjects": []}, "at least 1"),
        ({"operation": "sum", "subjects": [{"words": "a", "year": 1}]}, "subjects.0.year"),
        ({"operation": "sum", "subjects": [{"words": "a", "when": {"period": "soon"}}]}, "soon"),
        (
            {"operation": "sum", "subjects": [{"words": "a", "when": {"end": "2020-13-01"}}]},
            "dates",
        ),
    ],
)
def test_a_faulty_plan_is_told_where(plan, said):
    with pytest.raises(UsageError, match=re.escape(said)):
        plan_from_json(json.dumps(plan))
