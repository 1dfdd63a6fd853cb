"""Weigh a page's tuples against each other, and drop those that only look like the best.

A change of markup lowers all of a page's scores together, so thresholds are set from its best.
"""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterator, Sequence
from statistics import fmean, median_high

from warehouse_crawler.wrappers.labelled import Value
from warehouse_crawler.wrappers.model import FieldModel, Wrapper
from warehouse_crawler.wrappers.page import Page
from warehouse_crawler.wrappers.scored_tuples import ScoredTuple
from warehouse_crawler.wrappers.tree import Span

TUPLE_FLOOR = 0.0  # halfway between the examples and the counter-examples
# How far each of these may score below the best of its kind, as tuned on the tasks of the manual:
TUPLE_MARGIN = 0.85  # a tuple
RECORD_MARGIN = 0.1  # a tuple, where each example page had only one
RIVAL_MARGIN = 0.15  # a tuple that shares a value with it
VALUE_MARGIN = 0.4  # a claim to a value
GROUP_MARGIN = 0.45  # a whole table or list
FIELD_MARGIN = 0.7  # the weakest field of a table or list
MISLABELLED = -0.2  # the most that a value scores under another header than the examples'

GOOD_FIT = 0.7  # on a page whose best tuple scores more, records with missing fields are believed
HEADING_VALUES = 2  # a table row with no more values than this may be a heading or a note
CLEAR_VALUE = 0.3  # what each value of a record with missing fields must score
SOUND_FIELD = 0.1  # a table or list whose weakest field scores more is always kept
ROUNDING = 0.01  # allowed when shares of labels are compared


def select(found: Sequence[ScoredTuple], wrapper: Wrapper, page: Page) -> list[ScoredTuple]:
    models = wrapper.models
    found = _without_rivals(
        [each.scored(models) for each in _without_borrowed(found, models)], models
    )
    if not found:
        return []
    top = max(found, key=lambda each: each.score)
    floor = max(TUPLE_FLOOR, top.score - (RECORD_MARGIN if wrapper.single else TUPLE_MARGIN))
    allows_sparse = top.score > GOOD_FIT and not wrapper.single
    groups: dict[object, list[ScoredTuple]] = defaultdict(list)
    for each in found:
        span = each.anchor.span
        if each.score > floor or (allows_sparse and _is_sparse_record(each)):
            groups[_group_of(span, models[each.seed], page)].append(each)
    kept = _best_groups(list(groups.values()), models, page)
    if wrapper.single and kept:
        top = max(kept, key=lambda each: each.score)
        return [top, *(each for each in kept if _is_other_record(each, top))]
    return kept


def _group_of(seed: Span, model: FieldModel, page: Page) -> object:
    """Name the table or the list of a seed."""
    if seed.cell:
        return seed.cell.table
    within, path = page.features.within(seed.block.parent)
    return path, frozenset(model.label).intersection(within)


def _claims(found: ScoredTuple, models: Sequence[FieldModel]) -> Iterator[tuple[int, Value]]:
    """Yield the values that no other tuple should have."""
    for field, (value, model) in enumerate(zip(found.values, models, strict=True)):
        if value and model.specific:
            yield field, value


def _without_borrowed(
    found: Sequence[ScoredTuple], models: Sequence[FieldModel]
) -> Iterator[ScoredTuple]:
    """Drop each value that clearly fits another tuple better: it is a neighbour's."""
    best: dict[tuple[int, Value], float] = defaultdict(float)
    for each in found:
        for claim in _claims(each, models):
            best[claim] = max(best[claim], each.evidence[claim[0]] or 0.0)
    for each in found:
        for field, value in list(_claims(each, models)):
            score = each.evidence[field] or 0.0
            if field != each.seed and 0 < best[field, value] > score + VALUE_MARGIN:
                each = each.without(field, models[field])
        yield each


def _without_rivals(
    found: Sequence[ScoredTuple], models: Sequence[FieldModel]
) -> list[ScoredTuple]:
    """Drop each tuple that shares a specific value with a clearly better one."""
    best: dict[tuple[int, Value], float] = {}
    for each in found:
        for claim in _claims(each, models):
            best[claim] = max(best.get(claim, each.score), each.score)
    return [
        each
        for each in found
        if all(
            each.score > best[field, value] - RIVAL_MARGIN
            for field, value in _claims(each, models)
            if not (value.span.cell and value.span.cell.is_merged)
        )
    ]


def _is_sparse_record(found: ScoredTuple) -> bool:
    """Whether a tuple that lacks fields is still a record, and not a heading or a note."""
    present = (score for value, score in zip(found.values, found.evidence, strict=True) if value)
    return (
        found.anchor.span.cell is None or sum(map(bool, found.values)) > HEADING_VALUES
    ) and all((score or 0) > CLEAR_VALUE for score in present)


def _best_groups(
    groups: list[list[ScoredTuple]], models: Sequence[FieldModel], page: Page
) -> list[ScoredTuple]:
    """Keep the tables and lists that fit best. One that lacks a column is on another subject."""
    if not groups:
        return []
    scores = [median_high(each.score for each in group) for group in groups]
    groups = [
        g for g, score in zip(groups, scores, strict=True) if score > max(scores) - GROUP_MARGIN
    ]
    weakest = [_weakest_field(group, models) for group in groups]
    bar = min(max(weakest) - FIELD_MARGIN, SOUND_FIELD)
    groups = [group for group, score in zip(groups, weakest, strict=True) if score > bar]
    agreements = [_label_agreement(group, models, page) for group in groups]
    most = max(fmean(each.values() or [1]) for each in agreements)
    return [
        _mislabelled(each, [field for field, share in agreement.items() if not share], models)
        for group, agreement in zip(groups, agreements, strict=True)
        if fmean(agreement.values() or [1]) > most - ROUNDING
        for each in group
    ]


def _weakest_field(group: Sequence[ScoredTuple], models: Sequence[FieldModel]) -> float:
    own = (field for field, model in enumerate(models) if model.specific)
    known = ([s for each in group if (s := each.evidence[field]) is not None] for field in own)
    return min((median_high(scores) for scores in known if scores), default=1.0)


def _label_agreement(
    group: Sequence[ScoredTuple], models: Sequence[FieldModel], page: Page
) -> dict[int, float]:
    """For each field with a label, return the share of it that this table or list has."""
    shares = {}
    for field, model in enumerate(models):
        values = [value for each in group if (value := each.values[field])]
        if model.label and values:
            setting = page.features.setting(values[len(values) // 2].span)
            shares[field] = len(set(model.label) & set().union(*setting)) / len(model.label)
    return shares


def _mislabelled(
    found: ScoredTuple, fields: Sequence[int], models: Sequence[FieldModel]
) -> ScoredTuple:
    for field in fields:
        if (score := found.evidence[field]) is not None:
            found = found.with_value(field, found.values[field], min(score, MISLABELLED))
    return found.scored(models) if fields else found


def _is_other_record(found: ScoredTuple, top: ScoredTuple) -> bool:
    """Whether a tuple is a further record, and not the best one written a second time."""
    ours, theirs = found.anchor.span, top.anchor.span
    if ours.cell and theirs.cell and ours.cell.table.has_header and ours.cell is not theirs.cell:
        return ours.cell.shares_column(theirs.cell)
    pairs = [(a, b) for a, b in zip(found.values, top.values, strict=True) if a and b]
    differing = sum(a.span is not b.span for a, b in pairs)
    return ours.block.depth == theirs.block.depth and differing >= min(2, len(found.values))
