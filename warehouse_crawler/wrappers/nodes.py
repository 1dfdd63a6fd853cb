"""The nodes of a document, and the grid that places those in a table, with spans expanded."""

from __future__ import annotations

from dataclasses import dataclass, field
from functools import cached_property
from itertools import accumulate

from lxml import etree

MAX_SPAN = 200  # rows or columns that one cell is taken to cover
LABEL_LENGTH = 80  # characters of a text that its features depend on

STUB_COLUMNS = 3  # searched for a row's label, which may follow a code or a number
MOST_HEADER_ROWS = 4  # a table made of <th> alone would otherwise be all header
SPAN_DIGITS = 6  # read of a colspan or rowspan, since a huge number is slow to convert
ROW_DEPTH = 5  # elements that may stand between a row and its table in sloppy markup


class Node:
    """An element, or an attribute (its tag starts with ``@``), and its stretch of the text."""

    __slots__ = (
        "block",
        "cell",
        "children",
        "depth",
        "element",
        "end",
        "parent",
        "position",
        "start",
        "tag",
    )

    def __init__(self, tag: str, element: etree._Element, parent: Node | None, inline: bool):
        self.tag, self.element, self.parent = tag, element, parent
        self.children: list[Node] = []
        self.start = self.end = -1
        self.cell: Cell | None = None  # the innermost table cell around it
        self.depth = self.position = 0
        self.block: Node = self
        if parent:
            self.depth, self.position = parent.depth + 1, len(parent.children)
            parent.children.append(self)
            if inline:
                self.block = parent.block


@dataclass(eq=False, slots=True)
class Cell:
    """A table cell, with the rows and columns that it covers."""

    node: Node
    table: Table
    text: str  # cut to LABEL_LENGTH
    row: int
    column: int
    row_end: int  # past its last row
    column_end: int

    @property
    def is_merged(self) -> bool:
        return self.row_end - self.row > 1 or self.column_end - self.column > 1

    def shares_row(self, other: Cell) -> bool:
        return self.table is other.table and self.row < other.row_end and other.row < self.row_end

    def shares_column(self, other: Cell) -> bool:
        return (
            self.table is other.table
            and self.column < other.column_end
            and other.column < self.column_end
        )


