"""Hold the features of millions of links, of which a choice looks at a few thousand."""

from __future__ import annotations

from collections.abc import Iterator

import numpy as np
from isal import isal_zlib
from numpy.typing import NDArray

from warehouse_crawler.frontier.features import WIDTH
from warehouse_crawler.frontier.policies import grown
from warehouse_crawler.frontier.regression import Rows

BLOCK = 16  # links that are compressed together; neighbours on a page share half of their features
OPEN_BLOCKS = 4096  # enough for a shortlist whose links are all in different blocks, and a sweep

Ids = NDArray[np.intp]


class FeatureRows:
    """A matrix with a row of features for each link, indexed by an array of ids.

    A row is zero until it is set. The blocks of rows that have been longest unused are compressed.
    """

    def __init__(self, open_blocks: int = OPEN_BLOCKS) -> None:
        self._packed: list[bytes] = []  # by block
        self._place = np.zeros(0, np.intp)  # by block; place 0 is never given, and means closed
        self._open = np.zeros((open_blocks + 1, BLOCK, WIDTH), np.int32)  # by place, as are these:
        self._block = np.full(open_blocks + 1, -1)
        self._used = np.zeros(open_blocks + 1, np.int64)
        self._is_changed = np.zeros(open_blocks + 1, np.bool_)
        self._turn = 0

    def make_room(self, links: int) -> None:
        self._place = grown(self._place, links // BLOCK + 1)
        self._packed += [b""] * (len(self._place) - len(self._packed))

    def row(self, id: int) -> Rows:
        """Return one link's features, to be read before the next call."""
        block, line = divmod(id, BLOCK)
        return self._open[self._place[block] or self._places(np.array([block]))[0], line]

    def __getitem__(self, ids: Ids) -> Rows:
        rows, lines = np.empty((len(ids), WIDTH), np.int32), self._open.reshape(-1, WIDTH)
        for part, places in self._opened(ids):
            lines.take(places * BLOCK + ids[part] % BLOCK, axis=0, out=rows[part], mode="clip")
        return rows

    def __setitem__(self, ids: Ids, rows: Rows) -> None:
        for part, places in self._opened(ids):
            self._open[places, ids[part] % BLOCK] = rows[part]
            self._is_changed[places] = True

    def _opened(self, ids: Ids) -> Iterator[tuple[slice, Ids]]:
        """Yield parts of *ids* that can be open at once, each with the places of its blocks."""
        most = len(self._open) - 1
        for start in range(0, len(ids), most):
            part = slice(start, start + most)
            yield part, self._places(ids[part] // BLOCK)

    def _places(self, blocks: Ids) -> Ids:
        self._turn += 1
        places = self._place[blocks]
        self._used[places] = self._used[0] = self._turn
        if places.all():
            return places
        closed = set(blocks[places == 0].tolist())
        unused = np.argpartition(self._used, len(closed) - 1)[: len(closed)]
        for place, block in zip(unused.tolist(), closed, strict=True):
            self._swap(place, block)
        return self._place[blocks]

    def _swap(self, place: int, block: int) -> None:
        rows, before = self._open[place], self._block[place]
        if self._is_changed[place]:
            self._packed[before] = isal_zlib.compress(rows.tobytes(), 1, wbits=-15)
        if before >= 0:
            self._place[before] = 0
        if packed := self._packed[block]:
            raw = isal_zlib.decompress(packed, wbits=-15)
            rows[:] = np.frombuffer(raw, np.int32).reshape(BLOCK, WIDTH)
        else:
            rows[:] = 0
        self._place[block], self._block[place] = place, block
        self._used[place], self._is_changed[place] = self._turn, False
