"""Join a label that was typed over several cells."""

from __future__ import annotations

import re
from collections.abc import Sequence
from itertools import pairwise

from warehouse_crawler.language import Language
from warehouse_crawler.language.words import UNSPACED, plain
from warehouse_crawler.tables.context import Context
from warehouse_crawler.tables.labels import Label, read_label
from warehouse_crawler.tables.paths.entries import Entry

_UNFINISHED = r"(?:<labels.unfinished>|[-,&/])$"
_RANGE_SIGN = re.compile(r"[-–—~〜～|｜]")
_MOSTLY = 0.7  # of a table's rows


def is_unfinished(text: str, language: Language) -> bool:
    """Whether a text ends in a small word, a hyphen or an open bracket."""
    if text.count("(") > text.count(")"):
        return True
    # A capital at the end, as in "Group A", is no small word.
    return bool(language.pattern(_UNFINISHED).search(plain(text))) and not text[-1].isupper()


def is_unspaced(letter: str) -> bool:
    """Whether a letter is of a script that is written without spaces."""
    return letter.isalpha() and plain(letter) >= UNSPACED[0]


def _ends_word(text: str, language: Language) -> bool:
    """Whether a text opens with the last syllable of a word, as "ment rate" does."""
    return language.equals("labels.endings", plain(text).split()[0])


def joined(parts: Sequence[Label], context: Context, hint: str = "") -> Label:
    text = ""
    for part in parts:
        more = "-" if _RANGE_SIGN.fullmatch(part.text) else part.text
        if text.endswith("-") and more[:1].islower() and _ends_word(more, context.language):
            text = text[:-1] + more
            continue
        unspaced = is_unspaced(text[-1:]) or is_unspaced(more[:1])
        text += more if not text or text.endswith("-") or more == "-" or unspaced else f" {more}"
    whole = read_label(text, context, hint)
    marks = (*(mark for part in parts for mark in part.marks), *whole.marks)
    return whole._replace(marks=marks, line=parts[0].line, name=parts[0].name)


def _join_range(entry: Entry, context: Context) -> None:
    """Join a class that has a cell for each of its parts: ``15``, ``-``, ``19``."""
    labels = entry.labels
    for at in range(1, len(labels) - 1):
        low, sign, high = (label.text for label in labels[at - 1 : at + 2])
        is_word = low.isdecimal() and high.isdecimal() and sign.islower() and len(low) <= len(high)
        if is_word or (low[-1:].isdigit() and high[:1].isdigit() and _RANGE_SIGN.fullmatch(sign)):
            labels[at - 1 : at + 2] = [joined(labels[at - 1 : at + 2], context)]
            entry.is_joined, entry.code = True, ""
            return


def unwrapped(entries: list[Entry], context: Context) -> list[Entry]:
    """Join each row that holds only a line of a label to the row that has the figures."""
    firsts = [b for a, b in pairwise(entries) if a.has_data] + entries[:1]
    capitals = sum(not _starts_small(entry) for entry in firsts) > _MOSTLY * len(firsts)
    translated = _are_translated(entries)
    kept: list[Entry] = []
    for at, entry in enumerate(entries):
        _join_range(entry, context)
        last, after = kept[-1] if kept else None, next(iter(entries[at + 1 : at + 2]), None)
        if last is None or not _may_join(last, entry):
            kept.append(entry)
        elif translated and last.has_data:
            last.labels, last.is_joined = [*last.labels, *entry.labels], True
        elif _goes_on(last, entry, after, capitals, context.language):
            whole = joined([last.labels[-1], entry.labels[0]], context)
            last.labels, last.is_joined = [*last.labels[:-1], whole, *entry.labels[1:]], True
            if entry.has_data:
                last.row, last.has_data = entry.row, True
        else:
            kept.append(entry)
    return kept


def _starts_small(entry: Entry) -> bool:
    return bool(entry.labels) and entry.labels[-1].text[:1].islower()


def _may_join(upper: Entry, lower: Entry) -> bool:
    if (upper.has_data and lower.has_data) or lower.after_gap or upper.is_band or lower.is_band:
        return False
    if not (upper.labels and lower.labels) or upper.inherited != lower.inherited:
        return False
    return upper.labels[-1].line == lower.labels[0].line


def _goes_on(
    upper: Entry, lower: Entry, after: Entry | None, capitals: bool, language: Language
) -> bool:
    first, second = upper.labels[-1].text, lower.labels[0]
    if first.endswith(":") or second.aggregate == "of which" or upper.emphasis != lower.emphasis:
        return False
    unfinished, small = is_unfinished(first, language), second.text[:1].islower()
    if not lower.has_data:
        # "by age:" opens a section, and so does a line that has indented rows under it.
        has_rows = after is not None and after.level > lower.level
        opens = second.text.endswith(":") or (has_rows and not (after and after.after_gap))
        if upper.has_data:
            return unfinished or (small and capitals and not opens and lower.level >= upper.level)
        return unfinished and (small or lower.level == upper.level)
    # "Employed in" may be completed by each of several rows.
    sibling = after if after and after.has_data and after.rank == lower.rank else None
    if sibling and (lower.level > upper.level or _starts_small(sibling) == small):
        return first.endswith("-") and first[-2:-1].isalpha() and small and not capitals
    return unfinished or (small and capitals and lower.level >= upper.level)


def _are_translated(entries: list[Entry]) -> bool:
    """Whether the line under each row with figures only says its label in another language."""
    records = [at for at, entry in enumerate(entries) if entry.has_data]
    lines = [
        entries[at + 1]
        for at in records
        if at + 1 < len(entries) and _may_join(entries[at], entries[at + 1])
    ]
    names = {entries[at].name for at in records}
    is_varied = len(names) > _MOSTLY * len(records)  # not one "Total" under each of many headings
    opens = bool(records) and (not records[0] or not entries[-1].has_data)
    return opens and is_varied and len(lines) > max(2, _MOSTLY * len(records))
