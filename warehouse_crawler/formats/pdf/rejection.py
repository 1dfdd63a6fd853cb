"""Tell tables from the other things that stand in columns: charts, lists, contents and prose."""

from __future__ import annotations

import re
from collections import Counter
from itertools import combinations, pairwise
from statistics import median

from warehouse_crawler.formats.pdf.cells import Piece, Printed
from warehouse_crawler.formats.pdf.geometry import FULL_WIDTH, Box, Drawing
from warehouse_crawler.formats.pdf.lines import is_value
from warehouse_crawler.formats.pdf.prose import is_caption, is_figure_caption
from warehouse_crawler.language import ANY
from warehouse_crawler.language.words import plain

_ITEM = re.compile(r"\W{1,3}|\(?(?:\d\d?(?:\.\d+)*|[a-zA-Z]|[ivxIVX]+)[.)]?|\[\w+\]")
_MAX_BARS = 300
_PAGE = re.compile(r"\d{1,4}|[ivxl]+")
_INDEX = r"(?!<notes.title> \d)[\w ]{0,25}<notes.contents>"
_CONTENTS = r"<notes.contents>|^<notes.list_of>|<notes.page>$"
_MOST = 0.7  # of a table's rows or columns: a few are always irregular
_SHORT_CELL = 25  # characters: longer cells with no figures are prose set in columns
_ALIGNED_WITHIN = 1.1  # of the font's size, which allows for an indent or a decimal place
_ALIGNED_SHARE = 0.6  # of a column's cells; headings of sections stand out of line
_DENSE = 0.8  # of its cells filled: tables mostly are, while the labels of a chart leave gaps
_SPARSE = 0.6  # below this, an axis or a figure's caption is enough to call it a chart
_SPARSE_SCAN = 0.5  # the same for a scan, with no other sign
_TOO_SPARSE = 0.4  # below this, words with no frame are scattered labels
_TOO_SPARSE_FRAMED = 0.25  # a frame vouches for more empty cells
_BAR_HEIGHTS = 4  # shaded rows come in a few heights, and bars in more
_EVEN_STEPS = 0.65  # of an axis's steps are equal; a tick may be missed or stray in
_PAGE_NUMBERS = 0.8  # of the last column of a table of contents; headings have none
_RISING = 0.9  # of its page numbers do not fall; annexes may start again

_FEWEST_FIGURES = 3  # in a column, where no caption or rules say that this is a table
_FEW_ROWS = 3  # text without figures or a caption needs more full rows to be a table
_FEWEST_COLUMNS = 3  # with fewer and no frame, text among drawings is a chart's labels
_STAGGER_DOWN = 3  # points by which fills side by side must be offset to be out of line
_STAGGER_ACROSS = 8  # points: the same for fills above one another
_YEARS_AFTER = 1900  # numbers between this and the next are years, which step evenly in tables too
_YEARS_BEFORE = 2100  # later than the years of most projections
_TOO_LONG_FOR_PAGE = 5  # digits: no report has ten thousand pages


def is_table(table: Printed, drawing: Drawing) -> bool:
    """*drawing* is what is drawn in and close around it."""
    columns = _by_column(table)
    full = [count for count in Counter(piece.row for piece in table.pieces).values() if count > 1]
    if len(full) < 2 or not table.body:
        return False
    if _is_chart(table, columns, drawing) or _is_contents(table, columns):
        return False
    named = _is_named(table)
    if table.framed:
        return named or len(full) > 2 or len(columns) > 2 or any(map(_is_numeric, columns))
    if sum(map(_is_aligned, columns)) < _MOST * len(columns):
        return False
    box = table.box
    rules = sum(
        rule.shared(box.left, box.right) > FULL_WIDTH * box.width for rule in drawing.across
    )
    if figures := [len(column) for column in columns[1:] if _is_numeric(column)]:
        return (
            sum(figures) >= 2
            if named or rules > 1
            else max(figures) >= _FEWEST_FIGURES or _is_block(figures, table)
        )
    if len(columns) == 2 and all(_ITEM.fullmatch(piece.text) for piece in columns[0]):
        return named
    if named or rules > 2:
        return len(full) > 2
    short = median(len(piece.text) for piece in table.body) < _SHORT_CELL
    return (
        short and sum(count > 2 for count in full) > _FEW_ROWS and (rules > 0 or _is_headed(table))
    )


