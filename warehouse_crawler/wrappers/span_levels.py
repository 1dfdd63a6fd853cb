"""Choose the kind of span that a field's values are read from, and how they are cut out."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import NamedTuple

from warehouse_crawler.wrappers.delimiters import Cut, learn_cut
from warehouse_crawler.wrappers.labelled import Value
from warehouse_crawler.wrappers.model import Level
from warehouse_crawler.wrappers.page import LEVELS
from warehouse_crawler.wrappers.tree import Span, Tree


class Hosting(NamedTuple):
    level: Level
    cut: Cut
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


def choose_hosting(values: Sequence[tuple[Tree, Value]]) -> Hosting:
    """Prefer whole blocks, which survive a link or a bold face around a part of the value."""
    if all(value[:2] == (value.span.start, value.span.end) for _, value in values):
        spans = {value: value.span for _, value in values}
        return Hosting(_level(spans), Cut(), spans)
    around = {value: tree.spans_around(value.start, value.end) for tree, value in values}
    best: tuple[float, Hosting] | None = None
    picks: tuple[Callable[[Sequence[Span]], Span], ...] = (_element, _line, _block, _smallest)
    for pick in picks:
        spans = {value: pick(around[value] or [value.span]) for _, value in values}
        cut, share = learn_cut(
            [
                (tree.text_of(spans[v]), v.start - spans[v].start, v.end - spans[v].start)
                for tree, v in values
            ]
        )
        if len(set(spans.values())) < len(spans):  # two values would need the same span
            share /= 2
        if best is None or share > best[0]:
            best = share, Hosting(_level(spans), cut, spans)
        if share == 1:
            break
    assert best
    return best[1]


def _level(spans: dict[Value, Span]) -> Level:
    return next(name for name, test in LEVELS.items() if all(map(test, spans.values())))  # type: ignore[misc]
