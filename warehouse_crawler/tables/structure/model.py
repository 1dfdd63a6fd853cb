"""The two small networks of the structure step, stored as JSON and evaluated with numpy.

``training/train_cells.py`` makes ``model.json``.
"""

from __future__ import annotations

import json
from dataclasses import dataclass
from functools import cache
from importlib.resources import files
from typing import Any

import numpy as np

from warehouse_crawler.tables.structure.features import Features, Floats

FORMAT = 1
# What the cell classifier says of a cell. The last four: it is on that edge of its table.
INSIDE, DATA, COLUMN_HEADER, ROW_HEADER, TITLE, TOP, BOTTOM, LEFT, RIGHT = range(9)


@dataclass(frozen=True)
class Network:
    """Dense layers, rectified, with a logistic output."""

    weights: list[Floats]
    biases: list[Floats]

    @classmethod
    def from_json(cls, layers: list[dict[str, Any]]) -> Network:
        return cls(
            [
                np.array(layer["weights"], np.float32) * np.float32(layer["step"])
                for layer in layers
            ],
            [np.array(layer["biases"], np.float32) for layer in layers],
        )

    def to_json(self) -> list[dict[str, Any]]:
        """Weights are whole multiples of a step, which keeps the file small."""
        steps = [float(np.abs(weights).max()) / 500 for weights in self.weights]
        return [
            {
                "step": step,
                "weights": np.rint(weights / step).astype(int).tolist(),
                "biases": [round(float(bias), 4) for bias in biases],
            }
            for weights, biases, step in zip(self.weights, self.biases, steps, strict=True)
        ]

    def logits(self, inputs: Floats) -> Floats:
        return self._finish(inputs @ self.weights[0])

    def cell_logits(self, features: Features) -> Floats:
        cells, rows = features.cells.shape[1], features.rows.shape[1]
        first = self.weights[0]
        total = features.cells @ first[:cells]
        total += (features.rows @ first[cells : cells + rows])[features.at[0]]
        total += (features.cols @ first[cells + rows :])[features.at[1]]
        return self._finish(total)

    def _finish(self, total: Floats) -> Floats:
        total = total + self.biases[0]
        for weights, biases in zip(self.weights[1:], self.biases[1:], strict=True):
            total = np.maximum(total, 0) @ weights + biases
        return total


def logistic(logits: Floats) -> Floats:
    return 1 / (1 + np.exp(-np.clip(logits, -12, 12)))


@dataclass(frozen=True)
class Model:
    """The network that gives each cell a role, and the one that chooses among ranges."""

    cells: list[Network]  # averaged
    ranges: list[Network]  # averaged too; they score a candidate for a table's range

    def beliefs(self, features: Features) -> Floats:
        """Return, for each position of a sketch, the probability of each output; 0 if blank."""
        found = np.mean([logistic(each.cell_logits(features)) for each in self.cells], 0)
        planes = np.zeros((*features.filled.shape, found.shape[1]), np.float32)
        planes[features.at] = found
        return planes

    def range_logits(self, candidates: Floats) -> Floats:
        return np.mean([each.logits(candidates)[:, 0] for each in self.ranges], 0)

    def to_json(self) -> dict[str, Any]:
        return {
            "format": FORMAT,
            "cells": [each.to_json() for each in self.cells],
            "ranges": [each.to_json() for each in self.ranges],
        }


@cache
def shipped_model() -> Model:
    stored = json.loads(files(__package__).joinpath("model.json").read_bytes())
    return Model(*(list(map(Network.from_json, stored[part])) for part in ("cells", "ranges")))
