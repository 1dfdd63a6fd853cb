"""Algorithm 2 of Gilleron et al. (2006): learn a classifier for the seed and for each step."""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace
from statistics import fmean

import numpy as np
from scipy import sparse

from warehouse_crawler.wrappers.classifiers import Vocabulary
from warehouse_crawler.wrappers.extraction import (
    Candidates,
    describe_step,
    find_candidates,
    rank_options,
)
from warehouse_crawler.wrappers.hosts import Hosting, choose_hosting
from warehouse_crawler.wrappers.labelled import Labelled, Value, Values
from warehouse_crawler.wrappers.landmarks import learn_template
from warehouse_crawler.wrappers.leaves import TRUST, quoting
from warehouse_crawler.wrappers.model import Chain, Classifier, FieldModel, Step, Wrapper
from warehouse_crawler.wrappers.negatives import leaf_examples
from warehouse_crawler.wrappers.page import Page, Scorer
from warehouse_crawler.wrappers.pairs import HABITS, PAIR_TRUST, RULES
from warehouse_crawler.wrappers.tree import Reading, Span
from warehouse_crawler.wrappers.words import is_placeholder

PAIR_SAMPLE = 250  # partial tuples of one page


class Learner:
    """Learns wrappers of one relation. It keeps each page's features for the next time."""

    def __init__(self, name: str, fields: Sequence[str], url_pattern: str | None = None):
        self.name, self.fields, self.url_pattern = name, fields, url_pattern
        self._vocabulary = Vocabulary(TRUST)
        self._matrices: dict[Page, sparse.csr_matrix] = {}
        self._data: set[str] = set()

    def learn(self, examples: Sequence[Labelled], reading: Reading) -> Wrapper:
        numbers = range(len(self.fields))
        hostings = [choose_hosting(_values(examples, field)) for field in numbers]
        examples = [_rehosted(each, hostings) for each in examples]
        # A header that is a value, such as a date, is data: other pages will have another.
        self._data = quoting(
            {
                tree.text[v.start : v.end]
                for field in numbers
                for tree, v in _values(examples, field)
            }
        )
        own = [_own_share(examples, field) for field in numbers]
        models = [
            FieldModel(
                name,
                hosting.level,
                hosting.cut,
                specific=own[field] > 0.9,
                optional=any(each.lacks(field) for each in examples),
                blanks=(),
                leaf=Classifier(),
            )
            for field, (name, hosting) in enumerate(zip(self.fields, hostings, strict=True))
        ]
        seeds = self._choose_seeds(examples, models)
        for field, model in enumerate(models):
            leaf = self._fit_leaf(examples, field, model, field in seeds)
            models[field] = replace(model, leaf=leaf)
        scorer = Scorer([m.leaf.weights for m in models], [m.leaf.bias for m in models])
        pages = [(each, find_candidates(each.page, models, scorer)) for each in examples]
        order = sorted(numbers, key=lambda field: -own[field])
        chains = [_learn_chain(pages, seed, [f for f in order if f != seed]) for seed in seeds]
        for step in chains[0].steps:
            blanks = _blanks(pages, seeds[0], step)
            models[step.field] = replace(models[step.field], blanks=blanks)
        records = [field for field in numbers if models[field].specific or field in seeds]
        return Wrapper(
            self.name,
            examples[0].page.source.medium,  # type: ignore[arg-type]
            self.url_pattern,
            single=all(each.complete and len(each.tuples) <= 1 for each in examples),
            reading=reading,
            template=learn_template(examples, records),
            chains=tuple(chains),
            models=tuple(models),
        )

    def _matrix(self, page: Page) -> sparse.csr_matrix:
        """Return the features of every span of a page."""
        if page not in self._matrices:
            table = page.described(range(len(page.spans)))
            groups = self._vocabulary.encode(page.groups)
            ends = np.arange(len(table) + 1) * table.shape[1]
            shape = (len(table), len(page.groups))
            members = sparse.csr_matrix((np.ones(table.size), table.ravel(), ends), shape=shape)
            self._matrices[page] = members @ groups
        return self._matrices[page]

    def _sides(
        self, example: Labelled, field: int, model: FieldModel, is_seed: bool
    ) -> tuple[list[int], list[int]]:
        """Return the indices of a field's examples and counter-examples on one page."""
        page = example.page
        positive, unknown = leaf_examples(example, field, model.specific, is_seed)
        negative = page.at_level(model.level)
        negative[[page.index[span] for span in positive | unknown]] = False
        return sorted(page.index[span] for span in positive), np.flatnonzero(negative).tolist()

    def _fit_leaf(
        self, examples: Sequence[Labelled], field: int, model: FieldModel, is_seed: bool
    ) -> Classifier:
        positives, negatives = [], []
        for example in examples:
            matrix = self._matrix(example.page)
            positive, negative = self._sides(example, field, model, is_seed)
            positives.append(matrix[positive])
            negatives.append(matrix[negative])
        return self._vocabulary.fit(positives, negatives, self._data)

    def _choose_seeds(
        self, examples: Sequence[Labelled], models: Sequence[FieldModel]
    ) -> list[int]:
        """Seed on the field that tells the most tuples apart; then on others for those it lacks."""
        rows = [row for each in examples for row in each.tuples]
        seeds: list[int] = []
        while rows:
            counts = [
                (
                    sum(row[field] is not None for row in rows) == len(rows),
                    len({row[field] for row in rows} - {None}),
                )
                for field in range(len(models))
            ]
            most = max(count for _, count in counts)
            best = max(count for count in counts if count[1] == most or count[1] > 0.8 * most)
            tied = [field for field, count in enumerate(counts) if count == best]
            if len(tied) > 1 and not seeds:
                tied.sort(key=lambda field: -self._steadiness(examples, field, models[field]))
            seeds += tied[: 1 if seeds else 2]  # a spare, for the pages where the first fails
            rows = [row for row in rows if row[tied[0]] is None]
        return seeds

    def _steadiness(self, examples: Sequence[Labelled], field: int, model: FieldModel) -> float:
        """Return the margin that a field keeps on one page when learned from another."""
        complete = [each for each in examples if each.complete and each.tuples][:2]
        margins = []
        for taught, held in zip(complete, reversed(complete), strict=True):
            leaf = self._fit_leaf([taught], field, model, is_seed=True)
            scorer = Scorer([leaf.weights], [leaf.bias])
            positive, negative = self._sides(held, field, model, is_seed=True)
            lowest = scorer.scores(held.page, positive).min(initial=1)
            margins.append(lowest - scorer.scores(held.page, negative).max(initial=-1))
        return round(fmean(margins or [0.0]) - 0.2 * (not model.cut.is_whole), 2)


