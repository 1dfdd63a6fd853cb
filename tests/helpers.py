"""Run the real commands: in this process, unless they need one of their own."""

import io
import json
import os
import subprocess
import sys
import tempfile
import threading
import time
from contextlib import chdir, redirect_stderr, redirect_stdout, suppress
from dataclasses import dataclass
from pathlib import Path
from unittest.mock import patch

from tests.forks import Fork, fork_children
from warehouse_crawler.cli import app

ROOT = Path(__file__).parents[1]
MODELS = ROOT / "models"
BIN = Path(sys.executable).parent
# Twisted's reactor starts once in a process, and the other two take over its signals.
NEED_A_PROCESS = ("crawl", "schedule", "serve")


@dataclass
class Done:
    status: int
    out: str
    err: str

    @property
    def records(self):
        return [json.loads(line) for line in self.out.split("\n") if line]


def _child(argv, prepare):
    if prepare:  # it may set limits, which only real children inherit
        prepare()
    else:
        fork_children(setattr)
    sys.argv = argv
    if argv[0] == "scrapy":
        from scrapy.cmdline import execute as main
    else:
        from warehouse_crawler.cli.app import main
    main()


def _in_child(argv, cwd, environment, folder, prepare, timeout):
    with (
        Path(os.devnull).open() as nothing,
        Path(folder, "out").open("w") as out,
        Path(folder, "err").open("w") as err,
    ):
        streams = [each.fileno() for each in (nothing, out, err)]
        process = Fork((_child, argv, prepare), streams, os.environ | environment, cwd)
    with suppress(subprocess.TimeoutExpired):
        process.wait(timeout or 120)
    process.kill()
    out, err = (Path(folder, name).read_text(encoding="utf-8") for name in ("out", "err"))
    return Done(process.returncode, out, err)


def _in_this_process(argv, cwd, environment):
    out, err = (io.TextIOWrapper(io.BytesIO(), "utf-8", "backslashreplace") for _ in range(2))
    status = 0
    with (
        chdir(cwd),
        patch.dict(os.environ, environment),
        patch.object(sys, "argv", argv),
        redirect_stdout(out),
        redirect_stderr(err),
    ):
        try:
            app.main()
        except SystemExit as exit:
            status = exit.code or 0
    out.seek(0)
    err.seek(0)
    return Done(status, out.read(), err.read())


def run(program, *args, status=0, cwd=None, env=None, prepare=None, timeout=None):
    """Run `warehouse` or `scrapy`; check its exit status, and that it shows no traceback.

    With *prepare* (called first) or a *timeout*, any command gets a process of its own.
    """
    argv = [program, *map(str, args)]
    apart = program == "scrapy" or (args and args[0] in NEED_A_PROCESS and "--help" not in args)
    # The working folder and the standard streams belong to the whole process.
    apart = apart or threading.current_thread() is not threading.main_thread()
    with tempfile.TemporaryDirectory() as folder:
        where = cwd or (ROOT if program == "scrapy" else folder)
        if apart or prepare or timeout:
            done = _in_child(argv, where, env or {}, folder, prepare, timeout)
        else:
            done = _in_this_process(argv, where, env or {})
    assert "Traceback" not in done.err, done.err
    assert status is None or done.status == status, f"exit {done.status}: {done.err}"
    return done


def warehouse(*args, **options):
    return run("warehouse", *args, **options)


class Store:
    """The commands, on one warehouse."""

    def __init__(self, folder):
        self.folder = folder

    def __call__(self, *args, **options):
        return warehouse(*args, "--warehouse", self.folder, **options)

    def crawl(self, url, *args, **options):
        return self("crawl", url, "--delay", 0, *args, **options)

    def records(self, *args):
        return self(*args, "--format", "jsonl").records

    def sql(self, query, *args):
        return self.records("sql", query, *args)

    def column(self, query, *args):
        return [next(iter(row.values())) for row in self.sql(query, *args)]

    def file_names(self, *args):
        return sorted(file["name"] for file in self.records("files", *args))

    def start(self, *args, **options):
        """Start a command that the test will interrupt."""
        argv = [BIN / "warehouse", *map(str, args), "--warehouse", self.folder]
        options = {"stderr": subprocess.PIPE, "text": True, "cwd": self.folder.parent} | options
        return subprocess.Popen(argv, start_new_session=True, **options)


def wait_for(condition, seconds=60):
    deadline = time.monotonic() + seconds
    while not (found := condition()):
        assert time.monotonic() < deadline, "waited in vain"
        time.sleep(0.01)
    return found
