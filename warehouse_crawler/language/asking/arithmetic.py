"""Read the questions that set figures against each other, or add them up."""

from __future__ import annotations

from dataclasses import replace
from itertools import groupby

from warehouse_crawler.language.asking.bounds import threshold_in
from warehouse_crawler.language.asking.changes import HOW, IN_POINTS, change_plan, movement_in
from warehouse_crawler.language.asking.drafts import STRUCK, Draft
from warehouse_crawler.language.asking.orders import comparative_in, periodic_in
from warehouse_crawler.language.asking.pairs import pieces_of, read_list, read_pair
from warehouse_crawler.language.asking.subjects import ASKS_PERCENT, DATE, THE, Question
from warehouse_crawler.language.plans import Operation, Plan, Subject

_NO_NUMBER = rf"(?! ?{THE}[$€£]?\d)"
_ASKS = "<what>|<how_much>|<how_many>|<times>|<who>|<where>|<when>|<why>"


def asks_truth(question: Question) -> bool:
    """Whether the answer is yes or no: a question with no question word, or with its verb first."""
    if question.find(rf"^[\W{DATE}]*(?:<polite> )?(?:<preposition> |<how> )?(?:{_ASKS}|<how>)"):
        return False
    verb = "<auxiliary>|(?:<rose>|<fell>) <article>"
    opens = question.find(rf"^[\W{DATE}]*(?:{verb})|<yes_no>|^¿")
    return bool(opens and not question.find("<how_much>|<how_many>|<times>|, <what>"))


def _pairs(operation: Operation, question: Question, at: tuple[int, int]) -> list[Plan]:
    pairs = read_pair(question.before(at[0]), question.after(at[1]))
    return [Plan(operation, pair, question.draft.code) for pair in pairs]


def _split_of_dates(question: Question) -> tuple[int, int] | None:
    """Return where the second side starts, if only a period marks it: "compared with 2019"."""
    starts = [x.span[0] for x in question.dated if x.role == "against"]
    return (starts[-1], starts[-1]) if starts else None


def read_comparison(question: Question) -> list[Plan] | None:
    """Read "was A above B?", "how much higher was A than B?" and "how many times as high?"."""
    degree = comparative_in(question)
    beyond = question.find(rf"(?>(?P<down><below>)|<above>){_NO_NUMBER}")
    as_much = question.find("<as_much>") if question.find("<times>") else None
    if as_much and (than := question.find("<as>", as_much.end())):
        rest, at, is_down = question.strike(as_much.span()), than.span(), False
    elif degree and (than := question.find(rf"(?:<than>|<against>){_NO_NUMBER}", degree[0].end())):
        rest, at, is_down = question.strike(degree[0].span()), than.span(), degree[1]
    elif beyond and (asks_truth(question) or question.find(f"{HOW}|{ASKS_PERCENT}")):
        rest, at, is_down = question, beyond.span(), bool(beyond["down"])
    elif degree and (dates := _split_of_dates(question)):
        rest, at, is_down = question.strike(degree[0].span()), dates, degree[1]
    else:
        return None
    is_relative = rest.find(rf"{ASKS_PERCENT}|<during> <relative_change>")
    is_times, is_truth = rest.find("<times>"), asks_truth(question)
    rest = rest.without(
        f"<times>|{IN_POINTS}|{ASKS_PERCENT}|<during> <relative_change>(?: <terms>)?"
    )
    plans = _pairs("difference", rest.without(HOW).of_any_unit(), at)
    if movement_in(rest) and not rest.find("<growth>"):
        return []  # one change against another is no plan
    if is_truth:
        direction = "down" if is_down else "up"
        return [
            replace(x, operation="comparison", direction=direction, wants="truth") for x in plans
        ]  # type: ignore[arg-type]
    if is_relative:
        return [replace(x, operation="relative-change", subjects=x.subjects[::-1]) for x in plans]
    # "How many fewer" is a positive number.
    operation: Operation = "ratio" if is_times else "difference"
    return [
        replace(x, operation=operation, subjects=x.subjects[:: -1 if is_down else 1]) for x in plans
    ]


def read_difference(question: Question) -> list[Plan] | None:
    """Read "the gap between A and B", "the ratio of A to B" and "how does A compare with B?"."""
    named = question.find("(?P<ratio><ratio>)|<difference>|<compare>")
    against = question.find("<against>") or _split_of_dates(question)
    if not named:
        return None
    rest = question.strike(named.span()).without(IN_POINTS).without(HOW).of_any_unit()
    between = rest.find("<between>")
    if between and (joint := rest.find(" <and> ", between.end())):
        rest, at = rest.strike(between.span()), joint.span()
    elif joint := rest.find(
        " <ratio_to> " if named["ratio"] else "<against>|<unlike>", named.end()
    ):
        at = joint.span()
    elif (
        len(question.dated) == 2 and not named["ratio"] and (change := change_plan(question, named))
    ):
        return [change]
    elif isinstance(against, tuple):
        at = against
    else:
        return None
    plans = _pairs("ratio" if named["ratio"] else "difference", rest, at)
    return plans if question.find("<compare>") else [question.lookup(), *plans]


