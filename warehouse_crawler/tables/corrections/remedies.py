"""Suggest the option of `warehouse correct`, with its value, that might mend a failed check."""

from __future__ import annotations

import re

from warehouse_crawler.core.relations import Finding, Relation
from warehouse_crawler.formats.ranges import Range, column_letters

# What only a person can know is left as a word in capitals, which `correct` refuses.
_BLANKS = {"--period": "PERIOD", "--unit": "UNIT", "--scale": "SCALE", "--decimal": "MARK"}
_OF_SOME_PERIODS = ("some-undated", "irregular-periods")  # one period for all would do harm
_CELL = re.compile(r"\b[A-Z]{1,3}[1-9]\d*\b")
_DEEPEST_HEADER = 8  # rows; a fault further down is not mended by a deeper header


def remedy(finding: Finding, relation: Relation) -> str | None:
    """Move the edge of the header, or of the labels, just past the first cell at fault."""
    option = finding.remedy
    if finding.check in _OF_SOME_PERIODS:
        return None
    if option in _BLANKS:
        return f"{option} {_BLANKS[option]}"
    whole, named = relation.place.get("cell"), _CELL.search(finding.message)
    if not (whole and named) or relation.place.keys() & {"xpath", "page"}:
        return None
    area, (row, col, _, _) = Range.parse(whole), Range.parse(named[0])
    is_too_wide = finding.check == "figure-as-label"  # the edge is already past it
    if option == "--header-rows":
        depth = row - area.top + (-1 if is_too_wide else 1)
        return f"{option} {depth}" if 0 <= depth < min(area.height, _DEEPEST_HEADER) else None
    if option == "--label-columns" and len(relation.measures) > 1 and relation.columns:
        measured = {relation.columns[each.field] for each in relation.measures}
        kept = measured - {column_letters(col)}
        return f"{option} {','.join(each for each in relation.columns if each not in kept)}"
    if option == "--label-columns" and area.left <= col < area.right:
        letters = map(column_letters, range(area.left, col + (-1 if is_too_wide else 1)))
        return f"{option} {','.join(letters) or 'none'}"
    return None
