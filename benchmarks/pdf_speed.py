"""CPU time per PDF page, beside camelot's hybrid mode.

    python benchmarks/pdf_speed.py FOLDER --camelot PYTHON

PYTHON is the interpreter of an environment that has camelot-py. Imports are not timed. Our time
runs up to the tuples and figures, and camelot's up to its cells.
"""

from __future__ import annotations

import argparse
import subprocess
import time
from pathlib import Path
from statistics import median

import pypdfium2 as pdfium

from warehouse_crawler.core.documents import Document
from warehouse_crawler.core.relations import Extracted
from warehouse_crawler.formats.pdf.finding import tables_on
from warehouse_crawler.formats.pdf.pages import read_page
from warehouse_crawler.tables import extract

CAMELOT = """
import os, sys, warnings
import camelot
warnings.simplefilter("ignore")
start = sum(os.times()[:4])
for path in sys.argv[1:]:
    camelot.read_pdf(path, pages="all", flavor="hybrid")
print(camelot.__version__, sum(os.times()[:4]) - start)
"""


def ours(paths: list[Path]) -> float:
    start = time.process_time()
    for path in paths:
        for found in extract(Document(path), "pdf"):
            if isinstance(found, Extracted):
                list(found.batches)
    return time.process_time() - start


def pages_without_tables(paths: list[Path]) -> list[float]:
    seconds = []
    for path in paths:
        pdf = pdfium.PdfDocument(path)
        for at in range(len(pdf)):
            start = time.process_time()
            if not any(map(tables_on, read_page(pdf[at], at + 1).views)):
                seconds.append(time.process_time() - start)
    return seconds


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("folder", type=Path)
    parser.add_argument("--camelot", metavar="PYTHON")
    args = parser.parse_args()
    paths = sorted(args.folder.glob("*.pdf"))
    pages = sum(len(pdfium.PdfDocument(path)) for path in paths)
    ours(paths[:1])
    own, bare = ours(paths), pages_without_tables(paths)
    print(f"{len(paths)} files, {pages} pages")
    print(f"warehouse-crawler: {1000 * own / pages:.0f} ms a page")
    print(f"  a page without a table: {1000 * median(bare):.0f} ms (median of {len(bare)})")
    if args.camelot:
        command = [args.camelot, "-c", CAMELOT, *map(str, paths)]
        version, seconds = subprocess.check_output(command, text=True).split()[-2:]
        print(f"camelot {version}, hybrid: {1000 * float(seconds) / pages:.0f} ms a page")
        print(f"ratio: {own / float(seconds):.3f}")


if __name__ == "__main__":
    main()
