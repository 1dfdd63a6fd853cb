"""Describe the paths of one side of a table, its rows or its columns.

A dimension is named by the heading of its labels, or else by its members ("sex", "age"), or else
by where it stands ("row", "column"). Labels that give only a period or a unit are neither.
"""

from __future__ import annotations

import re
from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Sequence
from itertools import pairwise
from typing import NamedTuple

from warehouse_crawler.language import Language
from warehouse_crawler.language.dimensions import dimension_of, is_time_caption, split_breakdown
from warehouse_crawler.language.labels import quantity_of
from warehouse_crawler.language.periods import NO_PERIOD
from warehouse_crawler.language.units import is_unit, kind_of
from warehouse_crawler.language.words import name_words
from warehouse_crawler.tables.describing.keys import Path, without_keys
from warehouse_crawler.tables.describing.titles import JOINER, Title
from warehouse_crawler.tables.labels import Label

_MEASURE = ""  # stands for the name of a line of labels that say what is measured
_CAPTION = "\n"  # and of a line that only gives the name of the next
_MOSTLY = 0.5  # of a line's members
_SAMPLED = 30  # members, by which a line is judged
_PHRASE = 4  # words; a shorter unit, such as "% of total", names no subject
_WORDED = re.compile(r"\D{5,}")  # no number or short name of a period
_WORD = re.compile(r"[^\W\d]\w{3}")
_BLANK = re.compile(r" (?:\.{3}|…) ")
_CODE = re.compile(r"[A-Z]{1,3}\d{4,}")

Line = tuple[int, int]  # a label's line in the table, and how many labels of that line precede it
Lined = list[tuple[Line, Label]]


class Description(NamedTuple):
    """What one path says of its figures."""

    measure: str = ""
    dimensions: tuple[tuple[str, str], ...] = ()


def describe(
    paths: Sequence[Path],
    title: Title,
    side: str,
    skipped: Collection[int] = (),
    measured: str = "column",
) -> list[Description]:
    """Describe each path of one side, "row" or "column".

    The *skipped* lines give only periods. *measured* is the side that says what is measured, if
    neither the title nor the labels show it.
    """
    language = title.language
    paths, telling = without_keys(paths, language), _telling_units(paths, language)
    lined = [list(_lines(path, skipped, telling, language)) for path in paths]
    if side == "column" and all(len(pairs) <= 1 for pairs in lined):
        # Headings of one level are alike, in whichever row their first line was typed.
        lined = [[((0, 0), label) for _, label in pairs] for pairs in lined]
    return list(map(_Side(lined, title, side, side == measured).describe, lined))


def usual_dimension(texts: Sequence[str], language: Language) -> str | None:
    """Return "sex" or "age", if most of the texts are its members."""
    found = Counter(dimension_of(text, language) for text in texts[:_SAMPLED]).most_common(1)
    return found[0][0] if found and found[0][1] > _MOSTLY * len(texts[:_SAMPLED]) else None


class _Side:
    """The name of each line of labels, and of the labels that are exceptions in their line."""

    def __init__(self, lined: Sequence[Lined], title: Title, side: str, names_things: bool) -> None:
        self._names_things = names_things
        self._title, self._side, self._language = title, side, title.language
        self._members: dict[Line, dict[str, Label]] = defaultdict(dict)
        for line, label in (pair for pairs in lined for pair in pairs):
            self._members[line].setdefault(label.text, label)
        self._names = {line: self._name_line(line) for line in self._members}
        self._dated = {
            line
            for line, labels in self._members.items()
            if len({each.period for each in labels.values()} - {NO_PERIOD}) > 1
        }
        self._both_sexes = _both_sexes(lined, title.language)

    def describe(self, pairs: Lined) -> Description:
        named: dict[str, list[str]] = defaultdict(list)
        for name, text in self._name_labels(pairs):
            texts = named[name]
            if text.isdigit() and texts and texts[-1].isdigit():
                texts.pop()  # the number of a line says nothing of the lines under it
            texts.append(text.rstrip(" :") or text)
        joined = {name: JOINER.join(dict.fromkeys(texts)) for name, texts in named.items()}
        measure, _ = joined.pop(_MEASURE, ""), joined.pop(_CAPTION, "")
        is_generic = self._language.equals("dimensions.value", name_words(measure))
        return Description("" if is_generic else measure, tuple(joined.items()))

    def _name_line(self, line: Line) -> str:
        labels = list(self._members[line].values())
        parts = [each for each in labels if not each.aggregate] or labels
        heading = _heading(labels, self._language)
        if usual := usual_dimension([each.text for each in parts], self._language):
            is_alone = sum(other[0] == line[0] for other in self._members) == 1
            return heading if heading and is_alone else usual
        is_caption = len(labels) == 1 and line != max(self._members)
        if is_caption and self._title.lists_last(labels[0].text):
            return _CAPTION
        return _MEASURE if self._are_measures(parts[:_SAMPLED]) else heading or self._side

    def _are_measures(self, members: Sequence[Label]) -> bool:
        """Whether the labels of a line are different things, and not parts of one."""
        most, is_column = _MOSTLY * len(members), self._side == "column"
        if name := name_words(_heading(members, self._language)):
            return self._language.equals("dimensions.measure", name)
        if len({(each.unit, quantity_of(each.text, self._language)) for each in members}) > 1:
            return is_column or sum(bool(each.unit) for each in members) > most
        named = sum(self._title.names(each.text) for each in members if not self._is_total(each))
        return named > most if self._title.subject else self._names_things

    def _is_total(self, label: Label) -> bool:
        return self._language.equals("labels.total", name_words(label.text))

    def _name_labels(self, pairs: Lined) -> Iterable[tuple[str, str]]:
        announced = ""
        for at, (line, label) in enumerate(pairs, 1):
            name = self._names[line]
            if name == self._side == "row" and at < len(pairs):
                if by := self._announced(label):
                    announced = by
                    continue
                name = "code" if _CODE.fullmatch(label.text) else name
            if name in (self._side, _MEASURE):
                is_both = label.text in self._both_sexes
                own = "sex" if is_both else dimension_of(label.text, self._language)
                name = (own if own == "sex" else announced or own) or name
            name = announced if announced and name == "age" else name
            yield name, label.text if line in self._dated else self._title.undated(label.text)

    def _announced(self, section: Label) -> str:
        """Return the dimension that a section only names: "Deaths by age group" under "Deaths"."""
        what, by = split_breakdown(section.text, self._language)
        is_plain = not (section.unit or any(map(str.isdigit, by)))
        return by.lower() if is_plain and self._title.names(what) else ""


