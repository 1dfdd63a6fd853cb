"""Tell whether a ``.txt`` or ``.dat`` file is a table."""

from __future__ import annotations

from warehouse_crawler.core.documents import Document
from warehouse_crawler.formats.filetypes.textual import as_text, delimiter_of


def is_delimited(document: Document) -> bool:
    return delimiter_of(as_text(document.read(32_768)) or "") is not None
