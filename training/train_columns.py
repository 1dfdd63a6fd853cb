"""Train the classifier that tells columns of figures from columns of codes.

    python training/train_columns.py FOLDER

FOLDER holds the labelled sheets, as for train_cells.py. Generated tables are added to them.
"""

import argparse
import json
from collections import Counter
from collections.abc import Iterable, Iterator
from pathlib import Path
from random import Random

import numpy as np
from column_examples import tables
from sheet_examples import Example, load, true_areas
from sklearn.neural_network import MLPClassifier

from warehouse_crawler.language import ANY, Language
from warehouse_crawler.tables import structure
from warehouse_crawler.tables.structure.column_traits import Column, traits
from warehouse_crawler.tables.structure.columns import by_rule
from warehouse_crawler.tables.structure.layout import columns_of
from warehouse_crawler.tables.structure.model import Network
from warehouse_crawler.tables.structure.sheet import NUMBER, Sheet

GENERATED = 9000  # tables
NETWORKS = 5
WIDEST = 8  # columns of each labelled table; those further right teach nothing more
ALIKE = 3  # tables with the same headers
Table = list[tuple[Column, bool]]


def labelled(examples: Iterable[Example]) -> Iterator[tuple[Table, Language]]:
    """Yield each table, and a copy whose headers say nothing."""
    seen: Counter[tuple[str, ...]] = Counter()
    for example in examples:
        sheet = Sheet(example.grid)
        header = np.zeros(sheet.own.shape, bool)
        for area in example.headers:
            header[sheet.from_grid(area).slices] = True
        for area in true_areas(example, sheet):
            own, spread = sheet.own[area.slices], sheet.spread[area.slices]
            data = (sheet.kinds[own] == NUMBER) & ~header[area.slices]
            if len(rows := np.flatnonzero(data.any(1))):
                columns = columns_of(sheet, spread[: rows[0], :WIDEST], own[rows, :WIDEST])
                seen[key := tuple(each.name for each in columns)] += 1
                if seen[key] <= ALIKE:
                    table = list(zip(columns, data.any(0).tolist(), strict=False))
                    yield table, sheet.language
                    yield [(Column("xq", c.texts), kind) for c, kind in table], sheet.language


def described(table: Table, language: Language) -> Iterator[list[float]]:
    """Yield the traits of each column that no rule decides, and last its true class."""
    columns, leading = [column for column, _ in table], True
    for at, (column, is_figure) in enumerate(table):
        if by_rule(column, leading, 0, language) is None:
            yield [*traits(columns, at, leading, language), is_figure]
        leading = leading and not is_figure


def fitted(rows: np.ndarray, seed: int) -> MLPClassifier:
    network = MLPClassifier(
        (32,), alpha=0.02, batch_size=256, learning_rate_init=0.006, tol=1e-3, random_state=seed
    )
    return network.fit(rows[:, :-1], rows[:, -1])


def report(name: str, network: MLPClassifier, rows: np.ndarray) -> None:
    right = network.predict(rows[:, :-1]) == rows[:, -1]
    for kind, among in (("figures", rows[:, -1] == 1), ("labels", rows[:, -1] == 0)):
        print(f"{name}: {right[among].sum()} of {among.sum()} columns of {kind} are right")


def train(examples: Iterable[Example]) -> None:
    def matrix(rows: Iterable[list[float]]) -> np.ndarray:
        return np.array(list(rows), np.float32)

    made = matrix(row for table in tables(GENERATED, Random(0)) for row in described(table, ANY))
    real = matrix(row for each in labelled(examples) for row in described(*each))
    report("trained on generated tables, tried on the sheets", fitted(made, 0), real)
    stored = []
    for seed in range(NETWORKS):
        network = fitted(np.vstack([made, real]), seed)
        weights, biases = network.coefs_, network.intercepts_
        weights[-1], biases[-1] = weights[-1] / NETWORKS, biases[-1] / NETWORKS  # they are summed
        stored.append(Network(weights, biases).to_json())
    path = Path(structure.__file__).with_name("columns.json")
    path.write_text(json.dumps({"format": 1, "networks": stored}, separators=(",", ":")) + "\n")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    train(load(parser.parse_args().folder))
