"""Algorithm 1 of Gilleron et al. (2006): find the seeds, then add one field at a time."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from copy import copy
from dataclasses import replace

import numpy as np

from warehouse_crawler.language.text_shapes import is_placeholder
from warehouse_crawler.wrappers.labelled import Value, Values
from warehouse_crawler.wrappers.model import Chain, FieldModel, Step, Wrapper
from warehouse_crawler.wrappers.page import Page, Scorer, Scores
from warehouse_crawler.wrappers.pair_features import REACH, Neighbours, pair_features
from warehouse_crawler.wrappers.scored_tuples import BLANK, ScoredTuple
from warehouse_crawler.wrappers.selection import select
from warehouse_crawler.wrappers.tree import Span

# Classifiers put their examples at 1 and the hardest counter-examples at -1. A change of markup
# lowers all of a page's scores together, so most thresholds are set from the page's best.
FLOOR = -0.6  # no value scores less
MARGIN = 1.35  # nor this much less than the best of its field
SEED_FLOOR = -0.45  # seeds are held to more, since each starts a tuple
SEED_MARGIN = 1.2
PAIR_FLOOR = -0.1  # the least that a candidate scores for its relation to the partial tuple

LIKELY_MARGIN = 0.9  # a candidate within this of the best counts as a rival in pair features
WEAK = 0.2  # a score under this is weak evidence for a field
OUTSCORED = 0.3  # a weak candidate that scores so much more for another field is that field's
MANY_REACH = 50  # candidates on each side, where a partial tuple has several values of a field
OPTIONAL_FLOOR = -0.35  # an optional field is left missing sooner than filled with a poor candidate
CLEAR = 0.8  # above this a score is clear, so tie-breakers decide between such candidates
LEAF_WEIGHT = 0.2  # what a still higher score of the span itself adds


class Candidates:
    """The spans that may hold one field's values on one page."""

    def __init__(self, page: Page, model: FieldModel, scores: Scores):
        self.page, self.model = page, model
        self._values: dict[Span, Value | None] = {}
        self.best = min(float(scores.max(initial=FLOOR)), 1.0)
        kept = np.flatnonzero(scores > max(FLOOR, self.best - MARGIN))
        self.scores = dict(
            zip(map(page.spans.__getitem__, kept.tolist()), scores[kept].tolist(), strict=True)
        )
        if model.label:
            self._favour_label()
        self.all = Neighbours(list(self.scores))
        likely = [
            span
            for span, score in self.scores.items()
            if score > self.best - LIKELY_MARGIN
            and (model.specific or not is_placeholder(page.tree.text_of(span)))
        ]
        self.likely = self.all if len(likely) == len(self.scores) else Neighbours(likely)

    def _favour_label(self) -> None:
        """In a table that has the field's own header, drop the candidates under other headers."""
        label, setting = set(self.model.label), self.page.features.setting
        cells = {span: span.cell for span in self.scores if span.cell}
        labelled = {span for span in cells if not all(map(label.isdisjoint, setting(span)))}
        tables = {cells[span].table for span in labelled}
        for span, cell in cells.items():
            if cell.table in tables and span not in labelled and not cell.is_merged:
                del self.scores[span]

    def near(self, span: Span, reach: int = REACH) -> list[Span]:
        found = self.all.near(span, reach)
        return found if self.likely is self.all else found + self.likely.near(span, reach)

    def value(self, span: Span) -> Value | None:
        if span not in self._values:
            self._values[span] = self._delimited(span)
        return self._values[span]

    def _delimited(self, span: Span) -> Value | None:
        text = self.page.tree.text_of(span)
        start, end = (
            (0, len(text)) if self.model.delimiters.is_whole else self.model.delimiters.apply(text)
        )
        if start >= end or text[start:end] in self.model.blanks or text in self.model.blanks:
            return None
        return Value(span.start + start, span.start + end, span)


def find_candidates(page: Page, models: Sequence[FieldModel], scorer: Scorer) -> list[Candidates]:
    """Score spans in two stages: most are ruled out by their setting, whatever their details."""
    allowed = np.array([page.at_level(model.level) for model in models]).T
    kept = np.flatnonzero(allowed.any(axis=1))
    rough = scorer.biases + scorer.part(page.settings, kept.tolist())
    rough[~allowed[kept]] = -np.inf
    possible = (rough + [model.headroom for model in models] > FLOOR).any(axis=1)
    kept = kept[possible]
    scores = np.full(allowed.shape, -np.inf)
    scores[kept] = rough[possible] + scorer.part(page.details, kept.tolist())
    # A span that is barely like one field, and much more like another, is the other's.
    whole = np.array([model.delimiters.is_whole for model in models])
    best = np.where(whole, scores[kept], -np.inf).max(axis=1, keepdims=True)
    outscored = whole & (scores[kept] < WEAK) & (scores[kept] < best - OUTSCORED)
    scores[kept] = np.where(outscored, -np.inf, scores[kept])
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
    reach = MANY_REACH if step.many else REACH
    spans = list(dict.fromkeys([*(s for _, span in known for s in own.near(span, reach)), *also]))
    described: dict[Span, list[str]] = {
        span: ["empty:yes"] if span.start == span.end else [] for span in spans
    }
    for field, span in known:
        pairs = pair_features(own.page.tree, span, spans, fields[field].likely, own.likely)
        for features, more in zip(described.values(), pairs, strict=True):
            features += more if field == seed else [f"{name}'" for name in more]
    return described


