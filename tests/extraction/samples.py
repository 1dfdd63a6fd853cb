"""A small document for each extractor."""

import io

from reportlab.pdfgen.canvas import Canvas

SAILINGS = b"""<!DOCTYPE html><html><body><ul>
<li class="sailing"><a href="/skerry">Skerry  Point</a> from <b>4.50</b></li>
<li class="sailing"><a href="/holm">Holm</a> sold out</li>
</ul><table><tr><th>Year</th><th>Passengers</th></tr>
<tr><td>2022</td><td>910</td></tr><tr><td>2023</td><td>1,040</td></tr></table></body></html>"""


def notices():
    file = io.BytesIO()
    canvas = Canvas(file, invariant=True)
    for text in ("Notice 1. The slipway closes at dusk.", "Notice 2. Dogs travel free."):
        canvas.drawString(60, 700, text)
        canvas.showPage()
    canvas.save()
    return file.getvalue()
