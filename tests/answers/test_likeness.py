"""An unlisted word meets the warehouse's own forms of it."""

import sqlite3
from contextlib import closing

import pytest

from warehouse_crawler.analysis.answers.binding.likeness import forms_of

HELD = ("laboratory", "orchestr", "internat", "cat", "catalogu")


@pytest.mark.parametrize(
    ("root", "may_be_clipped", "forms"),
    [
        ("orchestral", False, {"orchestr"}),
        ("lab", True, {"laboratory"}),
        ("lab", False, set()),
        ("internet", True, set()),
        ("cat", True, set()),
    ],
)
def test_forms(root, may_be_clipped, forms):
    with closing(sqlite3.connect(":memory:")) as db:
        db.execute("CREATE TABLE words (root TEXT)")
        db.executemany("INSERT INTO words VALUES (?)", zip(HELD))
        assert forms_of(root, db, may_be_clipped) == forms