def extract(wrapper: Wrapper, page: Page) -> list[ScoredTuple]:
    """Return a page's tuples in reading order."""
    fields = find_candidates(page, wrapper.models, wrapper.scorer)
    found = [
        each
        for seed in _seeds(fields[wrapper.chains[0].seed])
        for each in _complete(fields, wrapper.chains[0], seed)
    ]
    for chain in wrapper.chains[1:]:
        found += _missed(fields, chain, found, wrapper.single)
    return sorted(select(found, wrapper, page), key=lambda each: each.anchor.start)


def _missed(
    fields: Sequence[Candidates], chain: Chain, found: Sequence[ScoredTuple], single: bool
) -> list[ScoredTuple]:
    """Return the tuples of a spare seed that share no specific value with those already found."""
    own = [at for at, each in enumerate(fields) if each.model.specific or at == chain.seed]
    taken = {(at, value.span.block) for each in found for at in own if (value := each.values[at])}
    seeds = [
        seed
        for seed in _seeds(fields[chain.seed])
        if (chain.seed, seed.span.block) not in taken
        and fields[chain.seed].scores[seed.span] > WEAK
    ]
    missed = []
    for each in (each for seed in seeds for each in _complete(fields, chain, seed)):
        present = [(at, value.span.block) for at in own if (value := each.values[at])]
        whole = all(
            value or field.model.optional for value, field in zip(each.values, fields, strict=True)
        )
        in_table = each.anchor.span.cell is not None  # there, a lone label is a heading or a note
        if taken.isdisjoint(present) and (whole or len(present) > 1 or single or not in_table):
            missed.append(each)
    return missed


def _seeds(own: Candidates) -> list[Value]:
    """Return the values that start a tuple. Of nested spans, only the best is kept."""
    seeds: list[Value] = []
    for span, score in own.scores.items():
        if score > max(own.best - SEED_MARGIN, SEED_FLOOR) and (value := own.value(span)):
            if not seeds or seeds[-1].end <= value.start:
                seeds.append(value)
            elif score > own.scores[seeds[-1].span]:
                seeds[-1] = value
    return seeds


def _complete(fields: Sequence[Candidates], chain: Chain, seed: Value) -> list[ScoredTuple]:
    nothing = ScoredTuple((None,) * len(fields), chain.seed, (None,) * len(fields))
    score = min(fields[chain.seed].scores[seed.span], 1.0)
    done: dict[Values, ScoredTuple] = {}
    for part in _by_row(seed, chain, fields):
        partial = [nothing.with_value(chain.seed, part, score)]
        for step in chain.steps:
            partial = [longer for each in partial for longer in _extend(fields, step, each)]
        for each in partial:
            whole = each.with_value(chain.seed, seed, score)
            done.setdefault(whole.values, whole)
    return list(done.values())


def _by_row(seed: Value, chain: Chain, fields: Sequence[Candidates]) -> Iterator[Value]:
    """Yield a seed once for each row that it spans, if tuples lie along rows; else once."""
    cell = seed.span.cell
    along_rows = (
        fields[step.field].model.specific and "same:row" in step.tie_breakers
        for step in chain.steps
    )
    if cell is None or cell.row_end - cell.row == 1 or not any(along_rows):
        yield seed
        return
    for row in range(cell.row, min(cell.row_end, len(cell.table.rows))):
        span = copy(seed.span)
        span.cell = replace(cell, row=row, row_end=row + 1)
        yield seed._replace(span=span)


def _extend(
    fields: Sequence[Candidates], step: Step, partial: ScoredTuple
) -> Iterator[ScoredTuple]:
    own = fields[step.field]
    options = rank_options(fields, partial.seed, step, partial.values)
    chosen = [each for each in options if each[0] > 0] if step.many else []
    for score, span in chosen or options[:1]:
        if value := own.value(span):
            yield partial.with_value(step.field, value, score)
        else:
            yield partial.without(step.field, own.model, min(score, BLANK))
    if not options:
        yield partial.without(step.field, own.model)


def rank_options(
    fields: Sequence[Candidates], seed: int, step: Step, values: Sequence[Value | None]
) -> list[tuple[float, Span]]:
    """Return the spans that could complete a partial tuple, with their scores, the best first."""
    own = fields[step.field]
    floor = OPTIONAL_FLOOR if own.model.optional else FLOOR
    ranked = []
    for span, features in describe_step(fields, seed, step, values).items():
        pair, leaf = step.pair.score(features), own.scores[span]
        if pair > PAIR_FLOOR and leaf > floor and not _is_taken(own.value(span), values):
            tie_break = sum(filter(None, map(step.tie_breakers.get, features)))
            rank = min(pair, CLEAR) + min(leaf, CLEAR) + LEAF_WEIGHT * leaf + tie_break
            ranked.append((rank, min(pair, leaf, 1.0), span))
    ranked.sort(key=lambda each: -each[0])
    return [(score, span) for _, score, span in ranked]


def _is_taken(value: Value | None, values: Sequence[Value | None]) -> bool:
    """Whether another field has this very text. One field may still be a part of another."""
    return value is not None and value[:2] in [other[:2] for other in values if other]
