"""Open a PDF, and draw its pages."""

from __future__ import annotations

import ctypes
import io
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING

import pypdfium2 as pdfium
import pypdfium2.raw as raw

from warehouse_crawler.core.documents import Document
from warehouse_crawler.core.errors import UnreadableError
from warehouse_crawler.core.text import counted

if TYPE_CHECKING:
    from PIL.Image import Image

MAX_PAGES = 5000
MAX_PIXELS = 25_000_000  # in one picture of a page

PDFIUM = threading.RLock()  # the library must never run in two threads at once

_DAMAGED = "the PDF is damaged or was cut short. Fetch it again, or repair it with qpdf."
_REFUSALS = {
    raw.FPDF_ERR_PASSWORD: "the PDF is encrypted, and needs a password. "
    "Save a copy without one (qpdf --decrypt), and add that.",
    raw.FPDF_ERR_SECURITY: "the PDF is encrypted for certain readers only (a certificate or DRM). "
    "Ask its publisher for an open copy.",
}
_LONGEST_TAG = 64  # characters of a language tag


@contextmanager
def opened(document: Document) -> Iterator[pdfium.PdfDocument]:
    with PDFIUM:
        try:
            pdf = pdfium.PdfDocument(document.content)
        except pdfium.PdfiumError as error:
            raise UnreadableError(_REFUSALS.get(error.err_code or 0, _DAMAGED)) from None
    try:
        yield pdf
    finally:
        with PDFIUM:
            pdf.close()


def page_count(pdf: pdfium.PdfDocument) -> int:
    """Return the number of pages, unless they are too many to read."""
    if (count := len(pdf)) > MAX_PAGES:
        raise UnreadableError(
            f"the PDF has {count:,} pages, and the limit is {MAX_PAGES:,}. "
            "Split it (qpdf --split-pages), and add the parts."
        )
    return count


def picture(page: pdfium.PdfPage, scale: float, grey: bool = False) -> Image:
    """Draw a page as it is displayed, at *scale* pixels to the point or as near as fits."""
    width, height = page.get_size()
    scale = min(scale, (MAX_PIXELS / max(width * height, 1)) ** 0.5)
    bitmap = page.render(scale=scale, grayscale=grey)
    try:
        return bitmap.to_pil().copy()
    finally:
        bitmap.close()


def page_image(document: Document, page: int, scale: float = 2) -> tuple[bytes, float, float]:
    """Return a page (from 1) as PNG, with its width and height in points, the unit of boxes."""
    if not scale > 0:
        raise ValueError(f"the scale must be above 0, not {scale}")
    with PDFIUM, opened(document) as pdf:
        if not 1 <= page <= len(pdf):
            raise UnreadableError(f"has no page {page}: the PDF has {counted(len(pdf), 'page')}.")
        try:
            image, (width, height) = picture(pdf[page - 1], scale), pdf[page - 1].get_size()
        except pdfium.PdfiumError:
            raise UnreadableError(f"page {page} is damaged. Fetch the file again.") from None
    png = io.BytesIO()
    image.save(png, "PNG", compress_level=3)
    return png.getvalue(), width, height


def declared_language(pdf: pdfium.PdfDocument) -> str | None:
    """Return the catalogue's ``Lang``, such as ``fr-CA``."""
    buffer = (ctypes.c_ushort * _LONGEST_TAG)()
    pdfium.raw.FPDFCatalog_GetLanguage(pdf, buffer, ctypes.sizeof(buffer))
    return bytes(buffer).decode("utf-16-le", "replace").rstrip("\0") or None
