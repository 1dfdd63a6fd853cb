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
        if text[reached:start].strip(" -"):
            lead, phrase = "", phrase + 1
        reached = end
        if is_small and not place:
            is_lead = pattern(draft.code, "<preposition>").fullmatch(plain)
            lead = plain if is_lead else lead if draft[start:end].find("<article>") else ""
            phrase += 1
            continue
        is_name = place or (names_have_capitals and start and term.text.istitle())
        kind: Kind = "name" if is_name else "number" if re.search(r"\d", plain) else "word"
        if pieces and kind != "word" and (pieces[-1].kind, pieces[-1].phrase) == (kind, phrase):
            start = pieces.pop().start
        pieces.append(Piece(start, end, kind, term, lead, phrase))
    return pieces


def _runs(pieces: list[Piece]) -> list[list[Piece]]:
    return [list(run) for _, run in groupby(pieces, lambda each: (each.phrase, each.kind))]


def _text(draft: Draft, run: list[Piece]) -> str:
    return draft.text[run[0].start : run[-1].end] if run else ""


def _sibling(run: list[Piece], left: list[Piece]) -> list[Piece]:
    """Find what a run stands against by its kind: another place, number, or an opposite."""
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

    A phrase with no counterpart belongs to both sides. With *shares*, so do the words by which
    one phrase is longer than its counterpart: "urban and rural population".
    """
    mine, theirs = pieces_of(left), pieces_of(right)
    said = {_text(left, [each]).lower() for each in mine}
    new = [each for each in theirs if _text(right, [each]).lower() not in said]
    if theirs and not new:  # "youth unemployment in Spain than unemployment"
        names = (_text(left, [x]) for x in mine if x.kind == "name" and len(theirs) < len(mine))
        return left.text, " ".join((right.text, *names))
    free = [
        x
        for x in mine
        if not any(_text(left, [x]).lower() == _text(right, [y]).lower() for y in theirs)
    ]
    swaps, own, both = [], [], []
    for at, run in enumerate(_runs(new)):
        other = _sibling(run, free)
        if not other and at == 0:
            other = _modifier(run, theirs, mine) or _by_position(run, left, free)
        if not other:
            (both if at else own).append(f"{run[0].lead} {_text(right, run)}")
            continue
        free = [each for each in free if each not in other]
        if shares and run[0].kind == other[0].kind == "word" and other[0].start < other[0].end:
            opposite = [n for n, each in enumerate(run, 1) if clash(each.term, other[0].term)]
            length = opposite[0] if opposite else len(other)
            both.append(_text(right, run[length:]))
            run, other = run[:length], other[-len(run) :]
        swaps.append((other[0].start, other[-1].end, _text(right, run)))
    second = left.text
    for start, end, words in sorted(swaps, reverse=True):
        second = (
            " ".join((second[:start], words, second[end:]))
            if start == end
            else second[:start] + words + second[end:]
        )
    return " ".join((left.text, *both)), " ".join((second, *own, *both))


def read_pair(left: Question, right: Question) -> list[tuple[Subject, Subject]]:
    """Return the readings of two sides, the likeliest first. One period may serve both."""
    (one, first), (other, second) = left.parted(), right.parted()
    if second and not first and pieces_of(other) and not second.back:
        first = second
    readings = []
    for shares in (True, False):
        a, b = (Draft.of(each, one.code).words for each in _filled(one, other, shares))
        pair = Subject(a, first, left.unit_kind), Subject(b, second or first, left.unit_kind)
        if pair[0] != pair[1] and pair not in readings:
            readings.append(pair)
    return readings


def read_list(question: Question, separators: list[tuple[int, int]]) -> list[tuple[Subject, ...]]:
    """Return the readings of "... A, B or C", given where its commas and its conjunction are."""
    first = question.before(separators[0][0])
    ends = [*(start for start, _ in separators[1:]), len(question.draft.text)]
    others = [question.after(a).before(b) for (_, a), b in zip(separators, ends, strict=True)]
    if len(others) == 1:
        return list(read_pair(first, others[0]))
    pairs = [read_pair(first, each)[:1] for each in others]
    if not all(pairs):
        return []
    head, last = pairs[-1][0]
    if head.words != pairs[0][0][0].words:  # words after the last item would be missing elsewhere
        return []
    middle = (each[0][1] for each in pairs[:-1])
    return [(head, *(Subject(x.words, x.when or head.when, x.unit_kind) for x in middle), last)]
