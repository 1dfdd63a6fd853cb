"""What every group of a warehouse's methods is built on."""

from __future__ import annotations

import os
import warnings
from collections.abc import Callable
from datetime import date
from pathlib import Path
from typing import TYPE_CHECKING

from warehouse_crawler.core.clock import read_moment

if TYPE_CHECKING:
    from warehouse_crawler.store.warehouse import Warehouse as Store

PathLike = str | Path
Moment = str | date | None
Tell = Callable[[str], None]  # gets each message for people, as soon as there is one


class Methods:
    """A group of the methods of :class:`Warehouse`, on one subject."""

    _store: Store


def ignore(message: str) -> None:
    """The default for messages on progress."""


def warn(message: str) -> None:
    """The default for losses and doubts, which must not pass in silence."""
    warnings.warn(message, stacklevel=2)


def local(path: PathLike) -> str:
    """Expand a leading ``~/``, as a shell does for a command."""
    text = os.fspath(path)
    return f"{Path.home()}{text[1:]}" if text.startswith(("~/", f"~{os.sep}")) else text


def moment(given: Moment, day_ends: bool = True) -> str | None:
    """Write a date or a time as the catalogue does."""
    return read_moment(str(given), day_ends) if given else None
