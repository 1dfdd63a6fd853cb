"""Measure what speaks for and against each cell of a chunk. `ranking` gives the measures weights.

A measure belongs to a text or to a cell. A cell also has those of its title and its labels.
"""

from __future__ import annotations

from collections.abc import Iterable, Iterator

import numpy as np

from warehouse_crawler.analysis.search import chunks, times
from warehouse_crawler.analysis.search.chunks import FIRST_LABEL, TITLE, Array, Chunk
from warehouse_crawler.analysis.search.meanings import CHANGE, SHARE, qualifiers
from warehouse_crawler.analysis.search.questions import Question
from warehouse_crawler.language.areas.gazetteer import country_of

# What a word is worth where it stands, beside one in the cell's own labels.
IN_TITLE, IN_NAMES, IN_NOTES, NEARBY = 0.9, 0.7, 0.55, 0.3
SPELT_OUT = 0.7  # for words whose initials are an acronym of the question
ECHOED = 0.5  # of an unasked word, if the title has it too
TITLED = 0.75  # how much less a word chooses among cells, if the table as a whole has it
NUMBERS = [str(number) for number in range(101)]  # those of ages and other short ranges
MOST_UNASKED = 8  # words of one label; a longer label is not narrower for that
# A year that is only mentioned, for a cell without a period and for one with another period.
MENTIONED, MENTIONED_OTHERWISE = 0.85, 0.6
_NOTHING = np.zeros((1, 1), np.float32)
Measures = Iterator[tuple[str, Array]]


