"""Recognise the heads of statements and proofs, and tell them from mentions."""

from __future__ import annotations

import re
from collections.abc import Callable
from dataclasses import dataclass
from itertools import pairwise

from warehouse_crawler.extractors.pdf import Span
from warehouse_theorems import words
from warehouse_theorems.flow import SECTION_NUMBER
from warehouse_theorems.measures import ALIGNED, Measures
from warehouse_theorems.rows import Row, is_mathematical

PROOF = "proof"
UNPROVED = ("definition", "remark", "example", "conjecture")  # as a rule
OTHER = "other"  # set like a theorem, but of no kind that is kept

# Some classes put a triangle first, for which its font may give a letter.
_ORNAMENT = r"(?:(?P<ornament>[▶▷►▸IB]) ?)??"
_STATEMENT = re.compile(
    rf"{_ORNAMENT}(?:\(?(?P<swapped>(?:[A-Z]\.)?\d+(?:\.\d+)*)[.)]? ?)?(?=[A-Z])"
    rf"(?:{words.QUALIFIER} )?(?P<word>{words.HEAD})(?: ?(?P<number>{words.NUMBER}))?"
)
_PROOF = re.compile(rf"{_ORNAMENT}(?=[A-Z])(?P<word>{words.PROOF})")
_COUNT = re.compile(r" \d+(?:\.\d+)*")  # of proofs that are set as one more kind of theorem
_GOES_ON = re.compile(rf" {words.PROOF_GOES_ON}")
_STOP = re.compile(r" ?(?:[.:](?: ?[–—]| -)?|[–—]|-(?= ))")
_END_OF_TITLE = re.compile(rf"{words.MENTION}|(?P<stop>[.:](?= |$)(?: ?[–—])?)")
_LEADERS = re.compile(r"(?:\. ?){5}")
_RUNS_ON = re.compile(r"(?:[A-Za-z]{2}|\b[Aa]|[,;(\[–—-])$")  # a mention never follows a formula
_BRACKETS = {"(": ")", "[": "]"}
_HEAD_LINES = 3  # over which a name may run


@dataclass
class Head:
    """The words that open a statement or a proof."""

    at: int  # its line's index
    kind: str
    length: int  # in characters of its lines, joined by spaces
    number: str | None = None
    name: str | None = None  # of a proof, all that follows its first word
    swapped: bool = False
    section: bool = False  # the title of a section, such as "B.1 Proof of Lemma 2"


def find_heads(rows: list[Row], paper: Measures) -> dict[int, Head]:
    found = (_proof(rows, at, paper) or _statement(rows, at, paper) for at in range(len(rows)))
    heads = [head for head in found if head]
    # "2.1. Example." is a subsection, unless the paper puts its numbers first.
    if sum(head.swapped for head in heads) * 2 < sum(bool(head.number) for head in heads):
        heads = [head for head in heads if not head.swapped]
    # "Proof of Lemma 2" is only a title if a proof with a head of its own comes next.
    for head, following in pairwise(heads):
        if head.kind == following.kind == PROOF and head.name and not following.name:
            bare = head.length >= len(rows[head.at].plain)
            head.section |= bare and not any(r.is_wordy for r in rows[head.at + 1 : following.at])
    return {head.at: head for head in heads}


def _statement(rows: list[Row], at: int, paper: Measures) -> Head | None:
    row = rows[at]
    if not (found := _STATEMENT.match(row.plain)) or _LEADERS.search(row.plain):
        return None
    face = row.span_at(found.start("word"))
    number, end = found["swapped"] or found["number"], found.end()
    if found["number"] and (found["swapped"] or _is_first_word(row, found, face)):
        number, end = found["swapped"], found.end("word")
    text = _joined(rows, at)
    name, end, stopped = _name_and_stop(text, end, lambda at_: _same_face(row, at_, face))
    rest = row.plain[end:].lstrip()
    styled = _is_styled(row, found, paper)
    if not stopped:
        if not styled or rest[:1] in tuple(",;)"):
            return None
        following = row.span_at(len(row.plain) - len(rest))
        if rest and following.font == face.font and not (name and rest[0].isupper()):
            if not (number and face.bold and (title := _bold_title(row, end))):
                return None
            name, end = title.strip(" .:"), end + len(title)
        elif rest[:1].islower() and following.font == paper.font:
            return None
        if not rest and row.heading and (found["swapped"] or not number):
            return None
    if (
        found["swapped"]
        and rest
        and row.heading
        and all(s.font == face.font for s, _ in row.worded)
    ):
        return None
    if not _opens_paragraph(rows, at, paper, face.bold or bool(found["ornament"]), styled):
        return None
    if not number and not styled and not (rest and _is_set_off(row, paper)):
        return None
    # "Examples 3" is a statement, but "Examples" may be the title of any paragraph.
    kind = (words.MENTIONS if found["number"] else words.HEADS).get(found["word"].lower(), OTHER)
    label = kind == OTHER and not number and face.bold and face.italic
    if label and at and paper.slant(rows[at - 1]) == 1:
        return None  # a bold label, which takes its italics from the statement that it is in
    return Head(at, kind, end, number, name, bool(found["swapped"]))


