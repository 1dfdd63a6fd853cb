"""All that an extractor is written with. docs/extractors.md shows how.

:mod:`.selectors` has the base class for hand-written rules, and :mod:`.testing` the test folders.
"""

from warehouse_crawler.core.documents import Document
from warehouse_crawler.core.errors import UnreadableError
from warehouse_crawler.core.extractors import Extractor
from warehouse_crawler.core.relations import (
    Extracted,
    Measure,
    Note,
    Place,
    Problem,
    Relation,
    Row,
)

__all__ = [
    "Document",
    "Extracted",
    "Extractor",
    "Measure",
    "Note",
    "Place",
    "Problem",
    "Relation",
    "Row",
    "UnreadableError",
]
