"""Time whole commands on the demo, beside a Python that only imports DuckDB and PyArrow.

    python benchmarks/start_speed.py [WAREHOUSE] [--runs N]   after `make demo`

The commands take turns, and each is given its least CPU time, that of its workers included.
"""

from __future__ import annotations

import argparse
import resource
import subprocess
import sys
import tempfile
from pathlib import Path

PEER = "import duckdb, pyarrow"
TINY_CSV = "Region,2020,2021\nNorth,10,12\nSouth,11,14\n"


def cpu_seconds(command: list[str | Path]) -> float:
    def used() -> float:
        return sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2])

    before = used()
    subprocess.run(command, check=True, capture_output=True)
    return used() - before


def commands(demo: Path, folder: Path) -> dict[str, list[str | Path]]:
    warehouse = [sys.executable, "-P", "-c", "from warehouse_crawler.cli.app import main; main()"]
    on_demo, tiny = ["--warehouse", demo], folder / "tiny.csv"
    tiny.write_text(TINY_CSV, encoding="utf-8")
    return {
        PEER: [sys.executable, "-c", PEER],
        "status": [*warehouse, "status", *on_demo],
        "sql": [*warehouse, "sql", "select count(*) from population", *on_demo],
        "search": [*warehouse, "search", "population of Skerrow in 2025", *on_demo],
        "ask": [*warehouse, "ask", "How many residents did Skerrow have in 2025?", *on_demo],
        "extract": [*warehouse, "extract", tiny],
        "add": [*warehouse, "add", tiny, "--warehouse", folder / "new"],
    }


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("warehouse", type=Path, nargs="?", default=Path("warehouse"))
    parser.add_argument("--runs", type=int, default=5)
    arguments = parser.parse_args()
    times: dict[str, list[float]] = {}
    for _ in range(arguments.runs):
        with tempfile.TemporaryDirectory() as folder:
            for name, command in commands(arguments.warehouse, Path(folder)).items():
                times.setdefault(name, []).append(cpu_seconds(command))
    for name, each in times.items():
        print(f"{name:24}{min(each):6.2f} s{min(each) / min(times[PEER]):6.1f} times")


if __name__ == "__main__":
    main()
