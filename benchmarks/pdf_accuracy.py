"""Score PDF tables on the ICDAR 2013 documents, as published and as simulated scans.

    python benchmarks/pdf_accuracy.py SHARED [--scans N]

SHARED holds data/pdf (each PDF with its truth) and bench/adjacency.py (the measure).
"""

from __future__ import annotations

import argparse
import io
import json
import runpy
import time
from collections import Counter
from pathlib import Path
from statistics import harmonic_mean, mean

import numpy as np
import pypdfium2 as pdfium
from PIL import Image

from warehouse_crawler.core.documents import Document
from warehouse_crawler.core.relations import Problem
from warehouse_crawler.language.numbers import is_number
from warehouse_crawler.tables import find_tables


def tables_in(document: Document) -> list[dict]:
    return [
        each for each in find_tables(document, "pdf", cells=True) if not isinstance(each, Problem)
    ]


def scanned(path: Path, number: int, seed: int) -> Document:
    """Print a page at 200 dpi, tilt it by up to a degree, add grain, and save it as a JPEG."""
    chance = np.random.default_rng(seed)
    image = pdfium.PdfDocument(path)[number - 1].render(scale=200 / 72, grayscale=True).to_pil()
    image = image.rotate(chance.uniform(-1, 1), Image.Resampling.BICUBIC, fillcolor=255)
    greys = np.asarray(image) * 0.9 + 15 + chance.normal(0, 6, image.size[::-1])
    saved = io.BytesIO()
    Image.fromarray(greys.clip(0, 255).astype(np.uint8)).save(saved, "PDF", resolution=200)
    return Document(saved.getvalue())


def numbers_in(tables: list[dict]) -> Counter[str]:
    texts = (cell["text"] for table in tables for cell in table["cells"])
    return Counter("".join(text.split()).replace("–", "-") for text in texts if is_number(text))


def report(name: str, scores: list[tuple[float, float]]) -> None:
    precision, recall = map(mean, zip(*scores, strict=True))
    f1 = harmonic_mean([precision, recall])
    print(f"{name:24}{len(scores):4}  precision {precision:.3f}  recall {recall:.3f}  F1 {f1:.3f}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("shared", type=Path)
    parser.add_argument("--scans", type=int, default=0, help="pages to read by OCR as well")
    args = parser.parse_args()
    score = runpy.run_path(str(args.shared / "bench/adjacency.py"))["score_document"]
    paths = sorted((args.shared / "data/pdf").glob("*.pdf"))
    truths = {path: json.loads(path.with_suffix(".json").read_bytes()) for path in paths}
    scores = [score(tables_in(Document(path)), truths[path]) for path in paths]
    report("all", scores)
    report("1st, 3rd, 5th...", scores[::2])
    report("2nd, 4th, 6th...", scores[1::2])
    if not args.scans:
        return
    scores, counts, spent = [], Counter[str](), 0.0
    for seed, at in enumerate(np.linspace(0, len(paths) - 1, args.scans).round().astype(int)):
        tables = truths[paths[at]]["tables"]
        wanted = [table for table in tables if table["page"] == tables[0]["page"]]
        document = scanned(paths[at], tables[0]["page"], seed)
        start = time.process_time()
        found = tables_in(document)
        spent += time.process_time() - start
        scores.append(score(found, {"tables": wanted}))
        ours, theirs = numbers_in(found), numbers_in(wanted)
        counts.update(right=(ours & theirs).total(), found=ours.total(), wanted=theirs.total())
        print(f"  {paths[at].stem:10}precision {scores[-1][0]:.2f}  recall {scores[-1][1]:.2f}")
    report("scans", scores)
    print(f"numbers: {dict(counts)}; {spent / args.scans:.1f} CPU s a page")


if __name__ == "__main__":
    main()
