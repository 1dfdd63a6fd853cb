"""Fuzz the parsers of `tests/fuzzing.py` with atheris, one after another.

    pip install --target /tmp/atheris atheris
    PYTHONPATH=/tmp/atheris:. python benchmarks/fuzz.py /tmp/fuzz --seconds 20 [TARGET ...]

The folder keeps each target's corpus for the next run, and one input for each place that fails.
"""

import argparse
import multiprocessing
import os
import signal
import sys
import time
import traceback
import warnings
from contextlib import suppress
from importlib import import_module
from pathlib import Path
from pkgutil import walk_packages

import atheris

PACKAGES = [
    f"warehouse_crawler.{name}" for name in ("formats", "language", "tables", "frontier", "portals")
]
HANG = 5  # CPU-seconds for one input
LONGEST = 8192  # bytes


class Hang(BaseException):
    """Not an Exception, which a reader would take for damage."""


def hang(*_):
    raise Hang


def fuzz(name, target, folder, seconds):
    from warehouse_crawler.core.errors import WarehouseError

    runs, faults = 0, set()

    def attempt(data):
        nonlocal runs
        runs += 1
        signal.setitimer(signal.ITIMER_PROF, HANG)
        try:
            with suppress(WarehouseError):
                target(data)
        except (Exception, Hang) as error:
            frames = traceback.extract_tb(error.__traceback__)
            last = [frames[-1], *(each for each in frames if "warehouse_crawler" in each.filename)][
                -1
            ]
            fault = f"{name}-{type(error).__name__}-{Path(last.filename).stem}-{last.lineno}"
            if fault not in faults:
                faults.add(fault)
                (folder / fault).write_bytes(data)
                print(f"  {fault}: {str(error)[:200]}", flush=True)
        if time.process_time() > seconds:
            print(f"{name}: {runs:,} executions, {len(faults)} faults", flush=True)
            os._exit(bool(faults))

    signal.signal(signal.SIGPROF, hang)
    warnings.simplefilter("error", RuntimeWarning)
    flags = [f"-max_len={LONGEST}", f"-artifact_prefix={folder / name}-", "-verbosity=0"]
    atheris.Setup([sys.argv[0], str(folder / name), *flags], attempt)
    atheris.Fuzz()


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("folder", type=Path)
    parser.add_argument("targets", nargs="*")
    parser.add_argument("--seconds", type=float, default=20, help="of CPU, for each target")
    args = parser.parse_intermixed_args()
    with atheris.instrument_imports(include=PACKAGES):
        for package in PACKAGES:
            for module in walk_packages(import_module(package).__path__, f"{package}."):
                import_module(module.name)
    from tests.formats.reading import as_bytes
    from tests.fuzzing import TARGETS

    failed = False
    for name in args.targets or TARGETS:
        target, seeds = TARGETS[name]
        (args.folder / name).mkdir(parents=True, exist_ok=True)
        for at, seed in enumerate(seeds):
            (args.folder / name / f"seed-{at}").write_bytes(as_bytes(seed))
        # libFuzzer runs once in a process, and a fork need not instrument the code again.
        child = multiprocessing.get_context("fork").Process(
            target=fuzz, args=(name, target, args.folder, args.seconds)
        )
        child.start()
        child.join()
        failed |= bool(child.exitcode)
    return failed


if __name__ == "__main__":
    sys.exit(main())
