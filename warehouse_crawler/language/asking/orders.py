"""Read the questions that put figures in order: the highest, a rank, a count, or a choice."""

from __future__ import annotations

import re
from dataclasses import replace

from warehouse_crawler.language.asking.bounds import threshold_in
from warehouse_crawler.language.asking.changes import change_plan, movement_in
from warehouse_crawler.language.asking.drafts import GAP, Draft
from warehouse_crawler.language.asking.pairs import pieces_of, read_list
from warehouse_crawler.language.asking.subjects import ASKS_PERCENT, THE, Question
from warehouse_crawler.language.asking.whens import grain_of, place_before
from warehouse_crawler.language.ideas import ideas_of, is_qualifier
from warehouse_crawler.language.plans import Operation, Plan, Subject
from warehouse_crawler.language.vocabulary import written

_WHICH = r"(?:<preposition> )?<which>"
# Where the alternatives come before the comparative: "did A or B have more?", "who, A or B, has".
_OPENS_CHOICE = r"^\W*(?:<auxiliary>|(?:<who>|<which>),)"
_LOCAL = (
    "<places.region>|<places.region_headings>|<places.county>|<places.county_headings>"
    "|<places.town>|<places.town_headings>"
)
_HEAD = f"(?:<day>|<week>|<month>|<quarter>|<year>|<places.country>|<places.place>|{_LOCAL})"
_LONGEST_ITEM = 3  # words; more between two commas is a clause, and no alternative
_PERIODIC = ("day", "week", "month", "quarter", "year")


def _degree(question: Question, *ends: tuple[str, str]) -> tuple[re.Match[str], bool] | None:
    """Find a comparative or superlative, and tell whether it points down.

    The longest wins, as "más bajo" starts with "más". One that bounds a number is passed over.
    """
    found = [
        (each, is_down)
        for pair in ends
        for is_down, key in zip((False, True), pair, strict=True)
        for each in question.draft.without("<latest>|<how_much>").find_all(
            rf"(?:<by_far> )?(?><{key}>)(?! (?:<than> |<of> )?\d)"
        )
    ]
    return min(found, key=lambda each: (each[0].start(), -each[0].end()), default=None)


def comparative_in(question: Question) -> tuple[re.Match[str], bool] | None:
    return _degree(question, ("more", "less"), ("fast", "slow"))


def _noun(question: Question, start: int, has_verb: bool = True) -> tuple[str, Question]:
    """Take the noun that starts here: the "age group" of "which age group earned most?".

    A name before it, as in "which US state", stays with the subject.
    """
    if kind := question.draft[start:].find("^ <kind>"):
        start += kind.end()
    rest = question.after(start).undated().draft
    pieces = pieces_of(rest)
    if not pieces or not rest[start : pieces[0].start].find(rf"^{GAP}{THE}(?:'s )?$"):
        return "", question
    run = [each for each in pieces if each.phrase == pieces[0].phrase]
    after = pieces[len(run) :][:1]
    if (
        after
        and len(run) == 1
        and after[0].kind == "word"
        and rest[run[0].end : after[0].start].find("^ <of> ?$")
    ):
        run += [each for each in pieces if each.phrase == after[0].phrase]  # "cause of death"
    is_closed = rest[run[-1].end :].find(r"^ (?:<auxiliary>|<relative>|<among>|<within>|<of>)|^,")
    if has_verb and not is_closed and len(run) > 1:
        run.pop()
    nouns = [each for each in run if each.kind != "name"]
    if not nouns:
        return "", question
    span = nouns[0].start, nouns[-1].end
    # What narrows a kind of place or of period, as in "three coastal states", stays to be bound.
    if head := rest[slice(*span)].find(rf"^{_HEAD}|{_HEAD}$"):
        span = span[0] + head.start(), span[0] + head.end()
    return rest.text[slice(*span)], question.strike(span).without("<kind>")


def _over(question: Question, noun: str) -> str:
    """Name a length of time in English, whatever the question's language."""
    return grain_of(Draft.of(noun, question.draft.code).plain, question.draft.code) or noun


def periodic_in(question: Question) -> tuple[str, Question]:
    """Take "weekly", "per week" or "in a single week"."""
    for grain in _PERIODIC:
        if found := question.find(rf"<each_{grain}>|(?:<during> )?<each> <{grain}>"):
            return grain, question.strike(found.span())
    return "", question


def _among(question: Question) -> tuple[str, Question]:
    """Take the "states" of "among the states"."""
    for found in question.draft.find_all("<among>"):
        noun, rest = _noun(question, found.end(), has_verb=False)
        if noun:
            return noun, rest.strike(found.span())
    return "", question


