"""Find the blocks that may hold the answer, then the best cells in each.

A cell's score is the share of the question that it accounts for, plus how well its period fits,
less what its labels say that the question does not. That last term is why a total comes first when
a dimension is not named.
"""

from __future__ import annotations

import heapq
from collections.abc import Container
from dataclasses import dataclass

import numpy as np

from warehouse_crawler.analysis.search import blocks, places, times
from warehouse_crawler.analysis.search.blocks import Array, Block
from warehouse_crawler.analysis.search.index import Entry, Index
from warehouse_crawler.analysis.search.questions import Question

# What a word is worth where it stands, beside one in the cell's own labels.
IN_TITLE, IN_NAMES, IN_NOTES, NEARBY = 0.9, 0.7, 0.55, 0.3
PERIOD = 0.35
LATEST = 0.04  # for the last period, when none is asked for
IN_ORDER = 0.1  # for having the question's words side by side
UNASKED_LABEL = 0.07
UNASKED_TITLE = 0.08
NO_VALUE = 0.1
OUTDATED = 0.03  # for a table that has a later edition
WHOLE_PAGE = 0.85  # words far apart on a page may have nothing to do with each other
MOST_BLOCKS = 120
MOST_CELLS = 8_000_000


@dataclass(frozen=True)
class Hit:
    score: float
    entry: Entry
    row: int
    measure: int
    found: Array  # how well each concept is accounted for, from 0 to 1
    own: Array  # the same, by the cell's own labels alone
    period: float  # how well the period fits


class Match:
    """One question against one block."""

    def __init__(self, question: Question, block: Block) -> None:
        self.question, self.block = question, block
        self.count = 1 + max(
            blocks.NOTES, int(block.row_texts.max()), int(block.measure_texts.max())
        )
        by_word = np.maximum(self._strengths(block.key), self._strengths(block.phrase))
        self.asked = by_word.any(axis=1)
        self._matched = np.flatnonzero(self.asked)
        self._by_word = by_word[self._matched]
        self.by_text = np.zeros((self.count, len(question.concepts)), np.float32)
        np.maximum.at(self.by_text, block.text[self._matched], self._by_word)
        # "% of GDP" is not about GDP as a title or a label is.
        self.by_text[np.append(block.row_texts[:, -1], block.measure_texts[:, -1])] *= IN_NAMES
        self.in_labels = self.by_text[blocks.FIRST_LABEL :].max(axis=0, initial=0)
        worth = np.array([[0], [IN_TITLE], [IN_NAMES], [IN_NOTES]], np.float32)
        self.described = (self.by_text[: blocks.FIRST_LABEL] * worth).max(axis=0)
        for at, concept in enumerate(question.concepts):
            if concept.word.key == block.home:
                self.described[at] = max(self.described[at], IN_NOTES)
            elif concept.word.kind == "place" and places.is_implied(concept.word.key, block):
                self.described[at] = max(self.described[at], NEARBY)
        self.shared = np.maximum(self.described, NEARBY * self.in_labels)

    def _strengths(self, keys: Array) -> Array:
        numbers, strengths = self.question.table
        at = np.minimum(np.searchsorted(numbers, keys), len(numbers) - 1)
        return strengths[np.where(numbers[at] == keys, at, len(numbers))]

    def _text_scores(self) -> tuple[Array, float]:
        """Rate each label, and the title, for its unasked words and for its word order."""
        block = self.block
        costs = np.array([0, 1, 2, self.question.in_another_script])[block.role]
        counted = costs > 0
        unasked = np.bincount(block.text, costs * ~self.asked, self.count)
        share = np.minimum(1, unasked / np.maximum(1, np.bincount(block.text, counted, self.count)))
        scores = -UNASKED_LABEL * (share + np.log1p(np.minimum(unasked, 8))) / 2
        ordered = IN_ORDER * self._in_order()
        title = -UNASKED_TITLE * share[blocks.TITLE] + ordered[blocks.TITLE]
        return (scores + ordered).astype(np.float32), float(title)

    def _in_order(self) -> Array:
        """For each text, the weight of the question's pairs of words that it has side by side."""
        at, text = self._matched, self.block.text[self._matched]
        beside = np.flatnonzero((np.diff(at) == 1) & (text[1:] == text[:-1]))
        pairs = np.zeros((self.count, len(self.question.concepts) - 1), np.float32)
        both = np.minimum(self._by_word[beside, :-1], self._by_word[beside + 1, 1:])
        np.maximum.at(pairs, text[beside], both)
        weights = self.question.weights
        return pairs @ np.minimum(weights[1:], weights[:-1])

    def _own(self, concept: int) -> Array:
        """How well each cell's own labels account for a concept."""
        strengths = self.by_text[:, concept]
        rows = _across(np.maximum, strengths, self.block.row_texts)
        return np.maximum(rows[:, None], strengths[self.block.measure_texts].max(axis=1))

    def periods(self) -> Array:
        """Rate each cell's period."""
        block, question = self.block, self.question
        rows = block.row_period[:, None]
        held = np.where(rows > 0, rows, block.measure_period)
        if not question.periods:
            ago = np.arange(len(block.periods), 0, -1, dtype=np.float32)
            ago[0] = 1
            return (LATEST / PERIOD / ago)[held]
        fits = np.array(times.fits(question.periods, block.periods), np.float32)
        # A year that is only mentioned may date the figure, unless the table dates others so.
        open_to = (held == 0) | (fits.max() <= times.UNDATED)
        mentioned = np.zeros(1, np.float32)
        if open_to.any():
            for year in question.years:
                own = self._own(year) if self.in_labels[year] else 0
                mentioned = np.maximum(mentioned, np.maximum(own, self.described[year]))
        return np.maximum(fits[held], open_to * mentioned * np.where(held == 0, 0.85, 0.6))

    def best(self, entry: Entry, count: int, least: float, handicap: float) -> list[Hit]:
        block, weights = self.block, self.question.weights
        labels, title = self._text_scores()
        if block.kind != "figures":  # a tuple's other fields are the answer, not a restriction
            labels = np.maximum(labels, labels / block.row_texts.shape[1])
        periods = self.periods()
        scores = PERIOD * periods + (title - handicap) + labels[block.measure_texts].sum(axis=1)
        scores += _across(np.add, labels, block.row_texts)[:, None]
        for concept in np.flatnonzero(weights).tolist():
            own = self._own(concept) if self.in_labels[concept] else 0
            scores += weights[concept] * np.maximum(own, self.shared[concept])
        scores -= NO_VALUE * (block.cells == blocks.FLAGGED)
        scores *= WHOLE_PAGE if block.kind == "text" else 1
        flat = np.where(block.cells == blocks.ABSENT, -np.inf, scores).ravel()
        if len(flat) > count:
            least = max(least, np.partition(flat, -count)[-count])
        chosen = np.flatnonzero(flat >= least)
        hits = []
        for at in chosen[np.argsort(-flat[chosen], kind="stable")[:count]]:
            row, measure = divmod(int(at), scores.shape[1])
            texts = [*block.row_texts[row], *block.measure_texts[measure]]
            own = self.by_text[texts].max(axis=0)
            period = float(np.broadcast_to(periods, scores.shape)[row, measure])
            hits.append(
                Hit(float(flat[at]), entry, row, measure, np.maximum(own, self.shared), own, period)
            )
        return hits


