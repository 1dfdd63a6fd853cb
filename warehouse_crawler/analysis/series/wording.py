"""What a run's labels say, in the forms that last from one edition to the next."""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Container, Iterable, Sequence
from difflib import SequenceMatcher
from functools import cache, lru_cache
from typing import NamedTuple

from warehouse_crawler.analysis.observations import Run
from warehouse_crawler.language.editions import (
    changes_scope,
    loose_words,
    plain_unit,
    spelling,
    undated,
    years_in,
)
from warehouse_crawler.language.stems import singular
from warehouse_crawler.language.vocabulary import ANY

RESPELT = 0.8  # the likeness from which other words are the same ones, spelt in another way
_CODE = re.compile(r"[A-Z]{1,4}[._-]?\d{2}[A-Z\d._]*")
_WORD = re.compile(r"[^\W\d_]{2}")
Words = tuple[str, ...]


class Wording(NamedTuple):
    """A run's labels. Whether one was read as the measure or as a dimension is left out."""

    exact: Words  # each label, without case, accents and punctuation
    loose: tuple[Words, ...]  # each label's words, without marks, dates, scales and totals
    leaves: tuple[Words, ...]  # the same, without the headings above them
    words: frozenset[str]  # all those of ``loose``
    unit: str


@cache
def _listed(key: str) -> frozenset[str]:
    return frozenset(singular(word) for word in ANY.phrases(key))


def _dateless(label: str) -> Words:
    """Return a label's loose words, without the 31 of "31 March 2020"."""
    words = loose_words(label)
    kept = undated(label).split() if years_in(label) else words
    return tuple(word for word in words if not word.isdigit() or word in kept)


@lru_cache(maxsize=100_000)
def _path(text: str) -> tuple[Words, tuple[Words, ...]]:
    labels = text.split(" / ")
    loose = map(_dateless, labels)
    idle = _listed("editions.status") | {"total"}
    return (
        tuple(spelling(label) or label for label in labels),
        tuple(words for words in loose if not idle.issuperset(words)),
    )


def wording_of(run: Run, without: Container[str] = ()) -> Wording:
    members = [member for name, member in run.dimensions if name not in without]
    return _wording(run.unit, run.measure, *members)


@lru_cache(maxsize=50_000)  # areas, editions and siblings repeat the same labels
def _wording(unit: str | None, *texts: str | None) -> Wording:
    paths = [_path(text) for text in texts if text]
    labels = {label for _, loose in paths for label in loose}
    return Wording(
        tuple([label for exact, _ in paths for label in exact]),
        tuple(sorted(labels)),
        tuple(sorted({loose[-1] for _, loose in paths if loose})),
        frozenset().union(*labels),
        plain_unit(unit or ""),
    )


@lru_cache(maxsize=100_000)
def is_code(dimension: str, member: str) -> bool:
    """Whether a member is an identifier, by its form or by the name of its dimension."""
    named = not _listed("codelists.code").isdisjoint(loose_words(dimension))
    return " " not in member and (named or bool(_CODE.fullmatch(member)))


def uncoded(run: Run) -> frozenset[Words]:
    """Return a run's loose labels, without its codes."""
    texts = (run.measure or "", *(pair[1] for pair in run.dimensions if not is_code(*pair)))
    return frozenset(label for text in texts if text for label in _path(text)[1])


def is_worded(member: str) -> bool:
    """Whether a member is more than a number or a mark."""
    return bool(_WORD.search(member))


def attributes_of(runs: Sequence[Run]) -> set[str]:
    """Return the dimensions that vary but tell no runs apart, as a rank or a section does.

    Of two that each would do, the one with words, and then with more members, is kept.
    """
    rows = [dict(run.dimensions) for run in runs]
    members: dict[str, list[str]] = defaultdict(list)
    for name, member in (pair for row in rows for pair in row.items()):
        members[name].append(member)

    fixed = [(run.measure, run.area and run.area.id, run.unit, run.frequency) for run in runs]
    repeats = [run.repeat for run in runs]

    def told_apart(names: set[str]) -> int:
        columns = ([row.get(name) for row in rows] for name in names)
        return len(set(zip(fixed, repeats, *columns, strict=True)))

    def worth(name: str) -> tuple[bool, int, str]:
        distinct = set(members[name])
        return 2 * sum(map(is_worded, distinct)) > len(distinct), len(distinct), name

    kept = set(members)
    for name in sorted(members, key=worth):
        varies = len(members[name]) < len(runs) or len(set(members[name])) > 1
        if varies and told_apart(kept - {name}) == len(runs):
            kept.remove(name)
    return members.keys() - kept


def scope_of(text: str) -> set[str]:
    """Return the words by which the sentences of a note say what is covered, or how."""
    sentences = (set(loose_words(each)) for each in text.split(". "))
    return {
        word
        for words in sentences
        if not words.isdisjoint(_listed("editions.scope"))
        for word in words
        if word.isalpha() and changes_scope(word)
    }


def shared_labels(wordings: Iterable[Wording]) -> frozenset[Words]:
    """Return the labels that all the runs of a table have, such as its title."""
    first, *others = [each.loose for each in wordings] or [()]
    return frozenset(first).intersection(*others)


def narrows(words: Iterable[str]) -> bool:
    """Whether a label that gains or loses these words is about something else."""
    return any(map(_narrows, words))


def narrowing(words: frozenset[str]) -> frozenset[str]:
    """Return the words that two texts must share to have any :func:`likeness`."""
    return frozenset(word.lstrip("0") for word in filter(_narrows, words))


@lru_cache(maxsize=50_000)
def _narrows(word: str) -> bool:
    return changes_scope(word) or word in _listed("dimensions.sexes")


@lru_cache(maxsize=50_000)
def _spelt(words: frozenset[str]) -> str:
    return " ".join(sorted(word.lstrip("0") or "0" for word in words))


@lru_cache(maxsize=50_000)
def _is_respelt(gone: str, come: str) -> bool:
    if 2 * min(len(gone), len(come)) / (len(gone) + len(come)) < RESPELT:
        return False
    spelt = SequenceMatcher(None, gone, come, autojunk=False)
    return spelt.quick_ratio() >= RESPELT and spelt.ratio() >= RESPELT


def likeness(a: frozenset[str], b: frozenset[str]) -> float:
    """Score from 0 to 1 whether one text rewords another, by adding words or respelling them.

    A word in the place of another scores 0: that is how a sibling differs.
    """
    gone, come = _spelt(a - b), _spelt(b - a)
    if gone == come:
        return 1.0
    if narrows(a ^ b):
        return 0.0
    if gone and come:
        return RESPELT if _is_respelt(gone[:200], come[:200]) else 0.0
    return len(a & b) / len(a | b)
