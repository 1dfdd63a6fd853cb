"""The words by which titles, notes, totals and kinds of column are known, in several languages.

Patterns are for folded text: lower case, without accents.
"""

from __future__ import annotations

import re
import unicodedata
from functools import lru_cache

from warehouse_crawler.core.text import fold, squeeze

TITLE = re.compile(
    r"(?:(?:appendix|supplementary|annex) )?(?:table|tableau|tabelle|tabla|tabella"
    r"|tab\.|cuadro|quadro"
    r"|figure|fig\.|figura|chart|graph|graphique|carte|annexe?|exhibit|panel)(?![a-z])"
    r"|第.{1,8}[表図]|[表図图] ?\d|جدول"
)
SOURCE = re.compile(
    r"\W{0,2}(?:(?:data )?sources?|quellen?|fuentes?|font[ei]|bron)\b|©|\W?(?:資料|出典"
    r"|出所|数据来源|资料来源|المصدر)"
)
SCOPE = re.compile(
    r"(?:champs?|scope|coverage|universe|geography|ambito|(?:\w+ ){1,2}coverage)\b.{0,12}:"
)
NOTE = re.compile(
    r"\W{0,2}(?:notes?|footnotes?|nota|notas|lecture|nb|n\.b\.|remarques?|anmerkung(?:en)?|legende?"
    r"|symbols?)\b|\W?(?:注|備考|ملاحظ)|https?:|www\."
)
NAVIGATION = re.compile(
    r"\W*(?:(?:back|return|go) to \w+(?: \w+){0,3}|retour\b.{0,30}|sommaire"
    r"|contents|index|الفهرس.*)\W*"
)
UNIT_HEADER = re.compile(
    r"units?|unites?|uom|unit (?:of )?measure(?:ment)?|unite de mesure|einheit|unidad|[単单]位"
)
_TOTAL = re.compile(
    r"^(?:(?:grand|sub|sous)[- ]?)?tota(?:l|ux|le|les|ls)\b(?! fertility)"
    r"|[,:(-] ?total\)?$|\btotal$"
    r"|^(?:ensemble|all|tous|toutes|insgesamt|zusammen|gesamt|summe|totaal"
    r"|both sexes|les deux sexes)\b(?! other| autres)"
    r"|(?:[合総小总]計|合计|总计|総数|総額)|^[純]?計$|^全国$|ال[اإ]جمالي|المجموع|^_t$"
)
# Found in every label that the two patterns around it match, and in few others. In RE2's syntax.
MAY_BE_AGGREGATE = (
    r"total|totaal|totaux|ensemble|^\W*(all|tous|toutes|summe|_t)\b|gesamt|zusammen"
    r"|sexes|of wh|dont"
    r"|darunter|cuales|di cui|waarvan|[計计総全其う]|جم"
)
_OF_WHICH = re.compile(
    r"^[\W]*(?:of which|of whom|dont|darunter|de los cuales|di cui|waarvan)\b|^\W*(?:うち|其中)"
)


def plain(text: str) -> str:
    """Fold a text, and close up the spaces that Chinese and Japanese put between characters."""
    if text.isascii():
        return squeeze(text).lower()
    text = unicodedata.normalize("NFC", fold(squeeze(text)))
    return re.sub(r"(?<=[\u3040-\u9fff]) (?=[\u3040-\u9fff])", "", text)


@lru_cache(maxsize=50_000)
def aggregate_of(label: str) -> str | None:
    """Return "total" or "of which" if the label says that its figures are counted elsewhere."""
    text = plain(label[:200])
    return "of which" if _OF_WHICH.search(text) else "total" if _TOTAL.search(text) else None


def is_bare_of_which(label: str) -> bool:
    return not _OF_WHICH.sub("", plain(label)).strip(" :.,-") and aggregate_of(label) == "of which"
