"""docs/python.md is true: its examples run, and its list of names is the code's."""

import doctest
import inspect
import pkgutil
import re
import subprocess
import sys
from itertools import chain

import warehouse_crawler as wc
from tests.helpers import ROOT
from warehouse_crawler.cli import commands

MANUAL = ROOT / "docs" / "python.md"
# These set up a machine or talk to a person, and have no result to return.
ONLY_COMMANDS = {"init", "mcp", "schedule", "serve", "teach"}


def listed_under(heading):
    """Return the names in the first column of each row of a section's table."""
    section = MANUAL.read_text("utf-8").partition(f"### {heading}\n")[2].partition("\n#")[0]
    cells = re.findall(r"^\| (`.*?) \|", section, re.MULTILINE)
    return [re.findall(r"`([\w.]+)(?:\(\))?`", cell) for cell in cells]


def test_the_examples_give_what_they_show(demo_site, tmp_path, monkeypatch):
    demo = tmp_path / "fixtures" / "demo"
    demo.mkdir(parents=True)
    (demo / "site").symlink_to(demo_site)
    (demo / "examples").symlink_to(ROOT / "fixtures" / "demo" / "examples")
    monkeypatch.chdir(tmp_path)
    failed, tried = doctest.testfile(str(MANUAL), module_relative=False, encoding="utf-8")
    assert tried
    assert not failed


def test_the_listed_names_are_the_exported_ones():
    assert sorted(chain(*listed_under("In `warehouse_crawler`"))) == sorted(wc.__all__)
    methods = [name for name in dir(wc.Warehouse) if not name.startswith("_")]
    assert sorted(chain(*listed_under("On a `Warehouse`"))) == methods
    public = [getattr(wc, name) for name in wc.__all__]
    public += [getattr(wc.Warehouse, name) for name in methods]
    assert [each for each in public if not each.__doc__] == []


def test_the_names_listed_by_their_paths_exist():
    rows = listed_under("For Scrapy projects and extractors")
    assert rows
    for path, *members in rows:
        found = pkgutil.resolve_name(path)
        known = {*dir(found), *inspect.get_annotations(found)}
        assert set(members) <= known, path
        assert set(getattr(found, "__all__", ())) <= set(members), path


def test_each_command_has_a_function_or_a_method_of_its_name():
    names = {module.name for module in pkgutil.iter_modules(commands.__path__)}
    assert names - {*wc.__all__, *dir(wc.Warehouse)} == ONLY_COMMANDS


def test_importing_the_package_loads_nothing_and_its_api_no_large_library():
    code = """if True:
        import sys
        from warehouse_crawler import core
        assert "warehouse_crawler.api" not in sys.modules
        from warehouse_crawler import *
        assert Warehouse and not {"scrapy", "pyarrow", "duckdb", "sqlalchemy"} & set(sys.modules)
    """
    subprocess.run([sys.executable, "-c", code], check=True)
