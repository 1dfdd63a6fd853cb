"""Read the questions that set a part against its whole."""

from __future__ import annotations

from dataclasses import replace
from itertools import groupby, pairwise

from warehouse_crawler.language.areas import areas_in, contains
from warehouse_crawler.language.asking.arithmetic import read_members
from warehouse_crawler.language.asking.drafts import STRUCK, Draft
from warehouse_crawler.language.asking.pairs import pieces_of
from warehouse_crawler.language.asking.subjects import ASKS_PERCENT, THE, Question
from warehouse_crawler.language.plans import Plan, Subject
from warehouse_crawler.language.vocabulary import language_of, written


def _places(draft: Draft) -> list[str]:
    """Return the names that say where: "in Kent"."""
    names = (each for each in pieces_of(draft) if each.kind == "name")
    return [
        draft.text[x.start : x.end] for x in names if Draft.of(x.lead, draft.code).find("<located>")
    ]


def _may_lie_in(part: Draft, whole: Draft) -> bool:
    """Whether the place that a part names may be inside that of the whole, and stand for it."""
    inner, outer = (
        [area.id for each in areas_in(draft.words, language_of(draft.code)) for area in each.areas]
        for draft in (part, whole)
    )
    if inner and outer:
        return any(contains(a, b) for a in outer for b in inner)
    return bool(_places(part))


def _shares(part: Draft, whole: Draft, question: Question, is_within: bool) -> list[Plan]:
    """Set a part against its whole. A place that only locates the question belongs to both."""
    mine, theirs = pieces_of(part), pieces_of(whole)
    names = [each for each in theirs if each.kind == "name"]
    has_more = any(x.kind != "name" and x.term.weight == "content" for x in mine)
    shared = _places(part) if has_more and not names else []
    if is_within:
        parts = [f"{whole.words} {part.words}"]
        if names and _may_lie_in(part, whole):
            parts.append(f"{whole.strike(*(x[:2] for x in names)).words} {part.words}")
    else:
        lent = (
            []
            if any(x.kind == "name" for x in mine)
            else [whole.text[x.start : x.end] for x in names]
        )
        parts = [" ".join((part.words, *lent))]
    when = question.lookup().subjects[0].when
    total = Subject(" ".join((whole.words, *shared)), when)
    return [Plan("share", (Subject(each, when), total), part.code) for each in parts]


def _verb_in(draft: Draft, start: int) -> tuple[int, int] | None:
    """Guess the verb's place in "households own a car": it follows a noun and ends its run."""
    pieces = [each for each in pieces_of(draft.without("<all>")) if each.start >= start]
    has_capital_nouns = written(draft.code)["asking"].get("capital_nouns")
    for before, each in pairwise(pieces):  # a period stood between the two
        if each.kind == "word" and draft[before.end : each.start].find(rf"^ ?{STRUCK}+ ?$"):
            return each.start, each.start
        ends_nouns = draft.text[before.start].isupper() and draft.text[each.start].islower()
        if has_capital_nouns and ends_nouns and before.phrase == each.phrase:
            return each.start, each.start
    for _, run in groupby(pieces, lambda each: each.phrase):
        words = [each for each in list(run)[1:] if each.kind == "word"]
        if words and not draft[: words[-1].start].find(r"'s? $"):
            return words[-1].start, words[-1].start
    return None


def read_share(question: Question) -> list[Plan] | None:
    """Read "what share of W was X?", "X as a share of W" and "X's share of W"."""
    # With no change or gap in the question, "how many percentage points" can only mean percent.
    if points := question.find(rf"(?:<what>|<how_many>) (?:<auxiliary> )?{THE}<percent>( <point>)"):
        text = question.draft.text
        question = Question.of(text[: points.start(1)] + text[points.end() :], question.draft.code)
    draft = (
        question.undated().draft
        if (when := question.subject().when) and when.start
        else question.draft
    )
    plans = [question.lookup()]
    plans += read_members(question, "<or>|<and>") if question.unit_kind == "percent" else []

    def side(start: int, end: int | None = None) -> Draft:
        return draft[start:end].without(f"<what>|<how_much>|<makes_up>|{ASKS_PERCENT}")

    if found := draft.find("<as_share>"):
        return plans + _shares(side(0, found.start()), side(found.end()), question, False)
    asks = draft.find(rf"{ASKS_PERCENT}(?: <of>)?|<how_much_of>")
    if owned := draft.find(r"'s? <percent> <of>"):
        rest = question.strike(owned.span())
        plans = [replace(rest, unit_kind="percent").lookup()]
        return plans + _shares(side(0, owned.start()), side(owned.end()), question, True)
    if not asks:
        return None
    if draft[: asks.start()].find(r"<makes_up> $"):  # "women made up what share of W?"
        return plans + _shares(side(0, asks.start()), side(asks.end()), question, True)
    verb_follows = draft[asks.end() :].find("^ <auxiliary> ")
    if verb_follows and (joint := draft.find("<makes_up>(?= \\w)", asks.end())):
        plans = [question.strike(joint.span()).lookup()]  # "what share did X make up of W?"
        return plans + _shares(side(asks.end(), joint.start()), side(joint.end()), question, True)
    lead = f"{side(0, asks.start()).words} "
    is_direct = not draft[slice(*asks.span())].find("<auxiliary>")
    if is_direct and not draft[slice(*asks.span())].find("<percent>"):
        plans = [replace(question.strike(asks.span()), unit_kind="percent").lookup()]
    verbs = draft.find_all(rf"(?<=[\w{STRUCK}] )(?:<makes_up>|<auxiliary>|<relative>)")
    # A single letter with an accent is another word: "à" is not "a".
    spans = (x.span() for x in verbs if len(x[0]) > 1 or draft.text[x.start()] == x[0])
    verb = next((span for span in spans if span[0] > asks.end()), None)
    cut = verb if verb else _verb_in(draft, asks.end()) if is_direct else None
    if cut:
        whole = Draft.of(lead + side(asks.end(), cut[0]).text, draft.code)
        return plans + _shares(side(cut[1]), whole, question, True)
    if not is_direct and (within := draft.find(rf" <within> {THE}", asks.end())):
        whole = Draft.of(lead + side(within.end()).text, draft.code)
        if any(each.kind != "name" for each in pieces_of(whole)):
            return plans + _shares(side(asks.end(), within.start()), whole, question, True)
    if is_direct:  # with no verb, the whole cannot be told from its part
        return plans
    return [*plans, Plan("share", (question.of_any_unit().subject(),), draft.code)]