def _name_and_stop(
    text: str, end: int, in_head: Callable[[int], bool]
) -> tuple[str | None, int, bool]:
    """Read what follows the number: a name in brackets, before or after the punctuation."""
    name = None
    if (close := _closing(text, end)) is not None:
        name, end = text[end:close].strip()[1:-1].strip(), close
    if stop := _STOP.match(text, end):
        end = stop.end()
        if not name and in_head(end + 1) and (close := _closing(text, end)) is not None:
            inside = text[end:close].strip()[1:-1]
            if re.search(r"[^\W\divx]{3}", inside):  # no item's label
                name, end = inside, close + text.startswith(".", close)
    return name, end, bool(stop)


def _proof(rows: list[Row], at: int, paper: Measures) -> Head | None:
    row = rows[at]
    number = SECTION_NUMBER.match(row.plain) if row.heading else None
    if not (found := _PROOF.match(row.plain, number.end() if number else 0)):
        return None
    face, end = row.span_at(found.start("word")), found.end()
    if row.heading and (number or not row.ends_sentence):
        title = row.text.strip()[end:]
        return Head(at, PROOF, len(row.plain), name=title, section=True) if title else None
    styled, text = _is_styled(row, found, paper), _joined(rows, at)
    if styled and (count := _COUNT.match(text, end)) and _same_face(row, end + 1, face):
        end = count.end()
    if not _opens_paragraph(rows, at, paper, face.bold, styled or bool(_STOP.match(text, end))):
        return None
    if stop := _STOP.match(text, end):
        close = _closing(text, stop.end())
        if close and re.search(words.MENTION, words.folded(text[stop.end() : close])):
            return Head(at, PROOF, close, name=text[stop.end() : close])
        return Head(at, PROOF, stop.end())
    if (close := _closing(text, end)) and (styled or _STOP.match(text, close)):
        stop = _STOP.match(text, close)
        return Head(at, PROOF, stop.end() if stop else close, name=text[end:close])
    if _GOES_ON.match(text, end):
        titles = _END_OF_TITLE.finditer(words.folded(text), end)
        last = next((each.end() for each in titles if each["stop"]), None)
        if styled and not _same_face(row, len(row.plain) - 1, face):
            last = min(last or len(text), _end_of_face(row, end, paper))
        if last is None and styled:
            last = len(row.plain)
        if last and (styled or (_is_set_off(row, paper) and last <= len(row.plain))):
            return Head(at, PROOF, last, name=text[end:last])
    elif styled and (end == len(row.plain) or not _same_face(row, end + 1, face)):
        return Head(at, PROOF, end)
    return None


def _joined(rows: list[Row], at: int) -> str:
    return " ".join(row.text.strip() for row in rows[at : at + _HEAD_LINES])


def _closing(text: str, start: int) -> int | None:
    """Return the end of the brackets that open at *start*."""
    start += text.startswith(" ", start)
    if (opening := text[start : start + 1]) in _BRACKETS:
        depth = 0
        for at in range(start, len(text)):
            depth += (text[at] == opening) - (text[at] == _BRACKETS[opening])
            if not depth:
                return at + 1
    return None


def _same_face(row: Row, position: int, face: Span) -> bool:
    return position < len(row.plain) and row.span_at(position).font == face.font


def _end_of_face(row: Row, start: int, paper: Measures) -> int:
    """Return where the body's type begins again. A number in it may still be the head's."""
    for word in re.compile(r"[A-Za-z]{2,}").finditer(row.plain, start):
        if row.span_at(word.start()).font == paper.font and not re.match(words.MENTION, word[0]):
            return word.start()
    return len(row.plain)


def _bold_title(row: Row, start: int) -> str | None:
    """Return a name without brackets, as in "Theorem 2 Soundness." """
    end = start
    while end < len(row.plain) and (row.plain[end] == " " or row.span_at(end).bold):
        end += 1
    title = row.text.strip()[start:end]
    return title if title.strip()[:1].isupper() else None


def _is_first_word(row: Row, found: re.Match[str], face: Span) -> bool:
    """Whether a letter starts the statement, as in "Definition A group is"."""
    span = row.span_at(found.start("number"))
    return (
        found["number"].isalpha()
        and span.font != face.font
        and (is_mathematical(span) or not _STOP.match(row.plain, found.end()))
    )


def _is_styled(row: Row, found: re.Match[str], paper: Measures) -> bool:
    face = row.span_at(found.start("word"))
    return face.font != paper.font or face.bold or found["word"].isupper()


def _is_set_off(row: Row, paper: Measures) -> bool:
    return row.gap is None or row.gap > ALIGNED or row.indent > ALIGNED


def _opens_paragraph(rows: list[Row], at: int, paper: Measures, bold: bool, styled: bool) -> bool:
    """A mention starts a line only by chance, so the line over it is full and runs on."""
    row = rows[at]
    if not at:
        return True
    above = rows[at - 1]
    if row.gap is not None and row.gap > ALIGNED and (styled or above.slack > ALIGNED):
        return True
    ended = above.heading or bool(above.mark) or not _RUNS_ON.search(above.plain)
    if bold:
        return ended or paper.is_short(above) or row.gap is None
    if styled:
        shifted = row.gap is None or abs(row.indent - above.indent) > ALIGNED
        return paper.is_short(above) or (ended and shifted)
    return (ended or not above.is_wordy) and _is_set_off(row, paper)
