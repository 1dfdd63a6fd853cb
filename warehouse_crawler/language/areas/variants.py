"""Recognise the names that a line writes in a way of its own: in capitals, cut short or longer."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Container, Sequence, Set
from typing import TypeVar

from warehouse_crawler.language.areas.gazetteer import (
    area_of,
    country_of,
    regions_of,
)
from warehouse_crawler.language.areas.labels import CODE, read_label
from warehouse_crawler.language.areas.lines import RUN, Entry, Line, level_of
from warehouse_crawler.language.areas.names import (
    are_alike,
    is_direction,
    split_kind,
    words_of,
)
from warehouse_crawler.language.areas.spellings import abbreviations, misspelt
from warehouse_crawler.language.vocabulary import ANY
from warehouse_crawler.language.words import plain

NEARLY_ALL = 0.8  # where this share of a line is listed, the rest are taken for places too
_CUT_SHORT = re.compile(r"(?:[A-Z][^\W\d_A-Z]{0,5}\. ?){1,3}")
_Key = TypeVar("_Key")


def uncapitalised(labels: Sequence[str]) -> Sequence[str]:
    """Among names in capitals, a short one such as ``LENS`` is no code."""
    distinct = set(labels)
    short = {text for text in distinct if text.isalpha() and CODE.fullmatch(text)}
    names = sum(text.isupper() and len(text) > 2 and not CODE.fullmatch(text) for text in distinct)
    if not short or names <= len(distinct) / 2:
        return labels
    short -= abbreviations().keys()
    return [text.title() if text in short else text for text in labels]


def written_out(labels: Sequence[str], hint: str) -> Sequence[str]:
    """Write out "Que." and "Ont.", if they are regions of a country that the line points to."""
    short = {t for t in {*labels} if _CUT_SHORT.fullmatch(t) and not read_label(t, ()).whole}
    if len(short) < 2:
        return labels
    named = {code for text in {*labels} for code in read_label(text, ()).whole}
    votes = Counter(country_of(code) for code in sorted(named))
    for country in filter(None, (hint, *(each for each, _ in votes.most_common(RUN)))):
        meant = {t: code for t in short if t[-3:-1].islower() and (code := misspelt(t, country))}
        if votes[country] + len(meant) >= RUN:
            lacking = {*regions_of(country)} - named
            coded = ((t, code) for t in short for code in abbreviations().get(t[:-1].upper(), ()))
            meant |= {text: code for text, code in coded if code in lacking}  # "Mo."
            meant |= _contracted(short - {*meant}, lacking - {*meant.values()})
        names = {text: area.name for text, code in meant.items() if (area := area_of(code))}
        if len(names) >= NEARLY_ALL * len(short):
            return [names.get(text, text) for text in labels]
    return labels


def _contracted(texts: Set[str], regions: Set[str]) -> dict[str, str]:
    """Pair "Fla." and "N.W.T." with the one region whose name has their letters in that order."""
    names = {id: " ".join(words_of(area.name)) for id in regions if (area := area_of(id))}
    pairs = []
    for text in texts:
        *first, last = re.findall("[a-z]+", plain(text)) or [""]
        letters = "".join(first) + last
        # One word is cut off or keeps its last letter. The last of several starts the last word.
        shape = f"{letters}.*|{'.*'.join(letters)}"
        shape = f"{'.*'.join(''.join(first))}.* {'[a-z]*'.join(last)}[a-z]*" if first else shape
        pairs += [(text, id) for id in names if letters[2:] and re.fullmatch(shape, names[id])]
    return _one_to_one(pairs)


def _one_to_one(pairs: Sequence[tuple[_Key, str]]) -> dict[_Key, str]:
    times = Counter(each for pair in pairs for each in pair)
    return {key: id for key, id in pairs if times[key] == times[id] == 1}


def variants(line: Line, claimed: Container[str]) -> dict[Entry, str]:
    """Find the few regions that a line of nearly all of them writes in a way of its own."""
    if not (line.home and line.share >= NEARLY_ALL):
        return {}
    level = line.levels.most_common(1)[0][0]
    every = [each for each in regions_of(line.home) if level_of(each) == level]
    lacking = [area for each in every if each not in claimed and (area := area_of(each))]
    if len(lacking) > (1 - NEARLY_ALL) * len(every):
        return {}
    pairs = [
        (entry, area.id)
        for entry in line.entries
        if not (line.choices[entry] or entry.label.holders or entry.label.kind == "town")
        for area in lacking
        if _is_variant(entry.label.name, split_kind(area.name)[0])
    ]
    return _one_to_one(pairs)


def _is_variant(label: str, name: str) -> bool:
    """Whether a label has more words than a name or fewer, or spells it otherwise."""
    ours, theirs = ({word.removesuffix("s") for word in words_of(t)} for t in (label, name))
    if ANY.has("places.without", plain(label)) or any(map(is_direction, ours ^ theirs)):
        return False
    return bool(ours) and (ours < theirs or theirs < ours or are_alike(label, name))
