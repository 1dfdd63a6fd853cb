"""The units that the text around a table gives to its figures."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from itertools import pairwise
from typing import NamedTuple

from warehouse_crawler.core.text import shorten
from warehouse_crawler.language import Language
from warehouse_crawler.language.marks import note_mark, split_marks, without_mark
from warehouse_crawler.language.notes import opens_as, without_key
from warehouse_crawler.language.units import (
    Unit,
    as_unit,
    has_scale_word,
    is_unit,
    kind_of,
    scale_of,
    unit_in,
)
from warehouse_crawler.language.wording import wording_of
from warehouse_crawler.language.words import plain, split_words
from warehouse_crawler.tables.context import Context

AMOUNTS = {"count", "currency", "other", None}  # the kinds of unit that may have a scale
SHARES = ("percent", "points")

_LONGEST_SUBTITLE = 120  # characters; a longer note is prose, and is read clause by clause
_LONGEST_NOTE = 1000  # characters that are read
_LONGEST_CAPTION = 40  # characters
_MULTIPLIER = r"\W*<columns.scale> ?[:=]+ ?(?:10{2,15}|[369]|12)\W*$"
_STEM = 5  # letters by which a subject's words are matched with a label's
_SHORTEST_WORD = 3
_SENTENCES = re.compile(
    r"(?<=[^\W\d]{4}|\w\w\w[)\]])\.[¹²³]? (?=[A-ZÀ-Ý])"
    r"|; |(?<=\]) |(?<=\w{3}\.)[¹²³]? (?=[A-Z][a-z]+ )"
)
_CLAUSES = (
    r"(?i)(?<=[)\]]),? (?:<labels.and> )?|, (?!\d)| ?[・、] ?"
    r"| (?:<labels.and>|<units.or>) (?=<units.in> |(?:[^\s(]+ ){0,3}(?:%|<units.percent>))"
)
_SERIES_CODE = re.compile(r"[A-Z\d_]+(?:\.[A-Z\d_]+){2,}")  # its "000" or "M" is no scale
_SET_APART = r"[)\]]|, [^,]*[^.]$"  # as a subtitle gives its unit, and a sentence does not
_UNLESS = r"(?i)[,(]? ?<units.unless>.*"
_GENERAL = (
    r"<units.lead>|<units.filler>|<units.in>|<units.of>|<labels.and>|<notes.title>|<labels.total>"
)


class Stated(NamedTuple):
    """A unit that is stated outside the labels, and the words of what it is stated for."""

    unit: Unit
    subject: frozenset[str] = frozenset()


class TableUnits:
    """What the titles, the notes, the corner and the sheet's name say of a table's units.

    *units* are those for any figure, the best first. *particular* ones are for the figures whose
    labels name their subject, as in "Population in thousands, GDP in millions".
    """

    def __init__(
        self, context: Context, corner: Sequence[str] = (), declared: Unit | None = None
    ) -> None:
        self.language = language = context.language
        self._title = self._stems(context.title or "")
        lines = [text for text in context.texts("unit") if not note_mark(text) or text[0] in "1("]
        said = [t for t in context.texts("note") if opens_as(r"\W*<units.stated> ?:", t, language)]
        headings = (
            *reversed(lines),
            *said,
            *(text for above, text in pairwise(("", *corner)) if self._is_of_figures(text, above)),
            *reversed(context.titles),
        )
        headings = tuple(text for text in headings if not _SERIES_CODE.fullmatch(text))
        found = [list(self._in_heading(split_marks(text)[0])) for text in headings]
        notes = [text for kind in ("note", "scope", "source") for text in context.texts(kind)]
        self._footnotes = {m: without_mark(note["text"]) for m, note in context.footnotes.items()}
        notes += [text for mark, text in self._footnotes.items() if mark in context.title_marks]
        notes = [text for text in notes if not _SERIES_CODE.fullmatch(text)]
        stated = [list(self._in_note(text)) for text in notes]
        found += stated
        # A note such as "Total: the cost in thousands" defines the label that it opens with.
        self._defined = {
            plain(text.partition(": ")[0]): one[0].unit if one else None
            for text, one in zip(notes, stated, strict=True)
            if ": " in text and len(one) < 2
        }
        found.append(list(self._in_note(context.sheet or "")))
        if not context.titles and not any(found):
            found = [list(self._in_heading(text)) for text in context.listed_as()]
        found = list(filter(None, found))
        self.particular = [
            each for one in found for each in one if each.subject and len(one) > 1
        ] + [one[0] for one in found if len(one) == 1 and one[0].subject]
        general = ([each.unit for each in one if len(one) > 1 or not each.subject] for one in found)
        self.is_declared = declared is not None  # by a format, whose other units are whole too
        self.units = [declared] if declared else self._joined(list(filter(None, general)))
        self.wordings = {wording_of(text, language) for text in context.titles} - {""}
        unused = [text for text in headings if has_scale_word(text, language)]
        unused += [text for text in notes if _names_scale(text[:_LONGEST_NOTE], language)]
        unused += [text for text in headings if language.pattern(_MULTIPLIER).match(plain(text))]
        if context.sheet and not found:  # the workbook's cover may give the unit of all its sheets
            lone = (row[0] for row in context.setting.guides() if len(row) == 1)
            unused += [t for t in lone if is_unit(t, language) and has_scale_word(t, language)]
        is_scaled = any(unit.scale for unit in self.units)
        self.unused = None if is_scaled else next(map(shorten, unused), None)

    def kind(self, unit: Unit) -> str | None:
        return kind_of(unit.text, self.language)

    def of_footnotes(self, marks: Sequence[str]) -> Unit | None:
        """Return the unit of a label whose footnote says only that: "1) In thousands."."""
        texts = (self._footnotes.get(mark, "").rstrip(". ") for mark in marks)
        units = (unit_in(text, self.language) for text in texts if is_unit(text, self.language))
        return next(filter(None, units), None)

    def _is_of_figures(self, corner: str, above: str) -> bool:
        """The corner's "Age (years)" gives the unit of the labels under it, not of the figures."""
        unit = unit_in(corner, self.language)
        if unit is None or self.language.equals("units.index", plain(corner)):
            return False  # a bare "Index" heads the numbers of the rows
        if self.kind(unit) == "other" and self.language.has("periods.duration", plain(above)):
            return bool(unit.scale)  # the same heading, broken over two cells
        return bool(unit.scale) or self.kind(unit) in SHARES or is_unit(corner, self.language)

    def _joined(self, found: list[list[Unit]]) -> list[Unit]:
        """The best text gives the units, and another the scale that it leaves out."""
        if not found:
            return []
        best = found[0]
        scaled = next((unit for one in found for unit in one if unit.scale), None)
        if scaled is None:
            return best
        if scaled in best:  # "Chained dollars, millions": the scale is that of the other clause
            return sorted(best, key=lambda unit: not unit.scale)
        kinds = {kind_of(unit.text, self.language) for unit in best}
        if len(best) == 1 and kind_of(scaled.text, self.language) is None and kinds <= AMOUNTS:
            return [Unit(f"{best[0].text}, {scaled.text}", scaled.scale)]
        return [scaled, *best]

    def _in_heading(self, text: str) -> Iterator[Stated]:
        """A title's unit is for the whole table, unless the title gives several."""
        parts = list(self._clauses(text))
        kinds = {self.kind(part.unit) for part in parts}
        if len(kinds) > 1 or len({part.unit.scale for part in parts}) > 1:
            yield from parts
        elif (unit := unit_in(_balanced(_SENTENCES.split(text)[0]), self.language)) or (
            unit := parts[0].unit if parts else unit_in(text, self.language)
        ):
            yield Stated(unit)

    def _in_note(self, text: str) -> Iterator[Stated]:
        """A note is trusted for a scale only, since it may speak of any unit in passing."""
        text = without_key("notes.note", text[:_LONGEST_NOTE], self.language)
        parts = list(self._clauses(text))
        if not any(part.unit.scale for part in parts):
            return
        for unit, subject in parts:
            is_subtitle = len(text) < _LONGEST_SUBTITLE and re.search(_SET_APART, text)
            is_general = len(parts) == 1 and (is_subtitle or subject <= self._title)
            yield Stated(unit, frozenset() if is_general else subject)

    def _clauses(self, text: str) -> Iterator[Stated]:
        language = self.language
        for sentence in _SENTENCES.split(text):
            subject = ""
            for clause in language.pattern(_CLAUSES).split(
                language.pattern(_UNLESS).sub("", sentence)
            ):
                clause = _balanced(clause.strip(" ."))
                subject += " " + clause
                if clause and (unit := unit_in(clause, language)):
                    is_bare = is_unit(clause, language) and subject.strip() == clause
                    words = self._stems(subject) - self._stems(unit.text)
                    yield Stated(
                        as_unit(unit.text, language)._replace(scale=unit.scale),
                        frozenset() if is_bare else words,
                    )
                    subject = ""

    def _stems(self, text: str) -> frozenset[str]:
        words = split_words(self.language.pattern(_GENERAL).sub(" ", plain(text)))
        return frozenset(w[:_STEM] for w in words if len(w) >= _SHORTEST_WORD and w.isalpha())

    def named_by(self, labels: Sequence[str]) -> Unit | None:
        """Return the unit whose subject these labels name better than any other's."""
        if not self.particular:
            return None
        for label in filter(self._defined.__contains__, map(plain, labels)):
            return self._defined[label]
        words = self._stems(" ".join(labels))
        shared = {each.unit: len(words & each.subject) for each in reversed(self.particular)}
        best = [unit for unit, count in shared.items() if count == max(shared.values()) > 0]
        return best[0] if len(best) == 1 else None


def _balanced(clause: str) -> str:
    """Drop the bracket whose fellow stands in another clause."""
    opened = len(re.findall(r"[(\[（]", clause)) - len(re.findall(r"[)\]）]", clause))
    if opened > 0:
        return clause[1:] if clause[0] in "([（" else clause + ")"
    return clause.rstrip(")]）") if opened else clause


def _names_scale(text: str, language: Language) -> bool:
    """Whether a note says "in thousands" or "Multiplier: 1000", or is short and has a scale."""
    if language.pattern(_MULTIPLIER).match(plain(text)):
        return True
    is_short = len(text) <= _LONGEST_CAPTION and not text.endswith(".")
    if is_short and has_scale_word(text, language):
        return True
    found = language.pattern(r"<units.in> (?=((?:\S+ )?\S+))").finditer(plain(text))
    return any(scale_of(each[1], language) and "0" not in each[1] for each in found)
