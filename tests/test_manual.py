"""The tutorials do what they say."""

import pytest

from tests.helpers import ROOT
from tests.manual import run_page


@pytest.mark.parametrize("name", ["tutorial.md", "wrapper-tutorial.md"])
def test_every_command_of_a_tutorial_prints_what_it_shows(name, tmp_path):
    page = ROOT / "docs" / name
    assert len(run_page(page, tmp_path)) == page.read_text(encoding="utf-8").count("\n$ ") > 0


@pytest.mark.parametrize("shown", ["three", "two\none", "on"])
def test_an_example_that_is_out_of_date_fails(shown, tmp_path):
    page = tmp_path / "page.md"
    page.write_text(f"```console\n$ echo one; echo two\n{shown}\n```\n")
    with pytest.raises(AssertionError, match="does not print"):
        run_page(page, tmp_path)
