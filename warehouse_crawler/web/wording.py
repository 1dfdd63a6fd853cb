"""Say on a page what the libraries say in a terminal: the same cause, with advice that fits."""

from __future__ import annotations

import re
from collections.abc import Mapping
from itertools import pairwise

_CLAUSE_END = re.compile(r"(?<=[.;]) +")
# A command in backticks, a flag, Scrapy's -a and -s, or the name of one of its settings.
_TERMINAL = re.compile(
    r"`(?:warehouse|pip|add|dask) |(?<![^\s(])(?:--[a-z][a-z-]+|-[as] \w+=)|\bDOWNLOAD(?:ER)?_[A-Z]"
)
_FLAG = re.compile(r"(?<![^\s(])--([a-z][a-z-]+)")
_QUOTED = re.compile(r"“[^”]*”|\"[^\"]*\"|(?<!\w)'[^']*'")
_RERUN = re.compile(r"\b(r)un the same command\b", re.IGNORECASE)


def for_page(message: str, advice: Mapping[str, str]) -> str:
    """Keep a message's cause, and replace each later clause that needs a terminal.

    *advice* maps a piece of such a clause to what a page says instead, and its first match wins.
    The key "" matches any clause. Quoted text is a publisher's, and is never taken for a flag.
    """
    message = _RERUN.sub(lambda found: "Try" if found[1] == "R" else "try", message)
    unquoted = _QUOTED.sub(lambda found: "x" * len(found[0]), message)
    if not _TERMINAL.search(unquoted):
        return message
    cuts = [0, *(gap.end() for gap in _CLAUSE_END.finditer(unquoted)), len(message)]
    kept, instead = [], []
    for start, end in pairwise(cuts):
        clause = message[start:end].strip()
        if not _TERMINAL.search(unquoted[start:end]):
            kept.append(clause)
        elif not start:
            kept.append(_FLAG.sub(lambda flag: flag[1].replace("-", " "), clause))
        else:
            instead.append(next(said for piece, said in advice.items() if piece in clause))
            kept[-1] = kept[-1].rstrip(".;") + "."
    return " ".join([*kept, *dict.fromkeys(instead)])
