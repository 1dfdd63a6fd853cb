"""Print small PDFs, and read them back. Positions are in points from the top left."""

import io

import pypdfium2 as pdfium
from PIL import Image
from reportlab.lib.utils import ImageReader
from reportlab.pdfgen.canvas import Canvas

from warehouse_crawler.core import unfold
from warehouse_crawler.core.documents import Document
from warehouse_crawler.core.relations import Extracted, Problem
from warehouse_crawler.tables import extract, find_tables

WIDTH, HEIGHT = 595, 842
FERRIES = [
    ["Port", "2022", "2023", "2024"],
    ["Old Quay", "12 358", "13 020", "9 871"],
    ["Lantern Rock", "804", "1 115", "1 302"],
    ["Port Avel", "45 006", "47 913", "51 240"],
    ["North Sound", "77", "96", "8"],
]
PROSE = (
    "The ferries carried more people in 2024 than in any year since the count began, and the "
    "harbour board puts most of the rise down to the new timetable, which added 14 sailings a "
    "week in summer and kept the late boat running until the end of October. "
)


class Printer:
    def __init__(self, size=(WIDTH, HEIGHT), **options):
        self._file = io.BytesIO()
        self.canvas = Canvas(self._file, size, invariant=True, **options)
        self.height = size[1]

    def text(self, x, y, text, align="left", font="Helvetica", size=10):
        canvas = self.canvas
        canvas.setFont(font, size)
        draw = {"left": canvas.drawString, "right": canvas.drawRightString}
        draw.get(align, canvas.drawCentredString)(x, self.height - y, text)

    def bold(self, x, y, text, align="left"):
        self.text(x, y, text, align, "Helvetica-Bold")

    def line(self, x, y, x2, y2):
        self.canvas.line(x, self.height - y, x2, self.height - y2)

    def fill(self, x, y, width, height, grey=0.0):
        self.canvas.setFillGray(grey)
        self.canvas.rect(x, self.height - y - height, width, height, stroke=0, fill=1)
        self.canvas.setFillGray(0)

    def prose(self, x, y, width, lines):
        words = (PROSE * 20).split()
        for at in range(lines):
            line = words.pop(0)
            while self.canvas.stringWidth(f"{line} {words[0]}", "Helvetica", 10) < width:
                line += " " + words.pop(0)
            self.text(x, y + 12 * at, line)

    def table(self, rows, x=60, y=120, stub=110, step=60, rules="", pitch=16):
        """*y* is the first baseline. *rules* is "", "open" (three of them), "rows" or "grid"."""
        for at, row in enumerate(rows):
            self.text(x, y + at * pitch, row[0])
            for col, text in enumerate(row[1:], 1):
                self.text(x + stub + col * step, y + at * pitch, text, "right")
        xs = [x - 4, *(x + stub + col * step + 4 for col in range(len(rows[0])))]
        ys = [y - pitch + 4 + at * pitch for at in range(len(rows) + 1)]
        for at in {"": [], "open": [*ys[:2], ys[-1]]}.get(rules, ys):
            self.line(xs[0], at, xs[-1], at)
        for at in xs if rules == "grid" else ():
            self.line(at, ys[0], at, ys[-1])
        return self

    def image(self, image, x=0, y=0, width=WIDTH, height=HEIGHT):
        self.canvas.drawImage(ImageReader(image), x, self.height - y - height, width, height)
        return self

    def new_page(self):
        self.canvas.showPage()

    def document(self):
        self.canvas.save()
        return Document(self._file.getvalue(), name="ferries.pdf")


def photograph(document, tilt=0.0):
    image = pdfium.PdfDocument(document.content)[0].render(scale=2.5, grayscale=True).to_pil()
    return image.rotate(tilt, Image.Resampling.BICUBIC, fillcolor=255, expand=abs(tilt) > 45)


def tables(document):
    return [
        each for each in find_tables(document, "pdf", cells=True) if not isinstance(each, Problem)
    ]


def grids(document):
    """Return each table as rows of texts; a cell that spans is in each place that it takes."""
    found = []
    for table in tables(document):
        cells = table["cells"]
        rows = {cell["row"]: [""] * (1 + max(c["col_end"] for c in cells)) for cell in cells}
        for cell in cells:
            for row in rows.keys() & range(cell["row"], cell["row_end"] + 1):
                for col in range(cell["col"], cell["col_end"] + 1):
                    rows[row][col] = cell["text"]
        found.append(list(rows.values()))
    return found


def figures(document):
    origin = unfold.Origin("0" * 16, "file:///ferries.pdf", "0" * 64, "2025-01-01", "t", None, 0)
    return [
        figure
        for each in extract(document, "pdf")
        if isinstance(each, Extracted)
        for figure in unfold.figures(origin, each.relation, each.batches)
    ]


def figure(found, *labels):
    (only,) = [each for each in found if set(labels) <= set(each["labels"])]
    return only


def problems(document):
    return [each for each in extract(document, "pdf") if isinstance(each, Problem)]