@dataclass(eq=False)
class Table:
    """The grid of a table's cells, with the header of each column and the label of each row."""

    node: Node
    rows: list[list[Cell]] = field(default_factory=list)  # the cells that start in each row
    carried: list[list[Cell]] = field(default_factory=list)  # those that reach it from above
    width: int = 0
    _row_node: Node | None = None  # the element of the last row
    _next_column: int = 0

    def add(self, node: Node, row_node: Node, text: str) -> Cell:
        if row_node is not self._row_node:
            self._start_row(row_node)
        column = self._next_column
        for above in self.carried[-1]:
            if above.column <= column < above.column_end:
                column = above.column_end
        row = len(self.rows) - 1
        wide = high = 1
        if node.element.keys():
            wide, high = _extent(node, "colspan"), _extent(node, "rowspan")
        self._next_column = column + wide
        cell = Cell(node, self, text, row, column, row + high, column + wide)
        self.rows[-1].append(cell)
        if text and column >= self.width:
            self.width = column + 1
        return cell

    def _start_row(self, row_node: Node) -> None:
        above = [*self.carried[-1], *self.rows[-1]] if self.rows else []
        row = len(self.rows)
        reaching = [cell for cell in above if cell.row_end > row]
        self.carried.append(sorted(reaching, key=lambda cell: cell.column) if reaching else [])
        self.rows.append([])
        self._row_node, self._next_column = row_node, 0

    def row_label(self, row: int) -> str:
        """Return the text of a row's own header, or else its first."""
        cells = self.rows[row]
        if self.carried[row]:
            cells = sorted([*self.carried[row], *cells], key=lambda cell: cell.column)
        first = ""
        for cell in cells[:STUB_COLUMNS]:
            if cell.text and cell.node.tag == "th":
                return cell.text
            first = first or cell.text
        return first

    @cached_property
    def labels(self) -> tuple[str, ...]:
        """The first header's text over each column."""
        header = next(filter(None, self.headers), {})
        return tuple(header[column][-1] for column in sorted(header))

    def is_banner(self, row: int) -> bool:
        """Whether a row is one text across the table, as a title or a section's heading is."""
        cells = self.rows[row]
        wide = len(cells) == 1 and cells[0].column_end - cells[0].column > 1
        return wide and not self.carried[row]

    @cached_property
    def headers(self) -> list[dict[int, tuple[str, ...]]]:
        """For each row, the labels of each column. Rows under one header share one mapping."""
        current: dict[int, tuple[str, ...]] = {}
        found, in_header = [], False
        for row, cells in enumerate(self.rows):
            filled = [cell for cell in cells if cell.text]
            if not self.is_banner(row):
                marked = bool(filled) and all(map(_is_header, filled))
                several = len(filled) > 1
                if (several and not current) or (marked and (several or in_header)):
                    current = _with_labels(current if in_header else {}, filled)
                    in_header = max(map(len, current.values())) < MOST_HEADER_ROWS
                else:
                    in_header = False
            found.append(current)
        return found

    def is_header(self, row: int) -> bool:
        return not row or self.headers[row] is not self.headers[row - 1]

    @cached_property
    def has_header(self) -> bool:
        """Whether the markup has a header. If not, the first row stands in, and may be data."""
        first = next((row for row, labels in enumerate(self.headers) if labels), 0)
        return any(map(_is_header, self.rows[first][1:]))

    @cached_property
    def ranks(self) -> list[int]:
        """For each row, and for the end, the number of rows above that are not banners."""
        return [0, *accumulate(not self.is_banner(row) for row in range(len(self.rows)))]

    @cached_property
    def banners(self) -> list[str]:
        """For each row, the text of the last banner above it."""
        found, last = [], ""
        for row, cells in enumerate(self.rows):
            found.append(last)
            if self.is_banner(row):
                last = cells[0].text
        return found


def _with_labels(
    labels: dict[int, tuple[str, ...]], cells: list[Cell]
) -> dict[int, tuple[str, ...]]:
    labels = dict(labels)
    for cell in cells:
        for column in range(cell.column, cell.column_end):
            labels[column] = (*labels.get(column, ()), cell.text)
    return labels


def _is_header(cell: Cell) -> bool:
    row = cell.node.parent
    return cell.node.tag == "th" or bool(row and row.parent and row.parent.tag == "thead")


def _extent(node: Node, attribute: str) -> int:
    written = node.element.get(attribute)
    if written is None:
        return 1
    digits = written.strip(" ;\"'")[:SPAN_DIGITS]
    return min(max(int(digits), 1), MAX_SPAN) if digits.isdecimal() else 1


def lay_out(nodes: list[Node], text: str) -> None:
    """Set the ``cell`` of each node; *nodes* are in document order."""
    tables: dict[Node, Table] = {}
    row_node = None
    for node in nodes:
        parent = node.parent
        if parent is None:
            continue
        if node.tag != "td" and node.tag != "th":
            node.cell = parent.cell
            continue
        if parent is not row_node:
            row_node, table_node = parent, _table_of(parent)
            table = tables[table_node] = tables.get(table_node) or Table(table_node)
        start, end = node.start, node.end
        label = text[start : end if end - start < LABEL_LENGTH else start + LABEL_LENGTH]
        node.cell = table.add(node, parent, label)


def _table_of(row: Node) -> Node:
    """Return the table of a row, or what stands in for one."""
    table_node = row
    while (
        table_node.tag != "table" and table_node.parent and table_node.depth > row.depth - ROW_DEPTH
    ):
        table_node = table_node.parent
    return table_node if table_node.tag == "table" else row.parent or row
