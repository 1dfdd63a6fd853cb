"""The examples of docs/extractors.md, and the test folders that it describes."""

import json
import re
import runpy
import shlex
from importlib import import_module

import pytest

from tests.extraction.samples import SAILINGS, notices
from tests.helpers import ROOT, warehouse
from warehouse_crawler.core.errors import WarehouseError
from warehouse_crawler.extractors.testing import checks, write_case

PAGE = (ROOT / "docs" / "extractors.md").read_text("utf-8")


def test_the_examples_print_what_the_page_shows(tmp_path):
    (tmp_path / "tests").mkdir()
    (tmp_path / "harbour.pdf").write_bytes(notices())
    for name, text in re.findall(r"`([\w/.]+)`:\n\n```\w+\n(.*?)```", PAGE, re.DOTALL):
        (tmp_path / name).write_text(text, "utf-8")
    commands = re.findall(r"^\$ warehouse (.*)\n((?:[^$`].*\n)*)", PAGE, re.MULTILINE)
    assert len(commands) == 5
    for command, shown in commands:
        done = warehouse(*shlex.split(command), cwd=tmp_path)
        assert (done.out or done.err) == shown
    test_case = runpy.run_path(str(tmp_path / "tests" / "test_cases.py"))["test_case"]
    (mark,) = test_case.pytestmark
    assert "two-sailings:fields.pounds" in map(str, mark.args[1])
    for check in mark.args[1]:
        test_case(check)


@pytest.mark.parametrize("module", ["", ".selectors", ".testing"])
def test_every_public_name_is_listed(module):
    names = import_module(f"warehouse_crawler.extractors{module}").__all__
    assert [name for name in names if f"`{name}`" not in PAGE] == []


@pytest.fixture
def case(tmp_path):
    (tmp_path / "page.html").write_bytes(SAILINGS)
    write_case(tmp_path / "page.html", tmp_path / "case", extractors="sailings")
    return (tmp_path / "case").rename(tmp_path / "moved") / "expected.json"


def failures(path, change):
    expected = json.loads(path.read_text())
    change(expected)
    path.write_text(json.dumps(expected))
    found = {}
    for check in checks(path.parent):
        try:
            check()
        except AssertionError as error:
            found[check.field] = str(error)
    return found


def test_a_wrong_field_fails_alone(case):
    found = failures(case, lambda expected: expected["records"][1].update({"fields.port": "Ham"}))
    assert list(found) == ["fields.port"]
    assert '2: expected "Ham", got "Holm"' in found["fields.port"]


def test_a_missing_problem_and_an_extra_record_fail(case):
    assert list(failures(case, lambda expected: expected["problems"].append("x"))) == ["problems"]
    assert "count" in failures(case, lambda expected: expected["records"].clear())


def test_no_case_is_overwritten_half_written_or_passed_over(case, tmp_path):
    with pytest.raises(WarehouseError, match="exists already"):
        write_case(tmp_path / "page.html", case.parent)
    with pytest.raises(WarehouseError, match="could not be loaded"):
        write_case(tmp_path / "page.html", tmp_path / "new", extractors="no_such.Class")
    assert not (tmp_path / "new").exists()
    with pytest.raises(WarehouseError, match="no case there"):
        checks(tmp_path / "new")
    with pytest.raises(WarehouseError, match="Upgrade"):
        failures(case, lambda expected: expected.update(version=2))
    case.write_text("{")
    with pytest.raises(WarehouseError, match=r"expected\.json: not a case"):
        checks(case.parent)
