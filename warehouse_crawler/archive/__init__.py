"""The archive: writing and reading WARC files, and replaying saved sites."""

from typing import TYPE_CHECKING

from warehouse_crawler.core.lazy import on_first_use

if TYPE_CHECKING:
    from warehouse_crawler.archive.decoding import CutShortError, TooLargeError, decode_body
    from warehouse_crawler.archive.mirrors import open_mirror
    from warehouse_crawler.archive.reading import Record, copy_body, read_original, scan
    from warehouse_crawler.archive.responses import Location, Mirror, Original, Response
    from warehouse_crawler.archive.warc_mirror import IndexedMirror
    from warehouse_crawler.archive.writing import WarcWriter
else:
    __getattr__ = on_first_use(
        __name__,
        decoding="CutShortError TooLargeError decode_body",
        mirrors="open_mirror",
        reading="Record copy_body read_original scan",
        responses="Location Mirror Original Response",
        warc_mirror="IndexedMirror",
        writing="WarcWriter",
    )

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
