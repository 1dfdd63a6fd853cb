"""What the flags of each standard mean, for files that do not say."""

from __future__ import annotations

from collections.abc import Iterable

# PC-Axis leaves the meaning of each number of dots to the publisher.
DOTS = {"." * count: "no figure" for count in range(1, 7)} | {"-": "nil"}
# The cross-domain code list CL_OBS_STATUS. A is the normal status, and no flag.
SDMX = {
    "B": "break in the series",
    "E": "estimated",
    "F": "forecast",
    "I": "imputed",
    "L": "missing: not collected",
    "M": "missing",
    "O": "missing",
    "P": "provisional",
    "Q": "missing: suppressed",
    "U": "low reliability",
}
_EUROSTAT = {
    ":": "not available",
    "b": "break in the series",
    "c": "confidential",
    "d": "definition differs",
    "e": "estimated",
    "f": "forecast",
    "i": "see the metadata",
    "m": "missing: cannot exist",
    "n": "not significant",
    "p": "provisional",
    "r": "revised",
    "s": "Eurostat estimate",
    "u": "low reliability",
    "z": "not applicable",
}
# The shorthand of the UK's Government Statistical Service, which is written in square brackets.
_UK = {
    "b": "break in the series",
    "c": "confidential",
    "e": "estimated",
    "er": "earliest revision",
    "f": "forecast",
    "low": "rounds to zero, but is not zero",
    "ns": "not significant",
    "p": "provisional",
    "r": "revised",
    "u": "low reliability",
    "w": "none recorded in the survey",
    "x": "not available",
    "z": "not applicable",
}


def standard_legend(used: Iterable[str]) -> dict[str, str]:
    """Explain the flags whose form shows their standard: ``[x]``, ``:`` and ``: c``."""
    found = {}
    for flag in sorted(used):
        if flag[:1] + flag[-1:] == "[]" and flag[1:-1] in _UK:
            found[flag] = _UK[flag[1:-1]]
        elif flag.startswith(":") and (known := eurostat_legend([flag.replace(" ", "")])):
            found[flag] = known.popitem()[1]
    return found


def eurostat_legend(used: Iterable[str]) -> dict[str, str]:
    """Each letter is a flag, and a figure may have several."""
    known = (flag for flag in sorted(used) if flag and set(flag) <= _EUROSTAT.keys())
    return {flag: "; ".join(map(_EUROSTAT.__getitem__, flag)) for flag in known}
