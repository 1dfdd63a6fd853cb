"""What the title says of every figure of its table: the subject, and perhaps a place or a sex."""

from __future__ import annotations

import re
from collections import defaultdict
from functools import cached_property
from pathlib import PurePosixPath

from warehouse_crawler.language import Language
from warehouse_crawler.language.areas import resolve
from warehouse_crawler.language.dimensions import dimension_of, is_numbered, subject_of
from warehouse_crawler.language.notes import opens_as
from warehouse_crawler.language.periods import YEAR, is_period
from warehouse_crawler.language.stems import singular
from warehouse_crawler.language.words import plain, split_words
from warehouse_crawler.tables.context import Context

JOINER = " / "  # between a member and the one above it
_SHORT = 3  # words of a line of a title that names a place or a group
_YEAR = re.compile(rf"\b{YEAR}\b")
_SHORTEST_WORD = 3  # letters
_NAME_WORD = re.compile(r"(?<![^\W_])[^\W\d_]+(?=\d*(?![^\W_]))")  # none in a hash: "a8f3c"
_IDLE = "<editions.neutral>|<codelists.file>|<links.promising>|<links.offers_file>"
_NUMBER = re.compile(r"[A-Z]{1,2}\d+(?:\.\d+){2,}")  # of a table: "T21.3.2"
_REMARK = re.compile(r"\s*\([^()]*\)$")
_REFERENCE = re.compile(r"\S+: [\d-]{6,}")  # "Table: 23211-0002"


class Title:
    """The lines above a table, sorted into their subject and the dimensions that narrow it."""

    def __init__(self, context: Context) -> None:
        self.language = context.language
        lines = [line for line in context.titles if not _REFERENCE.fullmatch(line)]
        self.subject = _subject(lines, self.language)
        narrowing = [line for line in lines if line not in self.subject]
        self.dimensions = _dimensions(narrowing, self.language)
        self._words = set(map(singular, split_words(plain(self.subject))))
        self._context = context
        years = set(_YEAR.findall(" ".join(lines)))
        self._year = years.pop() if len(years) == 1 else None

    def undated(self, label: str) -> str:
        """Drop the title's year from "2016 population", which the next edition will renew."""
        first, _, rest = label.partition(" ")
        return rest if first == self._year and rest[:1].isalpha() else label

    def names(self, text: str) -> bool:
        """Whether the subject has every word of a text."""
        return set(map(singular, split_words(plain(text)))) <= self._words

    def lists_last(self, text: str) -> bool:
        """Whether the subject ends a list with a text, as "Deaths: regions, sex" does "Sex"."""
        return plain(self.subject).endswith(f", {plain(text)}")

    def measure(self, *labels: str) -> str | None:
        """Put the subject before the labels, unless they are among the things that it names.

        With neither, the list of contents, the link, the sheet or the file names the measure.
        """
        own = JOINER.join(filter(None, labels))
        if own and self.names(own):
            return own
        return JOINER.join(filter(None, (self.subject, own))) or self._from_afar

    @cached_property
    def _from_afar(self) -> str | None:
        """What the names that lead to a table say it is about, the nearest first."""
        context, language = self._context, self.language
        stem = PurePosixPath(context.setting.file_name).stem
        names = (" ".join(_NAME_WORD.findall(each)) for each in (context.sheet or "", stem))
        for text in (*context.listed_as(), context.setting.link_text, *names):
            if _is_telling(subject := subject_of(text, language), language):
                return subject
        return None


def _is_telling(text: str, language: Language) -> bool:
    """Whether a name says more than "Sheet", "Download CSV", a month or a place."""
    words = _NAME_WORD.findall(language.pattern(_IDLE).sub(" ", plain(text)))
    worded = any(len(word) >= _SHORTEST_WORD and not is_period(word, language) for word in words)
    return worded and not resolve([text], language=language)[0]


def _subject(titles: list[str], language: Language) -> str:
    """Return what the title says is measured.

    Of several lines, that is the one with the table's number, or the next. Else it is the first
    that is no remark, no unit and no date of printing, nor a name in capitals above a longer line.
    """
    numbered = [at for at, title in enumerate(titles) if is_numbered(title, language)]
    lines = titles[numbered[0] :] if numbered else titles
    remarks = [t for t in lines if t[:1].islower() or opens_as("<periods.published>", t, language)]
    subjects = (subject_of(title, language) for title in (*lines, *titles) if title not in remarks)
    first, second, *_ = *filter(None, subjects), "", ""
    is_name = first in titles and first.isupper() and len(first.split()) <= _SHORT
    if is_name and len(second.split()) > _SHORT and not second.isupper():
        return second
    return first or next(iter(remarks), "")


def _dimensions(lines: list[str], language: Language) -> dict[str, str]:
    named: dict[str, list[str]] = defaultdict(list)
    for line in lines:
        is_short = len(_REMARK.sub("", line).split()) <= _SHORT and line[:1].isupper()
        if name := dimension_of(line, language):
            named[name].append(line)
        elif is_short and subject_of(line, language) == line and not _NUMBER.fullmatch(line):
            named["subtitle"].append(line)
    return {name: JOINER.join(members) for name, members in named.items()}
