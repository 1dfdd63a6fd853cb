"""Find the chunks that may hold the answer, then the best cells in each.

A cell's score is the share of the question that it accounts for, plus how well its period fits,
less what its labels say that the question does not. That last term is why a total comes first when
a dimension is not named. Its area and its kind of figure then decide among cells that match alike.
"""

from __future__ import annotations

import heapq
from collections.abc import Container
from dataclasses import dataclass

import numpy as np

from warehouse_crawler.analysis.search import chunks, times
from warehouse_crawler.analysis.search.chunks import Array
from warehouse_crawler.analysis.search.evidence import IN_NOTES, IN_TITLE, NEARBY, Evidence
from warehouse_crawler.analysis.search.index import Entry, Index
from warehouse_crawler.analysis.search.questions import Question

# The weights were fitted to the questions that docs/search.md names, and then rounded.
# These are the costs by which a cell is chosen among those of its table.
OF_CHOICE = {
    # For each word of the question that only other cells' labels have. It does not shrink with the
    # word's share, so that one member decides in a long question too.
    "passed over": -0.125,
    "unasked words": -0.075,  # by their number in each label
    "unasked rare words": -0.04,  # those that tell a label from the others
    "unasked member": -0.05,  # by their share of a label that only some cells have
    "member": -0.01,  # so that a word named once does not choose in two dimensions
    "heading": 0.06,  # gives back half the cost of "Sex", when "Men" under it was asked for
}
# Of those costs of a table's best cell. A table is no less likely for having long labels.
FORGIVEN = 0.4
WEIGHTS = OF_CHOICE | {
    "words": 1,  # the share of the question that the cell accounts for
    "period": 0.45,  # about one word of a question of two or three
    "latest": 0.03,  # when no period is asked for
    "whole run": 0.2,  # "1996 to 2016" over either year, when both are named
    "in order": 0.15,  # the question's words side by side
    "on topic": 0.25,  # the share of the question that the title has
    "other range": -0.05,  # "45 to 54" for "45 or older"
    "unasked title": -0.04,
    "qualified title": -0.04,  # a table of women, or of medians, when neither was asked for
    "same area": 0.075,
    "unasked region": -0.06,
    "no share": -0.08,
    "no change": -0.12,
    "unasked share": -0.06,
    "no count": -0.14,  # a share or a rate, for "how many"
    "no value": -0.15,  # only a flag
    "later edition": -0.03,
}
WHOLE_PAGE = 0.85  # words far apart on a page may have nothing to do with each other
# These keep a question to a fraction of a second, however large the warehouse.
MOST_CHUNKS, MOST_CELLS = 120, 8_000_000


@dataclass(frozen=True)
class Hit:
    """A cell or tuple that was found, with how well it accounts for each term."""

    score: float
    entry: Entry
    row: int
    measure: int
    found: Array  # how well each term is accounted for, from 0 to 1
    period: float  # how well the period fits


def _weighed(evidence: Evidence) -> tuple[Array, Array]:
    """Return each cell's score but for its period; and apart, what its own labels cost it."""
    chunk = evidence.chunk
    gains, costs = np.zeros((2, evidence.count), np.float32)
    for name, each in evidence.of_texts():
        (costs if name in OF_CHOICE else gains)[:] += WEIGHTS[name] * each
    if chunk.kind != "figures":  # a tuple's other fields are the answer, not a restriction
        costs /= chunk.row_texts.shape[1]
    gains, costs = (
        evidence.joined(np.add, gains) + gains[chunks.TITLE],
        evidence.joined(np.add, costs),
    )
    for name, each in evidence.of_cells():
        (costs if name in OF_CHOICE else gains)[:] += np.float32(WEIGHTS[name]) * each
    return gains, costs


def _best(question: Question, entry: Entry, count: int, least: float, outdated: bool) -> list[Hit]:
    """Return up to *count* cells of a chunk that score at *least* so much."""
    chunk, evidence = entry.chunk, Evidence(question, entry.chunk)
    scores, costs = _weighed(evidence)
    periods = np.broadcast_to(evidence.periods(), scores.shape)
    scores += WEIGHTS["period" if question.periods else "latest"] * periods + costs
    scores[chunk.cells == chunks.ABSENT] = -np.inf
    scores += WEIGHTS["later edition"] * outdated - FORGIVEN * costs.flat[scores.argmax()]
    scores *= WHOLE_PAGE if chunk.kind == "text" else 1
    flat = scores.ravel()
    if len(flat) > count:
        least = max(least, np.partition(flat, -count)[-count])
    chosen = np.flatnonzero((flat >= least) & np.isfinite(flat))
    hits = []
    for at in chosen[np.argsort(-flat[chosen], kind="stable")[:count]].tolist():
        row, measure = divmod(at, scores.shape[1])
        found, period = evidence.found(row, measure), float(periods[row, measure])
        hits.append(Hit(float(flat[at]), entry, row, measure, found, period))
    return hits


def _candidates(question: Question, index: Index) -> list[tuple[int, float]]:
    """Return the likeliest chunks, each with about the best score that a cell of it can have."""
    held = [each for term in question.terms for each in term.postings]
    size = 1 + max(int(each.max(initial=0)) for each in held)
    ceilings, titled, dated = np.zeros(size), np.zeros(size), np.full(size, times.UNDATED)
    implied = 0.0
    for term, weight in zip(question.terms, question.weights, strict=True):
        head, labels, notes = term.postings
        worth = np.zeros(size)
        worth[notes], worth[head], worth[labels] = IN_NOTES, IN_TITLE, 1
        ceilings += weight * worth
        titled[head] += weight
        implied += weight * NEARBY * bool(term.areas)
        implied += weight * bool(term.initials)
        if term.word.kind == "year":
            dated = np.maximum(dated, worth)
    found = index.selected(np.flatnonzero(ceilings))
    ceilings += WEIGHTS["on topic"] * titled
    ceilings += WEIGHTS["period"] * dated if question.periods else WEIGHTS["latest"]
    order = np.lexsort((-found, -ceilings[found]))[:MOST_CHUNKS]  # of equals, the last to come
    bonus = WEIGHTS["in order"] + WEIGHTS["same area"] * bool(question.areas)
    bonus += WEIGHTS["whole run"] * (len(question.periods) > 1)
    return [(int(chunk), ceilings[chunk] + implied + bonus) for chunk in found[order]]


def rank(question: Question, index: Index, count: int, outdated: Container[int]) -> list[Hit]:
    """Return the *count* best cells or tuples; of equals, that of the table that runs further."""
    if not question.weights.any():
        return []
    hits: list[Hit] = []
    cells = 0
    for chunk, ceiling in _candidates(question, index):
        least = hits[-1].score - 1e-4 if len(hits) == count else -np.inf
        if ceiling < least or cells > MOST_CELLS:
            continue
        entry = index.entry(chunk)
        if entry.chunk.cells.any():
            cells += entry.chunk.cells.size
            hits += _best(question, entry, count, least, entry.part in outdated)
            hits = heapq.nlargest(count, hits, key=lambda h: (round(h.score, 3), h.entry.last_day))
    return hits
