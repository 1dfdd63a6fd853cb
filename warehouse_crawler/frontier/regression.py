"""Predict a link's value from its features: a ridge-penalised Poisson regression, kept online.

Effects multiply, so a section where 1 page in 20 pays is told from one where 1 in 200 does. Only
the latest observations are kept, which makes old evidence fade and bounds the cost of a fit.
"""

from __future__ import annotations

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array

from warehouse_crawler.frontier.features import BITS, BUCKETS, UNIT, WIDTH

WINDOW = 3000  # the latest observations that are kept
RIDGE = 0.4  # the penalty on weights; tuned with the constants of auer.py
EVIDENCE = 1.4  # how much one observation narrows the variance about each of its features

LOG_RANGE = (-20, 2)  # of a value: it cannot underflow, or go far above the largest reward

FEWEST_SPARSE = 100  # for fewer rows, building a sparse matrix takes longer than using it
LEAST_CURVATURE = 1e-4  # keeps a division finite
ROW_NORM = 0.5  # stands for the squared length of a row, in the preconditioner
CONVERGED = 1e-9  # the squared residual under which a step changes nothing


_STRENGTH = 2**BITS - 1  # the mask of a packed feature's strength
_PRECISION = EVIDENCE * (np.arange(2**BITS) / UNIT) ** 2  # that one observation adds, by strength

Floats = NDArray[np.float32]
Rows = NDArray[np.int32]


def value_of(log_value: Floats) -> Floats:
    return np.exp(np.clip(log_value, *LOG_RANGE))


def _matrix(rows: Rows) -> csr_array:
    packed = rows.ravel()
    strengths = packed.astype(np.uint8).astype(np.float32)
    strengths *= np.float32(1 / UNIT)
    starts = np.arange(0, len(packed) + 1, WIDTH, dtype=np.int32)
    return csr_array((strengths, packed >> BITS, starts), shape=(len(rows), BUCKETS))


class Regression:
    """A Poisson regression on hashed features, with a variance for each weight.

    It is fitted in dual form, so a fit costs by the observations in the window and not by the
    number of features.
    """

    def __init__(self) -> None:
        self._weights = np.zeros(BUCKETS, np.float32)
        self._variance = np.ones(BUCKETS, np.float32)
        self._rows = np.zeros((WINDOW, WIDTH), np.int32)
        self._guesses = np.zeros(WINDOW, np.float32)
        self._duals = np.zeros(WINDOW, np.float32)  # the weights are the rows times these
        self.observed = 0

    def __len__(self) -> int:
        return min(self.observed, WINDOW)

    def observe(self, row: Rows, guess: float) -> int:
        """Take in a link that was followed. Return its place among the values given to `fit`."""
        place = self.observed % WINDOW
        self._rows[place], self._guesses[place], self._duals[place] = row, guess, 0
        self.observed += 1
        buckets = (row >> BITS).astype(np.intp)
        self._variance[buckets] = 1 / (1 / self._variance[buckets] + _PRECISION[row & _STRENGTH])
        return place

    def predict(self, rows: Rows) -> tuple[Floats, Floats]:
        """Return what to add to each link's first guess, and its standard deviation."""
        if len(rows) < FEWEST_SPARSE:
            buckets, strengths = (
                rows >> BITS,
                (rows & _STRENGTH).astype(np.float32) / np.float32(UNIT),
            )
            variances = (self._variance.take(buckets) * strengths**2).sum(1)
            return (self._weights.take(buckets) * strengths).sum(1), np.sqrt(variances)
        matrix = _matrix(rows)
        correction = matrix @ self._weights
        matrix.data *= matrix.data
        return correction, np.sqrt(matrix @ self._variance)

    def fit(self, values: Floats, steps: int) -> None:
        """Take one damped Newton step from the last fit, by a few conjugate gradients."""
        matrix = _matrix(self._rows[: len(self)])
        matrix.eliminate_zeros()
        transposed, duals = matrix.T, self._duals[: len(self)]
        expected = value_of(self._guesses[: len(self)] + matrix @ (transposed @ duals))
        # The true curvature is `expected`, with which one surprise would throw the fit far out.
        curvature = (expected + values) / 2 + LEAST_CURVATURE
        noise = RIDGE / curvature
        residual = (values - expected) / curvature - noise * duals
        scale = 1 / (noise + ROW_NORM)
        direction = residual * scale
        size = residual @ direction
        for _ in range(steps):
            if size < CONVERGED:
                break
            effect = matrix @ (transposed @ direction) + noise * direction
            stride = size / (direction @ effect)
            duals += stride * direction
            residual -= stride * effect
            size, before = residual @ (residual * scale), size
            direction = residual * scale + size / before * direction
        self._weights = transposed @ duals
