"""Learn a wrapper from documents and their typed tuples, and report on it."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import pairwise

from warehouse_crawler.core.errors import UnreadableError, WarehouseError
from warehouse_crawler.core.text import counted, shorten, squeeze
from warehouse_crawler.wrappers.alignment import Unplaced, align
from warehouse_crawler.wrappers.examples import Example, read_examples
from warehouse_crawler.wrappers.induction import Learner
from warehouse_crawler.wrappers.labelled import Labelled, Value
from warehouse_crawler.wrappers.model import Wrapper, check_name, check_pattern
from warehouse_crawler.wrappers.occurrences import TextIndex
from warehouse_crawler.wrappers.page import Page
from warehouse_crawler.wrappers.reading import Reading
from warehouse_crawler.wrappers.report import Report, review
from warehouse_crawler.wrappers.sources import MEDIUM_OF, Source, read_sources

__all__ = ["Example", "Report", "read_examples", "train"]

ERRORS_SHOWN = 10  # values not found, so that a wrong file does not fill the screen
SEPARATORS = ";|•·,/"  # marks that may stand between tuples in one text

MANY_TEXTS = 1_000  # searching for each is slow, and needless if so many are all whole spans
SEPARATOR_SHARE = 0.7  # of the gaps between values that must have a mark for it to be the separator
FEWEST_GAPS = 2  # one gap cannot show a pattern


@dataclass
class _Located:
    """An example on one of its sheets, with the occurrences of its texts."""

    example: Example
    page: Page
    text_index: TextIndex
    occurrences: dict[str, list[Value]]
    inexact: int  # texts that were not found as typed

    @property
    def absent(self) -> int:
        return sum(not found for found in self.occurrences.values())


def train(
    name: str, examples: Sequence[Example], url_pattern: str | None = None
) -> tuple[Wrapper, Report]:
    """Learn the relation *name*; raise WarehouseError if the examples cannot be placed."""
    check_name(name)
    check_pattern(url_pattern)
    examples = _in_one_order(examples)
    sources = [_sources(example) for example in examples]
    reading, located = _choose_reading(examples, sources)
    _check_found(located)
    labelled = _aligned(located)
    if separator := _separator(labelled):
        reading = replace(reading, separator=separator)
        located = [_locate(each.example, [each.page.source], reading) for each in located]
        labelled = _aligned(located)
    wrapper = Learner(name, url_pattern, reading).learn(examples[0].fields, labelled)
    return wrapper, review(wrapper, examples, labelled)


def _in_one_order(examples: Sequence[Example]) -> list[Example]:
    """Check that the examples are of one relation, and give them the first one's columns."""
    first, ordered = examples[0], []
    for example in examples:
        if MEDIUM_OF.get(example.type) != MEDIUM_OF.get(first.type):
            raise WarehouseError(
                f"{example.document.name} is {example.type} and {first.document.name} is "
                f"{first.type}. Train one wrapper for each kind of document."
            )
        if sorted(example.fields) != sorted(first.fields):
            raise WarehouseError(
                f"{example.origin} has the fields {', '.join(example.fields)}, and {first.origin} "
                f"has {', '.join(first.fields)}. Give every CSV the same first row."
            )
        columns = [example.fields.index(name) for name in first.fields]
        rows = tuple(tuple(squeeze(row[column]) for column in columns) for row in example.rows)
        ordered.append(replace(example, fields=first.fields, rows=rows))
    if not any(any(row) for example in ordered for row in example.rows):
        raise WarehouseError(
            f"{first.origin}: no example has a tuple. Type them under the row of field names."
        )
    return ordered


def _sources(example: Example) -> list[Source]:
    try:
        sources = list(read_sources(example.document, example.type))
    except UnreadableError as error:
        raise WarehouseError(f"{example.document.name}: {error}") from None
    if not sources:
        raise WarehouseError(f"{example.document.name}: it is empty. Save it again.")
    return sources


def _locate(example: Example, sources: Sequence[Source], reading: Reading) -> _Located:
    """Find an example's texts; in a workbook, on the sheet that holds the most of them."""
    texts = {text for row in example.rows for text in row} - {""}
    options = []
    for source in sources:
        page = Page(source, reading)
        text_index = TextIndex(page.tree)
        found = {text: text_index.whole(text) for text in texts}
        if len(texts) < MANY_TEXTS or not all(found.values()):
            found = {text: text_index.exact(text) for text in texts}
        inexact = [text for text in texts if not found[text]]
        for text in inexact:
            found[text] = text_index.find(text)
        options.append(_Located(example, page, text_index, found, len(inexact)))
    return min(options, key=lambda each: (each.absent, each.inexact))


