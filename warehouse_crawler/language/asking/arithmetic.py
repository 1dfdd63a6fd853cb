"""Read the questions that set figures against each other, or add them up."""

from __future__ import annotations

import re
from collections.abc import Sequence
from dataclasses import replace

from warehouse_crawler.language.asking.bounds import Direction, threshold_in
from warehouse_crawler.language.asking.changes import (
    HOW,
    IN_POINTS,
    MOVED,
    change_plan,
    movement_in,
)
from warehouse_crawler.language.asking.drafts import Draft
from warehouse_crawler.language.asking.orders import comparative_in, periodic_in
from warehouse_crawler.language.asking.pairs import pieces_of, read_list, read_pair
from warehouse_crawler.language.asking.subjects import BY_PERCENT, DATE, THE, Question
from warehouse_crawler.language.plans import Operation, Plan

_NO_NUMBER = rf"(?! ?{THE}(?:[$€£]?\d|<half>))"
_TIMES = rf"<times>|<what> <auxiliary> {THE}<claims.times>"
_ASKS = "<what>|<how_much>|<how_many>|<times>|<who>|<where>|<when>|<why>"
_ASKS_AMOUNT = rf"<how_much>|<how_many>|<times>|{BY_PERCENT}|(?:^\W*|, )(?:<what>|<how>)"
# "How many cats and dogs" adds them up, but "how many are deaf and blind" does not.
_COUNTS_BOTH = r"<how_many>(?: <of>)?(?: (?!<auxiliary>)[\w-]+)(?:, [\w-]+)* <and> "
# Unless it has one of these, a word such as "falls" or "change" may be a part of the subject.
_ASKS_CHANGE = (
    rf"<how_much>|^\W*<how>|{BY_PERCENT}|<points>|<growth>|<relative_change>"
    r"|<article> (?:\S+ )?(?:<rose>|<fell>|<changed>)"
)


def asks_truth(question: Question, may_be_plain: bool = False) -> bool:
    """Whether the answer is yes or no, as where a question has no question word and a verb first.

    With *may_be_plain*, a sentence that is a question only by its opening mark counts too.
    """
    if question.find(rf"^[\W{DATE}]*(?:<polite> )?(?:<preposition> |<how> )?(?:{_ASKS}|<how>)"):
        return False
    verb = "<auxiliary>|(?:<rose>|<fell>|<above>|<parted_verb>) <article>"
    opens = question.find(rf"^[\W{DATE}]*(?:{verb})|<yes_no>" + "|^¿" * may_be_plain)
    return bool(opens and not question.find("<how_much>|<how_many>|<times>|<polite>|, <what>"))


def _sides(question: Question, at: tuple[int, int]) -> tuple[Question, Question]:
    return question.before(at[0]), question.after(at[1])


def _sides_by_date(question: Question) -> tuple[Question, Question] | None:
    """Part a question whose second side is only a period: "compared with 2019"."""
    for each in question.dated:
        if each.role == "against":
            other = question.before(0)
            return question.strike(each.span), replace(other, dated=(replace(each, role=""),))
    return None


def _pairs(operation: Operation, code: str, *sides: Question, start: int = 0) -> list[Plan]:
    frame = f"{_TIMES}|{IN_POINTS}|{BY_PERCENT}|<during> <relative_change>(?! <of>)(?: <terms>)?"
    left, right = (each.without(frame).without(HOW).of_any_unit() for each in sides)
    return [Plan(operation, pair, code) for pair in read_pair(left, right, start)]


