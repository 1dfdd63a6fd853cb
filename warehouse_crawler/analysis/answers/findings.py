"""Judge one assertion against the figures that answer its plan.

The claimed number plays no part in finding the figures. It may then choose among those that fit
the words equally well, since a number that agrees is itself evidence. To contradict takes more: one
result, sure of its period and its unit, with no rival and no doubt.
"""

from __future__ import annotations

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace

from warehouse_crawler.analysis.answers.amounts import OF_A_SIZE, Amount
from warehouse_crawler.analysis.answers.binding import Binder, Cell, Unbound
from warehouse_crawler.analysis.answers.binding.profiles import Profile
from warehouse_crawler.analysis.answers.nearby import NearBinder
from warehouse_crawler.analysis.answers.operations import Result, evaluate
from warehouse_crawler.analysis.answers.operations.sums import figure
from warehouse_crawler.analysis.revisions import revisions_of
from warehouse_crawler.core.unfold import Record
from warehouse_crawler.language import ANY
from warehouse_crawler.language.areas import areas_in
from warehouse_crawler.language.ideas import ideas_in
from warehouse_crawler.language.plans import Assertion, When
from warehouse_crawler.language.vocabulary import language_of
from warehouse_crawler.language.words import plain

MOST_EXCUSED = 1  # words; with more, a figure that differs may just be another figure
SUPPORTED, CONTRADICTED, NO_EVIDENCE = "supported", "contradicted", "no-evidence"
ALIKE = 0.05  # it matters little which was meant of two figures that are this close
TELLING_DIGITS = 2  # with fewer, a number agrees with one of several figures by chance
RECORD_PERIODS = 10  # the highest of a shorter series is no record
CHANCE = 0.1  # odds of agreeing with one of the near figures tried, beyond which doubt grows
AS_NEAR = 0.5  # of doubt, within which two near figures are rivals
_ORDERS = ("extreme", "rank", "count")


@dataclass(frozen=True)
class Finding:
    """A verdict with its reason and its figures, before it is made a record."""

    verdict: str
    reason: str
    result: Result | None = None
    found: float | None = None  # the result, in the claim's terms
    missing: tuple[str, ...] = ()
    nearest: tuple[Cell, ...] = ()
    revised: tuple[Record, Record] | None = None  # the earlier figure, and the latest


def judge(claim: Assertion, binder: Binder, about: Sequence[Cell] = ()) -> Finding:
    """Return what the figures say of an assertion. Of rivals, those with *about* count."""
    results = _results(claim, binder)
    if isinstance(results, Unbound):
        reason, missing, nearest = results.reason, results.missing, results.nearest
        return Finding(NO_EVIDENCE, reason, missing=missing, nearest=nearest)
    results = [each for each in results if set(about) <= set(each.cells)] or results
    finding = _weighed(claim, results)
    if finding.verdict == NO_EVIDENCE or not finding.result:
        return finding
    is_loose = any(each.excused > MOST_EXCUSED for each in finding.result.operands)
    obstacle = "ambiguous" if is_loose else _obstacle(claim, finding.result)
    if finding.verdict == CONTRADICTED and obstacle:
        return _unsettled(obstacle, results)
    if not claim.negated:
        return _if_replaced(claim, finding, binder) if finding.verdict == CONTRADICTED else finding
    if claim.tentative:
        return _unsettled("ambiguous", results)
    if finding.verdict == SUPPORTED:
        return replace(finding, verdict=CONTRADICTED, reason="differs")
    return replace(finding, verdict=SUPPORTED, reason="agrees")


def judge_nearby(claim: Assertion, binder: NearBinder, is_bound: bool) -> Finding:
    """Return what the nearest figures say of an assertion.

    If it *is_bound* to a figure by all its words, only one that is as near can support it.
    """
    none = Finding(NO_EVIDENCE, "no-subject")
    if claim.negated or claim.plan.operation in _ORDERS:
        return none
    if isinstance(results := _results(claim, binder), Unbound):
        return none
    amount = Amount(**vars(claim.quantity)) if claim.quantity else None
    if amount and amount.percent and not amount.points:
        results = [replace(each, unit_kind=each.unit_kind or "percent") for each in results]
    results.sort(key=_doubt)
    findings, is_agreed = [_finding(claim, each) for each in results], False
    first = [each for each in results if _doubt(each) <= _doubt(results[0]) + AS_NEAR]
    is_open = not amount or amount.is_open
    for tried, (result, finding) in enumerate(zip(results, findings, strict=True), 1):
        if finding.verdict != SUPPORTED or (is_bound and result not in first):
            continue
        # A coarse number adds to the doubt, and cannot choose. An exact one never takes from it.
        chance = tried * (amount.chance(finding.found or 0) if amount else 1)
        luck = math.log(max(1, chance / CHANCE))
        is_chosen = is_bound or tried > 1 or len(first) > 1
        if _doubt(result) + luck <= 0 and not (is_chosen and (luck or is_open)):
            return finding
        is_rival = not (claim.tentative or any(each.excused for each in result.operands))
        is_agreed |= is_rival if is_bound else result in first or not is_open
    alike = [each for each in first if not amount or amount.is_near(each.amount, OF_A_SIZE)]
    if is_agreed or len(alike) != 1:
        return _unsettled("ambiguous", first) if is_agreed else none
    if any(each is not alike[0] and each.unit_kind == alike[0].unit_kind for each in first):
        return none  # the size of the number tells a count from a rate, but not two counts apart
    finding = findings[results.index(alike[0])]
    left_over = max(each.excused for each in alike[0].operands)  # which thus counts twice
    if finding.verdict != CONTRADICTED or _doubt(alike[0]) + left_over > 0:
        return none
    return none if _obstacle(claim, alike[0]) else _if_replaced(claim, finding, binder)


