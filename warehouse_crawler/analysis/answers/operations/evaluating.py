"""Bind a plan's subjects, and pass the figures to its operation."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import TypeVar

from warehouse_crawler.analysis.answers.binding import Binder, Bound, Line, Unbound
from warehouse_crawler.analysis.answers.binding.labels import STEP
from warehouse_crawler.analysis.answers.binding.profiles import Profile
from warehouse_crawler.analysis.answers.operations import orders, sums
from warehouse_crawler.analysis.answers.operations.orders import Entry
from warehouse_crawler.analysis.answers.operations.pairs import combine
from warehouse_crawler.analysis.answers.operations.results import (
    RefusalError,
    Result,
    about,
    facets,
    refusal,
    shared_facets,
)
from warehouse_crawler.analysis.answers.operations.sides import bind_sides
from warehouse_crawler.analysis.answers.operations.units import RELATIVE
from warehouse_crawler.analysis.answers.operations.weighing import judged, weighed
from warehouse_crawler.core.text import PERCENT
from warehouse_crawler.language.areas import area_of, parents
from warehouse_crawler.language.asking.operators import unmet_operator
from warehouse_crawler.language.asking.whens import ends_of
from warehouse_crawler.language.ideas import ideas_in, is_total
from warehouse_crawler.language.plans import Plan, Subject, When

_CHANGES = ("change", "relative-change")
_Found = TypeVar("_Found")


def evaluate(plan: Plan, binder: Binder) -> Result | Unbound:
    """Return what a plan asks for, or why the figures do not give it."""
    try:
        return _OPERATIONS.get(plan.operation, _pair)(plan, binder)
    except RefusalError as refused:
        return refused.unbound


def _lookup(plan: Plan, binder: Binder) -> Result:
    found = weighed(sums.figure, _bound(binder.bind(plan.subjects[0], plan.language)))
    if plan.subjects[0].unit_kind in ("percent", "points"):
        if found.unit_kind is None and abs(found.amount) > PERCENT:
            raise refusal("other-unit", "The figure is not a percentage.", found.cells)
        if found.value == PERCENT and any(map(is_total, facets(found.cells[0]))):
            raise refusal("other-unit", "The figure is a total, as a share of itself.", found.cells)
    cell = found.cells[0]
    labels = [*facets(cell), *(name for name, _ in cell.dimensions), cell.unit or ""]
    if cell.unit_kind in RELATIVE:
        labels.append(Profile.of(cell.table).title.text)
    if word := unmet_operator(plan.subjects[0].words, plan.language, "; ".join(labels)):
        detail = f'The nearest figure does not answer for "{word}".'
        raise RefusalError(Unbound("no-subject", (word,), (cell,), detail))
    return found if plan.threshold is None else judged(plan, found)


def _pair(plan: Plan, binder: Binder) -> Result:
    if plan.operation == "share" and len(plan.subjects) == 1:
        a = _bound(binder.bind(plan.subjects[0], plan.language))
        if a.cell.unit_kind == "percent":  # a published figure beats a computed one
            return judged(plan, weighed(sums.figure, a))
        b = _bound(binder.whole_of(a))
    else:
        a, b = _bound(bind_sides(binder, _two(plan, plan.operation), plan.language))
    return judged(plan, weighed(lambda a, b: combine(plan.operation, a, b), a, b))


def _comparison(plan: Plan, binder: Binder) -> Result:
    if len(plan.subjects) == 1:
        return judged(plan, _lookup(replace(plan, threshold=None), binder))
    if plan.wants == "label":
        return _among_options(plan, binder)
    if plan.of != "lookup":
        return _among_options(replace(plan, wants="truth"), binder)
    return _pair(replace(plan, wants="truth"), binder)


def _aggregate(plan: Plan, binder: Binder) -> Result:
    operation = sums.total if plan.operation == "sum" else sums.mean
    if len(plan.subjects) > 1:
        return weighed(lambda *bounds: operation(bounds), *_alike(plan, binder))
    if not plan.over:
        bound = _bound(binder.bind(plan.subjects[0], plan.language))
        if len(bound.cells) > 1:
            return weighed(lambda each: operation([each]), bound)
        if plan.operation == "sum":
            return weighed(sums.figure, bound)
    line = _bound(binder.bind_each(plan.subjects[0], plan.over, plan.language))
    _require_alone(line)
    found = weighed(lambda *bounds: operation(bounds, line.complete), *line.members)
    return replace(found, notes=(*line.assumed, *found.notes))


def _ordering(plan: Plan, binder: Binder) -> Result:
    if plan.operation == "extreme" and len(plan.options) > 1:
        return _among_options(plan, binder)
    own, subjects = None, plan.subjects
    if plan.operation == "rank":
        own = _bound(binder.bind(subjects[0], plan.language))
        if plan.of != "lookup":
            raise refusal("no-subject", "Only published figures can be ranked.", own.cells)
        subjects = subjects[1:] or (_peers_of(own, plan, binder),)
    line, entries = _entries(replace(plan, subjects=subjects), binder)
    if own:
        found = orders.rank(plan, entries, _entry_of(own, entries))
    else:
        found = (orders.count if plan.operation == "count" else orders.extreme)(plan, entries)
    for rival in line.rivals:
        entries_of = [Entry(each.label, sums.figure(each)) for each in rival.members]
        if plan.operation != "extreme" or not orders.extreme(plan, entries_of).agrees_with(found):
            _require_alone(line)
    partial = not line.complete or len(entries) < len(line.members)
    notes = [f"only the {len(entries):,} {line.over} that have a figure"] * partial
    return replace(found, notes=(*line.assumed, *_country_of(line), *notes))


def _require_alone(line: Line) -> None:
    if line.rivals:
        cells = (each.members[0].cell for each in (line, *line.rivals))
        raise refusal("ambiguous", "", cells)


def _country_of(line: Line) -> list[str]:
    """Name the one country that a line's areas lie in, since "which state?" may not say."""
    areas = [each.cell.area for each in line.members] if line.over == "areas" else []
    countries = {id for area in areas if area for id in parents(area.id)[-1:]}
    country = area_of(countries.pop()) if len(countries) == 1 else None
    return [f"areas in {country.name}"] if country and country.kind == "country" else []


