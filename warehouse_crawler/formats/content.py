"""What a format can give. `tables` turns each of these into relations."""

from __future__ import annotations

from collections.abc import Iterator
from typing import NamedTuple

from warehouse_crawler.core.documents import Document
from warehouse_crawler.core.relations import Problem
from warehouse_crawler.formats.cube import Cube
from warehouse_crawler.formats.grid import Grid
from warehouse_crawler.formats.listing import Listing
from warehouse_crawler.formats.records import Records


class DelimitedText(NamedTuple):
    """A CSV file or the like, which may be too large for a grid. `delimited` streams its rows."""

    document: Document


class Archive(NamedTuple):
    """A file of files. `archives.members` opens them one at a time."""

    document: Document
    type: str


Content = Grid | Cube | Records | Listing | DelimitedText | Archive
Contents = Iterator[Content | Problem]