def _doubt(result: Result) -> float:
    return max(each.cost for each in result.operands)


def _results(claim: Assertion, binder: Binder) -> list[Result] | Unbound:
    is_record = claim.plan.operation == "extreme" and not claim.winner
    found = _record(claim, binder) if is_record else evaluate(claim.plan, binder)
    if isinstance(found, Unbound):
        return found
    return [figure(each.operands[0]) if claim.earlier else each for each in (found, *found.rivals)]


def _unsettled(reason: str, results: list[Result]) -> Finding:
    cells = dict.fromkeys(cell for each in results for cell in each.cells)
    return Finding(NO_EVIDENCE, reason, nearest=tuple(cells))


def _weighed(claim: Assertion, results: list[Result]) -> Finding:
    findings = [_finding(claim, each) for each in results]
    findings = [each for each in findings if each.reason != "other-unit"] or findings[:1]
    first, amount = findings[0], Amount(**vars(claim.quantity)) if claim.quantity else None
    agreeing = [each for each in findings if each.verdict == SUPPORTED]
    may_choose = amount and not amount.is_open and amount.digits >= TELLING_DIGITS
    if agreeing and (may_choose or len(agreeing) == len(findings)):
        return agreeing[0]
    is_shared = all(
        each.verdict == first.verdict
        and (not amount or math.isclose(each.found or 0, first.found or 0, rel_tol=ALIKE))
        for each in findings
    )
    return first if is_shared else _unsettled("ambiguous", results)


def _finding(claim: Assertion, result: Result) -> Finding:
    """Judge one result. If it differs, its earlier editions may still agree."""
    finding = _against(claim, result)
    if finding.verdict != SUPPORTED and not claim.negated:
        for earlier in result.superseded:
            if (old := _against(claim, earlier)).verdict == SUPPORTED:
                pairs = zip(earlier.cells, result.cells, strict=False)
                cells = next(((a.record(), b.record()) for a, b in pairs if a != b), None)
                return replace(old, reason="since-revised", revised=cells)
    return finding


def _if_replaced(claim: Assertion, finding: Finding, binder: Binder) -> Finding:
    """Tell whether a false claim quotes a version of the file that its publisher has replaced."""
    result = finding.result
    if not result or result.operation != "lookup" or not claim.quantity:
        return finding
    *versions, latest = revisions_of(binder.warehouse, result.cells[0].id)
    for earlier in reversed(versions):
        amount = earlier["amount"]
        if amount and _against(claim, replace(result, amount=amount)).verdict == SUPPORTED:
            return replace(finding, reason="since-revised", revised=(earlier, latest))
    return finding


def _against(claim: Assertion, result: Result) -> Finding:
    if claim.quantity:
        return _against_amount(claim, Amount(**vars(claim.quantity)), result)
    holds: bool | None
    if claim.winner:
        holds = _has_won(claim, result)
    elif isinstance(result.value, bool):
        holds = result.value
    else:  # two figures that are equal as rounded may yet differ
        holds = (result.amount < 0) == (claim.plan.direction == "down") if result.amount else None
    if holds is None:
        return _unsettled("no-subject" if claim.winner else "borderline", [result])
    return (
        Finding(SUPPORTED, "agrees", result) if holds else Finding(CONTRADICTED, "differs", result)
    )


