"""Parse JSON of any size: what fits in a window at once, and larger containers piece by piece."""

from __future__ import annotations

import json
import re
from collections.abc import Iterator
from typing import Any, TextIO

from warehouse_crawler.core.errors import UnreadableError
from warehouse_crawler.formats.support.spool import Number

WINDOW = 2 << 20  # characters
MAX_TEXT = 64 << 20  # of one string, or one line of JSON Lines
_MAX_LARGE_DEPTH = 32
_SPACE = re.compile(r"[ \t\r\n]*")
# Numbers keep the text that the file has. NaN and raw line breaks are not JSON, but are common.
DECODER = json.JSONDecoder(parse_float=Number, parse_int=Number, parse_constant=str, strict=False)


class Large:
    """An object or array that is read as it is walked, once."""

    def __init__(self, is_object: bool, items: Iterator[tuple[Any, Any]]) -> None:
        self.is_object = is_object
        self.items = items  # keys or indexes, with their values


def text_of(value: Any) -> str | None:
    """Return a scalar's text; of a text in several languages, the English or else the first."""
    if isinstance(value, dict):
        return text_of(value.get("en") or next(iter(value.values()), None))
    if isinstance(value, list):
        return "; ".join(filter(None, map(text_of, value))) or None
    if isinstance(value, bool):
        return "true" if value else "false"
    return None if value is None else value if isinstance(value, str) else str(value)


def listed(value: Any) -> list[Any]:
    return value if isinstance(value, list) else [] if value is None else [value]


class Cursor:
    """A position in a JSON text, of which only a window is held in memory."""

    def __init__(self, stream: TextIO) -> None:
        self._stream, self._text, self._at = stream, "", 0
        self._ended, self._lines = False, 0

    def root(self) -> Iterator[Any]:
        """Yield the document's value, and check afterwards that nothing follows it."""
        value = self._value(0)
        yield value
        _drain(value)
        if self._peek() not in ("", "\x1a", "\0"):
            raise self._error("more text follows the end", self._at)

    def _fill(self, wanted: int) -> None:
        if not self._ended and len(self._text) - self._at < wanted:
            more = self._stream.read(wanted)
            self._lines += self._text.count("\n", 0, self._at)
            self._text, self._at, self._ended = self._text[self._at :] + more, 0, len(more) < wanted

    def _peek(self) -> str:
        while True:
            self._fill(WINDOW)
            self._at = _SPACE.match(self._text, self._at).end()  # type: ignore[union-attr]
            if self._ended or len(self._text) - self._at >= WINDOW:
                return self._text[self._at : self._at + 1]

    def _error(self, cause: str, at: int) -> UnreadableError:
        line = self._lines + self._text.count("\n", 0, at) + 1
        if self._ended and not self._text[at:].strip():
            cause = "it is cut short"
        return UnreadableError(
            f"is not valid JSON (line {line:,}: {cause}). Mend that line, or download it again."
        )

    def _value(self, depth: int) -> Any:
        first = self._peek()
        while True:
            try:
                value, self._at = DECODER.raw_decode(self._text, self._at)
                return value
            except json.JSONDecodeError as error:
                held = len(self._text) - self._at
                if not self._ended and first in "{[" and depth < _MAX_LARGE_DEPTH:
                    self._at += 1
                    return Large(first == "{", self._items(first == "{", depth + 1))
                if self._ended or held > MAX_TEXT or not error.msg.startswith("Unterminated"):
                    raise self._error(error.msg.lower().removesuffix(" at"), error.pos) from None
                self._fill(2 * held)

    def _take(self, signs: str) -> str:
        sign = self._peek()
        if not sign or sign not in signs:
            raise self._error(f"expecting {' or '.join(map(repr, signs))}", self._at)
        self._at += 1
        return sign

    def _items(self, is_object: bool, depth: int) -> Iterator[tuple[Any, Any]]:
        end, index = "}" if is_object else "]", 0
        if self._peek() == end:
            self._at += 1
            return
        while True:
            key = index
            if is_object:
                if self._peek() != '"':
                    raise self._error("expecting a key", self._at)
                key = self._value(depth)
                self._take(":")
            value = self._value(depth)
            yield key, value
            _drain(value)
            if self._take("," + end) == end:
                return
            index += 1


def _drain(value: Any) -> None:
    if isinstance(value, Large):
        for _ in value.items:
            pass
