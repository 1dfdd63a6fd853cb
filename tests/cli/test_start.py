"""A command imports only what it needs."""

import subprocess
import sys
from importlib import import_module

import pytest

LISTS_MODULES = """
import atexit, sys
atexit.register(lambda: print(*sys.modules, file=sys.stderr))
from warehouse_crawler.cli.app import main
main()
"""


def test_status_loads_neither_arrays_nor_languages(demo):
    command = [sys.executable, "-c", LISTS_MODULES, "status", "--warehouse", demo.folder]
    loaded = subprocess.run(command, capture_output=True, text=True, check=True).stderr.split()
    slow = {"numpy", "pyarrow", "lxml", "warcio", "sqlalchemy.dialects.postgresql"}
    assert "sqlalchemy" in loaded
    assert not {*slow, "warehouse_crawler.language"}.intersection(loaded)


@pytest.mark.parametrize(
    "name", ["analysis.catalogue", "analysis.revisions", "archive", "frontier", "tables"]
)
def test_a_package_that_imports_on_first_use_has_all_its_names(name):
    package = import_module(f"warehouse_crawler.{name}")
    assert [each for each in package.__all__ if not hasattr(package, each)] == []
    assert not hasattr(package, "anything_else")


@pytest.mark.parametrize(
    "query",
    [
        "show tables",
        "select table_name from information_schema.columns",
        "select view_name from duckdb_views()",
    ],
)
def test_a_list_of_views_has_those_that_are_made_on_first_use(demo, query):
    assert {"figures", "population"} <= set(demo.column(query))
