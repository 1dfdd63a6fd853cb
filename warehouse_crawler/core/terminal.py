"""Messages for people go to standard error, and crawled text in them stays text."""

import logging
import os
import re
import shutil
import sys
import threading
from contextlib import suppress

from warehouse_crawler.core.errors import WarehouseError, explained

PROGRESS_LOG = "warehouse_crawler.progress"
_CONTROL = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069]")


def printable(text: object) -> str:
    """Keep crawled text from giving orders to the terminal."""
    return _CONTROL.sub("\ufffd", str(text))


class _Screen:
    """Whether a line is being overwritten, which a message must first wipe."""

    lock, is_drawn = threading.RLock(), False


def say(message: str) -> None:
    with _Screen.lock:
        if _Screen.is_drawn:
            overwrite_line("")
        print(printable(message), file=sys.stderr)


def line_width() -> int:
    """Return the most characters that fit on a line of standard error, wherever the output goes."""
    with suppress(OSError, ValueError):
        if columns := os.get_terminal_size(sys.stderr.fileno()).columns:
            return columns - 1
    return shutil.get_terminal_size().columns - 1


def overwrite_line(text: str) -> None:
    """Replace the terminal's last line, with no escape code: an older Windows would print it."""
    width = line_width()
    with _Screen.lock:
        if text or _Screen.is_drawn:
            print(f"\r{text[:width]:{width}}\r", end="", file=sys.stderr, flush=True)
        _Screen.is_drawn = bool(text)


class _Saying(logging.Handler):
    def emit(self, record: logging.LogRecord) -> None:
        say(record.getMessage())


def show_progress() -> None:
    """Show the progress of long calls on standard error from now on, as the commands do."""
    log = logging.getLogger(PROGRESS_LOG)
    log.handlers, log.propagate = [_Saying()], False
    log.setLevel(logging.INFO)


def shows_bars() -> bool:
    """Whether progress was asked for with :func:`show_progress`, and goes to a terminal."""
    handlers = logging.getLogger(PROGRESS_LOG).handlers
    return any(isinstance(each, _Saying) for each in handlers) and sys.stderr.isatty()


def report(error: WarehouseError | OSError) -> int:
    """Show a failure as one message, and return its exit status."""
    known = error if isinstance(error, WarehouseError) else explained(error)
    say(f"error: {known}")
    return known.exit_status
