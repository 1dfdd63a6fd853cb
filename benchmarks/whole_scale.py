"""Crawl a generated site with every index on, killing the crawl at random, then revise 1% of its
figures and recrawl it. Check the warehouse against the truth. 100,000 pages need 3 GB of disk."""

from __future__ import annotations

import argparse
import random
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager, nullcontext, suppress
from itertools import chain
from pathlib import Path

import psutil
from generated_site import served
from whole_truth import INDEXES, Check, Site, checks

from warehouse_crawler.store.journal import COMMIT_FETCHES

WAREHOUSE = Path(sys.executable).with_name("warehouse")
POLL_SECONDS, SAMPLE_SECONDS = 0.02, 0.25
FLAT = 1.5  # the peak of the later tenths over that of the earlier, at most
CLUSTER = """set -e; scratch=$1 venv=$2; source .ci/servers.sh; trap stop_servers EXIT
start_postgresql; start_dask; echo "$WAREHOUSE_TESTS_POSTGRESQL $WAREHOUSE_TESTS_DASK"; read -r"""


class Meter:
    """Follows the memory and CPU time of all that the benchmark has started but the site."""

    def __init__(self, site: Site, server: psutil.Process) -> None:
        self._site, self._server = site, server
        self._cpu: dict[psutil.Process, float] = {}
        self._sampled = self._peak = 0.0
        self.kills = 0
        self.peaks: list[float] = []
        self._sample()
        self._before = self.seconds

    @property
    def seconds(self) -> float:
        return sum(self._cpu.values())

    def family(self) -> list[psutil.Process]:
        return [p for p in psutil.Process().children(recursive=True) if p != self._server]

    def _sample(self) -> None:
        self._sampled, memory = time.monotonic(), 0
        for process in self.family():
            with suppress(psutil.NoSuchProcess):
                memory += process.memory_info().rss
                self._cpu[process] = sum(process.cpu_times()[:2])
        self._peak = max(self._peak, memory / 1e6)

    def tick(self) -> None:
        time.sleep(POLL_SECONDS)
        tenth_is_over = len(self.peaks) < 10 * self._site.reached.value // self._site.size
        if tenth_is_over or time.monotonic() - self._sampled >= SAMPLE_SECONDS:
            self._sample()
        if tenth_is_over:
            self.row(str(len(self.peaks) + 1))

    def row(self, name: str) -> None:
        cells = self._site.requests.value, self.kills, self.seconds - self._before, self._peak
        print(f"{name:>6}", *(f"{cell:>9,.0f}" for cell in cells), flush=True)
        self.peaks.append(self._peak)
        self._before, self._peak = self.seconds, 0


