"""Add a file that comes as bytes and a name, and has no path on this machine."""

from __future__ import annotations

import shutil
import threading
from pathlib import Path, PureWindowsPath

from warehouse_crawler.api.base import ignore
from warehouse_crawler.api.filling import Report
from warehouse_crawler.api.warehouse import Warehouse
from warehouse_crawler.core.errors import UsageError
from warehouse_crawler.core.keys import hash_of

LONGEST_NAME = 255  # bytes, as file systems have it
HASH_DIGITS = 16
_ONE_AT_A_TIME = threading.Lock()


def checked_name(name: str) -> str:
    if name in ("", ".", "..") or not name.isprintable() or set(name) & set("/\\#"):
        raise UsageError(f"{name!r} cannot name a file here. Rename it, without /, \\ or #.")
    if PureWindowsPath(name).drive:  # there it would lead out of the folder, which is then removed
        raise UsageError(f"{name!r} cannot name a file here. Rename it, without the colon.")
    if len(name.encode()) > LONGEST_NAME:
        raise UsageError(f"The file's name is longer than {LONGEST_NAME} bytes. Shorten it.")
    return name


def add_upload(
    warehouse: Warehouse, body: Path, name: str, url: str | None, wrappers: Path | None
) -> Report:
    """Move *body* into the warehouse and read it. The report gains the file's ``url``.

    Its address has its hash, so that one ``data.csv`` never replaces another that is unrelated.
    """
    from warehouse_crawler.extraction.offline import checked_url

    path = warehouse.folder / "uploads" / hash_of(body)[:HASH_DIGITS] / checked_name(name)
    address = checked_url(url, [str(path)]) if url else path.resolve().as_uri()
    with _ONE_AT_A_TIME:
        path.parent.mkdir(parents=True, exist_ok=True)
        try:
            shutil.move(body, path)
            report = warehouse.add(path, url=url, wrappers=wrappers, on_failure=ignore)
        finally:
            shutil.rmtree(path.parent)  # the archive has the bytes
    told = {
        key: [each.replace(address, name).replace(str(path), name) for each in report[key]]
        for key in ("failures", "remarks")
    }
    return Report({**report, **told, "url": address})
