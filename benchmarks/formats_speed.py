"""Measure the streamed readers beside a peer, in CPU time and peak memory.

    python benchmarks/formats_speed.py [--megabytes 200] [KIND]...

Ours reads a file into batches of tuples and figures, with the place of every field. The peer only
parses it into columns: DuckDB where it has a reader, else the usual library. Each is a fresh
process, start-up included.
"""

from __future__ import annotations

import argparse
import gzip
import os
import subprocess
import sys
import tempfile
from pathlib import Path
from typing import NamedTuple

BLOCK = 50_000  # records, which a file repeats
OURS = """
import sys
from warehouse_crawler import tables
from warehouse_crawler.core.documents import Document
from warehouse_crawler.formats.filetypes import sniff
document = Document.from_argument(sys.argv[1])
found = tables.extract(document, sniff(document).type)
assert sum(len(batch) for each in found for batch in each.batches) == int(sys.argv[2])
"""
DUCKDB = """
import sys, duckdb
duckdb.execute("set enable_progress_bar = false")
duckdb.{}(sys.argv[1]).write_parquet(sys.argv[1] + ".parquet")
"""
LXML = """
import sys
from lxml import etree
columns = {}
for _, row in etree.iterparse(sys.argv[1], tag="row"):
    for each in row:
        columns.setdefault(each.tag, []).append(each.text)
    row.clear()
"""
OBJECT = (
    '{{"code": "{0:05}", "area": "Area number {0}", "year": {1}, "sex": "{2}", '
    '"people": {3}, "rate": {4}}}'
)
ELEMENT = (
    "<row><code>{0:05}</code><area>Area number {0}</area><year>{1}</year><sex>{2}</sex>"
    "<people>{3}</people><rate>{4}</rate></row>\n"
)


class Kind(NamedTuple):
    start: str
    record: str
    between: str
    end: str
    peer: str
    program: str


KINDS = {
    "jsonl": Kind("", OBJECT + "\n", "", "", "DuckDB", DUCKDB.format("read_json")),
    "json": Kind("[", OBJECT, ",\n", "]", "DuckDB", DUCKDB.format("read_json")),
    "xml": Kind("<rows>", ELEMENT, "", "</rows>", "lxml", LXML),
    "csv.gz": Kind(
        "code,area,year,sex,people,rate\n",
        "{0:05},Area number {0},{1},{2},{3},{4}\n",
        "",
        "",
        "DuckDB",
        DUCKDB.format("read_csv"),
    ),
}


def write(path: Path, kind: Kind, size: int) -> int:
    """Write about *size* bytes of records, before compression, and return their count."""
    block = kind.between.join(
        kind.record.format(
            at % 35_000,
            1990 + at % 34,
            ("Men", "Women")[at % 2],
            at * 7919 % 100_003,
            at % 9973 / 100,
        )
        for at in range(BLOCK)
    )
    times = max(1, round(size / len(block)))
    with gzip.open(path, "wt", 1) if path.suffix == ".gz" else path.open("w") as file:
        for at in range(times):
            file.write((kind.between if at else kind.start) + block)
        file.write(kind.end)
    return times * BLOCK


def cost(program: str, *arguments: object) -> tuple[float, float]:
    process = subprocess.Popen([sys.executable, "-c", program, *map(str, arguments)])
    _, status, usage = os.wait4(process.pid, 0)
    if status:
        raise SystemExit("a reader failed")
    return usage.ru_utime + usage.ru_stime, usage.ru_maxrss / 1000


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("kinds", nargs="*", metavar="KIND", help=", ".join(KINDS))
    parser.add_argument("--megabytes", type=int, default=200)
    options = parser.parse_args()
    for name in options.kinds or KINDS:
        with tempfile.TemporaryDirectory() as folder:
            path, kind = Path(folder, f"records.{name}"), KINDS[name]
            count = write(path, kind, options.megabytes * 1_000_000)
            ours, peer = cost(OURS, path, count), cost(kind.program, path)
        print(
            f"{name:7}{count:>11,} records  ours {ours[0]:5.1f} CPU s {ours[1]:5.0f} MB  "
            f"{kind.peer} {peer[0]:5.1f} CPU s {peer[1]:5.0f} MB  "
            f"time x{ours[0] / peer[0]:.1f}, memory x{ours[1] / peer[1]:.2f}",
            flush=True,
        )


if __name__ == "__main__":
    main()
