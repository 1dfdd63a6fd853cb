"""Tables and text from PDF files."""

from warehouse_crawler.formats.pdf.files import page_image

__all__ = ["page_image"]
