"""Memory and pace over a crawl of 100,000 generated pages. It needs about 2 GB of disk."""

from __future__ import annotations

import argparse
import subprocess
import sys
import tempfile
import time
from contextlib import suppress
from itertools import pairwise
from pathlib import Path

import psutil
from generated_site import served


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--pages", type=int, default=100_000)
    parser.add_argument("--no-extract", action="store_true")
    arguments = parser.parse_args()
    marks: list[tuple[int, float, float]] = []  # at each tenth: pages, CPU seconds, elapsed
    peak = 0
    with served(arguments.pages) as (url, count), tempfile.TemporaryDirectory() as scratch:
        argv = [Path(sys.executable).with_name("warehouse"), "crawl", url, "--delay", "0"]
        argv += ["--warehouse", scratch, *["--no-extract"] * arguments.no_extract]
        with subprocess.Popen(argv, cwd=scratch) as crawl, suppress(psutil.NoSuchProcess):
            crawler = psutil.Process(crawl.pid)
            while crawl.poll() is None:
                family = [crawler, *crawler.children()]
                peak = max(peak, sum(each.memory_info().rss for each in family))
                if count.value >= max(1, len(marks) * arguments.pages // 10 - 50):
                    seconds = sum(sum(each.cpu_times()[:2]) for each in family)
                    marks.append((count.value, seconds, time.monotonic()))
                time.sleep(0.05)
        print(f"{count.value:,} pages served; peak memory {peak / 1e6:.0f} MB, workers included")
    for name, column in (("CPU-second", 1), ("second", 2)):
        rates = [(b[0] - a[0]) / (b[column] - a[column]) for a, b in pairwise(marks[:11])]
        tenths = " ".join(f"{rate:.0f}" for rate in rates)
        print(f"pages a {name}, by tenth: {tenths}; last over first {rates[-1] / rates[0]:.0%}")


if __name__ == "__main__":
    main()
