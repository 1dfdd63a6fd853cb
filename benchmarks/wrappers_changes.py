"""Change a page's markup as a site might, and leave its tuples as they are."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from copy import deepcopy

from lxml import etree

from warehouse_crawler.core.text import squeeze

Element = etree._Element
Rows = Sequence[Sequence[str]]


def _holders(root: Element, rows: Rows) -> list[Element]:
    """Return the elements whose own text is a value."""
    values = {text for row in rows for text in row if text}
    return [each for each in root.iterfind("body//*") if squeeze(each.text or "") in values]


def _wrap_content(element: Element, tag: str, **attributes: str) -> None:
    inner = etree.Element(tag, attributes)
    inner.text, element.text = element.text, None
    inner.extend(list(element))
    element.append(inner)


def wrapper_elements(root: Element, rows: Rows) -> None:
    for element in [*root.iter("table", "ul", "ol")]:
        outer = etree.Element("div", {"class": "scroller"})
        element.addprevious(outer)
        outer.tail, element.tail = element.tail, None
        outer.append(element)
    for body in root.iter("body"):
        _wrap_content(body, "div", id="app")


def wrapped_cells(root: Element, rows: Rows) -> None:
    for cell in [*root.iter("td", "th", "li")]:
        _wrap_content(cell, "div", **{"class": "inner"})


def _added_column(root: Element, rows: Rows, position: int) -> None:
    for table in root.iter("table"):
        lines = table.xpath("tr | */tr")
        if len(lines) < 2 or table.find(".//table") is not None:
            continue
        if position and table.xpath(".//*[@rowspan > 1]"):
            continue
        widest = max(map(len, lines))
        for number, line in enumerate(lines):
            if len(line) == 1 and line[0].get("colspan", "").isdigit():
                line[0].set("colspan", str(int(line[0].get("colspan")) + 1))
            elif widest > 1 and len(line):
                header = all(cell.tag == "th" for cell in line)
                cell = etree.Element("th" if header else "td")
                cell.text = "Ref." if header or not number else f"R-{number}"
                line.insert(position, cell)


def first_column(root: Element, rows: Rows) -> None:
    _added_column(root, rows, 0)


def second_column(root: Element, rows: Rows) -> None:
    _added_column(root, rows, 1)


def banner(root: Element, rows: Rows) -> None:
    notice = (
        "<div class='notice'><h2>Planned maintenance</h2><p>Closed on <b>12</b> May.</p>"
        "<table><tr><th>Day</th><th>From</th><th>To</th></tr><tr><td>Monday</td><td>8</td>"
        "<td>12</td></tr><tr><td>Friday</td><td>9</td><td>11</td></tr></table></div>"
    )
    for body in root.iter("body"):
        body.insert(0, etree.fromstring(notice))


def title_and_note_rows(root: Element, rows: Rows) -> None:
    for table in [*root.iter("table")]:
        lines = table.xpath("tr | */tr")
        if len(lines) > 1 and (width := max(map(len, lines))) > 1:
            row = "<tr><{0} colspan='{1}'>{2}</{0}></tr>"
            lines[0].addprevious(etree.fromstring(row.format("th", width, "Revised figures")))
            lines[-1].addnext(etree.fromstring(row.format("td", width, "Source: our records")))


def footnotes(root: Element, rows: Rows) -> None:
    for element in _holders(root, rows)[::3]:
        element.insert(0, etree.fromstring("<sup><a href='#note'>[1]</a></sup>"))


def renamed_classes(root: Element, rows: Rows) -> None:
    for element in root.iterfind(".//*[@class]"):
        element.set("class", " ".join(f"x-{name}" for name in element.get("class").split()))


def links(root: Element, rows: Rows) -> None:
    for element in _holders(root, rows)[::2]:
        if element.tag != "a" and not len(element):
            _wrap_content(element, "a", href="/more")


def no_links(root: Element, rows: Rows) -> None:
    for element in _holders(root, rows)[::2]:
        if element.tag == "a":
            element.tag = "unlinked"
    etree.strip_tags(root, "unlinked")


def look_alike_tables(root: Element, rows: Rows) -> None:
    """Copy each table that has headers, under other labels and with other figures."""
    other = str.maketrans("0123456789aeiouAEIOULW", "5678901234ouaeiOUAEIGM")
    for table in [*root.iter("table")]:
        headers = {squeeze("".join(cell.itertext())) for cell in table.iter("th")}
        values = {text for row in rows for text in row}
        if table.find(".//table") is None and sum(len(h) > 2 for h in headers - values) >= 3:
            twin = deepcopy(table)
            for element in twin.iter():
                element.text = element.text and element.text.translate(other)
            table.addnext(twin)


CHANGES: list[Callable[[Element, Rows], None]] = [
    wrapper_elements,
    wrapped_cells,
    first_column,
    second_column,
    banner,
    title_and_note_rows,
    footnotes,
    renamed_classes,
    links,
    no_links,
    look_alike_tables,
]
