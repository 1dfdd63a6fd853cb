"""Messages for people go to standard error, and crawled text in them stays text."""

import logging
import re
import shutil
import sys

from warehouse_crawler.core.errors import WarehouseError, explained

PROGRESS_LOG = "warehouse_crawler.progress"
_CONTROL = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069]")


def printable(text: object) -> str:
    """Keep crawled text from giving orders to the terminal."""
    return _CONTROL.sub("\ufffd", str(text))


def say(message: str) -> None:
    print(printable(message), file=sys.stderr)


def overwrite_line(text: str) -> None:
    """Replace the terminal's last line, with no escape code: an older Windows would print it."""
    width = shutil.get_terminal_size().columns - 1
    print(f"\r{text[:width]:{width}}\r", end="", file=sys.stderr, flush=True)


class _Saying(logging.Handler):
    def emit(self, record: logging.LogRecord) -> None:
        say(record.getMessage())


def show_progress() -> None:
    """Print what long steps log about their progress."""
    log = logging.getLogger(PROGRESS_LOG)
    log.handlers, log.propagate = [_Saying()], False
    log.setLevel(logging.INFO)


def report(error: WarehouseError | OSError) -> int:
    """Show a failure as one message, and return its exit status."""
    known = error if isinstance(error, WarehouseError) else explained(error)
    say(f"error: {known}")
    return known.exit_status