def read_change(question: Question) -> list[Plan] | None:
    """Read "by how much did ... rise?", "the change in ..." and "did ... fall?"."""
    if not (moved := movement_in(question)):
        return None
    plans = [plan] if (plan := change_plan(question, moved)) else []
    if asks_truth(question):
        return [replace(each, wants="truth") for each in plans if each.direction]
    when = question.subject().when
    if question.dated and not (when and when.period):
        return plans
    published = question.without(
        r"<how>(?= <how_much>| <how_many>|\W*$)|^\W*<how>(?= <auxiliary>)"
    ).lookup()
    return [*plans, published] if when and when.grain == "span" else [published, *plans]


def read_truth(question: Question) -> list[Plan] | None:
    """Read "was ... above 5%?". Any other question for a yes or a no has nothing to compare."""
    if not asks_truth(question):
        return None
    bound = threshold_in(question)
    if not bound and question.find("^¿|<auxiliary> <polite>"):
        return None
    plan = replace(
        (bound.rest if bound else question).lookup(), operation="comparison", wants="truth"
    )
    return [replace(plan, direction=bound.direction, threshold=bound.value) if bound else plan]


def _shares(part: Draft, whole: Draft, question: Question, is_within: bool) -> list[Plan]:
    """Set a part against its whole. A place that only locates the question belongs to both."""
    mine, theirs = pieces_of(part), pieces_of(whole)
    names = [each for each in theirs if each.kind == "name"]
    places = [x for x in mine if x.kind == "name" and Draft.of(x.lead, part.code).find("<located>")]
    has_more = any(x.kind != "name" and x.term.weight == "content" for x in mine)
    shared = [part.text[x.start : x.end] for x in places if has_more and not names]
    if is_within:
        parts = [f"{whole.words} {part.words}"]
        if names and any(each.kind == "name" for each in mine):  # a place within a place
            parts.append(f"{whole.strike(*(x[:2] for x in names)).words} {part.words}")
    else:
        lent = (
            []
            if any(x.kind == "name" for x in mine)
            else [whole.text[x.start : x.end] for x in names]
        )
        parts = [" ".join((part.words, *lent))]
    when = question.subject().when
    total = Subject(" ".join((whole.words, *shared)), when)
    return [Plan("share", (Subject(each, when), total), part.code) for each in parts]


def _verb_in(draft: Draft, start: int) -> tuple[int, int] | None:
    """Guess the verb's place in "households own a car": it follows a noun and ends its run."""
    pieces = [each for each in pieces_of(draft) if each.start >= start]
    for _, run in groupby(pieces, lambda each: each.phrase):
        words = [each for each in list(run)[1:] if each.kind == "word"]
        if words and not draft[: words[-1].start].find(r"'s? $"):
            return words[-1].start, words[-1].start
    return None


def read_share(question: Question) -> list[Plan] | None:
    """Read "what share of W was X?", "X as a share of W" and "X's share of W"."""
    draft = question.undated().draft if question.subject().when else question.draft
    plans = [question.lookup()]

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
    lead = f"{side(0, asks.start()).words} "
    is_direct = not draft[slice(*asks.span())].find("<auxiliary>")
    if is_direct and not draft[slice(*asks.span())].find("<percent>"):
        plans = [replace(question.strike(asks.span()), unit_kind="percent").lookup()]
    verb = draft.find(rf"(?<=[\w{STRUCK}] )(?:<makes_up>|<auxiliary>|<relative>)", asks.end() + 1)
    cut = verb.span() if verb else _verb_in(draft, asks.end()) if is_direct else None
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


def read_aggregate(question: Question) -> list[Plan] | None:
    """Read a sum or a mean: of several things that are named, or over a stretch of time."""
    mean, together = question.find("<average>"), question.find("<together>")
    if not (mean or together or question.find("<how_many>|<how_much>")):
        return None
    operation: Operation = "mean" if mean else "sum"
    whole = question.without("<combined>")
    rest = whole.without("<average>" if mean else "<together>")
    plans, code = [whole.lookup()], question.draft.code
    joints = [each.span() for each in rest.draft.find_all(",? <and> ")[-1:]]
    if len(rest.dated) > 1 and rest.subject().when is None:
        subject = rest.undated().subject()
        if all(x.when.start and x.role in ("", "and", "start_from") for x in rest.dated):
            return [Plan(operation, tuple(replace(subject, when=x.when) for x in rest.dated), code)]
    elif joints and (together or not mean):
        commas = [x.span() for x in rest.draft.find_all(r"(?<=\w), ") if x.end() < joints[0][0]]
        plans += [Plan(operation, each, code) for each in read_list(rest, commas + joints)]
    over, varied = periodic_in(rest) if mean else ("", rest)
    when = rest.subject().when
    if over or (when and when.grain == "span"):
        plans.append(Plan(operation, (varied.subject(),), code, over))
    return plans