def _entries(plan: Plan, binder: Binder) -> tuple[Line, list[Entry]]:
    """Work out, for each member of a line, the figure or the change by which it is ordered."""

    def line_of(subject: Subject) -> Line:
        line = _bound(binder.bind_each(subject, plan.over, plan.language))
        if torn := next((each for each in line.members if each.rivals), None):
            cells = (each.cell for each in (torn, *torn.rivals))
            raise refusal("ambiguous", f"Several figures fit {torn.label}.", cells)
        if plan.of != "lookup":
            _require_alone(line)
        return line

    single = plan.of == "lookup" or (plan.of == "share" and len(plan.subjects) == 1)
    lines = [line_of(each) for each in (plan.subjects[:1] if single else _two(plan, plan.of))]
    others = {each.label: each for each in lines[-1].members}
    entries, refused = [], None
    for member in lines[0].members:
        try:
            if single and (plan.of == "lookup" or member.cell.unit_kind == "percent"):
                entries.append(Entry(member.label, sums.figure(member)))
            elif single:
                whole = _bound(binder.whole_of(member))
                entries.append(Entry(member.label, combine("share", member, whole)))
            elif member.label in others:
                entries.append(Entry(member.label, combine(plan.of, member, others[member.label])))
        except RefusalError as error:
            refused = error
    if refused and len(entries) <= len(lines[0].members) / 2:
        raise refused
    return lines[0], entries


