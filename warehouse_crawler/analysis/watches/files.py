"""The JSON files of the folder ``watches``. Being outside the catalogue, they outlast a repair."""

from __future__ import annotations

import json
from collections.abc import Collection
from pathlib import Path

from filelock import FileLock

from warehouse_crawler.core.errors import WarehouseError
from warehouse_crawler.core.system import replacing
from warehouse_crawler.core.unfold import Record
from warehouse_crawler.store.warehouse import Warehouse

FORMAT = 1
PRIVATE = 0o700  # the address of a chat or of a mail server holds its password


def folder_of(warehouse: Warehouse) -> Path:
    return warehouse.folder / "watches"


def locked(warehouse: Warehouse, name: str) -> FileLock:
    return FileLock(warehouse.locks / f"{name}.lock")


def read(path: Path, keys: Collection[str]) -> Record:
    try:
        written = json.loads(path.read_bytes())
        if not isinstance(written, dict) or written.pop("format", None) != FORMAT:
            raise ValueError(f"its format is not {FORMAT}, so a later release may have written it")
        if missing := [key for key in keys if key not in written]:
            raise ValueError(f"it lacks {missing[0]!r}")
    except ValueError as error:
        raise WarehouseError(f"{path}: {error}. Mend that, or move the file away.") from None
    return written


def write(path: Path, content: Record) -> None:
    path.parent.mkdir(PRIVATE, exist_ok=True)
    with replacing(path) as out:
        out.write(json.dumps({"format": FORMAT, **content}).encode())
