"""Messages for people go to standard error, and crawled text in them stays text."""

import re
import sys

_CONTROL = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069]")


def printable(text: object) -> str:
    """Keep crawled text from giving orders to the terminal."""
    return _CONTROL.sub("\ufffd", str(text))


def say(message: str) -> None:
    print(printable(message), file=sys.stderr)
