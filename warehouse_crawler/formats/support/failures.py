"""Turn the errors that a malformed file causes into a message for the user."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from functools import wraps
from typing import Any

import pyarrow as pa

from warehouse_crawler.core.errors import UnreadableError
from warehouse_crawler.core.text import shorten, squeeze
from warehouse_crawler.formats.content import Contents
from warehouse_crawler.formats.cube import Cube
from warehouse_crawler.formats.listing import Listing
from warehouse_crawler.formats.records import Records
from warehouse_crawler.formats.support.columns import well_formed


def guarded(what: str) -> Callable[[Callable[..., Contents]], Callable[..., Contents]]:
    """Word the failure of a reader whose file has the wrong shape, also while rows are streamed."""

    def streamed(source: Iterable[Any]) -> Iterator[Any]:
        with _malformed(what):
            yield from source

    def decorate(read: Callable[..., Contents]) -> Callable[..., Contents]:
        @wraps(read)
        def reader(*arguments: Any) -> Contents:
            with _malformed(what):
                for each in read(*arguments):
                    if isinstance(each, Cube | Records):
                        each.blocks = streamed(each.blocks)
                    elif isinstance(each, Listing):
                        each.entries = streamed(each.entries)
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
        cause = shorten(squeeze(well_formed(str(error))), 160)
        if isinstance(error, KeyError):
            cause = f"{cause} is missing"
        raise UnreadableError(
            f"is not valid {what} ({cause}). Download it again, or tell its publisher."
        ) from error
