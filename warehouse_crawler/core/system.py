"""What differs between Linux, macOS and Windows.

Where one way works on all three, it is used on all three, so that the tests on Linux try it.
"""

from __future__ import annotations

import os
import re
import sys
import tempfile
import uuid
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path, PurePath
from typing import IO, TYPE_CHECKING, Any, BinaryIO, cast
from urllib.parse import quote

if TYPE_CHECKING:
    from asyncio import AbstractEventLoop

WINDOWS = sys.platform == "win32"
# There, the Python of a virtual environment is a small program that starts the real one.
STARTS_THROUGH_LAUNCHER = WINDOWS
AND_THEN = "; " if WINDOWS else " && "  # the PowerShell that comes with Windows has no &&
_LONGEST_PATH = 247  # of a folder on Windows, unless long paths are switched on


# Files


def sync_file(file: IO[Any]) -> None:
    """Make what was written outlast a power cut."""
    file.flush()
    if sys.platform == "darwin":  # where fsync leaves it in the drive's cache
        import fcntl

        with suppress(OSError):  # a network disk may not know this request
            fcntl.fcntl(file, fcntl.F_FULLFSYNC)
            return
    os.fsync(file.fileno())


def sync_folder(folder: Path) -> None:
    """Make the name of a new file outlast a power cut."""
    with suppress(OSError):  # Windows cannot open a folder, and does not need to
        handle = os.open(folder, os.O_RDONLY)
        try:
            os.fsync(handle)
        finally:
            os.close(handle)


@contextmanager
def replacing(path: Path) -> Iterator[BinaryIO]:
    """Write a file whole or not at all, and never through a link that stands in its place."""
    if path.exists() and not path.is_file():  # a device or a pipe
        with path.open("wb") as out:
            yield out
        return
    partial = path.with_name(f".{uuid.uuid4().hex}.part")
    try:
        with partial.open("xb") as out:
            yield out
        partial.replace(path)
    except OSError as error:
        error.filename = str(path)
        raise
    finally:
        partial.unlink(missing_ok=True)


def scratch_folder() -> tempfile.TemporaryDirectory[str]:
    """Windows deletes no file that a library or a virus scanner has open. That stops no work."""
    return tempfile.TemporaryDirectory(prefix="warehouse-", ignore_cleanup_errors=True)


def scratch_file() -> BinaryIO:
    """Open a file that goes when it is closed. On Windows it is a stand-in, with no base class."""
    return cast(BinaryIO, cast(object, tempfile.TemporaryFile()))


def remove_if_free(path: Path) -> None:
    """Delete a leftover that a later run would clear anyway, unless it is open on Windows."""
    with suppress(PermissionError):
        path.unlink(missing_ok=True)


def advice_on(error: OSError) -> str:
    """Say what to try. Windows reports an open file as forbidden, and a long path as missing."""
    if WINDOWS and isinstance(error, PermissionError):
        return "Close it in any other program, such as Excel, and check its rights."
    if WINDOWS and len(str(error.filename)) > _LONGEST_PATH:
        return "The path may be too long for Windows: use a folder with a shorter one."
    return "Check the path and its rights."


# Names


def sqlite_uri(path: PurePath) -> str:
    """Unlike ``as_uri``, this gives a network drive no host, which SQLite would refuse."""
    return "file:" + quote(os.fsencode(path), safe="")


def without_drive(url_path: str) -> str:
    """From a page at ``file:///C:/site/``, a link to ``/x`` leads to ``/C:/x``."""
    return re.sub(r"^/[A-Za-z]:/", "/", url_path)


def name_from_bytes(name: bytes) -> str:
    """Unlike ``os.fsdecode`` on Windows, this takes bytes that are not UTF-8."""
    return name.decode(sys.getfilesystemencoding(), "surrogateescape")


def name_as_bytes(name: str) -> bytes:
    return name.encode(sys.getfilesystemencoding(), "surrogateescape")


# Processes


def out_of_reach_of_ctrl_c() -> dict[str, Any]:
    """Return the arguments of ``Popen`` for a child that only its parent may interrupt."""
    if sys.platform == "win32":
        from subprocess import CREATE_NEW_PROCESS_GROUP

        return {"creationflags": CREATE_NEW_PROCESS_GROUP}
    return {"start_new_session": True}


def loop_for_programs() -> AbstractEventLoop:
    """Return a loop that can start programs. On Windows, the kind that Twisted needs cannot."""
    import asyncio

    if sys.platform == "win32":
        return asyncio.ProactorEventLoop()
    return asyncio.SelectorEventLoop()


def is_root() -> bool:
    return sys.platform != "win32" and os.geteuid() == 0


def print_as_utf8() -> None:
    """To a file or a pipe, Windows would write a code page that lacks even the minus sign."""
    sys.stdout.reconfigure(encoding="utf-8", errors="replace", newline="\n")  # type: ignore[union-attr]


def ignore_registered_types() -> None:
    """The Windows registry often calls scripts plain text, and a browser then refuses them."""
    import mimetypes

    for suffix, kind in {".js": "text/javascript", ".css": "text/css"}.items():
        mimetypes.add_type(kind, suffix)
