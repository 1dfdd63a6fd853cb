"""The joins and splits that people made, in a text file that outlasts the index."""

from __future__ import annotations

import json
from typing import NamedTuple

from warehouse_crawler.core.edited import parse_toml, read_text
from warehouse_crawler.core.errors import WarehouseError
from warehouse_crawler.core.system import replacing, sync_file
from warehouse_crawler.store.warehouse import Warehouse

FILE, FORMAT = "series.toml", 1
_HEAD = f"# Joins and splits of series, in order. Delete one to withdraw it.\nformat = {FORMAT}\n"


class Decision(NamedTuple):
    """The series of one figure takes in that of another; with no other, it is split there."""

    figure: str
    join: str | None = None


def read(warehouse: Warehouse) -> list[Decision]:
    path = warehouse.folder / FILE
    if not path.exists() or not (written := parse_toml(read_text(path), path)):
        return []
    try:
        if written.pop("format", None) != FORMAT:
            raise ValueError(f"it lacks format = {FORMAT}, so a later release may have written it")
        found = [_decision(each) for each in written.pop("decision", [])]
        if written:
            raise ValueError(f"{next(iter(written))!r} is no key of this file")
    except (ValueError, TypeError) as error:
        raise WarehouseError(f"{path}: {error}. Mend that, or move the file away.") from None
    return found


def _decision(entry: object) -> Decision:
    match entry:
        case {"join": [str(figure), str(other)], **rest} if not rest:
            return Decision(figure, other)
        case {"split": str(figure), **rest} if not rest:
            return Decision(figure)
    raise ValueError('a decision is either join = ["ID", "ID"] or split = "ID"')


def append(warehouse: Warehouse, decision: Decision) -> None:
    from filelock import FileLock

    line = f"join = {json.dumps(decision)}" if decision.join else f'split = "{decision.figure}"'
    path = warehouse.folder / FILE
    # The whole file is written again, since an editor may have saved it in another encoding.
    with FileLock(warehouse.locks / f"{FILE}.lock"), replacing(path) as file:
        text = read_text(path) if path.exists() else ""
        head = "" if parse_toml(text, path) else _HEAD
        file.write(f"{head}{text}\n[[decision]]\n{line}\n".encode())
        sync_file(file)
