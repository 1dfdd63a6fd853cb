"""Tell running text, captions and notes from the words of a table."""

from __future__ import annotations

import re
from bisect import bisect_left, bisect_right
from collections.abc import Iterator
from itertools import groupby, pairwise

from warehouse_crawler.formats.pdf.geometry import SAME_SIZE, SIMILAR_SIZE, Box, around
from warehouse_crawler.formats.pdf.lines import Line, Phrase, is_value, levels
from warehouse_crawler.language import ANY, words
from warehouse_crawler.language.notes import NOTE, SCOPE, SOURCE, TITLE

_NUMBERED = re.compile(r"\W*(?:[a-z]{0,4}[-. ]?\d|[ivx]+\b|[a-z]\b)|\s*:")
_OPENING = 60  # characters, which hold the word and number that start a caption or a note
_LABELLED = re.compile(r"[^:]{0,25}:|\w+\.\s")
_IDEOGRAPHS = re.compile("[\u3040-\u9fff\uac00-\ud7af]")

_LONG_WORDS = 4  # a line of prose has at least so many; most cells have fewer
_LONG_IDEOGRAPHS = 14  # the same for scripts that leave no spaces between words
_FEW_SHORT_LINES = 3  # so many may just end paragraphs; more in a row run beside something
_SAME_LEVEL = 0.5  # points: a figure that is set in a label's row is no further off its line
_FEWEST_GAPS = 3  # fewer may be equal by chance, in a line that is not justified


def is_caption(text: str) -> bool:
    """Whether a text starts like "Table 3" or "Figure A.1"."""
    plain = words.plain(text[:_OPENING])
    found = ANY.pattern(TITLE).match(plain)
    if not found or ANY.starts("notes.panel", plain):
        return False
    return (
        not plain[0].isascii()
        or (text[: found.end()].isupper() and plain[found.end() :].startswith("."))
        or bool(_NUMBERED.match(plain, found.end()))
    )


def is_figure_caption(text: str) -> bool:
    return is_caption(text) and ANY.starts("notes.figure", words.plain(text[:_OPENING]))


def is_note(text: str) -> bool:
    """Whether a text starts like "Source:" or "Note:"."""
    plain = words.plain(text[:_OPENING])
    named = ANY.pattern(f"{SOURCE}|{NOTE}|{SCOPE}").match(plain)
    return bool(named and _LABELLED.match(plain))


def _is_long(phrase: Phrase) -> bool:
    if len(phrase.words) >= _LONG_WORDS:
        return phrase.width > 9 * phrase.size
    return len(_IDEOGRAPHS.findall(phrase.text)) >= _LONG_IDEOGRAPHS


def paragraphs(phrases: list[Phrase], page: Box) -> list[list[Phrase]]:
    """Return the blocks of running text."""
    phrases = sorted(phrases, key=lambda phrase: phrase.y)
    ys = [phrase.y for phrase in phrases]
    found = []
    stacks = _stacks([phrase for phrase in phrases if _is_long(phrase)])
    for stack in (part for whole in stacks for part in _by_measure(whole)):
        box, size = around(stack), stack[0].size
        if not _runs_on(stack, box, page):
            continue
        reach = box.grown(size, 1.3 * size)
        near = phrases[bisect_left(ys, reach.top) : bisect_right(ys, reach.bottom)]
        inside = [each for each in near if reach.left < each.left and each.right < reach.right]
        block = []
        for level in levels(inside):
            if any(after.left - before.right > 2.5 * size for before, after in pairwise(level)):
                continue  # a table's header, set close under the text
            last_line = level[0].y > box.bottom and level[0].left < box.left + 2 * size
            if box.holds(level[0]) or (last_line and len(level) == 1 and _ends(stack, level[0])):
                block += level
        if block and not _labels_rows(stack, near):
            found.append(block)
    return found


def _ends(stack: list[Phrase], phrase: Phrase) -> bool:
    return abs(phrase.size - stack[-1].size) < SAME_SIZE and not stack[-1].text.endswith((".", ":"))


def _stacks(phrases: list[Phrase]) -> Iterator[list[Phrase]]:
    """Group long phrases that follow each other down the page, from one margin."""
    open_: list[list[Phrase]] = []
    for phrase in phrases:
        yield from (stack for stack in open_ if phrase.y - stack[-1].y > 2.6 * stack[-1].size)
        open_ = [stack for stack in open_ if phrase.y - stack[-1].y <= 2.6 * stack[-1].size]
        for stack in open_:
            last = stack[-1]
            if (
                abs(last.left - phrase.left) < 3 * last.size
                and abs(last.size - phrase.size) < SIMILAR_SIZE
            ):
                stack.append(phrase)
                break
        else:
            open_.append([phrase])
    yield from open_


def _by_measure(stack: list[Phrase]) -> Iterator[list[Phrase]]:
    """Set apart the lines that were shortened to run beside a table or a picture."""
    width = around(stack).width
    rest: list[Phrase] = []
    for short, group in groupby(stack, lambda phrase: phrase.width < 0.7 * width):
        lines = list(group)
        if short and len(lines) > _FEW_SHORT_LINES:
            yield from filter(None, (rest, lines))
            rest = []
        else:
            rest += lines
    if rest:
        yield rest


def _runs_on(stack: list[Phrase], box: Box, page: Box) -> bool:
    """Whether most lines are full, and go on in the next one."""
    flowing = sum(
        upper.right > box.right - 0.2 * box.width
        and (lower.text[0].islower() or bool(_IDEOGRAPHS.match(lower.text)))
        for upper, lower in pairwise(stack)
    )
    needed = 1 if box.width > 0.55 * page.width else 3
    return flowing >= needed and flowing >= 0.4 * (len(stack) - 1)


def _labels_rows(stack: list[Phrase], near: list[Phrase]) -> bool:
    """Whether these are long labels: figures stand beside them, with no other label between."""
    figures = others = 0
    for phrase in stack:
        beside = [p for p in near if p.left > phrase.right and abs(p.y - phrase.y) < p.size / 2]
        if beside:
            first = min(beside, key=lambda each: each.left)
            figures += is_value(first.text) and abs(first.y - phrase.y) < _SAME_LEVEL
            others += not is_value(first.text)
    return figures > others and figures >= len(stack) / 4


def is_justified(line: Line) -> bool:
    """Whether a line's gaps are only spaces that were stretched to fill the measure."""
    every = [word for phrase in line.phrases for word in phrase.words]
    gaps = [after.left - before.right for before, after in pairwise(every)]
    if len(gaps) < _FEWEST_GAPS or sum(is_value(word.text) for word in every) > len(every) / 3:
        return False
    return max(gaps) < 1.6 * line.size and max(gaps) - min(gaps) < 0.25 * line.size