def _choose_reading(
    examples: Sequence[Example], sources: Sequence[list[Source]]
) -> tuple[Reading, list[_Located]]:
    """Keep footnote marks, hidden text and attributes only if the examples have them."""

    def attempt(reading: Reading) -> tuple[int, Reading, list[_Located]]:
        located = [_locate(each, own, reading) for each, own in zip(examples, sources, strict=True)]
        return sum(each.absent + each.inexact for each in located), reading, located

    best = attempt(Reading())
    if MEDIUM_OF[examples[0].type] == "html":
        for option in ("notes", "hidden", "glued"):
            if best[0]:
                best = min(best, attempt(replace(best[1], **{option: True})), key=lambda a: a[0])  # type: ignore[arg-type]
        if best[0] and (attributes := _attributes_holding(best[2])):
            best = min(best, attempt(replace(best[1], attributes=attributes)), key=lambda a: a[0])
    return best[1], best[2]


def _attributes_holding(located: Sequence[_Located]) -> tuple[str, ...]:
    """Name the fewest attributes that hold the values which are not in the text."""
    texts_of: dict[str, set[str]] = {}
    for each in located:
        absent = {text for text, found in each.occurrences.items() if not found}
        for element in each.page.source.root.iter():
            for name, value in element.items():
                if (text := squeeze(str(value))) in absent:
                    texts_of.setdefault(str(name), set()).add(text)
    chosen, covered = [], set[str]()
    for name in sorted(texts_of, key=lambda name: -len(texts_of[name])):
        if not texts_of[name] <= covered:
            chosen.append(name)
            covered |= texts_of[name]
    return tuple(sorted(chosen))


def _check_found(located: Sequence[_Located]) -> None:
    absent = list(_absent_values(located))
    lines = []
    for each, index, field, text in absent[:ERRORS_SHOWN]:
        example, nearest = each.example, each.text_index.nearest(text)
        lines.append(
            f"{example.origin}, row {example.line(index)}: the {field} {shorten(text)!r} is not in "
            f"{example.document.name}."
            + (f" The nearest text is {shorten(nearest)!r}." if nearest else "")
        )
    if len(absent) > ERRORS_SHOWN:
        lines.append(f"And {counted(len(absent) - ERRORS_SHOWN, 'more value')}.")
    if lines:
        advice = "Type values as the saved document shows them; text added by scripts is not in it."
        raise WarehouseError("\n".join([*lines, advice]))


def _absent_values(located: Sequence[_Located]) -> Iterator[tuple[_Located, int, str, str]]:
    for each in located:
        seen = {""}
        for index, row in enumerate(each.example.rows):
            for field, text in zip(each.example.fields, row, strict=True):
                if text not in seen and not each.occurrences[text]:
                    seen.add(text)
                    yield each, index, field, text


def _aligned(located: Sequence[_Located]) -> list[Labelled]:
    unplaced = [Unplaced(each.page, each.example.rows, each.occurrences) for each in located]
    placed = align(unplaced, located[0].example.fields)
    return [Labelled(each.page, rows) for each, rows in zip(located, placed, strict=True)]


def _separator(labelled: Sequence[Labelled]) -> str:
    """Return the mark between tuples that share one text, as in ``Welsh 19%, Irish 2%``."""
    counts, gaps, inside = Counter[str](), 0, set[str]()
    for each in labelled:
        text = each.page.tree.text
        for column in zip(*each.tuples, strict=True):
            values = sorted(set(filter(None, column)), key=lambda value: value[:2])
            for first, second in pairwise(values):
                if first.span is second.span:
                    gaps += 1
                    between = text[first.end : second.start]
                    counts.update(
                        m for mark in SEPARATORS for m in (mark + " ", mark) if m in between
                    )
            inside.update(text[value.start : value.end] for value in values)
    usable = (
        mark for mark, n in counts.most_common() if n >= max(SEPARATOR_SHARE * gaps, FEWEST_GAPS)
    )
    return next((mark for mark in usable if not any(mark in text for text in inside)), "")
