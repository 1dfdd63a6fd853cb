"""The public import path of :class:`Document`."""

from warehouse_crawler.core.documents import Document

__all__ = ["Document"]
