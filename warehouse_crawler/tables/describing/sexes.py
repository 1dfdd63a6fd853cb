"""Find the column that is the sum of those of men and women, though its label does not say so."""

from __future__ import annotations

import re
from collections.abc import Sequence

from warehouse_crawler.language.dimensions import dimension_of
from warehouse_crawler.tables.describing.keys import Path
from warehouse_crawler.tables.describing.titles import Title
from warehouse_crawler.tables.paths.sums import Values, adds_up

_CODE = re.compile(r"[A-Za-z_]+\d+")  # "POP21", which the next edition will renew
_OWN_LINE = -2  # no row of the header has it
_GROUP = 3  # columns: two sexes and their sum


def under_their_total(paths: Sequence[Path], values: Values, title: Title) -> list[Path]:
    """Put "Males" and "Females" under the "Residents" beside them, which says what they count.

    *values* has a column for each path, or for each path of the first of several headers.
    """
    found = list(paths)
    for start in range(len(paths) - _GROUP + 1):
        group = range(start, start + _GROUP)
        if len({len(paths[at]) for at in group}) > 1:
            continue
        levels = enumerate(zip(*(paths[at] for at in group), strict=True))
        differing = [depth for depth, labels in levels if len({each.text for each in labels}) > 1]
        if len(differing) != 1:
            continue
        depth, width = differing[0], values.shape[1]
        sexes = [at for at in group if dimension_of(paths[at][depth].text, title.language) == "sex"]
        if len(sexes) != _GROUP - 1:
            continue
        (whole,) = set(group) - set(sexes)
        total = paths[whole][depth]
        if not adds_up(values[:, whole % width], values[:, [at % width for at in sexes]].T):
            continue
        if total.aggregate:
            continue  # "Total" is a member like the others
        above = [] if title.subject and _CODE.fullmatch(total.text) else [total]
        for at in group:
            own = [paths[at][depth]._replace(line=_OWN_LINE, name="")] if at in sexes else []
            found[at] = [*paths[at][:depth], *above, *own, *paths[at][depth + 1 :]]
    return found
