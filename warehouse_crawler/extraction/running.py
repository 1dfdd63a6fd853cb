"""Run an extractor in this process, and hold it to its contract.

Whatever it raises, or gives in a wrong shape, becomes a Problem here, before it can be stored.
"""

from __future__ import annotations

import re
from collections.abc import Collection, Iterator
from dataclasses import replace
from functools import cache
from pathlib import Path
from traceback import extract_tb
from typing import Any, get_args, get_type_hints

import numpy as np
import pyarrow as pa

from warehouse_crawler.core.documents import Document
from warehouse_crawler.core.errors import WarehouseError
from warehouse_crawler.core.extractors import Extractor
from warehouse_crawler.core.relations import NOTES, PLACE, ROW, Extracted, Problem, Relation
from warehouse_crawler.core.text import shorten
from warehouse_crawler.wrappers.model import RESERVED_NAMES

Result = tuple[str, Extracted | Problem]  # with the name of the extractor that gave it
CAUSE_LENGTH = 200  # an exception may quote a whole document
_NAME = re.compile(r"[^\W_][\w-]{0,62}")  # as a wrapper's: it can name a SQL view
_TEXT, _TEXTS, _NUMBER = pa.string(), pa.list_(pa.string()), pa.float64()
_MEASURE = pa.struct(
    {"field": pa.int32(), "labels": _TEXTS, "scale": _NUMBER, "notes": NOTES}
    | dict.fromkeys(("unit", "period", "aggregate", "doubt"), _TEXT)
)
# The types that the SQL views expect of a stored relation.
_RELATION = pa.struct(
    {"fields": _TEXTS, "columns": _TEXTS, "place": PLACE, "confidence": _NUMBER, "notes": NOTES}
    | {"measures": pa.list_(_MEASURE), "legend": pa.map_(_TEXT, _TEXT)}
    | dict.fromkeys(("name", "member", "sheet", "title"), _TEXT)
)


class ContractError(Exception):
    """An extractor, or what it gave, does not have the shape that docs/extractors.md asks for."""


class CutShortError(Exception):
    """Raised by a relation's batches when it cannot be read to its end. Drop the relation."""

    def __init__(self, problem: Problem) -> None:
        self.problem = problem


def cause_of(error: BaseException) -> str:
    """Say in one line what went wrong, and where: the traceback stays in the worker."""
    if isinstance(error, ContractError):
        return shorten(str(error), CAUSE_LENGTH)
    cause = shorten(f"{type(error).__name__}: {error}", CAUSE_LENGTH)
    lines = [each for each in extract_tb(error.__traceback__) if each.filename.endswith(".py")]
    return f"{cause}, at {Path(lines[-1].filename).name}:{lines[-1].lineno}" if lines else cause


def problem_from(error: BaseException, extractor: str | None = None) -> Problem:
    """Word a failure on one document."""
    if isinstance(error, WarehouseError):
        return Problem("unreadable", str(error), extractor)
    who = f"the extractor {extractor}" if extractor else "the reader"
    message = f"{who} failed ({cause_of(error)}). Please report it, with this file."
    return Problem("unreadable", message, extractor)


def run(extractor: Extractor, document: Document) -> Iterator[Result]:
    """Yield what an extractor finds, if it accepts the document, up to its first failure."""
    name, is_cut = extractor.name, False

    def batches(found: Extracted) -> Iterator[pa.RecordBatch]:
        nonlocal is_cut
        try:
            for batch in found.batches:
                yield _checked_batch(batch, found.relation)
        except MemoryError:
            raise
        except (Exception, SystemExit) as error:
            is_cut = True
            raise CutShortError(problem_from(error, name)) from error

    try:
        for found in _checked(extractor, document):
            if isinstance(found, Problem):
                yield name, replace(found, extractor=name)
            else:
                yield name, Extracted(found.relation, batches(found))
            if is_cut:
                return
    except MemoryError:  # another machine, or other limits, may do better
        raise
    except (Exception, SystemExit) as error:
        yield name, problem_from(error, name)


def _checked(extractor: Extractor, document: Document) -> Iterator[Extracted | Problem]:
    types = types_of(extractor)
    if (types is not None and document.type not in types) or not extractor.accepts(document):
        return
    for found in extractor.extract(document):
        if isinstance(found, Extracted):
            _check_relation(found.relation)
        elif not isinstance(found, Problem):
            raise ContractError(f"extract gave a {type(found).__name__}, not an Extracted")
        elif found.kind not in _kinds(Problem):
            raise ContractError(f"the kind of a Problem is among {_kinds(Problem)}")
        yield found


