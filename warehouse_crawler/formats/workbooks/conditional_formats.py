"""Apply the masks that an XLSX sheet sets by conditional formatting."""

from __future__ import annotations

import math
import re
from collections.abc import Callable, Sequence
from contextlib import suppress
from typing import NamedTuple

from lxml import etree

from warehouse_crawler.formats.grid import Grid
from warehouse_crawler.formats.masks import COMPARISONS, Mask
from warehouse_crawler.formats.ranges import Range
from warehouse_crawler.formats.workbooks.number_formats import Formatter, formatter

_SIGNS = {
    "lessThan": ("<",),
    "lessThanOrEqual": ("<=",),
    "greaterThan": (">",),
    "greaterThanOrEqual": (">=",),
    "equal": ("=",),
    "notEqual": ("<>",),
    "between": (">=", "<="),
}


class Rule(NamedTuple):
    """A number format for the cells of some ranges whose own value passes every test."""

    priority: int
    ranges: list[Range]
    tests: list[tuple[Callable[[float, float], bool], float]]
    show: Formatter


def rules_in(element: etree._Element, codes: Sequence[str]) -> list[Rule]:
    """Read a ``conditionalFormatting`` element. *codes* has the format of each ``dxf``."""
    rules = []
    references = element.get("sqref", "")
    for rule in element.iterfind("{*}cfRule[@dxfId]"):
        with suppress(ValueError, LookupError):  # it depends on other cells
            code = codes[int(rule.get("dxfId", ""))]
            if code and (show := formatter(code)):
                ranges = [Range.parse(each) for each in references.split()]
                tests = [(COMPARISONS[s], float(n)) for s, n in _tests(rule, references)]
                rules.append(Rule(int(rule.get("priority", 0)), ranges, tests, show))
    return rules


def _tests(rule: etree._Element, references: str) -> list[tuple[str, str]]:
    formulas = [(each.text or "").replace(" ", "") for each in rule.iterfind("{*}formula")]
    if rule.get("type") == "cellIs":
        return list(zip(_SIGNS[rule.get("operator", "")], formulas, strict=True))
    own = re.escape(re.split("[: ]", references)[0])  # a formula is written for the first cell
    terms = re.sub(r"^AND\((.*)\)$", r"\1", formulas[0]).split(",")
    found = [re.fullmatch(rf"{own}([<>=]+)(.+)", each) for each in terms]
    if not all(found):
        raise ValueError(formulas[0])
    return [(each[1], each[2]) for each in found if each]


def apply_masks(grid: Grid, rules: list[Rule]) -> None:
    rules, masks = sorted(rules, key=lambda rule: rule.priority), {}
    for index, number in enumerate(grid.numbers if rules else ()):
        for rule in () if math.isnan(number) else rules:
            if all(test(number, limit) for test, limit in rule.tests) and any(
                each.holds(grid.rows[index], grid.cols[index]) for each in rule.ranges
            ):
                if isinstance(shown := rule.show(number), Mask):
                    masks[index] = str(shown)
                break
    grid.replace_numbers(masks)
