"""Find the chunks that may hold the answer, then the best cells in each.

A cell's score is the share of the question that it accounts for, plus how well its period fits,
less what its labels say that the question does not. That last term is why a total comes first when
a dimension is not named. Its area and its kind of figure then decide among cells that match alike.
"""

from __future__ import annotations

import heapq
from collections.abc import Container, Iterator
from dataclasses import dataclass

import numpy as np

from warehouse_crawler.analysis.search import chunks, times
from warehouse_crawler.analysis.search.chunks import Array, Chunk
from warehouse_crawler.analysis.search.index import Entry, Index
from warehouse_crawler.analysis.search.meanings import CHANGE, SHARE
from warehouse_crawler.analysis.search.questions import Question
from warehouse_crawler.language.areas.gazetteer import country_of

# What a word is worth where it stands, beside one in the cell's own labels.
IN_TITLE, IN_NAMES, IN_NOTES, NEARBY = 0.9, 0.7, 0.55, 0.3
SPELT_OUT = 0.7  # for words whose initials are an acronym of the question
PERIOD = 0.4  # for the period asked for: about one word of a three-word question
LATEST = 0.02  # for the last period, when none is asked for
WHOLE_RUN = 0.07  # for "1996 to 2016" over either year, when both are named
IN_ORDER = 0.1  # for having the question's words side by side
ON_TOPIC = 0.25  # for the share of the question that the title has
# For a word of the question that another cell's labels have, and this one's lack. It does not
# shrink with the word's share, so that one member decides in a long question too.
PASSED_OVER = 0.035
# For words that were not asked for: by their number, and by their share of a label that only some
# cells have, or of the title.
UNASKED_WORDS, UNASKED_MEMBER, UNASKED_TITLE = 0.055, 0.03, 0.04
ECHOED = 0.5  # of that cost, for a word that the title has too
SAME_AREA, UNASKED_REGION = 0.065, 0.04
NARROWER = 0.003  # for any member, so that a word named once does not choose in two dimensions
# For each kind of figure, the cost of lacking it when it is asked for, and of being of it unasked.
KINDS = ((SHARE, 0.07, 0.04), (CHANGE, 0.08, 0.0))
NO_VALUE = 0.1  # for a cell that holds only a flag
# A year that is only mentioned, for a cell without a period and for one with another period.
MENTIONED, MENTIONED_OTHERWISE = 0.85, 0.6
OUTDATED = 0.03  # for a table that has a later edition
WHOLE_PAGE = 0.85  # words far apart on a page may have nothing to do with each other
# These keep a question to a fraction of a second, however large the warehouse.
MOST_CHUNKS, MOST_CELLS = 120, 8_000_000
_NOTHING = np.zeros((1, 1), np.float32)


@dataclass(frozen=True)
class Hit:
    """A cell or tuple that was found, with how well it accounts for each term."""

    score: float
    entry: Entry
    row: int
    measure: int
    found: Array  # how well each term is accounted for, from 0 to 1
    period: float  # how well the period fits


