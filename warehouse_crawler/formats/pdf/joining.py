"""Join the parts of a table that runs over several pages."""

from __future__ import annotations

import re

from warehouse_crawler.formats.pdf.cells import Printed
from warehouse_crawler.formats.pdf.lines import is_value
from warehouse_crawler.formats.pdf.prose import is_caption
from warehouse_crawler.language import ANY, words

_CONTINUED = r"[(\[]?(?:<notes.continued_at> [\w ]+|<notes.continued>)[)\]]?\.?"
_BRACKETS = re.compile(r"\s*[(（][^()（）]*[)）]")
_BREAK = re.compile(r"[\s,:—–-]+|^|(?=\[)")
_TABLE_NUMBER = re.compile(r"\D{1,24}\d[\w.-]*?(?=\W*(?:\s|$))")


def without_continued(text: str) -> str:
    """Drop "(continued)" anywhere in a caption, and "continued from page 3" at its end."""
    if not ANY.has("notes.continued", words.plain(text)):
        return text

    def says_so(part: str) -> bool:
        return ANY.pattern(_CONTINUED).fullmatch(words.plain(part)) is not None

    text = _BRACKETS.sub(lambda found: "" if says_so(found[0]) else found[0], text)
    cuts = (each.start() for each in _BREAK.finditer(text) if says_so(text[each.end() :]))
    return text[: next(cuts, None)]


def title_of(table: Printed) -> str:
    return " ".join(note["text"] for note in table.notes if note["kind"] == "title")


def continues(parts: list[Printed], table: Printed) -> bool:
    """Whether the first table of a page is more rows of the last one of the page before."""
    first, last = parts[0], parts[-1]
    if table.page != last.page + 1 or len(table.columns) != len(last.columns):
        return False
    own, titled = title_of(table), title_of(first)
    said = without_continued(own) != own
    if not said and not (last.closes_page and table.opens_page):
        return False
    if not said and own and not _same_title(own, titled):
        return False
    if said and _number(own) and _number(titled) and _number(own) != _number(titled):
        return False
    if repeats_header(first, table):
        return (said and _same_title(own, titled)) or not _repeats_labels(last, table)
    return not has_header(table, last) and _lines_up(last, table)


def _number(title: str) -> str | None:
    found = _TABLE_NUMBER.match(words.plain(title)) if is_caption(title) else None
    return found[0] if found else None


def _same_title(own: str, other: str) -> bool:
    own, other = (re.sub(r"\W", "", words.plain(without_continued(each))) for each in (own, other))
    return other.startswith(own)


def _headings(table: Printed) -> list[tuple[int, str]]:
    return sorted((piece.first, "".join(words.plain(piece.text).split())) for piece in table.header)


def repeats_header(first: Printed, table: Printed) -> bool:
    return bool(table.depth) and _headings(first) == _headings(table)


def has_header(table: Printed, before: Printed) -> bool:
    """In a table of words, the first row of a page may have been taken for one."""
    if not table.depth:
        return False
    if any(is_value(piece.text) for piece in before.body if piece.first):
        return True
    return table.depth > 1 or all(piece.phrases[0].bold for piece in table.header)


def _repeats_labels(last: Printed, table: Printed) -> bool:
    """The same rows under the same header are another table, such as another region's."""
    before, own = ([p.text for p in each.body if not p.first][:5] for each in (last, table))
    return len(set(own)) > 2 and before == own


def _lines_up(last: Printed, table: Printed) -> bool:
    """Whether the columns stand in the same places, but for the margins of facing pages."""
    ours, theirs = table.columns, last.columns
    shifts = (0, ours.box.left - theirs.box.left, ours.box.right - theirs.box.right)
    return any(
        all(
            min(ours.rights[col] - shift, theirs.rights[col])
            > max(ours.lefts[col] - shift, theirs.lefts[col])
            for col in range(len(ours))
        )
        for shift in shifts
    )