def _across(join: np.ufunc, by_text: Array, texts: Array) -> Array:
    """Join the values of each row's texts. Column by column is far quicker than along rows."""
    joined = by_text.take(texts[:, 0])
    for column in range(1, texts.shape[1]):
        join(joined, by_text.take(texts[:, column]), out=joined)
    return joined


def _candidates(question: Question) -> list[tuple[int, float]]:
    """Return the likeliest blocks, each with about the best score that a cell of it can have."""
    held = [each for concept in question.concepts for each in concept.holders]
    size = 1 + max(int(each.max(initial=0)) for each in held)
    hopes, titled, dated = np.zeros(size), np.zeros(size), np.full(size, times.UNDATED)
    implied = 0.0
    for concept, weight in zip(question.concepts, question.weights, strict=True):
        head, labels, notes = concept.holders
        worth = np.zeros(size)
        worth[notes], worth[head], worth[labels] = IN_NOTES, IN_TITLE, 1
        hopes += weight * worth
        titled[head] += weight
        implied += weight * NEARBY * (concept.word.kind == "place")
        if concept.word.kind == "year":
            dated = np.maximum(dated, worth)
    found = np.flatnonzero(hopes)
    hopes += PERIOD * dated if question.periods else LATEST
    # Among equals, a table whose title has the words, then the one that came last.
    order = np.lexsort((-found, -(hopes + 0.15 * titled)[found]))[:MOST_BLOCKS]
    return [(int(block), hopes[block] + implied + IN_ORDER) for block in found[order]]


def rank(
    question: Question,
    index: Index,
    count: int,
    outdated: Container[int],
    kind: str = "",
    of_a_block: int = 0,
) -> list[Hit]:
    """Return the *count* best cells or tuples; of equals, that of the table that runs further."""
    if not question.weights.any():
        return []
    hits: list[Hit] = []
    cells = 0
    for block, hope in _candidates(question):
        least = hits[-1].score - 1e-4 if len(hits) == count else -9.0
        if hope < least or cells > MOST_CELLS:
            continue
        entry = index.entry(block)
        if kind in ("", entry.block.kind):
            cells += entry.block.cells.size
            handicap = OUTDATED * (entry.part in outdated)
            hits += Match(question, entry.block).best(entry, of_a_block or count, least, handicap)
            hits = heapq.nlargest(count, hits, key=lambda h: (round(h.score, 3), h.entry.last_day))
    return hits