def _compared(question: Question) -> tuple[tuple[Question, Question], bool] | None:
    """Find the two sides of a comparison, and whether the first is said to be the smaller."""
    as_much = question.find("<as_much>") if question.find("<times>") else None
    if as_much and (than := question.find("<as>", as_much.end())):
        return _sides(question.strike(as_much.span()), than.span()), False
    if degree := comparative_in(question):
        rest = question.strike(degree[0].span())
        if than := rest.find(rf"(?:<than>|<against>){_NO_NUMBER}", degree[0].end()):
            return _sides(rest, than.span()), degree[1]
        if sides := _sides_by_date(rest):
            return sides, degree[1]
    # In "how many times richer than", the adjective stays to be bound.
    if question.find("<times>") and (
        than := question.find(rf"(?:<than>|<as>|<that>(?= <preposition>)){_NO_NUMBER}")
    ):
        return _sides(question, than.span()), False
    beyond = question.find(rf"(?<=[\w{DATE}] )(?>(?P<down><below>)|<above>){_NO_NUMBER}")
    if beyond and (
        asks_truth(question, True)
        or question.find(f"<how_much>|<points>|{BY_PERCENT}|<how> <how_many>")
    ):
        return _sides(question, beyond.span()), bool(beyond["down"])
    return None


def _race(
    question: Question, moved: re.Match[str], sides: Sequence[Question], is_down: bool
) -> list[Plan]:
    """Read "did A rise faster than B?", which sets one change against another."""
    if not (moved["up"] or moved["down"]) or (question.dated and not question.subject().when):
        return []
    of: Operation = "relative-change" if question.find("<fast>|<slow>") else "change"
    way: Direction = "down" if is_down != bool(moved["down"]) else "up"
    plans = _pairs("comparison", question.draft.code, *(x.strike(moved.span()) for x in sides))
    return [replace(each, of=of, direction=way, wants="truth") for each in plans]


def read_comparison(question: Question) -> list[Plan] | None:
    """Read "was A above B?", "how much higher was A than B?" and "how many times as high?"."""
    if (found := _compared(question)) is None:
        return None
    sides, is_down = found
    code = question.draft.code
    if (moved := movement_in(question)) and not question.find("<growth>"):
        return [] if question.find(_ASKS_AMOUNT) else _race(question, moved, sides, is_down)
    if not question.find(_ASKS_AMOUNT):
        plans = _pairs("comparison", code, *sides)
        return [replace(x, direction="down" if is_down else "up", wants="truth") for x in plans]
    operation: Operation = "ratio" if question.find(_TIMES) else "difference"
    if question.find(rf"{BY_PERCENT}|<during> <relative_change>(?! <of>| <point>)"):
        operation, is_down = "relative-change", True  # it goes from the second to the first
    # "How many fewer" is a positive number, so its sides change places too.
    step = -1 if is_down else 1
    return [replace(x, subjects=x.subjects[::step]) for x in _pairs(operation, code, *sides)]


def read_difference(question: Question) -> list[Plan] | None:
    """Read "the gap between A and B", "the ratio of A to B" and "how does A compare with B?"."""
    if every := question.find(rf"<for_every>{_NO_NUMBER}"):
        sides = _sides(question.without("<labels.number_of>"), every.span())
        return [question.lookup(), *_pairs("ratio", question.draft.code, *sides)[:1]]
    if not (named := question.find("(?P<ratio><ratio>)|<difference>|<compare>")):
        return None
    rest, joint = (
        question.strike(named.span()),
        " <ratio_to> " if named["ratio"] else "<against>|<unlike>",
    )
    between, start = rest.find("<between>"), 0
    if movement_in(question) and not question.find("<growth>"):
        return None  # "how did the pay gap change?"
    if between and (found := rest.find(" <and> ", between.end())):
        sides, start = _sides(rest.strike(between.span()), found.span()), between.end()
    elif found := rest.find(joint, named.end()):
        sides = _sides(rest, found.span())
    elif by_date := _sides_by_date(rest):
        sides = by_date
    elif len(question.dated) == 2 and not named["ratio"]:
        return [change] if (change := change_plan(question, named)) else None
    else:
        return None
    plans = _pairs(
        "ratio" if named["ratio"] else "difference", question.draft.code, *sides, start=start
    )
    return plans if question.find("<compare>") else [question.lookup(), *plans]


