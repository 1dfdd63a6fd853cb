"""Read the word lists that ship with the package."""

from __future__ import annotations

from functools import cache
from importlib.resources import files

from warehouse_crawler.core.keys import key_of

_NAMES = ("kinds", "places", "synonyms")


@cache
def rows(name: str) -> list[list[str]]:
    """Return the tab-separated fields of each line that is no comment."""
    lines = files(__package__).joinpath(f"{name}.tsv").read_text(encoding="utf-8").splitlines()
    return [line.split("\t") for line in lines if line and not line.startswith("#")]


@cache
def kind(name: str) -> frozenset[str]:
    """Return the words of one kind: see kinds.tsv."""
    return frozenset(
        word for each, words in rows("kinds") if each == name for word in words.split()
    )


def fingerprint() -> str:
    """The index depends on these lists, so it is rebuilt when they change."""
    return key_of(*map(rows, _NAMES))