def moments(site: Site, folder: Path, kills: int, chance: random.Random) -> Iterator[Callable]:
    """Yield a test for the moment of each kill: one in each stretch of the requests, and the last
    few as the final indexing reaches an index."""
    late = sorted(chance.sample(range(len(INDEXES)), min(kills // 2, 3)))
    early = kills - len(late)
    for stretch in range(early):
        goal = int((stretch + chance.random()) * site.size / early)
        yield lambda goal=goal: site.reached.value > goal
    for name in (list(INDEXES)[each] for each in late):
        yield _is_written(site, folder, name)


def _is_written(site: Site, folder: Path, index: str) -> Callable[[], bool]:
    since = time.time()

    def test() -> bool:
        nonlocal since
        if site.reached.value < site.size:
            since = time.time()
        with suppress(FileNotFoundError):
            logs = (folder / f"{index}.sqlite{suffix}" for suffix in ("-wal", "-journal"))
            return any(log.exists() and log.stat().st_mtime > since for log in logs)
        return False

    return test


def crawl(argv: list[object], folder: Path, due: Iterator[Callable], meter: Meter) -> int:
    """Run a crawl to its end, through a kill at each moment. Return its last exit status."""

    def start() -> subprocess.Popen[bytes]:
        with (folder / "crawl.log").open("ab") as log:
            return subprocess.Popen(list(map(str, argv)), cwd=folder, stdout=log, stderr=log)

    process = start()
    try:
        for is_due in due:
            while process.poll() is None and not (is_due() and (victims := _victims(argv, meter))):
                meter.tick()
            if process.poll() is not None:
                break
            for victim in victims:
                with suppress(psutil.NoSuchProcess):
                    victim.kill()
            meter.kills += 1
            if "--cluster" not in argv:  # there, Dask hands the site to another worker
                process.wait()
                process = start()
        while process.poll() is None:
            meter.tick()
        return process.returncode
    finally:
        process.kill()


def _victims(argv: list[object], meter: Meter) -> list[psutil.Process]:
    """Return the crawl with its workers, or the Dask worker that runs the crawl."""
    if "--cluster" not in argv:
        return meter.family()
    for process in meter.family():
        with suppress(psutil.NoSuchProcess):
            if "warehouse_crawler.recurring.child" in " ".join(process.cmdline()):
                return [process.parent()]
    return []


@contextmanager
def cluster_in(folder: Path) -> Iterator[list[str]]:
    """Start PostgreSQL and two Dask workers as CI does, and yield their addresses."""
    folder.chmod(0o755)  # PostgreSQL may run as another user
    argv = ["bash", "-c", CLUSTER, "-", str(folder), sys.prefix]
    root = Path(__file__).parent.parent
    with subprocess.Popen(argv, cwd=root, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as shell:
        assert shell.stdout
        yield shell.stdout.readline().decode().split() or sys.exit("the cluster did not start")


def command(url: str, folder: Path, name: str, cluster: list[str] | None) -> list[object]:
    if not cluster:
        return [WAREHOUSE, "crawl", url, "--delay", 0]
    # A site under a new name is due at once, and keeps its frontier.
    keys = f'catalogue = "{cluster[0]}"\nschedule = "@yearly"\ndelay = 0\n'
    (folder / "warehouse.toml").write_text(f'{keys}[sites.{name}]\nurl = "{url}"\n')
    return [WAREHOUSE, "schedule", "--once", "--cluster", cluster[1]]


def course(site: Site, meter: Meter, status: int, kills: int) -> Iterator[Check]:
    """Check how a crawl went."""
    yield "the crawl ended well", f"exit status {status}; see crawl.log" if status else None
    yield f"{meter.kills} of {kills} kills", None  # an index may be done before its kill is due
    repeated, most = site.requests.value - site.size, meter.kills * (COMMIT_FETCHES + 1)
    yield f"{repeated:,} requests repeated", f"over {most:,}" if repeated > most else None
    growth = max(meter.peaks[5:10], default=0) / max(meter.peaks[:5])
    yield f"peak memory, second half over first: {growth:.2f}", "not flat" * (growth > FLAT)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--pages", type=int, default=100_000)
    parser.add_argument("--kills", type=int, help="of the first crawl: 20, or 1 on a cluster")
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--cluster", action="store_true", help="use Dask and PostgreSQL")
    parser.add_argument("--keep", type=Path, help="a new folder for the warehouse and the logs")
    given = parser.parse_args()
    site, chance, failed = Site(given.pages, given.seed), random.Random(given.seed), False
    first, again = (1, 1) if given.cluster else (20, 2)
    first = first if given.kills is None else given.kills
    with ExitStack() as stack:
        url, _ = stack.enter_context(served(site.pages, site.handler()))
        (server,) = psutil.Process().children()
        folder = Path(given.keep or stack.enter_context(tempfile.TemporaryDirectory())).absolute()
        folder.mkdir(parents=True, exist_ok=not given.keep)
        cluster = stack.enter_context(cluster_in(folder) if given.cluster else nullcontext())
        for name, kills in (("crawl", first), ("recrawl", min(first, again))):
            print(f"\n{name}: {site.pages:,} pages and {site.files:,} files")
            print(" tenth  requests     kills     CPU s   peak MB")
            meter, due = Meter(site, server), moments(site, folder / "warehouse", kills, chance)
            status = crawl(command(url, folder, name, cluster), folder, due, meter)
            meter.row("ending")
            if status:
                print((folder / "crawl.log").read_text()[-2000:])
            found = course(site, meter, status, kills), checks(site, url, folder / "warehouse")
            for what, fault in chain(*found):
                print(f"FAILED {what}: {fault}" if fault else f"    ok {what}", flush=True)
                failed |= bool(fault)
            site.revise()
        own, serving = sum(psutil.Process().cpu_times()[:2]), sum(server.cpu_times()[:2])
        print(f"\nBesides, the checks took {own:.0f} CPU-seconds and the site {serving:.0f}.")
    sys.exit(failed)


if __name__ == "__main__":
    main()