def _is_named(table: Printed) -> bool:
    titles = (note["text"] for note in table.notes if note["kind"] == "title")
    return any(is_caption(text) and not is_figure_caption(text) for text in titles)


def _is_block(figures: list[int], table: Printed) -> bool:
    """Whether two rows of figures under a header are enough."""
    return bool(table.depth) and len(figures) > 1 and min(figures) > 1


def is_fragment(table: Printed) -> bool:
    """Whether these could be the last rows of a table that began on the page before."""
    valued = table.framed or any(piece.first and is_value(piece.text) for piece in table.pieces)
    return valued and table.height - table.depth <= 2


def _by_column(table: Printed) -> list[list[Piece]]:
    columns: list[list[Piece]] = [[] for _ in range(len(table.columns))]
    for piece in table.body:
        columns[piece.first].append(piece)
    return columns


def _is_headed(table: Printed) -> bool:
    return all(piece.phrases[0].bold for piece in table.header) and not all(
        piece.phrases[0].bold for piece in table.body
    )


def _is_numeric(column: list[Piece]) -> bool:
    return sum(_is_amount(piece.text) for piece in column) > len(column) / 2


def _is_amount(text: str) -> bool:
    return is_value(text) or sum(map(str.isdigit, text)) > sum(map(str.isalpha, text))


def _is_aligned(column: list[Piece]) -> bool:
    """Whether the cells share an edge or a centre, but for indents and decimals."""
    boxes = [piece.box for piece in column if piece.first == piece.last]
    if len(boxes) < 2:
        return bool(column)
    reach = _ALIGNED_WITHIN * column[0].phrases[0].size
    for xs in ([b.left for b in boxes], [b.right for b in boxes], [b.x for b in boxes]):
        middle = median(xs)
        if sum(abs(x - middle) < reach for x in xs) >= _ALIGNED_SHARE * len(xs):
            return True
    return False


def _is_chart(table: Printed, columns: list[list[Piece]], drawing: Drawing) -> bool:
    size = median(piece.phrases[0].size for piece in table.pieces)
    filled = sum((p.last - p.first + 1) * (p.last_row - p.row + 1) for p in table.pieces)
    density = filled / (table.height * len(columns))
    body = table.box.grown(0, -size)
    art = [box for box in drawing.art if max(box.width, box.height) > 2 * size and body.holds(box)]
    fills = [box for box in drawing.fills if min(box.width, box.height) > size / 2][:_MAX_BARS]
    drawn = bool(art) or _has_bars(fills, table)
    figure = any(is_figure_caption(note["text"]) for note in table.notes)
    axes, numeric = sum(map(_is_axis, columns)), sum(map(_is_numeric, columns))
    if axes and (drawn or figure or axes == numeric or density < _SPARSE):
        return True
    if not axes and density > _TOO_SPARSE and (_is_named(table) or _is_lattice(table, drawing)):
        return False  # whatever is drawn in it is shading, or the icons of its cells
    wordless = all(is_value(piece.text) for piece in table.pieces)
    if density < _DENSE and (
        (fills and wordless) or _are_staggered(fills) or _has_loose_rules(table, drawing)
    ):
        return True
    if (
        table.recognised and density < _SPARSE_SCAN
    ):  # the bars and curves of a picture are not known
        return True
    if drawn:
        return (
            figure
            or density < _DENSE
            or (len(columns) < _FEWEST_COLUMNS and not table.framed)
            or len(art) > table.height
        )
    return density < (_SPARSE if figure else _TOO_SPARSE_FRAMED if table.framed else _TOO_SPARSE)


def _is_lattice(table: Printed, drawing: Drawing) -> bool:
    """Whether rules part the columns and most rows, and the rows have labels, as no plot's do."""
    labels = sum(not piece.first and not is_value(piece.text) for piece in table.body)
    if labels < max(3, _MOST * (table.height - table.depth)):
        return False
    box = table.box
    inner = (rule for rule in drawing.across if box.top < rule.at < box.bottom)
    full = sum(rule.shared(box.left, box.right) > FULL_WIDTH * box.width for rule in inner)
    return table.framed and full >= max(2, _MOST * (table.height - 1))