def types_of(extractor: Extractor) -> list[str] | None:
    types = getattr(extractor, "types", None)
    return None if types is None else [types] if isinstance(types, str) else sorted(types)


def check_extractor(extractor: Any, taken: Collection[str]) -> None:
    for method in ("accepts", "extract"):
        if not callable(getattr(extractor, method, None)):
            raise ContractError(f"it has no method {method}")
    name, version = getattr(extractor, "name", None), getattr(extractor, "version", None)
    if not isinstance(name, str) or not _NAME.fullmatch(name) or name in taken:
        raise ContractError(f"it needs a name of its own, in letters, digits, _ and -: {name!r}")
    if not isinstance(version, str) or not version.isprintable() or not version or "@" in version:
        raise ContractError(f'its version must be text without @, such as "1": {version!r}')


@cache
def _kinds(shape: type) -> tuple[str, ...]:
    return get_args(get_type_hints(shape)["kind"])


def _check_relation(relation: Relation) -> None:
    name, fields = relation.name, relation.fields
    if relation.kind not in _kinds(Relation) or not isinstance(name, str):
        raise ContractError(f"a Relation has a name, and a kind among {_kinds(Relation)}")
    about = {"measures": list(map(vars, relation.measures)), "legend": [*relation.legend.items()]}
    try:
        pa.scalar(vars(relation) | about, _RELATION)
    except (pa.ArrowException, UnicodeError) as error:
        raise ContractError(
            f"the Relation {name!r} has a value of the wrong type: {error}"
        ) from None
    if relation.has_view and (not _NAME.fullmatch(name) or name.lower() in RESERVED_NAMES):
        raise ContractError(f"{name!r} cannot name a SQL view: choose another name")
    if (relation.has_view and not fields) or not all(fields):
        raise ContractError(f"the fields of {name} need names")
    # SQL does not tell Price from price.
    distinct = {field.lower() for field in fields} if relation.kind == "records" else set(fields)
    if isinstance(fields, str) or len(distinct) < len(fields):
        raise ContractError(f"the fields of {name} need distinct names")
    indexes = (*relation.label_fields, *(measure.field for measure in relation.measures))
    if not all(0 <= index < len(fields) for index in indexes):
        raise ContractError(f"a measure or label of {name} is not the index of a field")


def _checked_batch(batch: pa.RecordBatch, relation: Relation) -> pa.RecordBatch:
    names = batch.schema.names
    if unknown := set(names) - set(ROW.names):
        raise ContractError(f"a Row has no key {min(unknown)}")
    if any(column.type != ROW.field(column.name).type for column in batch.schema):
        batch = batch.cast(pa.schema(map(ROW.field, names)))
    fields, measures = len(relation.fields), len(relation.measures)
    for key, length, each, is_needed in (
        ("values", fields, "field", True),
        ("places", fields, "field", False),
        ("numbers", measures, "measure", measures > 0),
        ("flags", measures, "measure", False),
    ):
        if not (_all_of_length(batch[key], length, is_needed) if key in names else not is_needed):
            raise ContractError(f"each tuple of {relation.name} needs {key}, one for each {each}")
    if "row" in names and batch["row"].null_count < len(batch) and len(relation.columns) != fields:
        raise ContractError(f"tuples of {relation.name} have a row, so it needs its columns")
    if not _all_placed(batch):
        raise ContractError(f"a tuple of {relation.name} has no place, so it could not be cited")
    return batch


def _all_placed(batch: pa.RecordBatch) -> bool:
    columns = [batch["row"]] if "row" in batch.schema.names else []
    if "place" in batch.schema.names:
        parts = zip(PLACE.names, batch["place"].flatten(), strict=True)
        columns += [column for name, column in parts if name != "box"]  # a box needs its page
    if not len(batch) or any(column.null_count == 0 for column in columns):
        return True
    return bool(columns) and np.logical_or.reduce([c.is_valid().tolist() for c in columns]).all()


def _all_of_length(lists: pa.ListArray, length: int, is_needed: bool) -> bool:
    if not len(lists):
        return True
    lengths = np.diff(np.from_dlpack(lists.offsets))
    return int((lengths == length).sum()) >= len(lists) - (0 if is_needed else lists.null_count)
