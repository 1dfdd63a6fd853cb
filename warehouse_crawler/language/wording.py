"""What kind of figure a label's words name, where they give no unit."""

from __future__ import annotations

from functools import lru_cache

from warehouse_crawler.language.vocabulary import ANY, Language
from warehouse_crawler.language.words import name_words, plain

_LONGEST = 300  # characters of a label that are read
_WORDINGS = {
    "index": r"= ?100\b",
    "sample": r"^<units.sample>",
    "per head": r"<units.per_head>|<units.per> (?:1[ ,.]?0|100|<scales.3>|<scales.6>)|‰",
    "count": r"^<labels.number_of>|<units.count_last>$",
    "share": r"(?<!\d)(?<!\d )%|(?<!\d )(?<!\d)<units.share>"
    r"|^(?=.*<labels.rate>)(?=.*<units.percent_rate>)",
    "average": r"^(?=.*<units.average>)(?=.*<units.averaged>)",
    "change": r"<units.change>",
    "rate": r"<labels.rate>",
}


@lru_cache(maxsize=50_000)
def wording_of(label: str, language: Language = ANY) -> str:
    """Return the kind of figure that a label names, such as "count" or "share", or nothing.

    ``Unemployment rate`` is a share, since such rates are percentages; ``Birth rate`` is a rate.
    """
    text = plain(label[:_LONGEST]) if " " in label or "_" not in label else name_words(label)
    text = language.pattern("<units.no_ratio>").sub("", text)
    if not language.pattern(_ANY_WORDING).search(text):
        return ""
    found = next((k for k, form in _WORDINGS.items() if language.pattern(form).search(text)), "")
    return "index" if found == "rate" and language.has("units.index", text) else found


_ANY_WORDING = (
    r"[=%‰]|<units.per>|<units.per_head>|<labels.number_of>|<units.share>|<labels.rate>"
    r"|<units.average>|<units.change>|<units.count_last>|<units.sample>"
)
