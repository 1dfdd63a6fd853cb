"""Write data files out of the archive, and query results into files."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any, BinaryIO

import sqlalchemy as sa

from warehouse_crawler.archive import Location
from warehouse_crawler.archive.reading import file_pieces, open_record
from warehouse_crawler.core.keys import hash_of
from warehouse_crawler.core.system import replacing
from warehouse_crawler.formats.filetypes import download_name, type_in_name
from warehouse_crawler.store import schema, versions
from warehouse_crawler.store.warehouse import Warehouse


def save_file(warehouse: Warehouse, file: Mapping[str, Any], folder: Path, taken: set[str]) -> Path:
    """Save a data file under its own name. Another file of that name is never overwritten."""
    sha256 = file["source"]["sha256"]
    for name in _names(file["name"], file["type"]):
        path = folder / name
        if name.casefold() in taken or path.is_symlink():
            continue
        if not path.exists():
            with replacing(path) as out:
                versions.copy_document(warehouse, sha256, out)
        elif not path.is_file() or hash_of(path) != sha256:
            continue
        taken.add(name.casefold())
        break
    return path


def _names(name: str, type: str) -> Iterable[str]:
    safe = download_name("/" + name.replace("%", "%25").replace("#", "%23").replace("?", "%3F"))
    safe = safe if type_in_name(safe) else f"{safe}.{type}"
    yield safe
    stem, _, extension = safe.rpartition(".")
    for number in range(2, 1 << 62):
        yield f"{stem} ({number}).{extension}"


def copy_records(warehouse: Warehouse, version: versions.Version, out: BinaryIO) -> None:
    """Copy, byte for byte, the WARC record that holds a version's body, then that of its fetch.

    They differ where the same bytes were first seen elsewhere, and the fetch is a revisit record.
    """
    fetches = schema.fetches.c
    own = sa.select(fetches.warc, fetches.offset, fetches.length).order_by(fetches.id).limit(1)
    own = own.where(fetches.version == version.id, fetches.warc.is_not(None))
    first = warehouse.catalogue.first
    fetch = first(own.where(fetches.url == version.url)) or first(own)
    body = versions.location_of(warehouse, version.sha256)
    for location in dict.fromkeys([body, Location(*fetch) if fetch else body]):
        path = warehouse.archive / location.file
        # Opening the record as well checks that it is whole.
        with open_record(path, location.offset, location.length), path.open("rb") as stream:
            stream.seek(location.offset)
            out.writelines(file_pieces(stream, location.offset + location.length))
