"""Algorithm 2 of Gilleron et al. (2006): learn a classifier for the seed and for each step."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace
from itertools import chain
from statistics import fmean

import numpy as np
from scipy import sparse

from warehouse_crawler.wrappers.classifiers import Vocabulary
from warehouse_crawler.wrappers.extraction import find_candidates
from warehouse_crawler.wrappers.labelled import Labelled, Value, Values
from warehouse_crawler.wrappers.model import DECIMALS, Classifier, FieldModel, Wrapper
from warehouse_crawler.wrappers.negatives import are_guesses_sound, guesses, undecided, with_lines
from warehouse_crawler.wrappers.page import FeatureTable, Page, Scorer
from warehouse_crawler.wrappers.reading import Reading
from warehouse_crawler.wrappers.span_features import TRUST, family, quoting
from warehouse_crawler.wrappers.span_levels import SpanLevel, choose_span_level
from warehouse_crawler.wrappers.step_induction import learn_blanks, learn_chain
from warehouse_crawler.wrappers.template_induction import learn_template
from warehouse_crawler.wrappers.tree import Tree

LONGEST_HEADER = 36  # characters; a longer header is a title, whose words two pages share by chance
PART_PENALTY = 0.2  # a value that is only a part of its span makes a less reliable seed
SPECIFIC_SHARE = 0.9  # of distinct values, above which each tuple is taken to have its own
NEARLY_MOST = 0.8  # of the most distinct values, which is enough for a seed that is never missing
# A field with fewer likely values than this share of another's is shared by tuples.
FACTORISED_SHARE = 0.6


class Learner:
    """The induction of one relation's wrapper from labelled pages.

    It keeps each page's features, since teaching learns again after every correction.
    """

    def __init__(self, name: str, url_pattern: str | None, reading: Reading):
        self.name, self.url_pattern, self.reading = name, url_pattern, reading
        self._vocabulary = Vocabulary(TRUST)
        self._matrices: dict[Page, sparse.csr_matrix] = {}
        self._quotes: set[str] = set()

    def learn(self, names: Sequence[str], examples: Sequence[Labelled]) -> Wrapper:
        """Return the wrapper. A field without a value in any example is always missing."""
        fields = range(len(names))
        values = [_values(examples, field) for field in fields]
        levels = [choose_span_level(own) for own in values]
        examples = with_lines([_at_levels(each, levels) for each in examples], len(names))
        # A header that is a value, such as a date, is data: other pages will have another.
        self._quotes = quoting(
            {tree.text[value.start : value.end] for own in values for tree, value in own},
            {tree.leaf_text(tree.leaf_at(value.start)) for own in values for tree, value in own},
        )
        shares = _own_shares(examples, len(names))
        models = [
            _unfitted(names[field], levels[field], shares[field], examples, field)
            for field in fields
        ]
        seeds = self._choose_seeds(examples, models)
        for field, model in enumerate(models):
            if not values[field]:
                continue
            leaf = self._fit_leaf(examples, field, model, field in seeds)
            label, headroom = self._label(examples, field), _headroom(examples, field, leaf)
            models[field] = replace(model, leaf=leaf, label=label, headroom=headroom)
        scorer = Scorer([m.leaf.weights for m in models], [m.leaf.bias for m in models])
        pages = [(each, find_candidates(each.page, models, scorer)) for each in examples]
        order = sorted(filter(values.__getitem__, fields), key=lambda field: -shares[field])
        chains = [learn_chain(pages, seed, [f for f in order if f != seed]) for seed in seeds]
        for step in chains[0].steps:
            blanks = learn_blanks(pages, seeds[0], step)
            models[step.field] = replace(models[step.field], blanks=blanks)
        counted = [len(each.tuples) for each in examples if seeds[0] not in each.partial]
        return Wrapper(
            self.name,
            examples[0].page.source.medium,  # type: ignore[arg-type]
            self.url_pattern,
            single=any(counted) and all(len(each.tuples) <= 1 for each in examples),
            reading=self.reading,
            template=learn_template(
                examples, [f for f in fields if models[f].specific or f in seeds]
            ),
            chains=tuple(chains),
            models=tuple(models),
        )

    def _matrix(self, page: Page) -> sparse.csr_matrix:
        """Return the features of every span of a page."""
        if page not in self._matrices:
            settings, details = self._encoded(page.settings), self._encoded(page.details)
            settings.resize(details.shape)
            self._matrices[page] = settings + details
        return self._matrices[page]

    def _encoded(self, features: FeatureTable) -> sparse.csr_matrix:
        table = features.of(range(len(features.spans)))
        ends = np.arange(len(table) + 1) * table.shape[1]
        shape = (len(table), len(features.groups))
        members = sparse.csr_matrix((np.ones(table.size), table.ravel(), ends), shape=shape)
        return members @ self._vocabulary.encode(features.groups)

    def _fit_leaf(
        self, examples: Sequence[Labelled], field: int, model: FieldModel, is_seed: bool
    ) -> Classifier:
        positives, negatives, typical = [], [], []
        for example in examples:
            matrix = self._matrix(example.page)
            positive, negative = _positives_and_negatives(example, field, model, is_seed)
            positives.append(matrix[positive])
            negatives.append(matrix[negative])
            if field in example.partial and are_guesses_sound(example, field):
                positive += sorted(example.page.index[span] for span in guesses(example, field))
            typical.append(matrix[positive])
        return self._vocabulary.fit(positives, negatives, self._quotes, typical)

    def _label(self, examples: Sequence[Labelled], field: int) -> tuple[str, ...]:
        """Return the header words that all of a field's values have, or their containers' marks."""
        spans = [(each.page, span) for each in examples for span in each.spans(field)]
        settings = [set[str]().union(*page.features.setting(span)) for page, span in spans]
        wanted: tuple[str, ...] = ("within-mark:.", "within-mark:#")
        if any(span.cell for _, span in spans):
            long = {
                family(f)
                for own in settings
                for f in own
                if len(f.partition(":")[2]) > LONGEST_HEADER
            }
            wanted = tuple(f"{a}-word:" for a in ("column", "row") if f"{a}-label" not in long)
        found = {f for f in set.intersection(*settings) if f.startswith(wanted)} - self._quotes
        return tuple(sorted(found)) if len(spans) > 1 else ()

    def _choose_seeds(
        self, examples: Sequence[Labelled], models: Sequence[FieldModel]
    ) -> list[int]:
        """Seed on the field that tells the most tuples apart; then on others for those it lacks."""
        rows = [row for each in examples for row in each.tuples]
        is_complete = not any(each.partial for each in examples)
        seeds: list[int] = []
        while rows:
            tied = _most_distinct(rows)
            if not is_complete:
                return [max(tied, key=lambda field: models[field].specific)]
            if len(tied) > 1 and not seeds:
                tied.sort(key=lambda field: -self._steadiness(examples, field, models[field]))
            seeds += tied[: 1 if seeds else 2]  # a spare, for the pages where the first fails
            rows = [row for row in rows if row[tied[0]] is None]
        return list(dict.fromkeys(seeds))

    def _steadiness(self, examples: Sequence[Labelled], field: int, model: FieldModel) -> float:
        """Return the margin that a field keeps on one page when learned from another."""
        pair = [each for each in examples if each.tuples][:2]
        margins = []
        for taught, held in zip(pair, reversed(pair), strict=True):
            leaf = self._fit_leaf([taught], field, model, is_seed=True)
            scorer = Scorer([leaf.weights], [leaf.bias])
            positive, negative = _positives_and_negatives(held, field, model, is_seed=True)
            lowest = scorer.scores(held.page, positive).min(initial=1)
            margins.append(lowest - scorer.scores(held.page, negative).max(initial=-1))
        # Where each example has one tuple, only a value under a header can be expected to repeat.
        cells = (span.cell for each in pair for span in each.spans(field))
        repeats = all(cell and cell.table.has_header for cell in cells)
        return round(fmean(margins) - PART_PENALTY * (not model.delimiters.is_whole) + repeats, 2)


def _unfitted(
    name: str, chosen: SpanLevel, share: float, examples: Sequence[Labelled], field: int
) -> FieldModel:
    optional = any(row[field] is None for each in examples for row in each.settled(field))
    return FieldModel(
        name,
        chosen.level,
        chosen.delimiters,
        share > SPECIFIC_SHARE,
        optional,
        (),
        Classifier(-1.0),
    )


def _headroom(examples: Sequence[Labelled], field: int, leaf: Classifier) -> float:
    details = (each.page.features.details(s) for each in examples for s in each.spans(field))
    most = max(leaf.score(chain.from_iterable(groups)) for groups in details)
    return round(most - leaf.bias, DECIMALS)


def _positives_and_negatives(
    example: Labelled, field: int, model: FieldModel, is_seed: bool
) -> tuple[list[int], list[int]]:
    """Return the indices of a field's examples and counter-examples on one page."""
    page = example.page
    positive = sorted(page.index[span] for span in example.spans(field))
    if field in example.partial and not positive:  # nothing is known but what was rejected
        rejected = (value.span for each, value in example.wrong if each == field)
        return [], sorted(page.index[span] for span in rejected)
    negative = page.at_level(model.level).copy()
    negative[[page.index[span] for span in undecided(example, field, model.specific, is_seed)]] = 0
    negative[positive] = False
    return positive, np.flatnonzero(negative).tolist()


