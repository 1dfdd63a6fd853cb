"""Read the words that name one figure: what is measured, of whom, where and when."""

from __future__ import annotations

import re
from dataclasses import dataclass, replace

from warehouse_crawler.language.asking.drafts import GAP, Draft, spoken_codes
from warehouse_crawler.language.asking.whens import Dated, find_whens, month_names, stretch
from warehouse_crawler.language.plans import Plan, Subject, When
from warehouse_crawler.language.vocabulary import Language

DATE = "\x01"  # hides a period from the patterns of operators, which share its "to" and "and"
THE = "(?:<article> ?)?"
ASKS_PERCENT = (
    rf"(?:<preposition> |<how> )?(?:<what>|<how_much>|<how_many>) (?:<of> )?(?:<auxiliary> )?{THE}"
    r"<percent>(?! <point>)"
)
# "By what percent?" asks for a relative change; "what was the share of...?" does not.
BY_PERCENT = (
    r"(?:<preposition> |<how> )?(?:<what>|<how_much>|<how_many>) (?:<of> )?<percent>(?! <point>)"
)
SCALE = "(?:<scales.3>|<scales.6>|<scales.9>|<scales.12>)"
_UNIT = "(?:<units.measures>|<units.currency>|<percent>|<uncounted>)"
_FRAME = (
    f"<polite>|<yes_no>|<how_many>(?: <points>| {SCALE})?|<how_much>|<how_fast>|<what>|<latest>"
)
_TELLING = (
    "<yes_no>|<how_many>|<how_much>|<article>|<auxiliary>|<preposition>|<and>|<than>|<which>"
    "|<when>|<where>|<who>|<since>|<between>|<quarter>|<week>|<end>"
)


def language_in(text: str) -> str:
    """Return the language whose question words and small words fill most of a text."""

    def evidence(code: str) -> int:
        found = Draft.of(text, code).find_all(f"{_TELLING}|{month_names(code)} \\d")
        return sum(len(each[0]) for each in found)

    return max(spoken_codes(), key=evidence)


@dataclass(frozen=True)
class Question:
    """What is left to read of a question: its words, and the periods among them."""

    draft: Draft
    dated: tuple[Dated, ...]
    unit_kind: str | None = None

    @classmethod
    def of(cls, text: str, language: str | Language) -> Question:
        draft = Draft.of(" ".join(text.split()), language)
        dated, plain = find_whens(draft), draft.plain
        for start, end in (each.span for each in dated):
            plain = plain[:start] + DATE * (end - start) + plain[end:]
        return cls(replace(draft, plain=plain), tuple(dated), _unit_kind(draft))

    def find(self, template: str, start: int = 0) -> re.Match[str] | None:
        return self.draft.find(template, start)

    def strike(self, *spans: tuple[int, int]) -> Question:
        """Strike some words, with the periods that begin among them."""
        dated = (x for x in self.dated if not any(a <= x.span[0] < b for a, b in spans))
        return replace(self, draft=self.draft.strike(*spans), dated=tuple(dated))

    def without(self, template: str) -> Question:
        return self.strike(*(found.span() for found in self.draft.find_all(template)))

    def before(self, end: int) -> Question:
        return self.strike((end, len(self.draft.text)))

    def after(self, start: int) -> Question:
        return self.strike((0, start))

    def undated(self) -> Question:
        return self.strike(*(each.span for each in self.dated))

    def of_any_unit(self) -> Question:
        """Drop the unit that the question words imply. A count cannot tell what is likelier."""
        return replace(self, unit_kind="percent" if self.find("<likely>") else None)

    def parted(self) -> tuple[Draft, When | None]:
        """Return the words and the period. Periods that make no single stretch stay as words."""
        when = stretch(list(self.dated))
        rest = self.undated() if when else self
        return rest.draft.without(ASKS_PERCENT).without(_FRAME), when

    def subject(self) -> Subject:
        rest, when = self.parted()
        return Subject(rest.words, when, self.unit_kind)

    def lookup(self) -> Plan:
        """Return the plain reading, in which no word is taken for an operator."""
        dated = tuple(each for each in self.dated if not each.when.back)
        return Plan("lookup", (replace(self, dated=dated).subject(),), self.draft.code)

    def refusal(self) -> Plan:
        """Return a plan that no figure answers: it wants a truth, and has nothing to compare."""
        return replace(self.lookup(), operation="comparison", wants="truth")


def _unit_kind(draft: Draft) -> str | None:
    if draft.find(ASKS_PERCENT):
        return "percent"
    if draft.find("<how_many> <percent> <point>"):
        return "points"
    counts = draft.find(
        rf"<how_many>(?!{GAP}(?:(?:<more>|<less>|<of>|{SCALE}) ?)*(?:{_UNIT}|<points>))"
    )
    return "count" if counts and not draft.find("<per>|<average>") else None


def read_subject(text: str, language: str | Language = "en") -> Subject:
    """Part a phrase into its period and its other words."""
    return Question.of(text, language).subject()