def _telling_units(paths: Sequence[Path], language: Language) -> set[str]:
    """Return the shares and indexes that differ by what they are of: "Percent of boys who passed".

    They read as units, but nothing else says what their figures measure.
    """
    kinds: dict[str | None, set[str]] = defaultdict(set)
    for label in (each for path in paths for each in path if each.unit):
        if len(label.text.split()) >= _PHRASE and is_unit(label.text, language):
            kinds[kind_of(label.text, language)].add(label.text)
    return {text for kind in ("percent", "index") if len(kinds[kind]) > 1 for text in kinds[kind]}


def _lines(
    path: Path, skipped: Collection[int], telling: Collection[str], language: Language
) -> Iterable[tuple[Line, Label]]:
    depth: Counter[int] = Counter()
    for label, below in pairwise([*_filled_in(path), Label("")]):
        if (below.only_period or below.aggregate) and _says_when(label, below, language):
            continue
        is_bare_unit = label.unit and len(label.text) <= len(label.unit.text) + len("(in )")
        is_other = label.period == NO_PERIOD and _WORDED.fullmatch(label.text)
        is_period = label.only_period or (label.line in skipped and not is_other)
        is_idle = is_bare_unit and label.text not in telling and is_unit(label.text, language)
        if label.text and not (is_period or is_idle):
            yield (label.line, depth[label.line]), label
            depth[label.line] += 1


def _says_when(label: Label, below: Label, language: Language) -> bool:
    """Whether a heading only says what the periods under it are: "Months", or "År/Year"."""
    words = name_words(label.text).split()
    if below.period.part and language.equals("units.durations", " ".join(words)):
        return True
    return (
        bool(words)
        and label.period == NO_PERIOD
        and all(is_time_caption(word, language) for word in words)
    )


def _filled_in(path: Path) -> list[Label]:
    """Put a number into the blank of the heading above it: "Aged ... years"."""
    labels: list[Label] = []
    for label in path:
        parts = _BLANK.split(labels[-1].text) if labels and label.text[:1].isdigit() else []
        if len(parts) == len(("before", "after")) and not label.only_period:
            labels[-1] = label._replace(text=f" {label.text} ".join(parts))
        else:
            labels.append(label)
    return labels


def _heading(members: Sequence[Label], language: Language) -> str:
    """Return the heading of a line, unless it gives the unit or the periods of the table."""
    name = members[0].name
    is_foreign = is_time_caption(name, language) or (name[:1] == "(" and is_unit(name, language))
    words = (each.period == NO_PERIOD and _WORD.search(each.text) for each in members)
    return "" if is_foreign and any(words) else name


def _both_sexes(lined: Sequence[Lined], language: Language) -> set[str]:
    """Return the one heading, such as "Persons", that has the same rows as those of the sexes."""
    under: dict[str, set[tuple[str, ...]]] = defaultdict(set)
    lines: dict[str, int] = {}
    for pairs in lined:
        for at, (_, label) in enumerate(pairs[:-1], 1):
            under[label.text].add(tuple(each.text for _, each in pairs[at:]))
            lines[label.text] = label.line
    sexes = [text for text in under if dimension_of(text, language) == "sex"]
    alike = {text for text in under if sexes and under[text] == under[sexes[0]]} - set(sexes)
    alike = {text for text in alike if lines[text] == lines[sexes[0]]}
    return alike if len(alike) == 1 and len(sexes) > 1 else set()