def _against_amount(claim: Assertion, amount: Amount, result: Result) -> Finding:
    value, fit = _in_terms_of(claim, result), amount.fit(result)
    # "Fell by less than 5%" is false of a rise.
    is_reversed = bool(claim.plan.direction) and value < 0 < amount.value
    if amount.points and result.operation == "lookup" and result.unit_kind == "percent":
        is_level = claim.plan.direction and "change" not in result.operands[0].ideas
        fit = "other" if is_level else fit
    is_comparable = fit == "same" or (fit == "unstated" and not amount.is_open)
    # A year that only stands near a figure may be covered in part, so the size must bear it out.
    is_undated = result.operands[0].subject.when and not result.cells[0].when
    if is_undated and result.operation == "lookup" and not amount.is_near(value, 2):
        return _unsettled("other-period", [result])
    if is_comparable and amount.admits(value, result.step) and not is_reversed:
        reason = "agrees-as-share" if result.operation == "share" else "agrees"
        return Finding(SUPPORTED, reason, result, value)
    if fit != "same":
        return _unsettled("other-unit", [result])
    if is_reversed or amount.refutes(value, result.step):
        return Finding(CONTRADICTED, "differs", result, value)
    return _unsettled("borderline", [result])


def _in_terms_of(claim: Assertion, result: Result) -> float:
    """A table of deficits or falls gives them without a sign; one of balances, with it."""
    if not claim.negative:
        return result.amount
    if result.operation == "lookup":
        cell = result.cells[0]
        said = plain(" ".join([cell.measure or "", *(member for _, member in cell.dimensions)]))
        is_unsigned = ANY.pattern("<claims.deficit>|<claims.fall>").search(said)
        if is_unsigned and not ANY.has("claims.balance", said):
            return abs(result.amount)
    return -result.amount


def _obstacle(claim: Assertion, result: Result) -> str:
    """Say why a result that differs cannot contradict, if it cannot."""
    if claim.tentative:
        return "ambiguous"
    if result.doubts:
        return "doubtful"
    is_counted = any("number" in each.ideas for each in result.operands)
    if is_counted and result.unit_kind == "currency":
        return "other-unit"
    is_undated = any(not each.subject.when for each in result.operands)
    if is_undated and any(map(_has_other_periods, result.cells)):
        return "no-period"
    return ""


def _has_other_periods(cell: Cell) -> bool:
    """Whether a figure's series has more periods than its own."""
    table, described = cell.table, Profile.of(cell.table).described
    same = (described == described[cell.at]) & (table.area.codes == table.area.codes[cell.at])
    return bool((table.when.codes[same] != table.when.codes[cell.at]).any())


def _has_won(claim: Assertion, result: Result) -> bool | None:
    """Return None if the name is not among those that were ranked, or some of them are missing."""
    language = language_of(claim.plan.language)
    places = areas_in(claim.winner, language)
    ids = {area.id for each in places for area in each.areas} if len(places) == 1 else set()

    def keys(text: str) -> set[str]:
        return {term.key for term in ideas_in(text, language) if term.weight == "content"}

    named = [each for each in result.operands if keys(each.label) == keys(claim.winner)]
    named = named or [x for x in result.operands if x.cell.area and x.cell.area.id in ids]
    if len(named) != 1:
        return None
    if not math.isclose(named[0].amount, result.amount):
        return False
    return None if any(each.startswith("only") for each in result.notes) else True


def _record(claim: Assertion, binder: Binder) -> Result | Unbound:
    """Tell whether a figure lies beyond all the earlier ones of its series."""
    plan = claim.plan
    subject, *since = plan.subjects
    own = evaluate(replace(plan, operation="lookup", subjects=(subject,)), binder)
    if isinstance(own, Unbound):
        return own
    if own.rivals or len(own.cells) > 1 or not (when := own.cells[0].when):
        return Unbound("ambiguous" if own.rivals else "other-period", nearest=own.cells)
    start = since[0].when.end if since and since[0].when else None
    line = binder.bind_each(
        replace(subject, when=When(end=when.end, grain="span")), when.frequency, plan.language
    )
    if isinstance(line, Unbound):
        return line
    dated = [(x.cell.when, x) for x in line.members if x.cell.when and not x.rivals]
    earlier = [x for at, x in dated if (start or "") < at.end < when.end]
    sign = -1 if plan.direction == "down" else 1
    best = max(earlier, key=lambda each: sign * each.amount, default=None)
    holds = not best or sign * own.amount >= sign * best.amount
    is_long = any(at.end <= start for at, _ in dated) if start else len(dated) >= RECORD_PERIODS
    if not best or (holds and not (is_long and line.complete)):
        return Unbound("other-period", nearest=own.cells)
    working = f"{own.working} Of {len(earlier):,} earlier figures, the furthest is "
    return replace(
        own,
        operation="extreme",
        value=holds,
        working=working + figure(best).working,
        operands=(*own.operands, best),
        superseded=(),
    )
