"""Make both sides of a pair whole: "deaths in Wales than in England" says "deaths" only once."""

from __future__ import annotations

import re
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


def _sibling(run: list[Piece], left: list[Piece]) -> list[Piece]:
    """Find what a run stands against by its kind: another place, number, or an opposite."""
    if twins := [x for x in left if x.term.key == run[0].term.key and x.kind != "number"]:
        return twins[-1:]  # "residents" and "non-residents"
    if run[0].kind == "word":
        alike = [x for x in left if any(clash(x.term, each.term) for each in run)]
    else:
        alike = [x for x in left if x.kind == run[0].kind]
    return sorted(alike, key=lambda each: each.lead == run[0].lead)[-1:]


def _by_position(run: list[Piece], draft: Draft, left: list[Piece]) -> list[Piece]:
    """Find what a run stands against by its preposition, or else by its place in the sentence."""
    runs = _runs(left)
    alike = [each for each in runs if each[0].kind == run[0].kind] or runs
    if led := [each for each in alike if run[0].lead and each[0].lead == run[0].lead]:
        return led[-1]
    # In "nurses earn [more than] teachers", the last word is a verb.
    if len(alike) == 1 and draft.find(rf"{STRUCK}\s*{STRUCK}|{STRUCK} $", alike[0][-1].end):
        return alike[0][: len(run)]
    return alike[-1] if alike else []


def _modifier(run: list[Piece], right: list[Piece], left: list[Piece]) -> list[Piece]:
    """Where the right side repeats a word, find what stands in a run's place beside that word."""
    for step, edge in ((1, run[-1]), (-1, run[0])):
        at = right.index(edge) + step
        beside = right[at] if 0 <= at < len(right) else None
        if not beside or (step > 0 and beside.phrase != edge.phrase):
            continue
        for place, twin in enumerate(left):
            if twin.term.key == beside.term.key:
                others = left[:place][::-1] if step > 0 else left[place + 1 :]
                is_beside = others and (step < 0 or others[0].phrase == twin.phrase)
                if is_beside and others[0].kind == run[0].kind:
                    return others[:1]
                gap = twin.start if step > 0 else twin.end  # nothing stands there on the left
                return [twin._replace(start=gap, end=gap)]
    return []


def _filled(left: Draft, right: Draft, shares: bool) -> tuple[str, str]:
    """Put each new phrase of the right side in the place of its counterpart on the left.

    A last phrase with no counterpart belongs to both sides. With *shares*, so do the words by
    which one phrase is longer than its counterpart: "urban and rural population".
    """
    mine, theirs = pieces_of(left), pieces_of(right)
    new, free = _unsaid(right, left), _unsaid(left, right)
    if theirs and not new:  # "youth unemployment in Spain than unemployment"
        names = (_text(left, [each]) for each in free if each.kind == "name")
        return left.text, " ".join((right.text, *names))
    repeated = max((each.start for each in theirs if each not in new), default=-1)
    swaps = []
    own: list[str] = []
    both: list[str] = []
    for at, run in enumerate(_runs(new)):
        other = _sibling(run, free)
        if not other and at == 0:
            other = _modifier(run, theirs, mine) or _by_position(run, left, free)
        if not other:
            is_shared = at > 0 and run[0].start > repeated
            (both if is_shared else own).append(f"{run[0].lead} {_text(right, run)}")
            continue
        free = [each for each in free if each not in other]
        start, end, length = other[0].start, other[-1].end, len(run)
        if shares and run[0].kind == other[0].kind == "word" and start < end:
            opposite = [n for n, each in enumerate(run, 1) if clash(each.term, other[0].term)]
            length = opposite[0] if opposite else len(other)
            both.append(_text(right, run[length:]))
            start = other[-len(run) :][0].start
        words = _text(right, run[:length])
        swaps.append((start, end, words if start < end else f" {words} "))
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
    sides = [_filled(own, other, shares) for shares in (True, False)]
    if not pieces_of(own) and pieces_of(other):
        return []
    # Long alternatives say all that they mean; short ones borrow from each other.
    if start and len(_runs(pieces_of(own))) > 1 and len(pieces_of(other)) > 1:
        sides = [(own.text, other.text), sides[0]]
    readings = []
    for texts in sides:
        a, b = (Draft.of(f"{stem} {each}", one.code).words for each in texts)
        pair = Subject(a, first, left.unit_kind), Subject(b, second or first, left.unit_kind)
        if pair[0] != pair[1] and pair not in readings:
            readings.append(pair)
    if _unsaid(other, own):  # failing those, the first side's table tells what is replaced
        said = Subject(other.words, second or first, left.unit_kind, instead=True)
        wholes = (Draft.of(f"{stem} {each}", one.code).words for each in (sides[0][0], own.text))
        readings += [(Subject(x, first, left.unit_kind), said) for x in dict.fromkeys(wholes)]
    return readings


def read_list(
    question: Question, separators: list[tuple[int, int]], start: int = 0
) -> list[tuple[Subject, ...]]:
    """Return the readings of "... A, B or C", given where its commas and its conjunction are."""
    if len(separators) >= _MOST_ITEMS:
        return []
    first = question.before(separators[0][0])
    ends = [*(end for end, _ in separators[1:]), len(question.draft.text)]
    others = [question.after(a).before(b) for (_, a), b in zip(separators, ends, strict=True)]
    if len(others) == 1:
        return list(read_pair(first, others[0], start))
    pairs = [read_pair(first, each, start)[:1] for each in others]
    if not all(pairs) or any(each[0][1].instead for each in pairs):
        return []
    head, last = pairs[-1][0]
    if head.words != pairs[0][0][0].words:  # words after the last item would be missing elsewhere
        return []
    middle = (each[0][1] for each in pairs[:-1])
    return [(head, *(Subject(x.words, x.when or head.when, x.unit_kind) for x in middle), last)]