def read_change(question: Question) -> list[Plan] | None:
    """Read "by how much did ... rise?", "the change in ..." and "did ... fall?"."""
    moved = movement_in(question)
    if not moved or question.find(r"^\W*<what> <percent> <of>"):
        return None
    said = Draft.of(question.draft.text, question.draft.code)
    if level := said.find(rf"(?:{MOVED})(?= <to>(?:\W*$| <during> ))"):  # "what did it rise to?"
        return [question.strike(level.span()).lookup()]
    plans = [plan] if (plan := change_plan(question, moved)) else []
    if asks_truth(question):
        return [replace(x, wants="truth") if x.direction else x for x in plans]
    if (
        len(question.dated) < 2
        and not question.find(_ASKS_CHANGE)
        and not any(x.role == "since" for x in question.dated)
    ):
        return None
    published = question.without(
        r"<how>(?= <how_much>| <how_many>|\W*$)|^\W*<how>(?= <auxiliary>)"
    ).lookup()
    when = published.subjects[0].when
    if question.dated and not (when and when.period):
        return plans
    is_computed = any(x.role == "against" for x in question.dated) or (
        when and when.grain == "span"
    )
    return [*plans, published] if is_computed else [published, *plans]


def read_truth(question: Question) -> list[Plan] | None:
    """Read "was ... above 5%?"."""
    if not asks_truth(question, True) or not (bound := threshold_in(question)):
        return None
    return [replace(bound.rest.refusal(), direction=bound.direction, threshold=bound.value)]


def _joins_names(draft: Draft, joint: tuple[int, int]) -> bool:
    names = [each for each in pieces_of(draft) if each.kind == "name"]
    return any(x.start < joint[0] <= x.end for x in names) and any(x.end > joint[1] for x in names)


def read_parts(question: Question, operation: Operation, is_said: bool) -> list[Plan]:
    """Read the things or periods that are listed. Unless a sum *is_said*, they must be names."""
    rest, code = question, question.draft.code
    if len(rest.dated) > 1 and rest.subject().when is None:
        subject = rest.undated().subject()
        if all(x.when.start and x.role in ("", "and", "start_from") for x in rest.dated):
            return [Plan(operation, tuple(replace(subject, when=x.when) for x in rest.dated), code)]
        return []
    found = rest.draft.find_all(r"(?<!\d),? <and> (?!<over>|<under>|<more>|<less>)")
    joints = [each.span() for each in found[-1:]]
    if not joints or not (is_said or (operation == "sum" and _joins_names(rest.draft, joints[0]))):
        return []
    commas = [x.span() for x in rest.draft.find_all(r"(?<=\w), ") if x.end() < joints[0][0]]
    return [Plan(operation, each, code) for each in read_list(rest, commas + joints)]


def read_members(question: Question, conjunction: str) -> list[Plan]:
    """Read "by bus, tram or train" as a sum, if a table shows them to be members of one list."""
    question = replace(question, dated=tuple(x for x in question.dated if not x.when.back))
    start = asks.end() if (asks := question.find(_ASKS)) else 0
    commas = [x.span() for x in question.draft.find_all(r"(?<=[^\W\d]), ") if x.start() > start]
    joints = question.draft.find_all(rf",? (?:{conjunction}) (?!<more>|<less>|<over>|<under>)")
    lists = ([*(x for x in commas if x[1] < joint.start()), joint.span()] for joint in joints[-2:])
    readings = (each for separators in lists for each in read_list(question, separators)[:1])
    return [Plan("sum", each, question.draft.code) for each in readings if each[-1].instead]


def read_aggregate(question: Question) -> list[Plan] | None:
    """Read a sum or a mean: of several things that are named, or over a stretch of time."""
    mean, together = question.find("<average>"), question.find("<together>")
    if not (mean or together or question.find("<how_many>|<how_much>")):
        return None
    operation: Operation = "mean" if mean else "sum"
    whole = question.without("<combined>")
    rest = whole.without("<average>" if mean else "<together>")
    plans, code = [whole.lookup(), *read_parts(rest, operation, bool(together))], whole.draft.code
    plans += [] if mean else read_members(rest, "<or>|<and>" if rest.find(_COUNTS_BOTH) else "<or>")
    over, varied = periodic_in(rest) if mean else ("", rest)
    when = rest.subject().when
    if over or (when and when.grain == "span"):
        plans.append(Plan(operation, (varied.subject(),), code, over))
    return plans
