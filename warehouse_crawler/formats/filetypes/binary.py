"""Recognise binary formats by their signatures.

*promised* is the type that the name, or else the Content-Type, announces.
"""

from __future__ import annotations

import re
import zipfile
import zlib

from warehouse_crawler.core.documents import Document
from warehouse_crawler.formats.filetypes.kind import PAGE, Kind
from warehouse_crawler.formats.filetypes.names import words
from warehouse_crawler.formats.filetypes.textual import HTML_INSIDE, as_text, root_tag

_SIGNATURES = {
    b"7z\xbc\xaf\x27\x1c": "7z",
    b"Rar!\x1a\x07": "rar",
    b"\xfd7zXZ\x00": "xz",
    b"\x28\xb5\x2f\xfd": "zst",
    b"PAR1\x15": "parquet",
    b"$FL2": "sav",
    b"$FL3": "sav",
    b"<stata_dta>": "dta",
    # Excel 2 to 5, as a bare stream of records.
    b"\x09\x00\x04\x00": "xls",
    b"\x09\x02\x06\x00": "xls",
    b"\x09\x04\x06\x00": "xls",
    b"\x09\x08\x08\x00": "xls",
    b"\x09\x08\x10\x00": "xls",
}
_ZIPPED = frozenset(words("xlsx xlsm xlsb xltx ods docx odt pptx ppsx odp kmz epub zip"))
# The usual name of each main part, and the content type by which it is known under another.
_MAIN_PARTS = {
    "xl/workbook.bin": re.compile(rb"ms-excel\.sheet\.binary\.macroEnabled\.main"),
    "xl/workbook.xml": re.compile(rb"(?:spreadsheetml\.\w+|sheet\.macroEnabled)\.main\+xml"),
    "word/document.xml": re.compile(rb"wordprocessingml\.\w+\.main\+xml"),
}
_LISTED_WITHIN = 1 << 20  # bytes of the list of content types
_COMPOUND = frozenset(words("xls xlt doc ppt pps xlsx xlsm xlsb docx pptx"))
# Types that we know no signature of: any binary body under such a name is taken at its word.
_UNSIGNED = frozenset(
    words("dat gpkg shp dbf mdb accdb sqlite sas7bdat xpt rds rdata feather arrow nc h5 ivt")
)


def by_signature(document: Document, head: bytes, promised: str) -> Kind | None:
    found = next((each for mark, each in _SIGNATURES.items() if head.startswith(mark)), "")
    if head.startswith((b"PK\x03\x04", b"PK\x05\x06", b"PK\x07\x08")):
        found = _zip_type(document, promised)
    elif head.startswith(b"\xd0\xcf\x11\xe0\xa1\xb1\x1a\xe1"):
        found = _compound_type(document, head, promised)
    elif head.startswith(b"\x1f\x8b"):
        root = _gzipped_root(head)
        if root in ("urlset", "sitemapindex"):
            return Kind("sitemap", "xml", "a gzipped sitemap")
        if root == "html" and promised not in ("gz", "tgz"):
            return Kind("other", "html", "a gzipped page that was not declared as such")
        found = promised if promised in ("tgz", "rds", "rdata") else "gz"
    elif head.startswith(b"%PDF-") or (promised == "pdf" and _has_late_pdf_mark(head)):
        found = "pdf"
    elif head.startswith(b"{\\rtf"):
        found = "doc" if promised == "doc" else "rtf"
    elif re.match(rb"BZh\d1AY&SY", head):
        found = "bz2"
    elif head[257:263] in (b"ustar\0", b"ustar "):
        found = "tar"
    elif promised == "parquet" and head.startswith((b"PAR1", b"PARE")):
        found = promised
    return Kind("file", found, f"the signature of {found}") if found else None


def _has_late_pdf_mark(head: bytes) -> bool:
    """Readers accept a PDF after up to 1 kB of rubbish, such as a script's warnings."""
    return re.search(rb"%PDF-\d\.\d *[\r\n]", head[:1034]) is not None


def _zip_type(document: Document, promised: str) -> str:
    try:
        with document.open() as stream, zipfile.ZipFile(stream) as archive:
            names = {name.lower().replace("\\", "/") for name in archive.namelist()}
            declared = b""
            if "mimetype" in names:
                with archive.open("mimetype") as member:
                    declared = member.read(100)
            elif "[content_types].xml" in names and names.isdisjoint(_MAIN_PARTS):
                with archive.open("[Content_Types].xml") as member:
                    listed = member.read(_LISTED_WITHIN)
                names.update(usual for usual, mark in _MAIN_PARTS.items() if mark.search(listed))
    except Exception:  # a damaged zip fails in a dozen ways, and is still a file
        return promised if promised in _ZIPPED else "xlsx" if promised == "xls" else "zip"
    if "xl/workbook.bin" in names:
        return "xlsb"
    if "xl/workbook.xml" in names:
        return promised if promised in ("xlsm", "xltx") else "xlsx"
    if "word/document.xml" in names:
        return "docx"
    if "ppt/presentation.xml" in names:
        return "ppsx" if promised == "ppsx" else "pptx"
    marks = {b".spreadsheet": "ods", b".text": "odt", b".presentation": "odp", b"epub": "epub"}
    found = next((each for mark, each in marks.items() if mark in declared), "")
    return found or (promised if promised in _ZIPPED else "zip")


def _compound_type(document: Document, head: bytes, promised: str) -> str:
    """Tell the old Office formats apart by the names of their streams."""
    sector = 4096 if head[30:31] == b"\x0c" else 512
    with document.open() as stream:
        stream.seek(min((int.from_bytes(head[48:52], "little") + 1) * sector, document.size))
        directory = stream.read(4096)
    streams = {
        directory[at : at + 64].decode("utf-16-le", "replace").partition("\0")[0].lower()
        for at in range(0, len(directory), 128)
    }
    if "encryptedpackage" in streams:  # an OOXML file with a password
        return promised if promised in _COMPOUND else "xlsx"
    marks = {"worddocument": "doc", "powerpoint document": "ppt", "workbook": "xls", "book": "xls"}
    found = [each for mark, each in marks.items() if mark in streams]
    # One document may embed another, so the name goes first among those found.
    if promised in found or (not found and promised in _COMPOUND):
        return promised
    return found[0] if found else "xls"


def _gzipped_root(head: bytes) -> str:
    try:
        inner = zlib.decompressobj(31).decompress(head, 4096)
    except zlib.error:
        return ""
    return root_tag((as_text(inner) or "").lstrip("\ufeff"))


def unsigned_binary(head: bytes, promised: str, header: str) -> Kind:
    old_stata = re.match(rb"[\x66-\x73][\x00-\x02]\x01", head)
    if promised in _UNSIGNED or promised == "tar" or (promised == "dta" and old_stata):
        return Kind("file", promised, "binary, as its name says")
    if "html" in header and HTML_INSIDE.search(head.decode("latin-1")):
        return PAGE
    return Kind("other", "", f"not a {promised} file" if promised else "an unknown binary format")
