"""Tell whether a published figure has done the arithmetic that a subject's words ask for."""

from __future__ import annotations

from warehouse_crawler.language.ages import find_age
from warehouse_crawler.language.asking.drafts import Draft, spoken_codes
from warehouse_crawler.language.ideas import ideas_in

_CHANGE = "<rose>|<fell>|<changed>|<difference>"
_EXTREME, _BOUNDS = "<most>|<least>", {"over", "under"}
_BEYOND = "(?:<more>|<less>|<over>|<under>|<above>|<below>)"
_OPEN_CLASS = f"<or> {_BEYOND}"
_OPEN_LABEL = rf"{_BEYOND}|[+<>≤≥]"


def unmet_operator(words: str, code: str, labels: str) -> str | None:
    """Return the words for a change, a gap, an extreme or "or more" that labels lack."""
    draft = Draft.of(words, code).without("<not_moved>")
    if (found := draft.find(_CHANGE)) and not _has(labels, _CHANGE):
        word = draft.text[slice(*found.span())]
        said = {"change"}.union(*(term.ideas for term in ideas_in(word)))
        if not any(term.ideas & said for term in ideas_in(labels)):
            return word
    if (found := draft.find(_EXTREME)) and not _has(labels, _EXTREME):
        word = draft.text[slice(*found.span())]
        if any(term.ideas & _BOUNDS for term in ideas_in(word)):  # "le plus" is not "75 et plus"
            return word
    found = None if find_age(words) else draft.find(_OPEN_CLASS)
    return draft.text[slice(*found.span())] if found and not _has(labels, _OPEN_LABEL) else None


def is_list(label: str) -> bool:
    """Whether a label joins several things, as "Sheep and lambs" does."""
    return _has(label, "<and>|<or>|[,&+/]")


def _has(labels: str, template: str) -> bool:
    return any(Draft.of(labels, code).find(template) for code in spoken_codes())
