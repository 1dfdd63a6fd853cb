"""Tell the kinds of text that stand around a table, by their first words."""

from __future__ import annotations

import re

from warehouse_crawler.language.marks import note_mark
from warehouse_crawler.language.numbers import is_flag
from warehouse_crawler.language.units import is_unit
from warehouse_crawler.language.vocabulary import ANY, Language
from warehouse_crawler.language.words import plain

# Templates for Language.pattern, to be matched at the start of a plain text.
TITLE = r"<notes.title>(?![\u3040-\u9fff])|第.{1,8}<notes.title>"
SOURCE = r"\W{0,2}<notes.source>|©"
SCOPE = r"<notes.scope>.{0,12}:"
NOTE = r"\W{0,2}<notes.note>|https?:|www\."
NAVIGATION = r"\W*(?:<notes.back>.{0,30}|<notes.contents>)\W*$"

_LEGEND_START = re.compile(r"(\S{1,8}?)(?: ?[:=] ?| [-–] | )(?=[^\W\d]{2})")
_FOOTNOTE_SIGN = re.compile(r"[*†‡]+|\([a-z]\)|[-•·]")
_CATALOGUE_NUMBER = re.compile(r"\w+ ?: ?[\d-]+\b")  # "Table: 14-10-0287" names no subject
_OPENING = 300  # characters that are read


def opens_as(template: str, text: str, language: Language = ANY) -> bool:
    """Whether a text begins as a TITLE, a SOURCE, a SCOPE, a NOTE or a link for NAVIGATION."""
    return language.pattern(template).match(plain(text[:_OPENING])) is not None


def without_key(key: str, text: str, language: Language = ANY) -> str:
    """Drop a first word that only names the kind of text: ``Note:``, ``Title:``."""
    name, colon, rest = text.partition(":")
    return rest.lstrip() if colon and language.equals(key, plain(name[:_OPENING])) else text


def kind_of_note(text: str, above: bool, language: Language = ANY) -> str | None:
    """Name a note by its wording. None: only its place and look can tell a title from a note."""
    if opens_as(SOURCE, text, language):
        return "source"
    if opens_as(SCOPE, text, language):
        return "scope"
    if is_unit(text, language):
        return "unit"
    if above and opens_as(TITLE, text, language) and not _CATALOGUE_NUMBER.match(text):
        return "title"
    entry = _LEGEND_START.match(without_key("notes.note", text, language))
    if entry and is_flag(entry[1]) and not _FOOTNOTE_SIGN.fullmatch(entry[1]):
        return "legend"
    if note_mark(text) and not (above and text[0].isalnum()):
        return "footnote"
    return "note" if not above or opens_as(NOTE, text, language) else None