class ChunkScorer:
    """Scores all the cells of one chunk against one question."""

    def __init__(self, question: Question, chunk: Chunk) -> None:
        self.question, self.chunk = question, chunk
        self.count = 1 + max(
            chunks.NOTES, int(chunk.row_texts.max()), int(chunk.measure_texts.max())
        )
        by_word = self._by_words()
        self.asked = by_word.any(axis=1)
        self._matched = np.flatnonzero(self.asked)
        self._by_word = by_word[self._matched]
        self.by_text = np.zeros((self.count, len(question.terms)), np.float32)
        np.maximum.at(self.by_text, chunk.text[self._matched], self._by_word)
        # "% of GDP" is not about GDP as a title or a label is.
        self.by_text[np.append(chunk.row_texts[:, -1], chunk.measure_texts[:, -1])] *= IN_NAMES
        self.in_labels = self.by_text[chunks.FIRST_LABEL :].max(axis=0, initial=0)
        worth = np.array([[0], [IN_TITLE], [IN_NAMES], [IN_NOTES]], np.float32)
        self.described = (self.by_text[: chunks.FIRST_LABEL] * worth).max(axis=0)
        for at, term in enumerate(question.terms):
            if chunk.home in term.areas:
                self.described[at] = max(self.described[at], IN_NOTES)
            elif not term.areas.isdisjoint(map(country_of, filter(None, chunk.areas))):
                self.described[at] = max(self.described[at], NEARBY)  # the country of its regions
        self.shared = np.maximum(self.described, NEARBY * self.in_labels)

    def _by_words(self) -> Array:
        """Tell how surely each word of the chunk stands for each term."""
        chunk, (numbers, strengths) = self.chunk, self.question.table
        found = np.flatnonzero(np.isin(chunk.key, numbers))
        by_word = np.zeros((len(chunk.text), len(self.question.terms)), np.float32)
        by_key = strengths[np.searchsorted(numbers, chunk.key[found])]
        np.maximum.at(by_word, chunk.word[found], by_key)
        for at, term in enumerate(self.question.terms):
            if term.initials and not by_word[:, at].any():
                by_word[chunk.spelling_out(term.initials), at] = SPELT_OUT
            if term.short_forms:  # a guess, so the place still counts as missing
                short = chunk.words_with(term.short_forms)
                alone = short[np.bincount(chunk.text)[chunk.text[short]] == 1]
                by_word[alone, at] = np.maximum(by_word[alone, at], NEARBY)
        # "Not a citizen" is not what "citizens who do not vote" asks for.
        negations = (chunk.cost[:-1] == chunks.NEGATES) & by_word[:-1].any(axis=1)
        for at in np.flatnonzero(negations).tolist():
            turned = by_word[at + 1] * (chunk.text[at] == chunk.text[at + 1])
            if turned.any() and not turned[self.question.negated].any():
                by_word[at] = 0
        return by_word

    def _text_scores(self) -> tuple[Array, float]:
        """Rate each label, and the title, for its unasked words and for its word order."""
        chunk = self.chunk
        costs = np.array([0, 1, 2, self.question.in_another_script])[chunk.cost]
        counted = np.bincount(chunk.text, costs > 0, self.count)
        # A word of the title narrows a label less, and one of the kind asked for not at all.
        costs = costs * np.where(chunk.echoes_title, ECHOED, 1) * ~self.asked
        for ideas, _, _ in KINDS:
            if not self.question.ideas.isdisjoint(ideas):
                costs[chunk.words_with(ideas)] = 0
        unasked = np.bincount(chunk.text, costs, self.count)
        share = np.minimum(1, unasked / np.maximum(1, counted))
        reach = sum(
            np.bincount(texts.ravel(), minlength=self.count) / len(texts)
            for texts in (chunk.row_texts, chunk.measure_texts)
        )
        scores = -UNASKED_WORDS * np.log1p(np.minimum(unasked, 8))
        scores -= (UNASKED_MEMBER * share + NARROWER * (counted > 0)) * np.maximum(0, 1 - reach)
        ordered = IN_ORDER * self._in_order()
        title = ON_TOPIC * self.by_text[chunks.TITLE] @ self.question.weights
        title += ordered[chunks.TITLE] - UNASKED_TITLE * share[chunks.TITLE]
        return (scores + ordered).astype(np.float32), float(title)

    def _in_order(self) -> Array:
        """For each text, the weight of the question's pairs of words that it has side by side."""
        at, text = self._matched, self.chunk.text[self._matched]
        beside = np.flatnonzero((np.diff(at) == 1) & (text[1:] == text[:-1]))
        pairs = np.zeros((self.count, len(self.question.terms) - 1), np.float32)
        both = np.minimum(self._by_word[beside, :-1], self._by_word[beside + 1, 1:])
        np.maximum.at(pairs, text[beside], both)
        weights = self.question.weights
        return pairs @ np.minimum(weights[1:], weights[:-1])

    def _of_cells(self, by_text: Array) -> Array:
        """Give each cell the highest value among its own labels and unit."""
        rows = _across(np.maximum, by_text, self.chunk.row_texts)
        return np.maximum(rows[:, None], by_text[self.chunk.measure_texts].max(axis=1))

    def _own(self, term: int) -> Array:
        """Tell how well each cell's own labels, or its area, account for a term."""
        own = self._of_cells(self.by_text[:, term]) if self.in_labels[term] else _NOTHING
        areas = self.question.terms[term].areas
        named = np.array([id in areas for id in self.chunk.areas] if areas else [])
        return np.maximum(own, named[self.chunk.cell_areas]) if named.any() else own

    def _kinds(self) -> Iterator[Array]:
        """Yield what each cell loses for being a share or a change, or for not being one."""
        for ideas, lacking, unasked in KINDS:
            says = np.bincount(self.chunk.text[self.chunk.words_with(ideas)], None, self.count) > 0
            if self.question.ideas.isdisjoint(ideas):
                yield unasked * self._of_cells(says) if unasked and says.any() else _NOTHING
            else:  # the title tells the kind where no label does
                titled = says[chunks.TITLE] and not says[chunks.FIRST_LABEL :].any()
                yield lacking * ~(self._of_cells(says) | titled)

    def _areas(self) -> Array:
        """Rate each cell's area. Where none is named, a region is a member like any other."""
        chunk, asked = self.chunk, self.question.areas
        fits = [SAME_AREA if id in asked else -UNASKED_REGION * ("-" in id) for id in chunk.areas]
        return np.array(fits, np.float32)[chunk.cell_areas]

    def periods(self) -> Array:
        """Rate each cell's period."""
        chunk, question = self.chunk, self.question
        held = chunk.cell_periods
        if not question.periods:
            ago = np.arange(len(chunk.periods), 0, -1, dtype=np.float32)
            ago[0] = 1
            return (LATEST / PERIOD / ago)[held]
        fits = np.array(times.fits(question.periods, chunk.periods), np.float32)
        # A year that is only mentioned may date the figure, unless the table dates others so.
        open_to = (held == 0) | (fits.max() <= times.UNDATED)
        mentioned = np.zeros(1, np.float32)
        if open_to.any():
            for year in question.years:
                own = self._of_cells(self.by_text[:, year]) if self.in_labels[year] else 0
                mentioned = np.maximum(mentioned, np.maximum(own, self.described[year]))
        return np.maximum(
            fits[held], open_to * mentioned * np.where(held == 0, MENTIONED, MENTIONED_OTHERWISE)
        )

    def best(self, entry: Entry, count: int, least: float, penalty: float) -> list[Hit]:
        chunk, weights = self.chunk, self.question.weights
        labels, title = self._text_scores()
        if chunk.kind != "figures":  # a tuple's other fields are the answer, not a restriction
            labels = np.maximum(labels, labels / chunk.row_texts.shape[1])
        periods = self.periods()
        scores = PERIOD * periods + (title - penalty) + labels[chunk.measure_texts].sum(axis=1)
        scores += _across(np.add, labels, chunk.row_texts)[:, None]
        runs = np.array(times.runs_over(self.question.periods, chunk.periods))
        if runs.any():
            scores += WHOLE_RUN * runs[chunk.cell_periods]
        scores += self._areas() - sum(self._kinds())
        for term in np.flatnonzero(weights).tolist():
            own = self._own(term)
            scores += weights[term] * np.maximum(own, self.shared[term])
            scores -= PASSED_OVER * np.maximum(0, self.in_labels[term] - own)
        scores -= NO_VALUE * (chunk.cells == chunks.FLAGGED)
        scores *= WHOLE_PAGE if chunk.kind == "text" else 1
        flat = np.where(chunk.cells == chunks.ABSENT, -np.inf, scores).ravel()
        if len(flat) > count:
            least = max(least, np.partition(flat, -count)[-count])
        chosen = np.flatnonzero((flat >= least) & np.isfinite(flat))
        hits = []
        for at in chosen[np.argsort(-flat[chosen], kind="stable")[:count]]:
            row, measure = divmod(int(at), scores.shape[1])
            texts = [*chunk.row_texts[row], *chunk.measure_texts[measure]]
            area = chunk.areas[chunk.cell_areas[row, measure]]
            placed = [area in term.areas for term in self.question.terms]
            own = np.maximum(self.by_text[texts].max(axis=0), placed)
            period = float(np.broadcast_to(periods, scores.shape)[row, measure])
            hits.append(
                Hit(float(flat[at]), entry, row, measure, np.maximum(own, self.shared), period)
            )
        return hits


def _across(join: np.ufunc, by_text: Array, texts: Array) -> Array:
    """Join the values of each row's texts. Column by column is far quicker than along rows."""
    joined = by_text.take(texts[:, 0])
    for column in range(1, texts.shape[1]):
        join(joined, by_text.take(texts[:, column]), out=joined)
    return joined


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
    ceilings += ON_TOPIC * titled + (PERIOD * dated if question.periods else LATEST)
    order = np.lexsort((-found, -ceilings[found]))[:MOST_CHUNKS]  # of equals, the last to come
    bonus = IN_ORDER + SAME_AREA * bool(question.areas) + WHOLE_RUN * (len(question.periods) > 1)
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
            penalty = OUTDATED * (entry.part in outdated)
            hits += ChunkScorer(question, entry.chunk).best(entry, count, least, penalty)
            hits = heapq.nlargest(count, hits, key=lambda h: (round(h.score, 3), h.entry.last_day))
    return hits
