"""Read the words that name one figure: what is measured, of whom, where and when."""

from __future__ import annotations

from warehouse_crawler.language.asking.drafts import GAP, Draft, spoken_codes
from warehouse_crawler.language.asking.whens import find_whens, stretch
from warehouse_crawler.language.plans import Subject
from warehouse_crawler.language.vocabulary import Language

_UNIT = "(?:<units.measures>|<units.currency>|<units.percent>|<uncounted>)"
ASKS_PERCENT = (
    r"(?:<during> )?<what> (?:<auxiliary> )?(?:<article> ?)?<percent>(?! <point>)(?: <of>)?"
)
_FRAME = "<polite>|<how_many>|<how_much>|<what>|<latest>|<yes_no>"


def language_in(text: str) -> str:
    """Return the language whose question words and small words a text has most of."""
    small = "<article>|<auxiliary>|<preposition>|<and>|<than>|<which>|<how_many>|<how_much>|<what>"
    return max(
        spoken_codes(),
        key=lambda code: sum(len(x[0]) for x in Draft.of(text, code).find_all(small)),
    )


def unit_kind_in(draft: Draft) -> str | None:
    if draft.find(ASKS_PERCENT):
        return "percent"
    counts = draft.find(rf"<how_many>(?!{GAP}(?:<of> ?)?{_UNIT})")
    return "count" if counts and not draft.find("<per>|<average>") else None


def unframed(draft: Draft) -> Draft:
    """Strike the words that only make a sentence a question."""
    return draft.without(ASKS_PERCENT).without(_FRAME)


def subject_of(draft: Draft) -> Subject:
    """Read one subject. Periods that make no single stretch of time stay among its words."""
    dated = find_whens(draft)
    when = stretch(dated)
    rest = draft.strike(*(each.span for each in dated)) if when else draft
    return Subject(unframed(rest).words, when, unit_kind_in(draft))


def read_subject(text: str, language: str | Language = "en") -> Subject:
    """Part a phrase into its period and its other words."""
    return subject_of(Draft.of(text, language))