def _growing(subject: Subject, over: str, code: str) -> Subject:
    """Say what grows in "which region grew fastest?". Of a country it may be the economy."""
    kind, pieces = Draft.of(over, code), pieces_of(Draft.of(f" {subject.words}", code))
    if any(each.kind != "name" for each in pieces) or not kind.find(_LOCAL):
        return subject
    population = written(code)["asking"]["population"]
    return replace(subject, words=f"{subject.words} {population}".strip())


def _ordered(question: Question, plan: Plan, is_fast: bool = False) -> list[Plan]:
    """Give a plan its subjects: figures, their changes, or their shares."""
    question = question.of_any_unit()
    subject = question.subject()
    subject = replace(subject, words=subject.words or plan.over)  # "the commonest cause of death"
    plans = [replace(plan, subjects=(subject,), over=_over(question, plan.over))]
    if (moved := movement_in(question)) and (change := change_plan(question, moved)):
        is_down = (plan.direction == "down") != (change.direction == "down")
        computed = replace(
            plans[0],
            subjects=tuple(_growing(x, plan.over, plan.language) for x in change.subjects),
            of="relative-change" if is_fast else change.operation,
            direction="down" if is_down else "up",
        )
        if change.direction is None or plans[0].over in _PERIODIC:
            return plans  # the size of a change either way, or from each period to the next
        is_published = (
            change.direction == "up" and len(question.dated) < 2 and question.find("<growth>")
        )
        return [*plans, computed] if is_published else [computed]
    if not question.find("<as_share>") and (share := question.find("<percent>(?= <of>)")):
        subject = question.strike(share.span()).subject()
        plans.append(replace(plans[0], subjects=(subject,), of="share"))
    return plans


def read_extreme(question: Question) -> list[Plan] | None:
    """Read "which state had the most...?", "when did ... peak?", "what was the highest...?"."""
    degree = _degree(question, ("most", "least"), ("fast", "slow"))
    if not degree and question.find(rf"(?:^\W*|, ?){_WHICH} (?!<auxiliary>)"):
        degree = comparative_in(question)  # "which sex earned more?"
    if not degree:
        return None
    found, is_down = degree
    is_fast = bool(question.draft[slice(*found.span())].find("<fast>|<slow>"))
    place, start = place_before(question.draft, found.span())
    rest = question.strike((start, found.end())).without("<ever>|<common>")
    plan = Plan("extreme", (), rest.draft.code, direction="down" if is_down else "up")
    plan = replace(plan, wants="label", place=place)
    if asks := rest.find(r"^\W*(?:(?P<when><when>)|<where>|<who>)"):
        over, rest = (periodic_in if asks["when"] else _among)(rest.strike(asks.span()))
        return _ordered(rest, replace(plan, over=over or ("" if asks["when"] else "area")), is_fast)
    which = rest.find(rf"{_WHICH}(?P<is> <auxiliary>)?|^(?P<name><name_it>)")
    if which and not rest.find(ASKS_PERCENT):
        over, named = _noun(rest, which.end())
        clause = rest.before(found.start()).after(which.end())
        if (
            over
            and over in clause.draft.text
            and (which.lastgroup is None or clause.find("<relative>"))
        ):
            named = named.without("<relative>") if which.lastgroup else named
            return _ordered(named.strike(which.span()), replace(plan, over=over), is_fast)
    # "The minimum wage" and "the highest qualification" are published under those words.
    plans = [question.lookup()]
    over, among = _among(rest)
    if not over:
        over, among = periodic_in(rest)
    when = rest.subject().when
    if over or question.find("<ever>") or (when and when.grain == "span"):
        return plans + _ordered(among, replace(plan, over=over, wants="amount"), is_fast)
    if which and which["is"]:
        over, named = _noun(rest, found.end(), has_verb=False)
        before, _ = _noun(rest.before(start), which.end(), has_verb=False)
        if before and not any(map(is_qualifier, ideas_of(before))):  # "la gare la plus fréquentée"
            at = rest.draft.text.index(before, which.end())
            over, named = before, rest.strike((at, at + len(before)), which.span())
        plans += _ordered(named, replace(plan, over=over), is_fast) if over else []
    return plans


def read_rank(question: Question) -> list[Plan] | None:
    """Read "where did Texas rank among the states for...?"."""
    if not question.find("<rank>") or _degree(question, ("most", "least")):
        return None
    over, rest = _among(question.without(r"^\W*(?:<where>|<how>)|<rank>"))
    plan = Plan(
        "rank", (rest.of_any_unit().subject(),), rest.draft.code, over or "area", direction="up"
    )
    return [question.lookup(), plan] if not over else [plan]


