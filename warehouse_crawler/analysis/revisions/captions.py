"""What a table's title, sheet and address say: its subject, and the date of its edition."""

from __future__ import annotations

import re
from dataclasses import dataclass
from urllib.parse import unquote, urlsplit

from warehouse_crawler.analysis.revisions.labels import is_date_word, loose_words
from warehouse_crawler.core.relations import Relation
from warehouse_crawler.core.text import fold
from warehouse_crawler.language.periods import find_periods

Moment = tuple[int, int, int]  # year, month and day; what a date leaves open counts as late

_EXTENSION = re.compile(r"(?:\.[a-z][a-z0-9]{1,4}){1,2}$")
_OPAQUE = re.compile(r"[0-9a-f]{8}(?:-?[0-9a-f]{4}){3}-?[0-9a-f]{12,}")
_PACKED = re.compile(r"(?<!\d)(20\d\d)(0[1-9]|1[0-2])([0-3]\d)?(?!\d)")
_YEAR = re.compile(r"(?<!\d)(?:19|20)\d\d(?!\d)")
_NUMERIC_DATE = re.compile(r"(?<!\d)(?:19|20)\d\d(?:[-/.]\d\d(?!\d)){1,2}")
_VERSION = re.compile(r"(?<![a-z])(?:v|version|rev|revision) ?(\d{1,2})(?!\d)")
_RELEASE = re.compile(r"\b(?:released?|published|updated?|publie|paru|a jour|stand)\b(.{0,40})")
_STAGES = {
    word: stage
    for stage, words in (
        (-1, "old previou provisional preliminary prelim provisoire draft original flash"),
        (1, "new revised rev revision revise corrected correction corrige update updated final"),
        (1, "definitif amended latest"),
    )
    for word in words.split()
}
_NEUTRAL = frozenset(
    re.split(" ", "table tableau tab fig figure sheet feuil data edition release version v to a")
)


@dataclass(frozen=True)
class Name:
    """One text that names a table, without its dates and stage."""

    words: frozenset[str]
    numbers: tuple[str, ...]
    dates: frozenset[Moment]
    stage: int  # below zero for "provisional", above for "revised" or "v2"


@dataclass(frozen=True)
class Caption:
    """The texts that name a table, and the date of its release."""

    title: Name
    sheet: Name
    address: Name
    released: Moment | None  # from a note

    @property
    def names(self) -> tuple[Name, Name, Name]:
        return self.title, self.sheet, self.address

    def redated(self, other: Caption) -> bool:
        both = zip(self.names, other.names, strict=True)
        return any(a.dates and b.dates and a.dates != b.dates for a, b in both)


def caption_of(relation: Relation, url: str) -> Caption:
    parts = urlsplit(url)
    paths = (unquote(parts.path), relation.member or "", unquote(parts.query))
    address = " ".join(_EXTENSION.sub("", fold(path)) for path in paths)
    notes = (_RELEASE.search(fold(note["text"])) for note in relation.notes)
    released = [date for note in notes if note for date in _dates(note[1])]
    return Caption(
        _name(relation.title or ""),
        _name(relation.sheet or ""),
        _name(_OPAQUE.sub(" ", address)),
        max(released, default=None),
    )


def _name(text: str) -> Name:
    plain = fold(text).replace("_", " ")
    plain = _PACKED.sub(lambda found: " " + "-".join(filter(None, found.groups())) + " ", plain)
    plain = re.sub(r"(?<=[a-z]{2})(?=(?:19|20)\d\d(?!\d))", " ", plain)
    dates, version = _dates(plain), _VERSION.search(plain)
    words = loose_words(_NUMERIC_DATE.sub(" ", _VERSION.sub(" ", plain)))
    words = [word for word in words if word not in _NEUTRAL and not (dates and is_date_word(word))]
    return Name(
        frozenset(word for word in words if not word[0].isdigit() and word not in _STAGES),
        tuple(word for word in words if word[0].isdigit()),
        frozenset(dates),
        int(version[1]) if version else sum(_STAGES.get(word, 0) for word in words),
    )


def _dates(plain: str) -> list[Moment]:
    periods = [str(period) for period in find_periods(plain)[0] if period.year]
    return [end_of(period) for period in periods or _YEAR.findall(plain)]


def end_of(period: str) -> Moment:
    """Return when a normalised period ends, for ordering."""
    if not (found := re.match(r"(\d{4})(?:/(\d+))?(?:-([QSW]?)(\d+)(?:-(\d+))?)?", period)):
        return 0, 0, 0
    year, last, kind, part, day = found.groups()
    if last:
        return (int(last) if len(last) == 4 else int(year) + 1), 12, 31
    if kind == "W":
        month, week = divmod(int(part) * 7, 31)
        return int(year), month + 1, week
    return int(year), int(part or 12) * {"Q": 3, "S": 6}.get(kind, 1), int(day or 31)
