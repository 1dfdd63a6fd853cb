"""Measure the readers beside their peers, in CPU time.

    python benchmarks/tables_speed.py workbooks FOLDER   # against pandas.read_excel
    python benchmarks/tables_speed.py csv [--megabytes 1000]   # against DuckDB's COPY to Parquet
    python benchmarks/tables_speed.py stray              # a cell at XFD1048576, against none
    python benchmarks/tables_speed.py cores FOLDER       # wall time on all cores, against one

Each side is a fresh process, start-up included. Ours is ``warehouse add``, which goes from
the file to stored figures.
"""

from __future__ import annotations

import argparse
import os
import subprocess
import sys
import tempfile
import time
import zipfile
from pathlib import Path
from typing import NamedTuple

import duckdb
import openpyxl
import psutil

PANDAS = """
import sys, warnings, pandas
warnings.simplefilter("ignore")
for path in sys.argv[1:]:
    pandas.read_excel(path, sheet_name=None, header=None, engine="openpyxl")
"""
DUCKDB = """
import sys, duckdb
duckdb.read_csv(sys.argv[1]).write_parquet(sys.argv[2])
"""
RECORDS = """
copy (select printf('%05d', i % 35000) as area_code, 'Area number ' || i % 35000 as area,
             1990 + i % 34 as year, ['Men', 'Women', 'Total'][1 + i % 3] as sex,
             'Age ' || i % 19 * 5 || ' to ' || (i % 19 * 5 + 4) as age,
             hash(i) % 100000 as people,
             if(i % 97 = 0, 'nd', (hash(i, 1) % 10000 / 100)::varchar) as rate
      from range($rows) t(i)) to '{}'
"""


class Cost(NamedTuple):
    seconds: float
    megabytes: float

    def __str__(self) -> str:
        return f"{self.seconds:.2f} CPU s, {self.megabytes:,.0f} MB"


def cost(*argv: object) -> Cost:
    """Run a command. Its time includes its workers'; its memory is that of its largest process."""
    process = subprocess.Popen(
        list(map(str, argv)), stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL
    )
    _, status, usage = os.wait4(process.pid, 0)
    if status:
        sys.exit(f"{argv[0]} failed with status {os.waitstatus_to_exitcode(status)}")
    return Cost(usage.ru_utime + usage.ru_stime, usage.ru_maxrss / 1024)


def add(scratch: Path, *files: Path) -> Cost:
    store = tempfile.mkdtemp(dir=scratch)
    return cost(Path(sys.executable).with_name("warehouse"), "add", *files, "--warehouse", store)


def report(ours: Cost, name: str, peer: Cost) -> None:
    print(f"warehouse add: {ours}\n{name}: {peer}\nratio: {ours.seconds / peer.seconds:.2f}")


def workbooks(args: argparse.Namespace, scratch: Path) -> None:
    files = [path for path in sorted(args.folder.glob("*.xlsx")) if zipfile.is_zipfile(path)]
    print(f"{len(files)} workbooks, {sum(path.stat().st_size for path in files) / 1e6:.0f} MB")
    report(add(scratch, *files), "pandas.read_excel", cost(args.python, "-c", PANDAS, *files))


def csv(args: argparse.Namespace, scratch: Path) -> None:
    path = scratch / "records.csv"
    duckdb.execute(RECORDS.format(path), {"rows": args.megabytes * 1_000_000 // 58})
    print(f"{path.stat().st_size / 1e6:,.0f} MB")
    peer = cost(sys.executable, "-c", DUCKDB, path, scratch / "records.parquet")
    report(add(scratch, path), "DuckDB", peer)


def stray(args: argparse.Namespace, scratch: Path) -> None:
    book = openpyxl.Workbook()
    sheet = book.active
    sheet.append(["Area", *range(2000, 2020)])
    for row in range(2000):
        sheet.append([f"Area {row}", *(row * 31 + col * 7 for col in range(20))])
    book.save(scratch / "plain.xlsx")
    sheet["XFD1048576"] = "x"
    book.save(scratch / "stray.xlsx")
    ours, peer = (
        min(add(scratch, scratch / name) for _ in range(3)) for name in ("stray.xlsx", "plain.xlsx")
    )
    report(ours, "the same without the stray cell", peer)


def cores(args: argparse.Namespace, scratch: Path) -> None:
    """The commands inherit this process's cores. Run it on a quiet machine, with Linux."""
    command, process = Path(sys.executable).with_name("warehouse"), psutil.Process()

    def wall_times(usable: list[int]) -> dict[str, float]:
        process.cpu_affinity(usable)
        stores = [("--warehouse", tempfile.mkdtemp(dir=scratch)) for _ in range(2)]
        cost(command, "add", args.folder, "--no-extract", *stores[1])
        runs = {"add": (args.folder, *stores[0]), "reextract": stores[1], "audit": (args.folder,)}
        seconds = {}
        for name, arguments in runs.items():
            start = time.monotonic()
            done = subprocess.run([command, name, *arguments], capture_output=True, check=False)
            seconds[name] = time.monotonic() - start
            if done.returncode:  # a real folder may have a file that cannot be read
                print(f"{name} ended with status {done.returncode}: {done.stderr[-200:]!r}")
        return seconds

    usable = process.cpu_affinity()
    every, one = wall_times(usable), wall_times(usable[:1])
    for name, seconds in every.items():
        times = f"{seconds:.1f} s on {len(usable)} cores, {one[name]:.1f} s on one"
        print(f"{name}: {times}, ratio {seconds / one[name]:.2f}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    commands = parser.add_subparsers(required=True)
    parsers = {run: commands.add_parser(run.__name__) for run in (workbooks, csv, stray, cores)}
    parsers[cores].add_argument("folder", type=Path)
    parsers[workbooks].add_argument("folder", type=Path)
    parsers[workbooks].add_argument("--python", default=sys.executable, help="one that has pandas")
    parsers[csv].add_argument("--megabytes", type=int, default=1000)
    for run, each in parsers.items():
        each.set_defaults(run=run)
    args = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        args.run(args, Path(scratch))


if __name__ == "__main__":
    main()
