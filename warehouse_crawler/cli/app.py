"""Find the command, run it, and turn known failures into one message and an exit status."""

from __future__ import annotations

import importlib
import os
import pkgutil
import sys
from typing import Annotated

import typer

from warehouse_crawler import __version__
from warehouse_crawler.cli import commands
from warehouse_crawler.core.errors import WarehouseError
from warehouse_crawler.core.garbage import collect_less_often
from warehouse_crawler.core.system import print_as_utf8
from warehouse_crawler.core.terminal import report, show_progress

# The shells of Windows leave *.csv to the program. For any other command, Typer would turn a
# pattern such as `--allow ".*"` into the names of files.
_TAKING_FILES = frozenset({"add", "audit", "extract", "remove", "teach"})


def _show_version(asked: bool) -> None:
    if asked:
        print(f"warehouse-crawler {__version__}")
        raise typer.Exit


def _root(
    version: Annotated[
        bool, typer.Option("--version", callback=_show_version, help="Print the version.")
    ] = False,
) -> None:
    """Crawl statistics sites into a warehouse where every figure keeps its source."""


def build(wanted: str = "") -> typer.Typer:
    """Build the application; with the name of a command, load that one only."""
    app = typer.Typer(add_completion=False, no_args_is_help=True, pretty_exceptions_enable=False)
    app.callback()(_root)
    names = [module.name for module in pkgutil.iter_modules(commands.__path__)]
    for name in [wanted] if wanted in names else names:
        app.command(name)(importlib.import_module(f"{commands.__name__}.{name}").command)
    return app


def main() -> None:
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")  # or NumPy starts a busy thread on each core
    collect_less_often()
    print_as_utf8()
    show_progress()
    try:
        takes_files = not _TAKING_FILES.isdisjoint(sys.argv[1:2])
        build(*sys.argv[1:2])(prog_name="warehouse", windows_expand_args=takes_files)
    except BrokenPipeError:  # the reader, such as `head`, has seen enough
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
    except (WarehouseError, OSError) as error:
        sys.exit(report(error))
