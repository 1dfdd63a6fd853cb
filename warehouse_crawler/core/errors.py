"""Failures that are shown as one message, without a traceback.

A message names the file or URL, the cause, and what to try.
"""

from __future__ import annotations

import errno

from warehouse_crawler.core.system import advice_on


class WarehouseError(Exception):
    """The job cannot be done."""

    exit_status = 1


class UsageError(WarehouseError):
    """An option or argument must be corrected."""

    exit_status = 2


class NotFoundError(WarehouseError):
    """An id or a name stands for nothing here."""


class BusyError(WarehouseError):
    """Another process holds the lock: try again later."""


class UnreadableError(WarehouseError):
    """One document cannot be read: report it, and go on with the others."""


def disk_full(where: object) -> WarehouseError:
    return WarehouseError(
        f"{where}: the disk is full. Free some space and run the same command again; "
        "what was stored is safe."
    )


def explained(error: OSError, where: object = "output") -> WarehouseError:
    """Explain a failure of the file system; *where* stands in if it names no file."""
    place = error.filename or where
    if error.errno in (errno.ENOSPC, errno.EDQUOT, errno.EFBIG):
        return disk_full(place)
    return WarehouseError(f"{place}: {error.strerror or error}. {advice_on(error)}")
