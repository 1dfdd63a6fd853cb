"""Read the tables of DOCX and ODT documents as grids, with the paragraphs that caption them."""

from __future__ import annotations

import zipfile
import zlib
from collections.abc import Callable, Iterator
from copy import copy
from itertools import islice

from lxml import etree

from warehouse_crawler.core.documents import Document
from warehouse_crawler.core.errors import UnreadableError
from warehouse_crawler.core.relations import Note
from warehouse_crawler.core.text import shorten, squeeze
from warehouse_crawler.core.xpaths import Element, XPaths, child_paths, local
from warehouse_crawler.formats.allowance import WORD_CELL, Allowance
from warehouse_crawler.formats.grid import Cell, Grid, Style
from warehouse_crawler.formats.support.columns import notes_of
from warehouse_crawler.formats.support.office import COMPOUND, ENCRYPTED, Package
from warehouse_crawler.language.notes import kind_of_note
from warehouse_crawler.language.superscripts import join_runs

_MAX_SPAN = 1000
_INDENT = 140  # twentieths of a point, for one step
_UNSEEN = frozenset(("del", "moveFrom", "Fallback", "txbxContent", "tbl"))
_ODT_UNSEEN = frozenset(("note", "annotation", "table", "tracked-changes"))
_TOO_MANY_DIGITS = 9  # no real count has so many, and int() refuses a huge text
_TOO_LONG_FOR_HEADING = 200  # characters: a paragraph of so many is prose

Text = Callable[[Element], str]


def read_grids(document: Document) -> Iterator[Grid]:
    root = _content(document)
    is_odt = local(root.tag) == "document-content"
    raised = _raised_styles(root) if is_odt else set()
    if is_odt:
        _empty_hidden_spans(root)
    paths, allowance = XPaths(), Allowance(document.size)

    def text(element: Element) -> str:
        return join_runs(list(_odt_runs(element, raised) if is_odt else _runs(element)))

    cells = sum(1 for _ in root.iter("{*}table-cell" if is_odt else "{*}tc"))
    allowance.spend(WORD_CELL * cells, f"{cells:,} cells of paragraphs")
    for table in root.iter("{*}table" if is_odt else "{*}tbl"):
        if any(local(each.tag) == "Fallback" for each in table.iterancestors()):
            continue  # a copy for older programs
        path = paths[table]
        rows = list(_inside(table, path, ("table-row", "tr")))
        grid = Grid.from_cells(_odt_cells(rows, text, allowance) if is_odt else _cells(rows, text))
        if len(set(grid.rows)) > 1 and len(set(grid.cols)) > 1:
            grid.bounded, grid.place, grid.notes = (
                True,
                {"xpath": path},
                _captions(table, text, paths),
            )
            yield grid


def paragraphs(document: Document) -> list[str]:
    """Return the text outside the tables, without the raised marks of notes."""
    root = _content(document)
    is_odt, raised = local(root.tag) == "document-content", _raised_styles(root)
    _empty_hidden_spans(root)
    runs = (
        _odt_runs(each, raised) if is_odt else _runs(each)
        for each in root.iter("{*}p", "{*}h")
        if (_UNSEEN | _ODT_UNSEEN).isdisjoint(local(above.tag) for above in each.iterancestors())
    )
    return ["".join(text for text, is_mark in each if not is_mark) for each in runs]


def _content(document: Document) -> Element:
    if document.read(4) == COMPOUND:
        raise UnreadableError(ENCRYPTED)
    try:
        with document.open() as stream:
            package = Package(stream)
            if "content.xml" in package:
                return package.xml("content.xml")
            root = package.xml(package.main_part("word/document.xml"))
            if "word/styles.xml" in package:
                _apply_character_styles(root, package.xml("word/styles.xml"))
            return root
    except (zipfile.BadZipFile, zlib.error, etree.XMLSyntaxError, EOFError, ValueError,
            NotImplementedError, OSError) as error:  # fmt: skip
        raise UnreadableError(
            f"is damaged or cut short ({shorten(str(error), 120)}). Download it again."
        ) from None


def _apply_character_styles(root: Element, styles: Element) -> None:
    """A run may be hidden or raised by its style, as the mark of a footnote is."""
    effects = {
        _attribute(style, "styleId"): [*style.iter("{*}vanish", "{*}vertAlign")]
        for style in styles.iterfind("{*}style")
    }
    for properties in root.findall(".//{*}rPr[{*}rStyle]"):
        name = _attribute(properties.find("{*}rStyle"), "val")
        properties.extend([copy(each) for each in effects.get(name, ())])


def _inside(element: Element, path: str, names: tuple[str, ...]) -> Iterator[tuple[Element, str]]:
    """Yield rows or cells, through the content controls and groups that may wrap them."""
    for child, own in child_paths(element, path):
        if local(child.tag) in names:
            yield child, own
        else:
            yield from _inside(child, own, names)


def _attribute(element: Element | None, *names: str) -> str | None:
    items = () if element is None else element.items()
    return next((str(value) for key, value in items if local(key) in names), None)


def _count(text: str | None, default: int = 1) -> int:
    return (
        min(int(text), _MAX_SPAN)
        if text and text.isdecimal() and len(text) < _TOO_MANY_DIGITS
        else default
    )


def _is_on(element: Element | None) -> bool:
    return element is not None and _attribute(element, "val") not in ("0", "false", "off")


def _runs(element: Element) -> Iterator[tuple[str, bool]]:
    for child in element.iterchildren("{*}*"):
        name = local(child.tag)
        if name == "r" and not _is_on(child.find("{*}rPr/{*}vanish")):
            raised = _attribute(child.find("{*}rPr/{*}vertAlign"), "val") == "superscript"
            signs = {"tab": " ", "br": "\n", "cr": "\n", "noBreakHyphen": "-"}
            for each in child:
                part = local(each.tag)
                yield (each.text or "") if part == "t" else signs.get(part, ""), raised
        elif name != "r" and name not in _UNSEEN:
            yield from _runs(child)
            if name == "p":
                yield "\n", False


