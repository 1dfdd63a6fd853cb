"""CPU time of the theorems plug-in, beside that of only reading the same PDFs' lines.

    python benchmarks/theorems_speed.py FOLDER

The plug-in's time includes that reading. It fails if the ratio is over 2.
"""

from __future__ import annotations

import argparse
import time
from pathlib import Path

from warehouse_theorems import Theorems

from warehouse_crawler.extractors import Document, Extracted
from warehouse_crawler.extractors.pdf import read_pages

TARGET = 2


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    paths = sorted(parser.parse_args().folder.glob("*.pdf"))
    if not paths:
        parser.error("the folder has no PDF")
    pages, reading, extracting = 0, 0.0, 0.0
    for path in paths:
        start = time.process_time()
        pages += len(list(read_pages(Document(path))))
        middle = time.process_time()
        for found in Theorems().extract(Document(path, type="pdf")):
            if isinstance(found, Extracted):
                list(found.batches)
        reading += middle - start
        extracting += time.process_time() - middle
    print(f"{pages} pages: lines {reading:.1f} s, theorems {extracting:.1f} s")
    print(f"ratio {extracting / reading:.2f} (target: at most {TARGET})")
    raise SystemExit(extracting > TARGET * reading)


if __name__ == "__main__":
    main()
