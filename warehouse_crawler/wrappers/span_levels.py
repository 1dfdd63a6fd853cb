"""Choose the kind of span that a field's values are read from, and their delimiters in it."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import NamedTuple

from warehouse_crawler.wrappers.delimiters import Delimiters, learn_delimiters
from warehouse_crawler.wrappers.labelled import Value
from warehouse_crawler.wrappers.model import Level
from warehouse_crawler.wrappers.page import LEVELS
from warehouse_crawler.wrappers.tree import Span, Tree

# One span gives one value, so a level at which two values share a span fits badly.
SHARED_SPAN_PENALTY = 2


class SpanLevel(NamedTuple):
    """The kind of span that holds a field, its delimiters, and the span of each example value."""

    level: Level
    delimiters: Delimiters
    spans: dict[Value, Span]


def _element(around: Sequence[Span]) -> Span:
    whole = (s for s in around if s.is_block or (s.start, s.end) == (s.node.start, s.node.end))
    return next(whole, around[-1])


def _line(around: Sequence[Span]) -> Span:
    return next((span for span in around if span.is_line), around[-1])


def _block(around: Sequence[Span]) -> Span:
    return next((span for span in around if span.is_block), around[-1])


def _smallest(around: Sequence[Span]) -> Span:
    return around[0]


def choose_span_level(values: Sequence[tuple[Tree, Value]]) -> SpanLevel:
    """Prefer whole blocks, which survive a link or a bold face around a part of the value."""
    if all(value[:2] == (value.span.start, value.span.end) for _, value in values):
        spans = {value: value.span for _, value in values}
        return SpanLevel(_level(spans), Delimiters(), spans)
    around = {value: tree.spans_around(value.start, value.end) for tree, value in values}
    best: tuple[float, SpanLevel] | None = None
    choices: tuple[Callable[[Sequence[Span]], Span], ...] = (_element, _line, _block, _smallest)
    for choose in choices:
        spans = {value: choose(around[value] or [value.span]) for _, value in values}
        delimiters, share = learn_delimiters(
            [
                (tree.text_of(spans[v]), v.start - spans[v].start, v.end - spans[v].start)
                for tree, v in values
            ]
        )
        if len(set(spans.values())) < len(spans):
            share /= SHARED_SPAN_PENALTY
        if best is None or share > best[0]:
            best = share, SpanLevel(_level(spans), delimiters, spans)
        if share == 1:
            break
    assert best
    return best[1]


def _level(spans: dict[Value, Span]) -> Level:
    return next(name for name, test in LEVELS.items() if all(map(test, spans.values())))  # type: ignore[misc]