def _peers_of(own: Bound, plan: Plan, binder: Binder) -> Subject:
    """Take out of a subject the area or member that sets it apart from those it is ranked among."""
    subject, cell = own.subject, own.cell
    words = ideas_in(subject.words)
    names = [cell.area.name] if cell.area else []
    for name in (*names, *(member for _, member in cell.dimensions)):
        keys = {term.key for term in ideas_in(name)}
        rest = " ".join(word.text for word in words if word.key not in keys)
        peers = replace(subject, words=rest, area=None if name in names else subject.area)
        line = binder.bind_each(peers, plan.over, plan.language)
        if isinstance(line, Line) and any(each.cells == own.cells for each in line.members):
            return peers
    raise refusal("no-subject", f"There is nothing to rank {about(own)} among.", own.cells)


def _entry_of(own: Bound, entries: Sequence[Entry]) -> Entry:
    for entry in entries:
        if own.cell in entry.result.cells:
            return entry
    raise refusal("no-subject", f"{about(own)} is not among the figures to be ranked.", own.cells)


def _among_options(plan: Plan, binder: Binder) -> Result:
    """Answer "which, A or B?" in the table's words for the one that wins."""

    def choose(*bounds: Bound) -> Result:
        bounds, starts = bounds[: len(plan.subjects)], bounds[len(plan.subjects) :]
        shared = shared_facets(cell for bound in bounds for cell in bound.cells)
        entries = []
        for at, bound in enumerate(bounds):
            own = [each for each in shared_facets(bound.cells) if each not in shared]
            own = [each for each in own if each[1:] and not each.isdecimal()] or own  # no codes
            found = combine(plan.of, starts[at], bound) if starts else sums.figure(bound)
            entries.append(Entry(STEP.join(own) or about(bound), found))
        for alike in (bounds, starts):
            for other in alike[1:]:
                combine("difference", alike[0], other)  # refuses what cannot be compared
        found = orders.extreme(plan, entries)
        return (
            replace(found, value=found.value == entries[0].label)
            if plan.wants == "truth"
            else found
        )

    if plan.of == "lookup":
        return weighed(choose, *_alike(plan, binder))
    if any(each.instead for each in plan.subjects):
        last = tuple(
            replace(x, when=_two(replace(plan, subjects=(x,)), plan.of)[1].when)
            for x in plan.subjects
        )
        sides = zip(plan.subjects, _alike(replace(plan, subjects=last), binder), strict=True)
        plan = replace(plan, subjects=tuple(replace(b.subject, when=a.when) for a, b in sides))
    ends = (_two(replace(plan, subjects=(each,)), plan.of) for each in plan.subjects)
    pairs = (_bound(binder.bind_pair(*each, plan.language)) for each in ends)
    before, after = zip(*pairs, strict=True)
    return weighed(choose, *after, *before)


def _alike(plan: Plan, binder: Binder) -> list[Bound]:
    return _bound(bind_sides(binder, plan.subjects, plan.language))


def _two(plan: Plan, operation: str) -> tuple[Subject, Subject]:
    """Return both subjects. A change with only one is over its span, or from the period before."""
    match plan.subjects:
        case (a, b):
            return a, b
        case (only,) if operation in _CHANGES:
            when = only.when
            if not when or when.grain != "span":
                return replace(only, when=When(back=1, grain=when.grain if when else None)), only
            if ends := ends_of(when):
                return replace(only, when=ends[0]), replace(only, when=ends[1])
    raise refusal("no-subject", f"A {operation} takes two subjects, or two periods.")


def _bound(found: _Found | Unbound) -> _Found:
    if isinstance(found, Unbound):
        raise RefusalError(found)
    return found


_OPERATIONS: dict[str, Callable[[Plan, Binder], Result]] = {
    "lookup": _lookup,
    "comparison": _comparison,
    "sum": _aggregate,
    "mean": _aggregate,
    "extreme": _ordering,
    "rank": _ordering,
    "count": _ordering,
}