def read_count(question: Question) -> list[Plan] | None:
    """Read "how many states were above 5%?", which may also name a published class."""
    asks = question.find("(?:<preposition> )?<how_many>")
    if not asks:
        return None
    if not (bound := threshold_in(question)):
        # "How many regions grew?" counts the changes that are above zero.
        head, moved = question.draft[asks.end() :].find(f"^ {_HEAD}"), movement_in(question)
        if not head or not moved:
            return None
        change = change_plan(question.strike((asks.start(), asks.end() + head.end())), moved)
        over = question.draft.text[asks.end() : asks.end() + head.end()].strip()
        if not change or not change.direction or _over(question, over) in _PERIODIC:
            return []
        return [replace(change, operation="count", over=over, of="change", threshold=0)]
    over, rest = _noun(bound.rest, asks.end())
    if not over or question.draft[asks.end() :].find(r"^ \w+ (?:<over>|<under>) "):  # an age
        return None
    subjects = (rest.strike(asks.span()).subject(),)
    plan = Plan("count", subjects, rest.draft.code, _over(rest, over), direction=bound.direction)
    return [question.lookup(), replace(plan, threshold=bound.value)]


def _choices_last(question: Question) -> Question:
    """Reword "of A and B, which...?" as "which..., A or B?"."""
    found = question.find(
        r"^\W*(?:<between>|<among>|<of>) ([^,]+?) (?:<and>|<or>) ([^,]+), "
        rf"((?:{_WHICH}|<who>)[^?]+)"
    )
    if not found:
        return question
    one, other, stem = (question.draft.text[slice(*found.span(at))] for at in (1, 2, 3))
    either = written(question.draft.code)["asking"]["or"].partition("|")[0]
    return Question.of(f"{stem}, {one} {either} {other}", question.draft.code)


def _marks_before(question: Question, start: int, end: int) -> list[tuple[int, int]]:
    """Return the mark that opens a list of alternatives, and the commas within it."""
    marks = [
        x.span() for x in question.draft.find_all(r"[,:?](?!\d{3}) ?") if start <= x.start() < end
    ]
    kept = marks[-1:]
    for mark in reversed(marks[:-1]):
        item = question.draft[mark[1] : kept[0][0]]
        is_item = len(item.text.split()) <= _LONGEST_ITEM and not item.find("<and>|<preposition>")
        if not is_item or question.draft.text[kept[0][0]] != ",":
            break
        kept.insert(0, mark)
    return kept


def read_choice(question: Question) -> list[Plan] | None:
    """Read "which had more, A or B?"."""
    question = _choices_last(question)
    degree = _degree(question, ("more", "less"), ("most", "least"), ("fast", "slow"))
    either = question.draft.find_all(r",? <or> (?!<more>|<less>|<over>|<under>)")[-1:]
    if not degree or not either:
        return None
    found, is_down = degree
    if found.end() > either[0].start() and not question.find(_OPENS_CHOICE):
        return None
    if question.find(r"<than>(?! \d)", found.end()) or question.find(f"<how_many>|{ASKS_PERCENT}"):
        return None
    marks = _marks_before(question, found.end(), either[0].start())
    rest = question.of_any_unit().strike(found.span())
    if which := rest.find(rf"(?P<which>{_WHICH})|<who>|<where>|<when>"):
        # In "which exported more", the one word after "which" is a verb and not a kind.
        if which["which"] and rest.draft[which.end() :].find(
            r"^ (?!<auxiliary>)\w+ (?!<article>)\w"
        ):
            if not marks:  # the "or" is a part of the subject
                return None
            rest = _noun(rest, which.end())[1]
        rest = rest.strike(which.span())
    separators = [*marks[1:], either[0].span()]
    options = _options(rest, [*marks[:1], *separators])
    of: Operation = "lookup"
    if (moved := movement_in(rest)) and not rest.find("<growth>"):
        if not (moved["up"] or moved["down"]):
            return []  # the size of a change either way
        is_fast = question.draft[slice(*found.span())].find("<fast>|<slow>")
        of, is_down = "relative-change" if is_fast else "change", is_down != bool(moved["down"])
        rest = rest.strike(moved.span())
    return [
        Plan(
            "comparison" if len(subjects) == 2 else "extreme",
            subjects,
            rest.draft.code,
            options=options if len(options) == len(subjects) else tuple(x.words for x in subjects),
            direction="down" if is_down else "up",
            of=of,
            wants="label",
        )
        for subjects in read_list(rest, separators, marks[0][1] if marks else 0)
    ]


def _options(question: Question, separators: list[tuple[int, int]]) -> tuple[str, ...]:
    ends = [*(start for start, _ in separators[1:]), len(question.draft.text)]
    text = question.draft.text
    return tuple(text[a:b].strip(" ?") for (_, a), b in zip(separators, ends, strict=True))
