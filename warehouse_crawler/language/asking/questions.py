"""Read a question as plans."""

from __future__ import annotations

from datetime import date

from warehouse_crawler.language.asking import arithmetic, orders, shares
from warehouse_crawler.language.asking.subjects import Question, language_in
from warehouse_crawler.language.asking.whens import with_years
from warehouse_crawler.language.plans import Plan

# A reader returns None for a question that is not of its kind. The most particular comes first.
_READERS = (
    orders.read_choice,
    arithmetic.read_comparison,
    orders.read_rank,
    orders.read_extreme,
    arithmetic.read_difference,
    orders.read_count,
    arithmetic.read_change,
    arithmetic.read_truth,
    shares.read_share,
    arithmetic.read_aggregate,
)
_ASKS_NO_AMOUNT = (
    r"^\W*(?:<who>|<where>|<when>|<why>"
    r"|(?:<preposition> )?<which> (?:<year>|<month>|<week>|<quarter>))"
    r"|<which> <kind>"
)


def read_question(text: str, today: date | None = None) -> list[Plan]:
    """Return the readings of a question, the likeliest first.

    A word that is not read as an operator or a period stays among a subject's words, where no
    table will account for it.
    """
    code = language_in(text)
    question = Question.of(with_years(text, code, today or date.today()), code)
    found = (plans for read in _READERS if (plans := read(question)) is not None)
    plans = next(found, None)
    if plans is None:
        plans = [question.lookup()]
    if arithmetic.asks_truth(question):
        # "Did it rise or fall?" is answered by the change.
        plans = [x for x in plans if x.wants != "amount" or x.operation.endswith("change")]
    if question.find(_ASKS_NO_AMOUNT):
        plans = [each for each in plans if each.wants == "label" or each.operation == "rank"]
    return [each for at, each in enumerate(plans) if each not in plans[:at]] or [question.refusal()]
