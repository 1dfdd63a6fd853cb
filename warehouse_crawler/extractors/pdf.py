"""A PDF's lines with their fonts and boxes, for extractors of prose. See docs/extractors.md."""

from warehouse_crawler.formats.pdf.geometry import Box
from warehouse_crawler.formats.pdf.typeset import Line, Page, Span, read_pages

__all__ = ["Box", "Line", "Page", "Span", "read_pages"]