def _has_loose_rules(table: Printed, drawing: Drawing) -> bool:
    """Whether each column has its rules at heights of its own, as the parts of bars have."""
    heights = Counter[float]()
    for rule in drawing.across if table.framed else ():
        if table.box.top < rule.at < table.box.bottom:
            heights[rule.at] += len(table.columns.covered(rule))
    loose = sum(0 < count < len(table.columns) / 2 for count in heights.values())
    return loose > max(3, 0.6 * len(heights))


def _has_bars(fills: list[Box], table: Printed) -> bool:
    """Whether there are filled boxes of many lengths, with no text on them."""
    words = [phrase for piece in table.pieces for phrase in piece.phrases]
    bare = [box for box in fills if not any(map(box.overlaps, words))]
    widths, heights = {round(b.width) for b in bare}, {round(b.height) for b in bare}
    cuts = [table.columns.span(box) for box in bare]
    return len(heights) > _BAR_HEIGHTS or len(widths) > len(set(cuts)) + 2


def _are_staggered(fills: list[Box]) -> bool:
    """Shaded cells line up. The parts of stacked bars do not."""
    count = 0
    for a, b in combinations(fills, 2):
        across, down = a.shared_width(b), a.shared_height(b)
        count += across < 0 and _STAGGER_DOWN < down < min(a.height, b.height) - _STAGGER_DOWN
        count += down < 0 and _STAGGER_ACROSS < across < min(a.width, b.width) - _STAGGER_ACROSS
    return count > max(2, len(fills) / 3)


def _is_axis(column: list[Piece]) -> bool:
    """Whether numbers fall by equal steps, as down the side of a chart."""
    digits = (re.sub(r"[\s,.%$€£]", "", piece.text).replace("−", "-") for piece in column)
    numbers = [int(text) for text in digits if re.fullmatch(r"-?\d{1,15}", text)]
    steps = Counter(a - b for a, b in pairwise(numbers))
    if len(numbers) < max(4, 0.6 * len(column)) or all(
        _YEARS_AFTER < n < _YEARS_BEFORE for n in numbers
    ):
        return False
    step, count = steps.most_common(1)[0]
    return step > 0 and count >= max(3, _EVEN_STEPS * (len(numbers) - 1))


def _is_contents(table: Printed, columns: list[list[Piece]]) -> bool:
    """Whether titles are followed by page numbers, as in a table of contents or an index."""
    last = [piece.text for piece in columns[-1]]
    if sum(bool(_PAGE.fullmatch(text)) for text in last) < _PAGE_NUMBERS * len(last):
        return False
    around = [piece.text for piece in table.header] + [note["text"] for note in table.notes]
    around = list(map(plain, around))
    led = sum(phrase.led for piece in table.pieces for phrase in piece.phrases) > len(last) / 2
    if led and any(map(ANY.pattern(_INDEX).fullmatch, around)):
        return True
    pages = [int(text) for text in last if text.isdecimal() and len(text) < _TOO_LONG_FOR_PAGE]
    if len(pages) < 2 or sum(a <= b for a, b in pairwise(pages)) < _RISING * (len(pages) - 1):
        return False
    if any(_is_numeric(column) and not _is_numbering(column) for column in columns[1:-1]):
        return False
    headed = any(
        p.last == len(columns) - 1 and not re.fullmatch(r"\d{1,3}", p.text) for p in table.header
    )
    # An index of prices is no index of pages, so that word counts only with rows of dots.
    named = any(
        ANY.pattern(_CONTENTS).search(text) and not ANY.has("units.index", text) for text in around
    )
    return named or not (headed or table.framed)


def _is_numbering(column: list[Piece]) -> bool:
    """Whether a column numbers sections, as 2.1, 2.2, 3.1."""
    found = [
        piece.text.split(".") for piece in column if re.fullmatch(r"\d\d?(\.\d\d?)+", piece.text)
    ]
    numbers = [tuple(map(int, each)) for each in found]
    return len(numbers) > len(column) / 2 and numbers == sorted(set(numbers))
