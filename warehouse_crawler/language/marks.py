"""Footnote marks: on labels, and at the start of the notes that explain them."""

from __future__ import annotations

import re
from collections.abc import Container

from warehouse_crawler.core.text import squeeze
from warehouse_crawler.language.superscripts import RAISED, level_text
from warehouse_crawler.language.vocabulary import ANY
from warehouse_crawler.language.words import plain

_LONGEST_LABEL = 2000  # characters; a longer text is prose, and keeps its marks
# Raised, but part of the word: m², 1ᵉʳ, XXᵉ, 2ⁿᵈ, n°.
_NO_MARK = re.compile(
    r"(?:(?<=\b[kcdh]m)|(?<=\bm)|(?<=\bft)|(?<=\bR))[²³]|(?<=\b10)[³⁶⁹]"
    r"|(?:(?<=\b\d)|(?<=\b\d\d)|(?<=[IVX]))(?:ᵉʳ?ᵉ?(?:ᵐᵉ)?|ʳᵉ|ˢᵗ|ⁿᵈᵉ?|ʳᵈ|ᵗʰ)|(?<=\b[Nn])ᵒ"
)
_RAISED_RUN = re.compile(rf"[{RAISED}](?:[,/ ]{{0,2}}[{RAISED}])*(?:/(?!\w))?")
_SYMBOLS = re.compile(r"(?<=\S) ?\(?(\*{1,4}|[†‡]{1,2}|※\d?)\)?(?=$| [(\[]|[,:)])")
_TRAILING = re.compile(
    r"""(?:[(\[（] \ ? (?P<a>(?:\d\d?|[A-Za-z]{1,2}|[^\W\d]{3,5}\.?)
        (?:,\ ?\w\w?)*) \ ? [)\]）]
    | \[(?P<word>[^\W\d]{4,9})\ (?P<b>\d\d?)\]
    | [\\/](?P<c>\d\d?(?:,\d\d?)*)[\\/] | (?<!\S)(?P<d>\d\d?|[a-z])[/)]
    | (?<=[12]\d{3})\ ?(?P<e>[pre]|sd) | (?<=[a-z]{3}[a-z)])(?P<f>\d)),?$""",
    re.VERBOSE,
)
_LEADERS = re.compile(r"^\.+(?=[^\W\d])|(?: ?[.…]){2,}$| ?…$")
_NOTE_MARK = re.compile(
    rf"""(?: [(\[（]\ ?(?:[\u4e00-\u9fff]|[^\W\d]{4}\ (?=\d))?
        (?P<a>\d\d?|[A-Za-z]{{1,2}}|[*†‡]{{1,4}})\ ?[)\]）]
    | (?P<b>\*{{1,4}}|[†‡]{{1,2}}|※\d?) | (?P<c>[{RAISED}]{{1,4}})/? | [\\/](?P<d>\d\d?)[\\/]
    | (?P<e>\d\d?|[a-z])(?:[/)]|\.(?!\d)|\ ?[:=]|\ (?=[A-ZÀ-Ý])) | (?P<f>\d\d?)(?=[A-Z][a-z])
    ) \ ?[:=–-]?\ ?(?=\S)""",
    re.VERBOSE,
)


def split_marks(text: str, explained: Container[str] = ()) -> tuple[str, tuple[str, ...]]:
    """Part a label from its marks: ``2023 (p)`` gives ``2023`` and ``p``.

    What could belong to the label, as in ``Vitamin (a)``, is a mark only if a note explains it.
    """
    label = squeeze(text)
    if len(label) > _LONGEST_LABEL:
        return label, ()
    if label.startswith(".") or label.endswith((".", "…")):
        label = _LEADERS.sub("", label) or label
    marks: list[str] = []
    if not label.isascii():
        label = _RAISED_RUN.sub(lambda found: _take_raised(found, marks), label)
    if any(symbol in label for symbol in "*†‡※"):
        marks += _SYMBOLS.findall(label)
        label = _SYMBOLS.sub("", label)
    label = squeeze(label)
    while (found := _TRAILING.search(label, max(0, len(label) - 16))) and found.start():
        keys = re.split(", ?", found[found.lastgroup or 0])
        rest = label[: found.start()].rstrip()
        dated = re.search(r"[12]\d{3}\b", rest[-10:]) and ANY.equals(
            "numbers.status", plain(keys[0])
        )
        named = found["b"] and ANY.equals("notes.note", plain(found["word"]))
        if not (dated or named or found["c"] or all(key in explained for key in keys)):
            break
        label, marks = rest, keys + marks
    return (label, tuple(marks)) if label else (squeeze(text), ())


def _take_raised(found: re.Match[str], marks: list[str]) -> str:
    word = _NO_MARK.match(found.string, found.start())
    if word and word.end() == found.end():
        return found[0]
    marks += re.findall(r"\d+|[A-Za-z]+", level_text(found[0]))
    return ""


def note_mark(text: str) -> str | None:
    """Return the mark that a footnote starts with: ``1`` for ``(1) Provisional``."""
    found = _NOTE_MARK.match(text)
    return level_text(next(filter(None, found.groups()))).strip("()") if found else None


def without_mark(footnote: str) -> str:
    """Return what a footnote says: ``Provisional`` for ``(1) Provisional``."""
    found = _NOTE_MARK.match(footnote)
    return footnote[found.end(found.lastindex or 0) :].lstrip(")]/\\.:= ") if found else footnote
