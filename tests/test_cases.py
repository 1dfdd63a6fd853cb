"""The folders of tests/cases. `warehouse case` writes another."""

from pathlib import Path

import pytest

from warehouse_crawler.extractors.testing import checks


@pytest.mark.parametrize("check", checks(Path(__file__).parent / "cases"), ids=str)
def test_case(check):
    check()
