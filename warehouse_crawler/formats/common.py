"""What the readers of this package share: text, places, notes and the wording of failures."""

from __future__ import annotations

import io
import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from functools import wraps
from typing import Any, Literal, TextIO

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from warehouse_crawler.core.documents import Document
from warehouse_crawler.core.errors import UnreadableError
from warehouse_crawler.core.relations import PLACE, Extracted, Note, Problem
from warehouse_crawler.core.text import shorten, squeeze
from warehouse_crawler.formats.encodings import detect_encoding

MAX_LOADED = 128 << 20  # bytes, of a file that cannot be streamed
_CHUNK = 1 << 20
_NUMBER = r"^[-+]?([0-9]{1,300}(\.[0-9]*)?|\.[0-9]+)([eE][-+]?[0-9]{1,3})?$"

Results = Iterator[Extracted | Problem]
PlaceKey = Literal["cell", "xpath", "pointer"]


def open_text(document: Document, encoding: str | None = None) -> TextIO:
    return io.TextIOWrapper(document.open(), encoding or detect_encoding(document), "replace")


def marks_in(stream: TextIO, marks: dict[str, re.Pattern[str]]) -> set[str]:
    """Name the short patterns that occur anywhere in a text."""
    found: set[str] = set()
    tail = ""
    while len(found) < len(marks) and (chunk := stream.read(_CHUNK)):
        text = tail + chunk
        found.update(name for name, mark in marks.items() if mark.search(text))
        tail = chunk[-200:]
    return found


def check_loadable(document: Document, what: str) -> None:
    if document.size > MAX_LOADED:
        raise UnreadableError(
            f"is {what} of more than {MAX_LOADED >> 20} MB, which is too much to hold in memory. "
            "Download it in parts, or as CSV."
        )


def whole(text: str) -> str:
    """Replace half a surrogate pair, which JSON can write and UTF-8 cannot."""
    return text if text.isascii() else text.encode("utf-8", "replace").decode()


def strings(texts: Sequence[str | None]) -> pa.Array:
    try:
        return pa.array(texts, pa.string())
    except UnicodeError:
        return pa.array([text and whole(text) for text in texts], pa.string())


def plain_numbers(texts: pa.Array) -> np.ndarray:
    """Read the numbers that are written as a program writes them; NaN for other texts."""
    plain = pc.if_else(pc.match_substring_regex(texts, _NUMBER), texts, None)
    values = plain.cast(pa.float64()).to_numpy(zero_copy_only=False, writable=True)
    values[np.isinf(values)] = np.nan
    return values


def escaped(key: str) -> str:
    """Write a key as a step of a JSON pointer."""
    return whole(key).replace("~", "~0").replace("/", "~1")


def places(key: PlaceKey, texts: pa.Array) -> pa.Array:
    parts = [texts if each.name == key else pa.nulls(len(texts), each.type) for each in PLACE]
    return pa.StructArray.from_arrays(parts, fields=list(PLACE), mask=texts.is_null())


def numbered(prefix: str, indexes: np.ndarray) -> pa.Array:
    return pc.binary_join_element_wise(prefix, pa.array(indexes).cast(pa.string()), "")


def notes_of(kind: str, texts: Iterable[str | None], place: str | None = None) -> list[Note]:
    kept = dict.fromkeys(squeeze(whole(text)) for text in texts if text)
    return [Note(kind=kind, text=text, place=place) for text in kept if text]


def guarded(what: str) -> Callable[[Callable[..., Results]], Callable[..., Results]]:
    """Word the failure of a reader whose file has the wrong shape, also while batches are read."""

    def batches(source: Iterable[pa.RecordBatch]) -> Iterator[pa.RecordBatch]:
        with _malformed(what):
            yield from source

    def decorate(read: Callable[..., Results]) -> Callable[..., Results]:
        @wraps(read)
        def reader(*arguments: Any) -> Results:
            with _malformed(what):
                for each in read(*arguments):
                    if isinstance(each, Extracted):
                        each = replace(each, batches=batches(each.batches))
                    yield each

        return reader

    return decorate


@contextmanager
def _malformed(what: str) -> Iterator[None]:
    try:
        yield
    except RecursionError:
        raise UnreadableError(f"is {what} that is nested too deeply to read.") from None
    except MemoryError:
        raise
    except (
        ArithmeticError,
        AttributeError,
        LookupError,
        SyntaxError,
        TypeError,
        ValueError,
        pa.ArrowException,
    ) as error:
        cause = shorten(squeeze(whole(str(error))), 160)
        if isinstance(error, KeyError):
            cause = f"{cause} is missing"
        raise UnreadableError(
            f"is not valid {what} ({cause}). Download it again, or tell its publisher."
        ) from error
