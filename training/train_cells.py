"""Train the structure step's model, or cross-validate it.

    python training/train_cells.py FOLDER                  # writes the shipped model
    python training/train_cells.py FOLDER --by publisher   # or --by workbook: only measures

FOLDER holds ``files/`` and ``truth.jsonl``, a line for each labelled sheet. The shipped model was
trained on 491 sheets of StatSheets (Gauquier et al., CC BY 4.0).
"""

from __future__ import annotations

import argparse
import json
import random
import warnings
from collections import Counter, defaultdict
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from sheet_examples import Example, altered, load, shortened, targets, true_areas
from sklearn.exceptions import ConvergenceWarning
from sklearn.neural_network import MLPClassifier

from warehouse_crawler.tables import structure
from warehouse_crawler.tables.structure import model as outputs
from warehouse_crawler.tables.structure.detect import Detector
from warehouse_crawler.tables.structure.features import Features
from warehouse_crawler.tables.structure.model import Model, Network
from warehouse_crawler.tables.structure.search import search
from warehouse_crawler.tables.structure.sheet import Sheet
from warehouse_crawler.tables.structure.sketch import Sketch

CREDIT = "Trained on StatSheets (Gauquier et al., CC BY 4.0) by training/train_cells.py"
COPIES = 3  # altered copies of each sheet
CELLS_PER_SHEET = 90
FOLDS = 4


@dataclass
class Sample:
    """A sheet or a copy of one, ready to learn from."""

    example: Example
    sketch: Sketch
    features: Features
    inputs: np.ndarray
    wanted: np.ndarray


def prepare(example: Example, chance: np.random.Generator) -> Sample:
    sketch = Sketch(Sheet(example.grid))
    features = Features(sketch)
    wanted = targets(example, sketch)[features.at]
    # Draw evenly from each kind of cell, and each row: most cells are data, and easy.
    kinds = np.unique(wanted, axis=0, return_inverse=True)[1].ravel()
    weights = (
        np.bincount(kinds)[kinds] ** -0.5 * np.bincount(features.at[0])[features.at[0]] ** -0.5
    )
    size = min(CELLS_PER_SHEET, len(wanted))
    drawn = chance.choice(len(wanted), size, replace=False, p=weights / weights.sum())
    return Sample(example, sketch, features, features.dense()[drawn], wanted[drawn])


def prepare_all(examples: list[Example]) -> list[Sample]:
    chance, draws = random.Random(0), np.random.default_rng(0)
    samples = []
    for example in map(shortened, examples):
        copies = [example, *(altered(example, chance) for _ in range(COPIES))]
        samples += [prepare(copy, draws) for copy in copies]
    return samples


def fit(inputs: np.ndarray, wanted: np.ndarray, seed: int, **settings) -> Network:
    network = MLPClassifier(random_state=seed, n_iter_no_change=100, **settings)
    with warnings.catch_warnings():
        warnings.simplefilter("ignore", ConvergenceWarning)  # the number of passes is fixed
        network.fit(inputs, wanted)
    # Through JSON, so that what is measured is what ships.
    return Network.from_json(Network(network.coefs_, network.intercepts_).to_json())


def fit_cells(samples: list[Sample], seed: int) -> Network:
    inputs, wanted = (
        np.vstack([getattr(s, part) for s in samples]) for part in ("inputs", "wanted")
    )
    settings = {"alpha": 0.03, "batch_size": 256, "learning_rate_init": 0.002, "max_iter": 8}
    return fit(inputs, wanted, seed, hidden_layer_sizes=(96, 48), **settings)


def candidates(sample: Sample, model: Model) -> list[tuple[np.ndarray, np.ndarray]]:
    """Run the search, always choosing well, and return the candidates that it met."""
    sheet, sketch, met = sample.sketch.sheet, sample.sketch, []
    true = np.array(true_areas(sample.example, sheet))

    def choose(areas: np.ndarray, described: np.ndarray) -> tuple[int, float]:
        lines = sketch.rows, sketch.cols, sketch.rows, sketch.cols
        placed = np.column_stack([line[side] for line, side in zip(lines, areas.T, strict=True)])
        errors = np.abs(placed[:, None] - true[None]).sum(2).min(1)
        # The candidates that are wrong on one side only are those worth learning from.
        wrong_sides = (placed[:, None] != true[None]).sum(2).min(1)
        kept = (wrong_sides <= 1) | (np.arange(len(areas)) % 13 == 0)
        met.append((described[kept], errors[kept] == 0))
        return int(errors.argmin()), 1.0

    list(search(sketch, model.beliefs(sample.features), choose))
    return met