def _style(cell: Element) -> Style:
    run = next((each for each in cell.iter("{*}r") if each.findtext("{*}t", "").strip()), None)
    bold, italic = (run is not None and _is_on(run.find(f"{{*}}rPr/{{*}}{name}")) for name in "bi")
    left = _attribute(cell.find("{*}p/{*}pPr/{*}ind"), "left", "start", "firstLine")
    fill = _attribute(cell.find("{*}tcPr/{*}shd"), "fill") or ""
    align = _attribute(cell.find("{*}p/{*}pPr/{*}jc"), "val") or ""
    return Style(
        bold,
        italic,
        indent=round(_count(left, 0) / _INDENT),
        align=align if align in ("left", "center", "right") else "",
        fill="" if fill.upper() in ("AUTO", "FFFFFF") else fill,
    )


def _cells(rows: list[tuple[Element, str]], text: Text) -> list[Cell]:
    cells: list[Cell] = []
    above: dict[int, int] = {}  # the cell that each column's vertical merge would go on
    for row, (element, path) in enumerate(rows):
        if element.find("{*}trPr/{*}del") is not None:
            continue
        col = _count(_attribute(element.find("{*}trPr/{*}gridBefore"), "val"), 0)
        reached: dict[int, int] = {}
        for cell, where in _inside(element, path, ("tc",)):
            span = max(1, _count(_attribute(cell.find("{*}tcPr/{*}gridSpan"), "val")))
            down, across = (cell.find(f"{{*}}tcPr/{{*}}{name}Merge") for name in "vh")
            if _continues(down) and col in above:
                at = reached[col] = above[col]
                cells[at] = cells[at]._replace(rows=row - cells[at].row + 1)
            elif _continues(across) and cells and cells[-1].row == row:
                cells[-1] = cells[-1]._replace(cols=cells[-1].cols + span)
            else:
                reached[col] = len(cells)
                shown = text(cell).rstrip().lstrip("\n")
                cells.append(Cell(row, col, shown, None, _style(cell), 1, span, {"xpath": where}))
            col += span
        above = reached
    return cells


def _continues(merge: Element | None) -> bool:
    return merge is not None and _attribute(merge, "val") != "restart"


def _raised_styles(root: Element) -> set[str | None]:
    return {
        _attribute(each.getparent(), "name")
        for each in root.iter("{*}text-properties")
        if (_attribute(each, "text-position") or "0")[0] in "123456789s"
        and not (_attribute(each, "text-position") or "").startswith("sub")
    }


def _empty_hidden_spans(root: Element) -> None:
    hidden = {
        _attribute(each.getparent(), "name")
        for each in root.iter("{*}text-properties")
        if _attribute(each, "display") == "none"
    }
    for span in root.findall(".//{*}span") if hidden else ():
        if _attribute(span, "style-name") in hidden:
            span.text, span[:] = None, []


def _odt_runs(element: Element, raised: set[str | None]) -> Iterator[tuple[str, bool]]:
    name, is_raised = local(element.tag), _attribute(element, "style-name") in raised
    signs = {"s": " " * _count(_attribute(element, "c")), "tab": " ", "line-break": "\n"}
    in_text = name not in ("table-cell", "list", "list-item")
    yield signs.get(name) or (element.text or "") * in_text, is_raised
    for child in element:
        if local(child.tag) not in _ODT_UNSEEN:
            yield from _odt_runs(child, raised)
        yield (child.tail or "") * in_text + "\n" * (local(child.tag) in ("p", "h")), is_raised


def _odt_cells(rows: list[tuple[Element, str]], text: Text, allowance: Allowance) -> Iterator[Cell]:
    for row, (element, path) in enumerate(rows):
        col = 0
        for cell, where in _inside(element, path, ("table-cell", "covered-table-cell")):
            down, across, times = (
                max(1, _count(_attribute(cell, f"number-{name}")))
                for name in ("rows-spanned", "columns-spanned", "columns-repeated")
            )
            if local(cell.tag) == "table-cell" and (shown := text(cell).rstrip()):
                allowance.spend(times - 1, "its repeated columns")
                for at in range(col, col + times):
                    yield Cell(row, at, shown, rows=down, cols=across, place={"xpath": where})
            col += times


def _paragraphs(table: Element, above: bool, text: Text) -> Iterator[tuple[str, Element]]:
    for each in islice(table.itersiblings("{*}*", preceding=above), 8):
        if local(each.tag) in ("tbl", "table"):
            return
        if local(each.tag) in ("p", "h") and (said := squeeze(text(each))):
            yield said, each


def _captions(table: Element, text: Text, paths: XPaths) -> list[Note]:
    """Take the title and unit above a table, and the notes that follow it; not the prose around."""
    notes: list[Note] = []
    for said, each in islice(_paragraphs(table, True, text), 3):
        kind = kind_of_note(said, above=True)
        is_heading = kind is None and len(said) < _TOO_LONG_FOR_HEADING and not said.endswith(".")
        if kind not in ("title", "unit") and not is_heading:
            break
        notes = notes_of(kind or "title", [said], paths[each]) + notes
        if kind == "title":
            break
    else:
        titles = [note for note in notes if note["kind"] == "title"]
        notes = [note for note in notes if note not in titles[:-1]]
    for said, each in _paragraphs(table, False, text):
        kind = kind_of_note(said, above=True)
        if kind in (None, "title"):
            break
        notes += notes_of(kind or "note", [said], paths[each])
    return notes
