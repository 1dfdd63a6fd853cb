"""What a table says of itself: its subject, and the date of its edition."""

from __future__ import annotations

import json
import re
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from itertools import takewhile
from typing import NamedTuple
from urllib.parse import unquote, urlsplit

from warehouse_crawler.analysis.observations import Run
from warehouse_crawler.analysis.series.sides import reading_of
from warehouse_crawler.analysis.series.wording import scope_of, shared_labels
from warehouse_crawler.core.relations import Relation
from warehouse_crawler.language.editions import (
    Name,
    dating_years,
    read_name,
    release_dates,
    years_in,
)
from warehouse_crawler.language.periods import find_periods
from warehouse_crawler.language.spans import Moment
from warehouse_crawler.language.words import plain
from warehouse_crawler.store.parts import Part

PROSE = 8  # words. Under a title, a line of so many with a full stop begins the notes
_SENTENCE = re.compile(r"\w{3}\)?\.\)?(?: |$)")
_EXTENSION = re.compile(r"(?:\.[a-z][a-z0-9]{1,4}){1,2}$")
_OPAQUE = re.compile(r"[0-9a-f]{8}(?:-?[0-9a-f]{4}){3}-?[0-9a-f]{12,}|(?=\d*[a-f])[0-9a-f]{20,}")
_INDEX_BASE = re.compile(r"(\d{4})[^=,;()]{0,12}= ?100")


@dataclass(frozen=True)
class Names:
    """The texts that name a table, and the date of its release."""

    title: Name
    sheet: Name
    address: Name
    released: Moment | None  # from a note

    @classmethod
    def of(cls, relation: Relation, url: str) -> Names:
        parts = urlsplit(url)
        released = [date for note in relation.notes for date in release_dates(note["text"])]
        return cls(
            read_name(relation.title or ""),
            read_name(relation.sheet or ""),
            _read_paths(unquote(parts.path), relation.member or "", unquote(parts.query)),
            max(released, default=None),
        )

    @property
    def names(self) -> tuple[Name, Name, Name]:
        return self.title, self.sheet, self.address

    def dates(self, last: Sequence[int]) -> Dates:
        named = max((date for name in self.names for date in name.dates), default=())
        return Dates(self.released or (), last, named, sum(name.stage for name in self.names))

    def redated(self, other: Names) -> bool:
        both = zip(self.names, other.names, strict=True)
        return any(a.dates and b.dates and a.dates != b.dates for a, b in both)


class Dates(NamedTuple):
    """What a table says of its edition's age. An empty sequence tells nothing."""

    released: Sequence[int]  # from a note
    last: Sequence[int] | str  # the end of its last period
    named: Sequence[int]  # the latest date in its title, sheet or address
    stage: int  # below zero for "provisional", above for "revised" or "v2"

    def order(self, other: Dates) -> tuple[int, str]:
        """Return 1 if *other* is the later, -1 if the earlier or 0, and the plainest sign of it."""
        released, period, named, stage = (
            (a < b) - (b < a) if a and b else 0  # type: ignore[operator]
            for a, b in [*zip(self[:-1], other[:-1], strict=True), ([self.stage], [other.stage])]
        )
        way = released or period or named or stage
        signs = ((period, "period"), (released or named, "date"), (stage, "name"))
        return way, next((why for sign, why in signs if sign and sign == way), "")


@dataclass(frozen=True)
class Caption:
    """The words that name a table, without dates, and the dates that order its editions."""

    url: str
    document: str
    labels: list[str]  # the words of the labels that all its runs have
    title: list[str]
    numbers: list[str]  # in the title
    sheet: list[str]
    address: list[str]
    file: list[str]  # the last step of its address
    serials: list[str]  # the numbers in its address that are no dates
    bases: list[str]  # the years of an index base, or of constant prices
    scope: list[str]  # words such as "excluding", in its notes on coverage
    first: str  # the first and the last day that it covers
    last: str
    released: list[int]  # these three are as in `Dates`
    named: list[int]
    stage: int

    @property
    def subject(self) -> frozenset[str]:
        return frozenset(self.labels + self.title)

    def to_json(self) -> str:
        return json.dumps(vars(self))

    @classmethod
    def from_json(cls, text: str) -> Caption:
        return cls(**json.loads(text))


def caption_of(part: Part, runs: Sequence[Run]) -> Caption:
    """Describe a table by its dated runs, of which there must be one."""
    relation, named = part.relation, Names.of(part.relation, part.origin.url)
    file = (relation.member or unquote(urlsplit(part.origin.url).path)).rpartition("/")[2]
    heading, prose = _parted(relation)
    lines = heading + prose
    prose += [note["text"] for note in relation.notes if note["kind"] == "scope"]
    names = read_name(" — ".join(heading)), named.sheet, named.address
    title, sheet, address = (_timeless(name.words) for name in names)
    usual = Counter(run.frequency for run in runs for _ in run.at).most_common(1)[0][0]
    periods = [when for when in runs[0].table.when.values if when and when.frequency == usual]
    first, last = min(each.start for each in periods), max(each.end for each in periods)
    # "House prices, 2019" is dated by its year, and "at 2015 prices" is defined by it.
    own_years = {first[:4], last[:4]}
    lines += [note["text"] for note in relation.notes if note["kind"] == "unit"]
    bases = {year for line in lines if not dating_years(plain(line)) for year in years_in(line)}
    indexed = _INDEX_BASE.findall(" ; ".join([*lines, relation.sheet or ""]))
    dates = Names(*names, named.released).dates(())
    shared = shared_labels(reading_of(run).wording for run in runs)
    return Caption(
        part.origin.url,
        part.origin.sha256,
        _timeless({word for label in shared for word in label} - own_years - {*indexed}),
        title,
        sorted(set(names[0].numbers) - own_years),
        sheet,
        address,
        _timeless(_read_paths(file).words),
        list(names[2].numbers),
        sorted(bases - own_years | {*indexed}),
        sorted(scope_of(". ".join(prose))),
        first,
        last,
        list(dates.released),
        list(dates.named),
        dates.stage,
    )


def names_of(relation: Relation) -> tuple[list[str], list[str]]:
    """Return the ``title`` and the ``sheet`` of a table's caption, without reading its figures."""
    title, sheet = " — ".join(_parted(relation)[0]), relation.sheet or ""
    return _timeless(read_name(title).words), _timeless(read_name(sheet).words)


def _read_paths(*paths: str) -> Name:
    return read_name(_OPAQUE.sub(" ", " ".join(_EXTENSION.sub("", each.lower()) for each in paths)))


def _timeless(words: Iterable[str]) -> list[str]:
    return sorted(word for word in words if word[0].isdigit() or not find_periods(word)[0])


def _parted(relation: Relation) -> tuple[list[str], list[str]]:
    """Part the lines of a title from the notes that run on under it."""
    first, *rest = (relation.title or "").split(" — ")
    more = [*takewhile(lambda line: len(line.split()) < PROSE or not _SENTENCE.search(line), rest)]
    return [first, *more], rest[len(more) :]