class Evidence:
    """Compares all the cells of one chunk with one question."""

    def __init__(self, question: Question, chunk: Chunk) -> None:
        self.question, self.chunk = question, chunk
        self.count = 1 + int(max(chunks.NOTES, chunk.row_texts.max(), chunk.measure_texts.max()))
        by_word = self._by_words()
        self._matched = np.flatnonzero(by_word.any(axis=1))
        self._by_word = by_word[self._matched]
        self.by_text = np.zeros((self.count, len(question.terms)), np.float32)
        np.maximum.at(self.by_text, chunk.text[self._matched], self._by_word)
        # "% of GDP" is not about GDP as a title or a label is.
        self.by_text[np.append(chunk.row_texts[:, -1], chunk.measure_texts[:, -1])] *= IN_NAMES
        self.in_labels = self.by_text[FIRST_LABEL:].max(axis=0, initial=0)
        worth = np.array([[0], [IN_TITLE], [IN_NAMES], [IN_NOTES]], np.float32)
        self.described = (self.by_text[:FIRST_LABEL] * worth).max(axis=0)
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
            for initials in term.initials:
                if not by_word[:, at].any():
                    by_word[chunk.spelling_out(initials), at] = SPELT_OUT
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

    def _per_text(self, by_word: Array) -> Array:
        return np.bincount(self.chunk.text, by_word, self.count)

    def _says(self, keys: Iterable[str], unless_asked: bool = False) -> Array:
        """Tell which texts have a word with one of the keys."""
        words = self.chunk.words_with(keys)
        if unless_asked:
            words = words[~np.isin(words, self._matched)]
        return np.bincount(self.chunk.text[words], None, self.count) > 0

    def of_texts(self) -> Measures:
        """Measure the title and each label, mostly by the words that were not asked for."""
        chunk, question = self.chunk, self.question
        costs = np.array([0, 1, 2, question.in_another_script])[chunk.cost]
        counted = self._per_text(costs > 0)
        costs[self._matched] = costs[chunk.words_with(question.kinds)] = 0
        unasked = self._per_text(costs * np.where(chunk.echoes_title, ECHOED, 1))
        share = np.minimum(1, unasked / np.maximum(1, counted))
        title, label = np.arange(self.count) == TITLE, np.arange(self.count) >= FIRST_LABEL
        yield "in order", self._in_order()
        yield "on topic", title * (self.by_text[TITLE] @ question.weights)
        yield "unasked title", title * share
        yield "qualified title", title * self._says(qualifiers(), unless_asked=True)
        words = label * np.log1p(np.minimum(unasked, MOST_UNASKED))
        yield "unasked words", words
        yield "unasked rare words", label * np.log1p(self._per_text(costs / chunk.sharers))
        reach = sum(
            np.bincount(texts.ravel(), minlength=self.count) / len(texts)
            for texts in (chunk.row_texts, chunk.measure_texts)
        )
        member = label * (counted > 0) * np.maximum(0, 1 - reach)
        yield "member", member
        yield "unasked member", member * share
        chosen = (self.by_text * (1 - self.described) * question.telling).max(axis=1) > NEARBY
        yield "heading", chosen * (1 - share) * words[chunk.heading]
        if numbers := question.numbers:
            yield (
                "other range",
                label * self._says(numbers) * self._says(NUMBERS, unless_asked=True),
            )

    def _in_order(self) -> Array:
        """For each text, the weight of the question's pairs of words that it has side by side."""
        at, text = self._matched, self.chunk.text[self._matched]
        beside = np.flatnonzero((np.diff(at) == 1) & (text[1:] == text[:-1]))
        first, second = self.question.pairs
        pairs = np.zeros((self.count, len(first)), np.float32)
        both = np.minimum(self._by_word[beside][:, first], self._by_word[beside + 1][:, second])
        np.maximum.at(pairs, text[beside], both)
        pairs[FIRST_LABEL:] *= 1 - pairs[TITLE]  # the subject of the table chooses no member
        return pairs @ np.minimum(self.question.weights[first], self.question.weights[second])

    def of_cells(self) -> Measures:
        """Measure each cell, but for its period."""
        chunk, question = self.chunk, self.question
        for term in np.flatnonzero(question.weights).tolist():
            own = self._own(term)
            yield "words", question.weights[term] * np.maximum(own, self.shared[term])
            if self.in_labels[term]:  # a word of the title says less of which cell is meant
                passed = np.maximum(0, self.in_labels[term] - own)
                yield "passed over", passed * (1 - TITLED * self.described[term])
        runs = np.array(times.runs_over(question.periods, chunk.periods))
        if runs.any():
            yield "whole run", runs[chunk.cell_periods]
        asked = np.array([id in question.areas for id in chunk.areas])
        yield "same area", asked[chunk.cell_areas]
        yield "unasked region", (~asked & ["-" in id for id in chunk.areas])[chunk.cell_areas]
        yield "no value", chunk.cells == chunks.FLAGGED
        for kind, ideas in (("share", SHARE), ("change", CHANGE)):
            says = self._says(ideas)
            if ideas[0] in question.kinds:  # the title tells the kind where no label does
                titled = says[TITLE] and not says[FIRST_LABEL:].any()
                yield f"no {kind}", ~(self.joined(np.maximum, says) | titled)
            elif kind == "share" and says.any():
                yield (
                    "no count" if question.counts else "unasked share",
                    self.joined(np.maximum, says),
                )

    def periods(self) -> Array:
        """Rate each cell's period against the question's; without one, by how late it is."""
        chunk, question = self.chunk, self.question
        held = chunk.cell_periods
        if not question.periods:
            ago = np.arange(len(chunk.periods), 0, -1, dtype=np.float32)
            ago[0] = 1
            return (1 / ago)[held]
        fits = np.array(times.fits(question.periods, chunk.periods), np.float32)
        # A year that is only mentioned may date the figure, unless the table dates others so.
        open_to = (held == 0) | (fits.max() <= times.UNDATED)
        mentioned = np.zeros(1, np.float32)
        for year in question.years if open_to.any() else ():
            mentioned = np.maximum(mentioned, np.maximum(self._own(year), self.described[year]))
        return np.maximum(
            fits[held], open_to * mentioned * np.where(held == 0, MENTIONED, MENTIONED_OTHERWISE)
        )

    def joined(self, join: np.ufunc, by_text: Array) -> Array:
        """Join, for each cell, the values of its labels and its unit."""
        texts = self.chunk.row_texts
        rows = by_text.take(texts[:, 0])
        for column in range(1, texts.shape[1]):  # far quicker than along the rows
            join(rows, by_text.take(texts[:, column]), out=rows)
        return join(rows[:, None], join.reduce(by_text[self.chunk.measure_texts], axis=1))

    def _own(self, term: int) -> Array:
        """Tell how well each cell's own labels, or its area, account for a term."""
        own = self.joined(np.maximum, self.by_text[:, term]) if self.in_labels[term] else _NOTHING
        areas = self.question.terms[term].areas
        named = np.array([id in areas for id in self.chunk.areas] if areas else [])
        return np.maximum(own, named[self.chunk.cell_areas]) if named.any() else own

    def found(self, row: int, measure: int) -> Array:
        """Tell how well one cell accounts for each term, from 0 to 1."""
        chunk = self.chunk
        texts = [*chunk.row_texts[row], *chunk.measure_texts[measure]]
        area = chunk.areas[chunk.cell_areas[row, measure]]
        placed = [area in term.areas for term in self.question.terms]
        return np.max([self.by_text[texts].max(axis=0), placed, self.shared], axis=0)
