"""What SDMX's concepts mean, in whichever syntax a message is written."""

from __future__ import annotations

import re
from collections.abc import Iterable, Sequence

from warehouse_crawler.core.relations import Note
from warehouse_crawler.formats.cube import Component, Meaning, Role
from warehouse_crawler.formats.support import flags
from warehouse_crawler.formats.support.columns import notes_of

_MEANINGS: dict[Meaning, re.Pattern[str]] = {
    "time": re.compile(r"TIME(_PERIOD)?|REF_?PERIOD"),
    "unit": re.compile(r"UNIT(_?MEAS(URE)?|_OF_MEASURE)?|BBK_UNIT"),
    "power": re.compile(r"(BBK_)?UNIT_?MULT(IPLIER)?|POWERCODE"),
    "factor": re.compile(r"SCALE"),
    "status": re.compile(r"OBS_?(STATUS|FLAG)|CONF_STATUS|OBS_CONF"),
    "title": re.compile(r"(BBK_|SERIES_)?TITLE(_\w+)?"),
    "note": re.compile(r"(\w+_)?(COMMENT|FOOTNOTE|NOTE)S?(_\w+)?|OBS_COM"),
}
# A structure-specific message does not say which of its values are attributes.
_ATTRIBUTES = re.compile(
    r"OBS_\w+|TIME_(FORMAT|PER_COLLECT)|DECIMALS|BASE_(PER|YEAR)|REF_YEAR_PRICE|LAST.UPDATE"
    r"|COLLECTION|AVAILABILITY|COMPILATION|COVERAGE|BREAKS|(SOURCE|PUBL)_\w+|\w+_(AGENCY|ORG)"
    r"|EMBARGO_\w+|DATAFLOW|STRUCTURE(_ID|_NAME)?|ACTION|(SERIES|OBS)_KEY|UNIT_INDEX_BASE"
)
_URN = re.compile(r"=([^:=]+:[^(]+\([^)]*\))")


def meaning_of(id: str) -> Meaning | None:
    return next((name for name, form in _MEANINGS.items() if form.fullmatch(id.upper())), None)


def is_attribute(id: str) -> bool:
    return bool(_ATTRIBUTES.fullmatch(id.upper())) or meaning_of(id) not in (None, "time", "unit")


def component(id: str, role: Role | None = None) -> Component:
    """Describe a concept. Without a *role*, it is a dimension unless it is a usual attribute."""
    if role is None:
        is_measure = re.fullmatch(r"OBS_VALUE\d*", id.upper())
        role = "measure" if is_measure else "attribute" if is_attribute(id) else "dimension"
    meaning = None if role == "measure" else meaning_of(id)
    if role in ("dimension", "undeclared") and meaning not in ("time", "unit", "power"):
        meaning = None
    normal = "F" if "CONF" in id.upper() else "A"  # free for publication; normal
    return Component(id, role, meaning, normal=normal)


def legend(components: Sequence[Component], used: Iterable[str] = ()) -> dict[str, str]:
    """Explain flags by the message's own labels, or else by the standard's code lists."""
    found = flags.eurostat_legend(used)
    for each in reversed(components):
        if each.meaning == "status":
            found |= each.labels or ({"C": "confidential"} if each.normal == "F" else flags.SDMX)
    return found


def reference(agency: str | None, id: str | None, version: str | None) -> str | None:
    return id and f"{agency + ':' if agency else ''}{id}{f'({version})' if version else ''}"


def reference_in(urn: str | None) -> str | None:
    """``urn:sdmx:...Codelist=ECB:CL_FREQ(1.0)`` gives ``ECB:CL_FREQ(1.0)``."""
    found = _URN.search(urn or "")
    return found[1] if found else None


def structure_notes(references: Iterable[str | None]) -> list[Note]:
    return notes_of("note", (f"Structure: {each}" for each in references if each))
