"""Algorithm 1 of Gilleron et al. (2006): find the seeds, then add one field at a time."""

from __future__ import annotations

import math
from collections import defaultdict
from collections.abc import Iterator, Sequence
from copy import copy
from dataclasses import dataclass, replace
from statistics import fmean, median_high

import numpy as np

from warehouse_crawler.wrappers.labelled import Value, Values
from warehouse_crawler.wrappers.model import Chain, FieldModel, Step, Wrapper
from warehouse_crawler.wrappers.page import Page, Scorer, Scores
from warehouse_crawler.wrappers.pairs import Neighbours, pair_features
from warehouse_crawler.wrappers.tree import Span
from warehouse_crawler.wrappers.words import is_placeholder

# Classifiers put their examples at 1 and the hardest counter-examples at -1. A change of markup
# lowers all of a page's scores together, so most thresholds are set from the page's best.
FLOOR = -0.6  # no value scores less
REACH = 1.35  # nor this much less than the best of its field
SEED_REACH = 1.2
PAIR_FLOOR = -0.1
LACKING = -0.6  # the score of a missing value that the examples always had
BLANK = -0.1  # and of an empty cell in its place, which at least speaks for the layout
TUPLE_FLOOR = 0.0
TUPLE_REACH = 0.85
RIVAL_REACH = 0.25
GROUP_REACH = 0.45  # how far a whole table or list may fall below the best one


@dataclass(frozen=True)
class Found:
    """A tuple."""

    values: Values
    seed: int
    evidence: tuple[float | None, ...]  # each field's score; None if it is rightly missing
    score: float = 0.0

    @property
    def anchor(self) -> Value:
        value = self.values[self.seed]
        assert value
        return value

    @property
    def confidence(self) -> float:
        """A tuple is as good as its weakest field, and as the company that this field keeps."""
        weakest = min(score for score in self.evidence if score is not None)
        return round(1 / (1 + math.exp(-2 * (weakest + self.score))), 3)


class Candidates:
    """The spans that may hold one field's values on one page."""

    def __init__(self, page: Page, model: FieldModel, scores: Scores):
        self.page, self.model = page, model
        self.best = min(float(scores.max(initial=FLOOR)), 1.0)
        kept = np.flatnonzero(scores > max(FLOOR, self.best - REACH))
        self.scores = {page.spans[index]: float(scores[index]) for index in kept}
        self.all = Neighbours(list(self.scores))
        likely = [
            span
            for span, score in self.scores.items()
            if score > self.best - 0.9
            and (model.specific or not is_placeholder(page.tree.text_of(span)))
        ]
        self.likely = self.all if len(likely) == len(kept) else Neighbours(likely)

    def near(self, span: Span, reach: int = 2) -> list[Span]:
        found = self.all.near(span, reach)
        return found if self.likely is self.all else found + self.likely.near(span, reach)

    def value(self, span: Span) -> Value | None:
        text = self.page.tree.text_of(span)
        start, end = (0, len(text)) if self.model.cut.is_whole else self.model.cut.apply(text)
        if start >= end or text[start:end] in self.model.blanks or text in self.model.blanks:
            return None
        return Value(span.start + start, span.start + end, span)


def find_candidates(page: Page, models: Sequence[FieldModel], scorer: Scorer) -> list[Candidates]:
    """Score spans in two stages: most are ruled out by their setting, whatever their details."""
    allowed = np.array([page.at_level(model.level) for model in models]).T
    kept = np.flatnonzero(allowed.any(axis=1))
    rough = scorer.biases + scorer.part(page.settings, kept.tolist())
    rough[~allowed[kept]] = -np.inf
    hopeful = (rough + [model.headroom for model in models] > FLOOR).any(axis=1)
    kept = kept[hopeful]
    scores = np.full(allowed.shape, -np.inf)
    scores[kept] = rough[hopeful] + scorer.part(page.details, kept.tolist())
    return [Candidates(page, model, scores[:, field]) for field, model in enumerate(models)]


