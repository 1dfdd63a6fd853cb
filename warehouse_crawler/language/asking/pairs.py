"""Read the sides of a pair or a list: "deaths in Wales than in England" says "deaths" only once.

The first reading leaves the pieces to a table, which knows its own members. The second is for
figures of two tables, and puts each phrase of the right side in the place of its like on the left.
"""

from __future__ import annotations

import re
from dataclasses import replace
from itertools import groupby
from typing import Literal, NamedTuple

from warehouse_crawler.language.areas import areas_in
from warehouse_crawler.language.asking.drafts import STRUCK, Draft, pattern
from warehouse_crawler.language.asking.subjects import Question
from warehouse_crawler.language.ideas import Term, clash, ideas_in
from warehouse_crawler.language.plans import Subject
from warehouse_crawler.language.vocabulary import language_of, written

Kind = Literal["name", "number", "word", "small"]
_MOST_ITEMS = 12  # of a list; each is set against all the words before it
_SMALL = "<article>|<auxiliary>|<preposition>|<that>|<and>|<relative>"


class Piece(NamedTuple):
    """A word, a set phrase or a name, with the preposition that leads to its phrase."""

    start: int
    end: int
    kind: Kind
    term: Term
    lead: str
    phrase: int  # pieces that follow one another with nothing between them share this


def pieces_of(draft: Draft) -> list[Piece]:
    """Return the pieces of a text that are more than small words."""
    language, text = language_of(draft.code), draft.text.replace(STRUCK, ";")
    places = [(each.start, each.end) for each in areas_in(text, language)]
    names_have_capitals = not written(draft.code)["asking"].get("capital_nouns")
    pieces: list[Piece] = []
    lead, phrase, reached = "", 0, 0
    for term in ideas_in(text, language):
        start, end, plain = term.start, term.end, draft.plain[term.start : term.end]
        place = next((each for each in places if each[0] <= start < each[1]), None)
        is_small = term.weight == "stop" or pattern(draft.code, _SMALL).fullmatch(plain)
        between, reached = text[reached:start], end
        if between.strip(" -"):
            lead, phrase = "", phrase + 1
        if is_small and not place and between != "-":
            is_lead = pattern(draft.code, "<preposition>").fullmatch(plain)
            lead = plain if is_lead else lead if draft[start:end].find("<article>") else ""
            phrase += 1
            continue
        is_name = place or (names_have_capitals and start and term.text.istitle())
        kind: Kind = "name" if is_name else "number" if re.search(r"\d", plain) else "word"
        piece = Piece(start, end, kind, term, lead, phrase)
        if pieces and _goes_on(pieces[-1], piece, draft):
            last = pieces.pop()
            kind, phrase = kind if last.kind == "word" else last.kind, last.phrase
            piece = last._replace(end=end, kind=kind, term=term)
        pieces.append(piece)
    return pieces


def _goes_on(last: Piece, piece: Piece, draft: Draft) -> bool:
    """Whether two pieces are one: "New York", "non-residents", "aged 25 to 44"."""
    between = draft[last.end : piece.start]
    if last.kind == piece.kind == "number":
        return bool(between.find(r"^[- ]*(?:<to>|<and>)?[- ]*$"))
    if {last.kind, piece.kind} == {"number", "word"} and between.text in (" ", "-"):
        word = last if last.kind == "word" else piece
        return between.text == "-" or bool(draft[word.start : word.end].find("^<age>$"))
    return between.text == "-" or (last.kind == piece.kind == "name" and between.text == " ")


def _runs(pieces: list[Piece]) -> list[list[Piece]]:
    return [list(run) for _, run in groupby(pieces, lambda each: (each.phrase, each.kind))]


def _text(draft: Draft, run: list[Piece]) -> str:
    return draft.text[run[0].start : run[-1].end] if run else ""


def _like(run: list[Piece], left: list[Piece]) -> list[Piece]:
    """Find what a run stands against by its kind: another place, number, or an opposite."""
    if run[0].kind == "word":
        alike = [x for x in left if any(clash(x.term, each.term) for each in run)]
    else:
        alike = [x for x in left if x.kind == run[0].kind]
    return sorted(alike, key=lambda each: each.lead == run[0].lead)[-1:]


