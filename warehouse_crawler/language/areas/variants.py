"""Recognise the names that a line writes in a way of its own: in capitals, cut short or longer."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Container, Sequence

from warehouse_crawler.language.areas.gazetteer import (
    area_of,
    country_of,
    regions_of,
)
from warehouse_crawler.language.areas.labels import CODE, read_label
from warehouse_crawler.language.areas.lines import Entry, Line, level_of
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
_CUT_SHORT = re.compile(r"[A-Z][^\W\dA-Z]{2,5}\.")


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
    short = {text for text in labels if _CUT_SHORT.fullmatch(text)}
    if len(short) < 2:
        return labels
    named = {country_of(code) for text in {*labels} for code in read_label(text, ()).whole}
    for country in filter(None, (hint, *sorted(named))):
        meant = {text: area.name for text in short if (area := area_of(misspelt(text, country)))}
        if len(meant) >= NEARLY_ALL * len(short):
            return [meant.get(text, text) for text in labels]
    return labels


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
    times = Counter(each for pair in pairs for each in pair)
    return {entry: id for entry, id in pairs if times[entry] == times[id] == 1}


def _is_variant(label: str, name: str) -> bool:
    """Whether a label has more words than a name or fewer, or spells it otherwise."""
    ours, theirs = ({word.removesuffix("s") for word in words_of(t)} for t in (label, name))
    if ANY.has("places.without", plain(label)) or any(map(is_direction, ours ^ theirs)):
        return False
    return bool(ours) and (ours < theirs or theirs < ours or are_alike(label, name))
