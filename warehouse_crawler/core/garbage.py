"""Tune Python's garbage collector, in the processes that are our own."""

import gc

# Libraries, languages and sheets are many small objects that stay in use. By default Python looks
# for cycles after every 700 new objects, and finds next to nothing.
OBJECTS_BETWEEN_COLLECTIONS = 10_000


def collect_less_often() -> None:
    gc.set_threshold(OBJECTS_BETWEEN_COLLECTIONS)
