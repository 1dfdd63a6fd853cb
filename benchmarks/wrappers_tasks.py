"""Read wrapper tasks (TASK/train and TASK/test: documents with their CSVs) and score wrappers."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable, Sequence
from pathlib import Path

from warehouse_crawler.core.documents import Document
from warehouse_crawler.core.relations import Extracted
from warehouse_crawler.wrappers import Wrapper, WrapperSet
from warehouse_crawler.wrappers.training import Example, read_examples

Tuple = tuple[str, ...]


def read_tasks(folder: Path, only: str = "") -> dict[str, tuple[list[Example], list[Example]]]:
    return {
        task.name: (read_examples(task / "train"), read_examples(task / "test"))
        for task in sorted(folder.iterdir())
        if task.is_dir() and only in task.name
    }


def apply(
    wrapper: Wrapper, document: Document, type: str
) -> tuple[list[tuple[Tuple, float]], bool]:
    """Return the tuples with their confidences, and whether a problem was reported."""
    found, warned = [], False
    for each in WrapperSet([wrapper]).extract(document, type):
        if isinstance(each, Extracted):
            for row in (row for batch in each.batches for row in batch.to_pylist()):
                found.append((tuple(text or "" for text in row["values"]), row["confidence"]))
        else:
            warned = True
    return found, warned


def f1(pages: Iterable[tuple[Sequence[Tuple], Sequence[Tuple]]]) -> float:
    """Return whole-tuple F1 over pairs of found and wanted tuples."""
    right = total = 0
    for found, wanted in pages:
        right += (Counter(found) & Counter(wanted)).total()
        total += len(found) + len(wanted)
    return 2 * right / total if total else 1.0


def score(wrapper: Wrapper, examples: Iterable[Example]) -> float:
    return f1(
        ([row for row, _ in apply(wrapper, each.document, each.type)[0]], each.rows)
        for each in examples
    )
