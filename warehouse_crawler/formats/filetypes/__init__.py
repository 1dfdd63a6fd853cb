"""Tell pages from data files, by bytes, headers and name together.

Servers mislabel both ways: a CSV comes as ``text/html``, an error page as a workbook. So the bytes
decide what they can, and the name and Content-Type only settle what the bytes leave open.
"""

from warehouse_crawler.formats.filetypes.kind import Kind
from warehouse_crawler.formats.filetypes.names import (
    DEFAULT_TYPES,
    KNOWN_TYPES,
    download_name,
    is_media_name,
    is_media_type,
    type_in_name,
)
from warehouse_crawler.formats.filetypes.sniffing import sniff

__all__ = [
    "DEFAULT_TYPES",
    "KNOWN_TYPES",
    "Kind",
    "download_name",
    "is_media_name",
    "is_media_type",
    "sniff",
    "type_in_name",
]
