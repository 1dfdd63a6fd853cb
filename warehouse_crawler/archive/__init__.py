"""The archive: writing and reading WARC files, and replaying saved sites."""

from warehouse_crawler.archive.decoding import CutShortError, TooLargeError, decode_body
from warehouse_crawler.archive.mirrors import open_mirror
from warehouse_crawler.archive.reading import Record, copy_body, read_original, scan
from warehouse_crawler.archive.responses import Location, Mirror, Original, Response
from warehouse_crawler.archive.warc_mirror import IndexedMirror
from warehouse_crawler.archive.writing import WarcWriter

__all__ = [
    "CutShortError",
    "IndexedMirror",
    "Location",
    "Mirror",
    "Original",
    "Record",
    "Response",
    "TooLargeError",
    "WarcWriter",
    "copy_body",
    "decode_body",
    "open_mirror",
    "read_original",
    "scan",
]