def folds_of(examples: list[Example], by: str, count: int) -> list[set[str]]:
    """Deal workbooks, or whole publishers, into folds of like size."""
    groups = defaultdict(set)
    for example in examples:
        groups[example.publisher if by == "publisher" else example.name].add(example.name)
    dealt = sorted(groups.values(), key=sorted)
    random.Random(0).shuffle(dealt)
    folds: list[set[str]] = [set() for _ in range(min(count, len(dealt)))]
    for group in sorted(dealt, key=len, reverse=True):
        min(folds, key=len).update(group)
    return folds


def train(samples: list[Sample]) -> Model:
    """Train a cell network without each fold of publishers; together they are the classifier.

    The range networks learn from each one's beliefs about the publishers that it has not seen,
    which are as unsure as beliefs about a new site will be.
    """
    cells, met = [], []
    for seed, fold in enumerate(folds_of([s.example for s in samples], "publisher", FOLDS)):
        cells.append(fit_cells([s for s in samples if s.example.name not in fold], seed))
        for sample in samples:
            if sample.example.name in fold:
                met += candidates(sample, Model(cells[-1:], []))
    inputs, wanted = np.vstack([each[0] for each in met]), np.hstack([each[1] for each in met])
    settings = {"alpha": 0.02, "batch_size": 256, "learning_rate_init": 0.003, "max_iter": 15}
    ranges = [fit(inputs, wanted, seed, hidden_layer_sizes=(24,), **settings) for seed in range(3)]
    return Model(cells, ranges)


def measure(example: Example, model: Model) -> Counter[str]:
    detector = Detector(Sheet(example.grid), model)
    found = {detector.sheet.to_grid(each.area) for each in detector.tables()}
    wanted = set(example.tables)
    counts = Counter(right=len(found & wanted), found=len(found), wanted=len(wanted))
    if found != wanted:
        print(f"  {example.name}: {' '.join(map(str, found))} for {' '.join(map(str, wanted))}")
    true, said = targets(example, detector.sketch), detector.beliefs > 0.5
    for role, output in (
        ("header", outputs.COLUMN_HEADER),
        ("row label", outputs.ROW_HEADER),
        ("title", outputs.TITLE),
    ):
        a, b = (each[:, :, output][detector.sketch.starts] for each in (true, said))
        if a.any() or b.any():
            counts.update({f"{role} F1": 2 * (a & b).sum() / (a.sum() + b.sum()), role: 1})
    return counts


def cross_validate(examples: list[Example], samples: list[Sample], by: str, folds: int) -> None:
    totals: dict[str, Counter[str]] = defaultdict(Counter)
    for fold in folds_of(examples, by, folds):
        model = train([sample for sample in samples if sample.example.name not in fold])
        for example in examples:
            if example.name in fold:
                counts = measure(example, model)
                totals[example.publisher].update(counts)
                totals["~all"].update(counts)
    for publisher, c in sorted(totals.items()):
        f1 = 2 * c["right"] / (c["found"] + c["wanted"])
        print(
            f"{publisher:12} F1 {f1:.3f}: {c['right']} right of {c['found']}, {c['wanted']} wanted"
        )
    for role in ("header", "row label", "title"):
        mean = totals["~all"][f"{role} F1"] / totals["~all"][role]
        print(f"{role} cells, mean F1 of a sheet: {mean:.3f}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    parser.add_argument("folder", type=Path)
    parser.add_argument("--by", choices=("workbook", "publisher"), help="cross-validate instead")
    parser.add_argument("--folds", type=int, default=5)
    parser.add_argument(
        "--output", type=Path, default=Path(structure.__file__).with_name("model.json")
    )
    args = parser.parse_args()
    examples = list(load(args.folder))
    samples = prepare_all(examples)
    if args.by:
        cross_validate(examples, samples, args.by, args.folds)
    else:
        stored = {"credit": CREDIT, **train(samples).to_json()}
        args.output.write_text(json.dumps(stored, separators=(",", ":")) + "\n", encoding="utf-8")


if __name__ == "__main__":
    main()