def describe_step(
    fields: Sequence[Candidates],
    seed: int,
    step: Step,
    values: Sequence[Value | None],
    also: Sequence[Span] = (),
) -> dict[Span, list[str]]:
    """Enrichment: describe each candidate for a step by its relation to the values so far."""
    own = fields[step.field]
    known = [
        (field, value.span)
        for field in (seed, step.after)
        if field is not None and (value := values[field])
    ]
    reach = 50 if step.many else 2
    spans = list(dict.fromkeys([*(s for _, span in known for s in own.near(span, reach)), *also]))
    described: dict[Span, list[str]] = {span: [] for span in spans}
    for field, span in known:
        pairs = pair_features(own.page.tree, span, spans, fields[field].likely, own.likely)
        for features, more in zip(described.values(), pairs, strict=True):
            features += more if field == seed else [f"{name}'" for name in more]
    return described


def extract(wrapper: Wrapper, page: Page) -> list[Found]:
    """Return a page's tuples in reading order."""
    fields = find_candidates(page, wrapper.models, wrapper.scorer)
    found = [
        each
        for seed in _seeds(fields[wrapper.chains[0].seed])
        for each in _complete(fields, wrapper.chains[0], seed)
    ]
    for chain in wrapper.chains[1:]:
        found += _missed(fields, chain, found, least=1 if wrapper.single else 2)
    found = _without_rivals([_scored(each, wrapper.models) for each in found], wrapper.models)
    found = _select(found, wrapper.single, page)
    return sorted(found, key=lambda each: each.anchor.start)


def _missed(
    fields: Sequence[Candidates], chain: Chain, found: Sequence[Found], least: int
) -> list[Found]:
    """Return the tuples of a further seed that share no value of their own with those found.

    One that lacks a field needs at *least* so many values: a lone label is no tuple.
    """
    own = [at for at, each in enumerate(fields) if each.model.specific or at == chain.seed]
    taken = {(at, value.span.block) for each in found for at in own if (value := each.values[at])}
    seeds = [
        seed
        for seed in _seeds(fields[chain.seed])
        if (chain.seed, seed.span.block) not in taken and fields[chain.seed].scores[seed.span] > 0.2
    ]
    missed = []
    for each in (each for seed in seeds for each in _complete(fields, chain, seed)):
        present = [(at, value.span.block) for at in own if (value := each.values[at])]
        whole = all(
            value or field.model.optional for value, field in zip(each.values, fields, strict=True)
        )
        if taken.isdisjoint(present) and (whole or len(present) >= least):
            missed.append(each)
    return missed


def _seeds(own: Candidates) -> list[Value]:
    """Return the seeds; of spans that lie one in another, the best."""
    seeds: list[Value] = []
    for span, score in own.scores.items():
        if score > own.best - SEED_REACH and (value := own.value(span)):
            if not seeds or seeds[-1].end <= value.start:
                seeds.append(value)
            elif score > own.scores[seeds[-1].span]:
                seeds[-1] = value
    return seeds


def _complete(fields: Sequence[Candidates], chain: Chain, seed: Value) -> list[Found]:
    nothing = (None,) * len(fields)
    score = min(fields[chain.seed].scores[seed.span], 1.0)
    done: dict[Values, Found] = {}
    for part in _by_row(seed, chain, fields):
        partial = [
            Found(_put(nothing, chain.seed, part), chain.seed, _put(nothing, chain.seed, score))
        ]
        for step in chain.steps:
            partial = [longer for each in partial for longer in _extend(fields, step, each)]
        for each in partial:
            values = _put(each.values, chain.seed, seed)
            done.setdefault(values, replace(each, values=values))
    return list(done.values())


def _by_row(seed: Value, chain: Chain, fields: Sequence[Candidates]) -> Iterator[Value]:
    """A seed that spans rows stands for a tuple in each, if tuples lie along rows."""
    cell = seed.span.cell
    along_rows = (
        fields[step.field].model.specific and "same:row" in step.habits for step in chain.steps
    )
    if cell is None or cell.row_end - cell.row == 1 or not any(along_rows):
        yield seed
        return
    for row in range(cell.row, min(cell.row_end, len(cell.table.rows))):
        span = copy(seed.span)
        span.cell = replace(cell, row=row, row_end=row + 1)
        yield seed._replace(span=span)


def _put(items: tuple, index: int, item: object) -> tuple:
    return (*items[:index], item, *items[index + 1 :])


