"""Reduce a URL to templates, so that evidence on one link counts for its like anywhere."""

from __future__ import annotations

from functools import lru_cache
from typing import NamedTuple
from zlib import crc32

import numpy as np

from warehouse_crawler.frontier.shapes import Address, without_digits

ROUTE_STEPS = 4  # segments of a route; what lies deeper is mostly the name of an item
POOLS = 2**20  # that templates are hashed into; few enough visits are made that they seldom collide


class Templates(NamedTuple):
    """The templates of one URL. The examples are those of ``/projects/oak/2019/files?sort=up``."""

    family: str  # /projects/oak/N/*?sort
    route: str  # /projects/*/N/*?sort, which is the same for each project
    name: str  # files?sort at that depth, which is the same for each year
    path: str  # /projects/oak/2019/files, which is the same for each query


class Pools:
    """How many links of each template are known, and how many were tried, under any DOM path."""

    def __init__(self) -> None:
        self.known, self.tried = np.zeros((2, POOLS), np.float32)

    @staticmethod
    def of(like: Templates) -> list[int]:
        """Return the places of a link's family and of its path."""
        return [crc32(name.encode("utf-8", "replace")) % POOLS for name in (like.family, like.path)]


def templates(address: Address) -> Templates:
    segments, _, shape = address
    query = "".join(shape.partition("?")[1:])
    folder, route = _of_folder(segments[:-1])
    last = without_digits(segments[-1]) if segments else ""
    name = f"{len(segments)} {last}{query}"
    return Templates(f"{folder}/*{query}", f"{route}/*{query}", name, "/".join(segments))


@lru_cache(maxsize=4096)
def _of_folder(folder: tuple[str, ...]) -> tuple[str, str]:
    """Sites mostly alternate kinds and names, as in /projects/oak/files, so a route skips names."""
    steps = [f"/{without_digits(segment)}" for segment in folder]
    route = ["/*" if at % 2 else step for at, step in enumerate(steps[:ROUTE_STEPS])]
    return "".join(steps), "".join(route)