def _by_position(run: list[Piece], left: list[Piece]) -> list[Piece]:
    """Find what a run stands against by its preposition, or as the first phrase of its kind."""
    is_denial = run[0].term.ideas == {"not"}  # it takes no word's place
    alike = [each for each in _runs(left) if each[0].kind == run[0].kind and not is_denial]
    led = [each for each in alike if run[0].lead and each[0].lead == run[0].lead]
    return led[-1] if led else alike[0][: len(run)] if alike else []


def _filled(left: Draft, right: Draft) -> tuple[str, str]:
    """Make both sides whole. A later phrase with no counterpart belongs to both."""
    new, free = _unsaid(right, left), _unsaid(left, right)
    if pieces_of(right) and not new:  # "youth unemployment in Spain than unemployment"
        names = (_text(left, [each]) for each in free if each.kind == "name")
        return left.text, " ".join((right.text, *names))
    swaps, own, both = [], [], []
    for at, run in enumerate(_runs(new)):
        if other := _like(run, free) or ([] if at else _by_position(run, free)):
            free = [each for each in free if each not in other]
            swaps.append((other[0].start, other[-1].end, _text(right, run[: len(other)])))
            both.append(_text(right, run[len(other) :]))
        elif at:
            both.append(f"{run[0].lead} {_text(right, run)}")
        else:
            own.append(f"{run[0].lead} {_text(right, run)}")
    second = left.text
    for start, end, words in sorted(swaps, reverse=True):
        second = second[:start] + words + second[end:]
    return " ".join((left.text, *both)), " ".join((second, *own, *both))


def _unsaid(draft: Draft, other: Draft) -> list[Piece]:
    said = {other.plain[each.start : each.end] for each in pieces_of(other)}
    return [each for each in pieces_of(draft) if draft.plain[each.start : each.end] not in said]


def read_pair(left: Question, right: Question, start: int = 0) -> list[tuple[Subject, Subject]]:
    """Return the readings of two sides, the likeliest first. One period may serve both.

    Where the question shows at which letter the left side starts, what comes before is shared.
    """
    (one, first), (other, second) = left.parted(), right.parted()
    if second and not first and pieces_of(other) and not second.back:
        first = second
    stem, own = one[:start].text, one[start:]
    if not pieces_of(own) and pieces_of(other):
        return []

    def subjects(a: str, b: str, instead: bool = False) -> tuple[Subject, Subject]:
        a, b = (Draft.of(f"{stem} {each}", one.code).words for each in (a, b))
        kind = left.unit_kind
        return Subject(a, first, kind), Subject(b, second or first, kind, instead=instead)

    readings = [subjects(own.text, other.text, True)] if _unsaid(other, own) else []
    # Long alternatives say all that they mean; short ones borrow from each other.
    is_long = start and len(_runs(pieces_of(own))) > 1 and len(pieces_of(other)) > 1
    filled = subjects(*((own.text, other.text) if is_long else _filled(own, other)))
    return readings + [filled] * (filled[0] != filled[1])


def read_list(
    question: Question, separators: list[tuple[int, int]], start: int = 0
) -> list[tuple[Subject, ...]]:
    """Return the readings of "... A, B or C", given where its commas and its conjunction are."""
    if len(separators) >= _MOST_ITEMS:
        return []
    first = question.before(separators[0][0])
    ends = [*(end for end, _ in separators[1:]), len(question.draft.text)]
    others = [question.after(a).before(b) for (_, a), b in zip(separators, ends, strict=True)]
    readings = []
    for pairs in zip(*(read_pair(first, each, start) for each in others), strict=False):
        head = pairs[-1][0]
        if head.words == pairs[0][0].words:  # else words after the last item are missing elsewhere
            readings.append((head, *(replace(x, when=x.when or head.when) for _, x in pairs)))
    return readings
