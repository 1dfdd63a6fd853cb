"""Leave out the labels that only number lines and columns: they change between editions."""

from __future__ import annotations

import re
from collections import Counter, defaultdict
from collections.abc import Sequence
from itertools import pairwise

from warehouse_crawler.language import Language
from warehouse_crawler.language.words import name_words
from warehouse_crawler.tables.labels import Label

_IN_STEP = 0.9  # of the numbers of a line; a few may be mistyped
_FEW = 6  # periods; so few may each have a number of their own by chance
_COUNTER = re.compile(r"([A-Za-z]?)(\d{1,4})(?:\.0+)?")
_WORD = re.compile(r"[^\W\d]{3}")  # longer than the mark of a footnote
_SYMBOL = re.compile(r"[^\W\d](?: [^\W\d])?")  # "q x"

Path = Sequence[Label]


def without_keys(paths: Sequence[Path], language: Language) -> Sequence[Path]:
    """Return the paths without their numbers, except where nothing else tells them apart."""
    lines: dict[int, list[Label]] = defaultdict(list)
    for path in paths:
        for line, label in {each.line: each for each in path if each.text}.items():
            lines[line].append(label)
    keys = {line for line, labels in lines.items() if _are_keys(labels, language)}
    keys |= _numbering_periods(paths)
    if not keys:
        return paths
    bare = [[label for label in path if label.line not in keys] for path in paths]
    texts = [tuple(label.text for label in path) for path in bare]
    counts = Counter(texts)
    if len(counts) <= len(paths) / 2:
        return paths
    return [b if b and counts[t] == 1 else p for p, b, t in zip(paths, bare, texts, strict=True)]


def _numbering_periods(paths: Sequence[Path]) -> set[int]:
    """Return the lines that have another whole number for each period, as a key for sorting has."""
    pairs: dict[int, set[tuple[object, str]]] = defaultdict(set)
    for path in paths:
        when = tuple(label.period for label in path if label.only_period)
        for label in path if when else ():
            if label.text and not label.only_period:
                pairs[label.line].add((when, label.text))
    return {
        line
        for line, found in pairs.items()
        if all(text.isdecimal() for _, text in found)
        if _FEW < len(found) == len(dict(found)) == len({text for _, text in found})
    }


def _are_keys(labels: Sequence[Label], language: Language) -> bool:
    """Whether the labels of a line only number its rows or columns, or give symbols or marks."""
    texts = [each.text for each in labels]
    numbers = [int(found[2]) for found in map(_COUNTER.fullmatch, texts) if found]
    if name := name_words(labels[0].name):
        if language.equals("columns.note", name):
            return not any(map(_WORD.search, texts))
        return language.equals("columns.row", name) and len(numbers) == len(texts)
    if len(numbers) < len(texts):
        return all(map(_SYMBOL.fullmatch, texts)) and any(" " in text for text in texts)
    steps = sum(b in (1, a + 1) for a, b in pairwise(numbers))
    counts = len(numbers) > 2 and steps >= _IN_STEP * (len(numbers) - 1)
    return counts and (numbers[0] == 1 or texts[0][0].isalpha())
