"""The CPU time of reading tables with their checks, over the time without them.

python benchmarks/checks_cost.py FILE...
"""

import sys
import time

from warehouse_crawler import tables
from warehouse_crawler.documents import Document
from warehouse_crawler.formats.filetypes import sniff
from warehouse_crawler.tables.checks import reading


def seconds(document: Document, checked: int) -> float:
    """With no figure checked, no reading fails, and so no other layout is tried either."""
    reading.CHECKED, start = checked, time.process_time()
    for found in tables.extract(document, sniff(document).type):
        for _ in getattr(found, "batches", ()):
            pass
    return time.process_time() - start


def main() -> None:
    usual, checked, unchecked = reading.CHECKED, 0.0, 0.0
    for document in map(Document.from_argument, sys.argv[1:]):
        seconds(document, usual)  # fills the caches, which would otherwise favour the second run
        checked += seconds(document, usual)
        unchecked += seconds(document, 0)
    print(f"{checked:.1f} s with checks, {unchecked:.1f} s without: {checked / unchecked:.2f}")


if __name__ == "__main__":
    main()
