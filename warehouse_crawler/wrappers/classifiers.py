"""Fit linear classifiers with scikit-learn, and keep their weights as plain numbers.

Two pages leave many ways to tell values from the rest. A maximum-margin fit spreads its weight
over all of them, where a decision tree would stake everything on one; and each feature is scaled
by how far it can be trusted, so the weight goes to what all the example pages agree on.
"""

from __future__ import annotations

import warnings
from collections.abc import Iterable, Mapping, Sequence

import numpy as np
from numpy.typing import NDArray
from scipy import sparse
from sklearn.exceptions import ConvergenceWarning
from sklearn.svm import LinearSVC

from warehouse_crawler.wrappers.model import DECIMALS, Classifier
from warehouse_crawler.wrappers.span_features import family

MAX_WEIGHTS = 120  # of one classifier, so that a wrapper's file stays small and quick to apply
AGAINST = 0.35  # the scale of a feature that no positive example has
UNSTEADY = 0.25  # and of one that only some have; one that all have gets 1
PENALTY = 10.0  # the cost of an error, against the width of the margin

LEAST_WEIGHT = 0.004  # a smaller weight hardly moves a score, and is dropped
MANY_PAGES = 3  # from so many, the median page counts as much as the worst
FIRST_POSITIVES = 300  # about the most examples that a fit starts from
BATCH = 400  # counter-examples that a fit starts from, and examples added in each round
MOST_ROUNDS = 6  # of adding examples, to bound the time of a fit
# An example under this is inside the margin of 1, beyond the solver's tolerance.
INSIDE_MARGIN = 0.9
BIAS_SCALE = 10  # liblinear penalises the bias too; this makes that penalty slight
TOLERANCE = 1e-4  # the solver's default
MOST_ITERATIONS = 200  # a fit that has not converged by then is close enough


class Vocabulary:
    """A numbering of features, on which classifiers are fitted."""

    def __init__(self, trust: Mapping[str, float]):
        self.trust = trust
        self.numbers: dict[str, int] = {}
        self._trusts: list[float] = []

    def encode(self, rows: Iterable[Iterable[str]]) -> sparse.csr_matrix:
        numbers, columns, ends = self.numbers, [], [0]
        for row in rows:
            columns += [numbers.setdefault(name, len(numbers)) for name in row]
            ends.append(len(columns))
        shape = (len(ends) - 1, len(numbers))
        return sparse.csr_matrix((np.ones(len(columns)), columns, ends), shape=shape)

    def fit(
        self,
        positives: Sequence[sparse.csr_matrix],
        negatives: Sequence[sparse.csr_matrix],
        unsteady: Iterable[str] = (),
        typical: Sequence[sparse.csr_matrix] = (),
    ) -> Classifier:
        """Fit on the examples of each page.

        *unsteady* features will change on other pages, whatever these show. Which of the others
        are steady is judged on *typical* spans, by default the positive examples.
        """
        width = len(self.numbers)
        for matrix in (*positives, *negatives, *typical):
            matrix.resize(matrix.shape[0], width)
        positives = [each for each in positives if each.shape[0]]
        if not positives:
            return Classifier(bias=-1.0)
        if not any(each.shape[0] for each in negatives):
            return Classifier()
        names = list(self.numbers)
        self._trusts += [self.trust[family(name)] for name in names[len(self._trusts) :]]
        steady = _steadiness([each for each in typical if each.shape[0]] or positives)
        known_unsteady = [self.numbers[name] for name in unsteady if name in self.numbers]
        steady[known_unsteady] = np.minimum(steady[known_unsteady], UNSTEADY)
        scale = steady * self._trusts
        matrix = sparse.vstack([*positives, *negatives], format="csr")
        labels = np.arange(matrix.shape[0]) < sum(each.shape[0] for each in positives)
        weights, bias, hard = _solve(matrix, labels, scale)
        # Fit again on the features that count, so that dropping the rest moves no score.
        kept = np.argsort(-np.abs(weights), kind="stable")[:MAX_WEIGHTS]
        kept = kept[np.abs(weights[kept]) > LEAST_WEIGHT]
        if len(kept):
            weights, bias, _ = _solve(matrix[:, kept], labels, scale[kept], hard)
        rounded = {
            names[at]: round(float(w), DECIMALS) for at, w in zip(kept, weights, strict=False)
        }
        return Classifier(
            round(bias, DECIMALS), {name: w for name, w in sorted(rounded.items()) if w}
        )


def _steadiness(positives: Sequence[sparse.csr_matrix]) -> NDArray:
    shares = np.sort([np.asarray(each.mean(axis=0)).ravel() for each in positives], axis=0)
    # Among many pages, one that differs (in its language, say) does not undo the rest.
    agreed = shares[0] if len(shares) < MANY_PAGES else (shares[0] + shares[len(shares) // 2]) / 2
    return np.where(shares[-1] > 0, UNSTEADY + (1 - UNSTEADY) * np.minimum(agreed, 1), AGAINST)


def _solve(
    matrix: sparse.csr_matrix, labels: NDArray, scale: NDArray, active: NDArray | None = None
) -> tuple[NDArray, float, NDArray]:
    """Return the weights, the bias and the rows that were fitted.

    Only the examples near the margin shape it, so the fit starts from the nearest counter-examples
    and takes in the others as they prove to matter.
    """
    scaled = (matrix @ sparse.diags(scale)).tocsr()
    centre = np.asarray(scaled[labels].mean(axis=0)).ravel()
    signs = np.where(labels, 1.0, -1.0)
    if active is None:
        active = np.zeros(len(labels), dtype=bool)
        positives = np.flatnonzero(labels)
        active[positives[:: len(positives) // FIRST_POSITIVES + 1]] = True
        active[np.argsort(np.where(labels, np.inf, -(scaled @ centre)), kind="stable")[:BATCH]] = (
            True
        )
    for _ in range(MOST_ROUNDS):
        learner = LinearSVC(
            C=PENALTY,
            dual=False,
            intercept_scaling=BIAS_SCALE,
            tol=TOLERANCE,
            max_iter=MOST_ITERATIONS,
        )
        with warnings.catch_warnings():
            warnings.simplefilter("ignore", ConvergenceWarning)
            learner.fit(scaled[active], labels[active])
        margins = np.where(active, np.inf, signs * learner.decision_function(scaled))
        worst = np.argsort(margins, kind="stable")[:BATCH]
        worst = worst[margins[worst] < INSIDE_MARGIN]
        if not len(worst):
            break
        active[worst] = True
    return learner.coef_[0] * scale, float(learner.intercept_[0]), active