def _values(examples: Sequence[Labelled], field: int) -> list[tuple]:
    found = ((each.page.tree, row[field]) for each in examples for row in each.tuples)
    return list(dict.fromkeys(pair for pair in found if pair[1]))


def _rehosted(example: Labelled, hostings: Sequence[Hosting]) -> Labelled:
    def moved(row: Values) -> Values:
        return tuple(
            value and value._replace(span=hosting.spans[value])
            for value, hosting in zip(row, hostings, strict=True)
        )

    return replace(example, tuples=[moved(row) for row in example.tuples])


def _own_share(examples: Sequence[Labelled], field: int) -> float:
    """Return 1 if no two tuples share a value of the field, and near 0 if all do."""
    values = [row[field] for each in examples for row in each.tuples if row[field]]
    return len(set(values)) / len(values) if values else 0.0


Pages = Sequence[tuple[Labelled, list[Candidates]]]


def _learn_chain(pages: Pages, seed: int, order: Sequence[int]) -> Chain:
    steps: list[Step] = []
    for field in order:
        known = [seed, *(step.field for step in steps)]
        partials = [_partials(example, known, field) for example, _ in pages]
        many = any(len(spans) > 1 for each in partials for spans in each.values())
        # The seed alone usually settles a field; a second value is consulted only if it helps.
        best: tuple[int, Step] | None = None
        for after in (None, *reversed(known[1:][-3:])):
            step = _fit_step(pages, partials, seed, Step(field, Classifier(), {}, after, many))
            errors = _errors(pages, partials, seed, step)
            if best is None or errors < best[0]:
                best = errors, step
            if not errors:
                break
        assert best
        steps.append(best[1])
    return Chain(seed, tuple(steps))


