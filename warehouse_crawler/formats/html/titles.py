"""Find a table's title in its caption, or the heading or tab above it; and the notes after it."""

from __future__ import annotations

import re
from collections.abc import Iterator
from functools import cached_property
from itertools import chain, islice

from warehouse_crawler.core.relations import Note
from warehouse_crawler.core.text import squeeze
from warehouse_crawler.core.xpaths import Element, XPaths
from warehouse_crawler.formats.html.text import HEADINGS, is_unseen, text_of
from warehouse_crawler.language.notes import SCOPE, kind_of_note, opens_as

_NOTE_START = rf"<notes.source>|<notes.note>|{SCOPE}|[*(\[]"
_CAPTION_START = "(?!<notes.figure>|<notes.panel>)<notes.title>"
_TITLE_TAGS = (*HEADINGS, "figcaption", "summary", "legend")
_TITLE_NAME = re.compile("title|caption|heading", re.IGNORECASE)  # in a class or an id
_FURNITURE = ("nav", "aside", "footer", "form", "ul", "ol")
_TAB_TARGETS = ("aria-controls", "data-bs-target", "data-target", "href")
_TAB_NAME = re.compile(r"\btab|tabs?\b|pill|accordion|collapse", re.IGNORECASE)
_LINES_ABOVE = 3  # a heading that is further from a table is that of other things
_ELEMENTS_ABOVE = 40  # looked at, the empty ones too
_LONGEST_TITLE = 200  # characters, of a line that only looks like a heading
_MAX_NOTES = 20  # every figure repeats them
_LONGEST_NOTE = 2000  # characters: more is the text of the page


class Surroundings:
    """The text around the tables of one page."""

    def __init__(self, root: Element, paths: XPaths) -> None:
        self._root, self._paths = root, paths

    def notes(self, table: Element) -> list[Note]:
        block = table
        while (
            (parent := block.getparent()) is not None and len(parent) == 1 and parent.tag != "body"
        ):
            block = parent  # a wrapper that only makes the table scroll
        captions = (
            table.findall("caption")
            or [each for each in block.itersiblings() if each.tag == "figcaption"][:1]
        )
        notes = [self._note("title", each) for each in captions if text_of(each).strip()]
        notes = notes or self._above(table)
        tabs = (self._tabs.get(each.get("id", "")) for each in table.iterancestors())
        if (tab := next((each for each in tabs if each is not None), None)) is not None:
            title = self._note("title", tab)
            notes += [title] * all(title["text"] not in each["text"] for each in notes)
        for after in block.itersiblings():
            text = squeeze(text_of(after)) if next(after.iter("table"), None) is None else ""
            is_note = opens_as(_NOTE_START, text) or text.startswith(("¹", "²", "³"))
            if not is_note or len(notes) > _MAX_NOTES:
                break
            notes.append(Note(kind="note", text=text_of(after).strip(), place=self._paths[after]))
        return [note for note in notes if 0 < len(note["text"]) < _LONGEST_NOTE]

    def _note(self, kind: str, element: Element) -> Note:
        return Note(kind=kind, text=squeeze(text_of(element)), place=self._paths[element])

    def _above(self, table: Element) -> list[Note]:
        """Take the nearest heading, and a line between it and the table that states the unit."""
        units: list[Note] = []
        lines = (
            (each, text)
            for each in islice(self._preceding(table), _ELEMENTS_ABOVE)
            if (text := squeeze(text_of(each))) or each.tag == "table"
        )
        for element, text in islice(lines, _LINES_ABOVE):
            if element.tag == "table":
                break
            if element.tag not in HEADINGS and kind_of_note(text, above=True) == "unit":
                units.append(self._note("unit", element))
            elif _is_title(element, text):
                return [self._note("title", element), *units]
        return units

    def _preceding(self, table: Element) -> Iterator[Element]:
        """Yield what stands before a table, nearest first, without the other tabs of its set."""
        for inner in chain([table], table.iterancestors()):
            if inner.tag in ("body", "main", "td"):
                return
            waiting = list(islice(inner.itersiblings(preceding=True), _ELEMENTS_ABOVE))[::-1]
            while waiting:
                each = waiting.pop()
                if each.tag in _FURNITURE or is_unseen(each) or each.get("id") in self._tabs:
                    continue
                parts = each.iterdescendants("table", *HEADINGS)
                if each.tag == "table" or next(parts, None) is None:
                    yield each
                elif each.tag not in ("section", "article") or each.find(".//table") is not None:
                    waiting += each
                else:  # its heading is its own
                    return

    @cached_property
    def _tabs(self) -> dict[str | None, Element]:
        """The tab that opens each panel, by the panel's id."""
        tabs: dict[str | None, Element] = {}
        for each in self._root.iter("a", "button", "li"):
            target = next(filter(None, map(each.get, _TAB_TARGETS)), "")
            if target.strip("#") and (target[0] == "#" or each.get("aria-controls")):
                names = " ".join(
                    part.get(key, "")
                    for part in (each, *islice(each.iterancestors(), 3))
                    for key in ("role", "class", "id", "data-toggle", "data-bs-toggle")
                )
                if _TAB_NAME.search(re.sub("(?i)table", "", names)):
                    tabs.setdefault(target.lstrip("#"), each)
        for panel in self._root.iterfind(".//*[@role='tabpanel'][@id][@aria-labelledby]"):
            if panel.get("id") not in tabs:
                found = self._root.xpath("id($name)", name=panel.get("aria-labelledby", ""))
                if isinstance(found, list) and found:
                    tabs[panel.get("id")] = found[0]  # type: ignore[assignment]
        return tabs


def _is_title(element: Element, text: str) -> bool:
    if element.tag in _TITLE_TAGS or opens_as(_CAPTION_START, text):
        return True
    if len(text) > _LONGEST_TITLE or opens_as(_NOTE_START, text):
        return False
    return any(
        (each.tag in ("b", "strong") or _TITLE_NAME.search(f"{each.get('class')} {each.get('id')}"))
        and squeeze(text_of(each)) == text
        for each in element.iter()
    )
