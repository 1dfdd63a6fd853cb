"""Say how well a wrapper reproduces its examples, and what it is unsure of."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from warehouse_crawler.core.text import counted, shorten
from warehouse_crawler.wrappers.examples import Example
from warehouse_crawler.wrappers.extraction import extract
from warehouse_crawler.wrappers.labelled import Labelled, Values
from warehouse_crawler.wrappers.model import Wrapper
from warehouse_crawler.wrappers.scored_tuples import DOUBTFUL, ScoredTuple

SHOWN = 3  # tuples for each kind of doubt and each page

SHOWN_LENGTH = 30  # characters of each value, so that a tuple fits on a line


@dataclass(frozen=True)
class Outcome:
    """The counts of typed, reproduced and extra tuples on one example."""

    document: str
    typed: int
    right: int
    extra: int


@dataclass(frozen=True)
class Report:
    """How well a trained wrapper reproduces each example, with advice for the user."""

    outcomes: tuple[Outcome, ...]
    doubts: tuple[str, ...]  # sentences for the user

    @property
    def is_exact(self) -> bool:
        return all(each.right == each.typed and not each.extra for each in self.outcomes)


def review(wrapper: Wrapper, examples: Sequence[Example], labelled: Sequence[Labelled]) -> Report:
    outcomes, doubts = [], list[str]()
    for example, placed in zip(examples, labelled, strict=True):
        found = extract(wrapper, placed.page)
        wanted = Counter(_texts(placed, row) for row in placed.tuples)
        given = Counter(_texts(placed, each.values) for each in found)
        extra = given - wanted
        outcomes.append(
            Outcome(example.document.name, wanted.total(), (given & wanted).total(), extra.total())
        )
        doubts += _differences(example, placed, wanted - given, extra)
        doubts += _weak_fields(wrapper, example, found)
    for field, name in enumerate(wrapper.fields):
        if not any(each.spans(field) for each in labelled):
            doubts.append(
                f"No example has a value of {name}, so it will always be missing. "
                "Add a page that has one."
            )
    if sum(bool(each.tuples) for each in labelled) == 1:
        doubts.append("One page cannot show what varies from page to page: add a second.")
    return Report(tuple(outcomes), tuple(doubts))


def _texts(placed: Labelled, row: Values) -> tuple[str, ...]:
    return tuple(placed.page.tree.text[value.start : value.end] if value else "" for value in row)


def _shown(row: Sequence[str]) -> str:
    return "(" + ", ".join(shorten(text, SHOWN_LENGTH) for text in row) + ")"


def _differences(
    example: Example,
    placed: Labelled,
    missed: Counter[tuple[str, ...]],
    extra: Counter[tuple[str, ...]],
) -> Iterator[str]:
    rows = list(enumerate(_texts(placed, row) for row in placed.tuples))
    for index, row in [each for each in rows if each[1] in missed][:SHOWN]:
        yield (
            f"{example.origin}, row {example.line(index)}: {_shown(row)} is not reproduced. "
            "Check that its values belong together."
        )
    for row in list(extra)[:SHOWN]:
        yield (
            f"{example.document.name} also gives {_shown(row)}. If that is a true tuple, add it "
            f"to {example.origin}, which must hold them all."
        )
    retyped = [
        (index, typed, text)
        for index, row in rows
        for typed, text in zip(example.rows[index], row, strict=True)
        if typed != text
    ]
    for index, typed, text in retyped[:1]:
        more = f" So for {counted(len(retyped) - 1, 'more value')}." if len(retyped) > 1 else ""
        yield (
            f"{example.origin}, row {example.line(index)}: {shorten(typed)!r} was taken to mean "
            f"{shorten(text)!r}, which is what the wrapper will give.{more}"
        )


def _weak_fields(wrapper: Wrapper, example: Example, found: Sequence[ScoredTuple]) -> Iterator[str]:
    weakest = Counter(
        min(range(len(each.evidence)), key=lambda at: 1 if (s := each.evidence[at]) is None else s)
        for each in found
        if each.confidence < DOUBTFUL
    )
    for field, count in weakest.items():
        yield (
            f"{example.document.name}: unsure of the {wrapper.fields[field]} of "
            f"{counted(count, 'tuple')}. One more example page would help."
        )