def _partials(example: Labelled, known: Sequence[int], field: int) -> dict[Values, list[Span]]:
    """Return a page's partial tuples, each with the spans that complete it."""
    found: dict[Values, list[Span]] = defaultdict(list)
    for row in example.tuples:
        value = row[field]
        if row[known[0]] and (value or example.lacks(field, row)):
            spans = found[tuple(each if at in known else None for at, each in enumerate(row))]
            if value and value.span not in spans:
                spans.append(value.span)
    return dict(list(found.items())[:: len(found) // PAIR_SAMPLE + 1])


def _fit_step(
    pages: Pages, partials: Sequence[dict[Values, list[Span]]], seed: int, step: Step
) -> Step:
    vocabulary = Vocabulary(PAIR_TRUST)
    positives, negatives, seen = [], [], []
    for (example, fields), own in zip(pages, partials, strict=True):
        text_of, candidates = example.page.tree.text_of, fields[step.field]
        lone = len(example.spans(step.field)) == 1
        right, wrong = [], {}
        for values, spans in own.items():
            for span, features in describe_step(fields, seed, step, values, spans).items():
                text = text_of(span)
                if span in spans:
                    right.append(features)
                elif candidates.scores[span] > -0.2 and not (
                    (lone and text == text_of(spans[0])) if spans else is_placeholder(text)
                ):
                    wrong[tuple(features)] = None
        positives.append(vocabulary.encode(right))
        negatives.append(vocabulary.encode(wrong))
        seen += right
    counts = Counter(feature for features in seen for feature in features)
    always = {feature for feature, count in counts.items() if count >= 0.97 * len(seen)}
    pair = vocabulary.fit(positives, negatives)
    # A page with one column of values cannot show that the column matters, yet it does.
    weights, bias = dict(pair.weights), pair.bias
    for feature, opposite in RULES.items():
        if feature in always:
            weights[opposite] = round(min(weights.get(opposite, 0.0), -1.2), 3)
    habits = {feature: weight for feature, weight in HABITS.items() if feature in always}
    return replace(step, pair=Classifier(bias, weights), habits=habits)


def _errors(
    pages: Pages, partials: Sequence[dict[Values, list[Span]]], seed: int, step: Step
) -> int:
    errors = 0
    for (example, fields), own in zip(pages, partials, strict=True):
        text_of = example.page.tree.text_of
        for values, spans in own.items():
            chosen = [text_of(span) for _, span in rank_options(fields, seed, step, values)[:1]]
            if spans:
                errors += not chosen or chosen[0] not in map(text_of, spans)
            else:
                errors += bool(chosen) and not is_placeholder(chosen[0])
    return errors


def _blanks(pages: Pages, seed: int, step: Step) -> tuple[str, ...]:
    """Return the texts that stood where the examples have no value, such as a dash."""

    def texts() -> Iterator[tuple[Value | None, str]]:
        for example, fields in pages:
            text_of = example.page.tree.text_of
            for row in example.tuples:
                if value := row[step.field]:
                    yield value, text_of(value.span)
                elif row[seed] and example.lacks(step.field, row):
                    for _, span in rank_options(fields, seed, step, row)[:1]:
                        yield None, text_of(span)

    found = list(texts())
    blanks = {text for value, text in found if value is None and text and is_placeholder(text)}
    return tuple(sorted(blanks - {text for value, text in found if value}))
