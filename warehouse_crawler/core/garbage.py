"""Tune Python's garbage collector, in the processes that are our own and for long builds."""

import atexit
import gc
from collections.abc import Iterator
from contextlib import contextmanager

# Libraries, languages and sheets are many small objects that stay in use. By default Python looks
# for cycles after every 700 new objects, and finds next to nothing.
OBJECTS_BETWEEN_COLLECTIONS = 50_000
# Comparing two tables makes objects for each row, and most are gone again before so many more.
_WHILE_BUILDING = 200_000, 3, 2


def collect_less_often() -> None:
    """Also spare the last collections, which free one by one what the system takes back whole."""
    gc.set_threshold(OBJECTS_BETWEEN_COLLECTIONS)
    atexit.unregister(gc.freeze)
    atexit.register(gc.freeze)


@contextmanager
def collecting_seldom() -> Iterator[None]:
    """Of several builds at a time, the first sets the thresholds and puts them back."""
    before = gc.get_threshold()
    if first := 0 < before[0] < _WHILE_BUILDING[0]:
        gc.set_threshold(*_WHILE_BUILDING)
    try:
        yield
    finally:
        if first:
            gc.set_threshold(*before)