def _extend(fields: Sequence[Candidates], step: Step, partial: Found) -> Iterator[Found]:
    own = fields[step.field]
    options = rank_options(fields, partial.seed, step, partial.values)
    chosen = [each for each in options if each[0] > 0] if step.many else []
    for score, span in chosen or options[:1]:
        value = own.value(span)
        yield Found(
            _put(partial.values, step.field, value),
            partial.seed,
            _put(
                partial.evidence,
                step.field,
                score if value else _lacking(own.model, min(score, BLANK)),
            ),
        )
    if not options:
        yield replace(partial, evidence=_put(partial.evidence, step.field, _lacking(own.model)))


def _lacking(model: FieldModel, score: float = LACKING) -> float | None:
    return None if model.optional else score


def rank_options(
    fields: Sequence[Candidates], seed: int, step: Step, values: Sequence[Value | None]
) -> list[tuple[float, Span]]:
    """Return the spans that could complete a partial tuple, with their scores, the best first."""
    own = fields[step.field]
    floor = -0.35 if own.model.optional else FLOOR
    ranked = []
    for span, features in describe_step(fields, seed, step, values).items():
        pair, leaf = step.pair.score(features), own.scores[span]
        if pair > PAIR_FLOOR and leaf > floor and not _is_taken(own.value(span), values):
            habit = sum(step.habits.get(feature, 0.0) for feature in features)
            rank = min(pair, 0.8) + min(leaf, 0.8) + 0.2 * leaf + habit
            ranked.append((rank, min(pair, leaf, 1.0), span))
    ranked.sort(key=lambda each: -each[0])
    return [(score, span) for _, score, span in ranked]


def _is_taken(value: Value | None, values: Sequence[Value | None]) -> bool:
    """One text cannot be two fields, though one field may be a part of another."""
    return value is not None and any(other and other[:2] == value[:2] for other in values)


def _scored(found: Found, models: Sequence[FieldModel]) -> Found:
    # A title that is shared by all tuples says little about any one of them.
    weighted = [
        (score, 1.0 if model.specific or field == found.seed else 0.4)
        for field, (model, score) in enumerate(zip(models, found.evidence, strict=True))
        if score is not None
    ]
    return replace(found, score=fmean(*zip(*weighted, strict=True)))


def _without_rivals(found: list[Found], models: Sequence[FieldModel]) -> list[Found]:
    """A value that belongs to one tuple goes to the clearly better of two that claim it."""

    def claims(each: Found) -> Iterator[Value]:
        for value, model in zip(each.values, models, strict=True):
            cell = value.span.cell if value else None
            if value and model.specific and not (cell and cell.is_merged):
                yield value

    best: dict[Value, float] = {}
    for each in found:
        for value in claims(each):
            best[value] = max(best.get(value, each.score), each.score)
    return [each for each in found if all(each.score > best[v] - RIVAL_REACH for v in claims(each))]


def _select(found: list[Found], single: bool, page: Page) -> list[Found]:
    """Drop the tuples, and the whole tables, that only look like the best ones."""
    if not found:
        return []
    top = max(found, key=lambda each: each.score)
    floor = max(TUPLE_FLOOR, top.score - (0.1 if single else TUPLE_REACH))
    groups: dict[object, list[Found]] = defaultdict(list)
    for each in found:
        if each.score > floor:
            span = each.anchor.span
            groups[span.cell.table if span.cell else page.describer.path(span)].append(each)
    scores = {key: fmean(each.score for each in group) for key, group in groups.items()}
    # A table without one of the columns, beside a table with all, is about something else.
    weakest = {key: _weakest_field(group) for key, group in groups.items()}
    bar = min(max(weakest.values(), default=0) - 0.7, 0.1)
    groups = {key: group for key, group in groups.items() if weakest[key] > bar}
    floor = max(scores.values(), default=0) - GROUP_REACH
    kept = [each for key, group in groups.items() if scores[key] > floor for each in group]
    if single and kept:
        return [top, *(each for each in kept if _is_other_record(each, top))]
    return kept


def _weakest_field(group: Sequence[Found]) -> float:
    columns = zip(*(each.evidence for each in group), strict=True)
    known = ([score for score in column if score is not None] for column in columns)
    return min(median_high(scores) for scores in known if scores)


def _is_other_record(found: Found, top: Found) -> bool:
    return all(
        ours
        and theirs
        and ours.span is not theirs.span
        and ours.span.block.depth == theirs.span.block.depth
        for ours, theirs in zip(found.values, top.values, strict=True)
        if ours or theirs
    )
