"""A small typesetter, which sets each line where a test says."""

import io
import re

import pytest
from reportlab.pdfgen.canvas import Canvas
from warehouse_theorems import Theorems

from warehouse_crawler.extractors import Document, Extracted

FONTS = {"*": "Times-Bold", "_": "Times-Italic", "%": "Times-BoldItalic"}
LEFT, WIDTH, TOP, LEADING, INDENT = 60, 230, 740, 12, 15
PROSE = """\
>We now turn to the general case, which is the~
subject of the rest of this paper, and for which~
we need some more of the theory.
"""


def typeset(script, running_head=None, line_numbers=False, **options):
    """Set *bold*, _italics_ and %both%. An empty line is a small space, and PROSE a paragraph.

    A line may start with > (indented), >> (a display) or ^ (a footnote), and end with ~ (justified)
    or [] (a drawn end mark). COLUMN and PAGE start the next one. SHADE n tints the next n lines,
    and RULE n draws down their right. What follows @ is a note in the margin; # is a drawn box.
    """
    out = io.BytesIO()
    canvas, left, y, count = Canvas(out, pagesize=(612, 792), **options), LEFT, TOP, 0

    def end_page():
        canvas.setFont("Times-Roman", 9)
        if running_head:
            canvas.drawString(LEFT, TOP + 25, running_head)
        canvas.drawString(300, 40, str(canvas.getPageNumber()))
        canvas.showPage()

    for line in script.replace("PROSE\n", PROSE).splitlines():
        if line == "PAGE":
            end_page()
            left, y = LEFT, TOP
        elif line == "COLUMN":
            left, y = 320, TOP
        elif line.startswith("SHADE"):
            height = int(line.split()[1]) * LEADING
            canvas.setFillGray(0.9)
            canvas.rect(left - 4, y + 9 - height, WIDTH + 8, height, stroke=0, fill=1)
            canvas.setFillGray(0)
        elif line.startswith("RULE"):
            canvas.rect(left + WIDTH + 4, y + 9, 0.4, -int(line.split()[1]) * LEADING)
        elif not line:
            y -= LEADING / 2
        else:
            if line_numbers:
                canvas.setFont("Helvetica", 5)
                canvas.drawRightString(left - 10, y, str(count := count + 1))
            set_line(canvas, line, left, y)
            y -= LEADING
    end_page()
    canvas.save()
    return out.getvalue()


def set_line(canvas, line, left, y):
    line, _, note = line.partition("@")
    line, boxed, _ = line.partition("#")
    size = 8 if line.startswith("^") else 10
    indent = 70 if line.startswith(">>") else INDENT * line.startswith(">")
    if size == 8:
        canvas.line(left, y + 9, left + 60, y + 9)
    if line.endswith("[]"):
        canvas.rect(left + WIDTH - 6, y, 6, 6)
    parts = re.findall(
        r"\*.*?\*|_.*?_|%.*?%|[^*_%]+", line.lstrip(">^").removesuffix("[]").rstrip("~")
    )
    runs = [(FONTS.get(part[0], "Times-Roman"), part.strip("*_%")) for part in parts]
    text = canvas.beginText(left + indent, y)
    spare = WIDTH - indent - sum(canvas.stringWidth(words, font, size) for font, words in runs)
    text.setWordSpace(spare / line.count(" ") if line.endswith("~") else 0)
    for font, words in runs:
        text.setFont(font, size)
        text.textOut(words)
    canvas.drawText(text)
    if boxed:
        canvas.rect(left + WIDTH - spare + 5, y, 6, 6)
    if note:
        canvas.setFont("Times-Roman", 6)
        canvas.drawString(left + WIDTH + 12, y, note)


@pytest.fixture
def paper():
    return typeset


@pytest.fixture
def read():
    """Return the tuples of a script, which follows some paragraphs that show the paper's style."""

    def tuples(script, prose=PROSE, **options):
        document = Document(typeset(prose * 3 + "\n" + script, **options), type="pdf")
        return [
            dict(zip(found.relation.fields, row["values"], strict=True))
            for found in Theorems().extract(document)
            if isinstance(found, Extracted)
            for batch in found.batches
            for row in batch.to_pylist()
        ]

    return tuples
