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
from warehouse_crawler.wrappers.scored_tuples import Found
from warehouse_crawler.wrappers.tree import Span

TUPLE_FLOOR = 0.0
# How far below the best may fall...
TUPLE_REACH = 0.85  # a tuple
RECORD_REACH = 0.1  # a tuple, where each example page had only one
RIVAL_REACH = 0.15  # a tuple that shares a value with it
VALUE_REACH = 0.4  # a claim to a value
GROUP_REACH = 0.45  # a whole table or list
FIELD_REACH = 0.7  # the weakest field of a table or list
MISLABELLED = -0.2  # the most that a value scores under another header than the examples'


def select(found: Sequence[Found], wrapper: Wrapper, page: Page) -> list[Found]:
    models = wrapper.models
    found = _without_rivals(
        [each.scored(models) for each in _without_borrowed(found, models)], models
    )
    if not found:
        return []
    top = max(found, key=lambda each: each.score)
    floor = max(TUPLE_FLOOR, top.score - (RECORD_REACH if wrapper.single else TUPLE_REACH))
    groups: dict[object, list[Found]] = defaultdict(list)
    for each in found:
        span = each.anchor.span
        if each.score > floor or (top.score > 0.7 and not wrapper.single and _is_bare_record(each)):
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
    within, path = page.describer.within(seed.block.parent)
    return path, frozenset(model.label).intersection(within)


def _claims(found: Found, models: Sequence[FieldModel]) -> Iterator[tuple[int, Value]]:
    """Yield the values that no other tuple should have."""
    for field, (value, model) in enumerate(zip(found.values, models, strict=True)):
        if value and model.specific:
            yield field, value


def _without_borrowed(found: Sequence[Found], models: Sequence[FieldModel]) -> Iterator[Found]:
    """A record that lacks a value must not take its neighbour's."""
    best: dict[tuple[int, Value], float] = defaultdict(float)
    for each in found:
        for claim in _claims(each, models):
            best[claim] = max(best[claim], each.evidence[claim[0]] or 0.0)
    for each in found:
        for field, value in list(_claims(each, models)):
            score = each.evidence[field] or 0.0
            if field != each.seed and 0 < best[field, value] > score + VALUE_REACH:
                each = each.without(field, models[field])
        yield each


def _without_rivals(found: Sequence[Found], models: Sequence[FieldModel]) -> list[Found]:
    """Two seeds may both complete to one record: the clearly better one keeps it."""
    best: dict[tuple[int, Value], float] = {}
    for each in found:
        for claim in _claims(each, models):
            best[claim] = max(best.get(claim, each.score), each.score)
    return [
        each
        for each in found
        if all(
            each.score > best[field, value] - RIVAL_REACH
            for field, value in _claims(each, models)
            if not (value.span.cell and value.span.cell.is_merged)
        )
    ]


def _is_bare_record(found: Found) -> bool:
    """An item of a list may lack most of its fields; a row like that is a heading or a note."""
    present = (score for value, score in zip(found.values, found.evidence, strict=True) if value)
    return (found.anchor.span.cell is None or sum(map(bool, found.values)) > 2) and all(
        (score or 0) > 0.3 for score in present
    )


def _best_groups(
    groups: list[list[Found]], models: Sequence[FieldModel], page: Page
) -> list[Found]:
    """A table that lacks a column or a header, beside one that has all, is about something else."""
    if not groups:
        return []
    scores = [median_high(each.score for each in group) for group in groups]
    groups = [
        g for g, score in zip(groups, scores, strict=True) if score > max(scores) - GROUP_REACH
    ]
    weakest = [_weakest_field(group, models) for group in groups]
    bar = min(max(weakest) - FIELD_REACH, 0.1)
    groups = [group for group, score in zip(groups, weakest, strict=True) if score > bar]
    agreements = [_label_agreement(group, models, page) for group in groups]
    most = max(fmean(each.values() or [1]) for each in agreements)
    return [
        _doubting(each, [field for field, share in agreement.items() if not share], models)
        for group, agreement in zip(groups, agreements, strict=True)
        if fmean(agreement.values() or [1]) > most - 0.01
        for each in group
    ]


def _weakest_field(group: Sequence[Found], models: Sequence[FieldModel]) -> float:
    own = (field for field, model in enumerate(models) if model.specific)
    known = ([s for each in group if (s := each.evidence[field]) is not None] for field in own)
    return min((median_high(scores) for scores in known if scores), default=1.0)


def _label_agreement(
    group: Sequence[Found], models: Sequence[FieldModel], page: Page
) -> dict[int, float]:
    """For each field with a label, return the share of it that this table or list has."""
    shares = {}
    for field, model in enumerate(models):
        values = [value for each in group if (value := each.values[field])]
        if model.label and values:
            setting = page.describer.setting(values[len(values) // 2].span)
            shares[field] = len(set(model.label) & set().union(*setting)) / len(model.label)
    return shares


def _doubting(found: Found, fields: Sequence[int], models: Sequence[FieldModel]) -> Found:
    for field in fields:
        if (score := found.evidence[field]) is not None:
            found = found.with_value(field, found.values[field], min(score, MISLABELLED))
    return found.scored(models) if fields else found


def _is_other_record(found: Found, top: Found) -> bool:
    """Is this a further record, rather than the same one written a second time?"""
    ours, theirs = found.anchor.span, top.anchor.span
    if ours.cell and theirs.cell and ours.cell.table.has_header and ours.cell is not theirs.cell:
        return ours.cell.shares_column(theirs.cell)
    pairs = [(a, b) for a, b in zip(found.values, top.values, strict=True) if a and b]
    differing = sum(a.span is not b.span for a, b in pairs)
    return ours.block.depth == theirs.block.depth and differing >= min(2, len(found.values))