def _most_distinct(rows: Sequence[Values]) -> list[int]:
    """Return the fields with the most distinct values; one never missing may have a few less."""
    counts = [(all(column), len(set(column) - {None})) for column in zip(*rows, strict=True)]
    most = max(distinct for _, distinct in counts)
    best = max(count for count in counts if count[1] > NEARLY_MOST * most)
    return [field for field, count in enumerate(counts) if count == best]


def _values(examples: Sequence[Labelled], field: int) -> list[tuple[Tree, Value]]:
    found = ((each.page.tree, row[field]) for each in examples for row in each.tuples)
    return list(dict.fromkeys((tree, value) for tree, value in found if value))


def _at_levels(example: Labelled, levels: Sequence[SpanLevel]) -> Labelled:
    def moved(row: Values) -> Values:
        return tuple(
            value and value._replace(span=chosen.spans[value])
            for value, chosen in zip(row, levels, strict=True)
        )

    return replace(example, tuples=[moved(row) for row in example.tuples])


def _own_shares(examples: Sequence[Labelled], width: int) -> list[float]:
    """For each field, return 1 if no two tuples share a value, and near 0 if all do."""
    shares = []
    for field in range(width):
        values = [row[field] for each in examples for row in each.tuples if row[field]]
        shares.append(len(set(values)) / max(len(values), 1))
    # On a partly labelled page, a shared field shows itself by having fewer likely values.
    for example in examples:
        likely = [len(example.spans(field)) for field in range(width)]
        for field in example.partial:
            likely[field] += len(guesses(example, field)) if likely[field] else 0
        for field in example.partial:
            if 0 < likely[field] < FACTORISED_SHARE * max(likely):
                shares[field] = min(shares[field], likely[field] / max(likely))
    return shares
