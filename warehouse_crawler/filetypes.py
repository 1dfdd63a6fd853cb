"""Tell pages from data files, by bytes, headers and name together.

Servers mislabel both ways: a CSV comes as ``text/html``, an error page as a workbook. So the bytes
decide what they can, and the name and Content-Type only settle what the bytes leave open.
"""

from __future__ import annotations

import codecs
import csv
import json
import re
import unicodedata
import zipfile
import zlib
from collections import Counter
from contextlib import suppress
from dataclasses import dataclass
from typing import Literal
from urllib.parse import unquote_to_bytes, urlsplit

from warehouse_crawler.documents import Document, name_in
from warehouse_crawler.errors import UnreadableError
from warehouse_crawler.markup import parse_html


def _words(text: str) -> tuple[str, ...]:
    return tuple(text.split())


DEFAULT_TYPES = _words(
    "csv tsv xls xlsx xlsm xlsb ods pdf json jsonl geojson xml rdf ttl px parquet dta sav "
    "doc docx odt zip gz tgz tar 7z"
)
KNOWN_TYPES = frozenset(DEFAULT_TYPES) | frozenset(
    _words(
        "txt dat tab psv dic ndjson jsonld topojson nt n3 owl sdmx xbrl gml kml kmz gpx gpkg shp "
        "dbf mdb accdb sqlite sas7bdat xpt por zsav rds rdata feather arrow nc h5 ivt xlt xltx "
        "fods rtf ppt pptx pps ppsx odp epub ics bz2 xz zst rar"
    )
)
_MEDIA = frozenset(
    _words(
        "jpg jpeg jfif png gif svg svgz ico webp avif heic bmp tif tiff psd eps ps "
        "mp4 m4v mov avi wmv mkv webm flv mpg mpeg ogv 3gp m3u8 swf "
        "mp3 m4a wav wma ogg oga opus flac aac mid woff woff2 ttf otf eot "
        "js mjs wasm css webmanifest exe msi dmg apk deb rpm jar dll iso"
    )
)
_MEDIA_TYPE = re.compile(
    r"(image|video|audio|font|model)/|multipart/x-mixed-replace|text/(css|event-stream)$"
    r"|(text|application)/(x-)?(java|ecma)script$"
    r"|application/(ogg|wasm|(x-)?font-|x-shockwave-flash|(x-|vnd\.apple\.)mpegurl|dash\+xml"
    r"|vnd\.ms-fontobject|vnd\.android\.package-archive|x-apple-diskimage)"
)
_OOXML = "application/vnd.openxmlformats-officedocument."
_TYPE_OF_HEADER = {
    "text/csv": "csv",
    "text/x-csv": "csv",
    "application/csv": "csv",
    "text/comma-separated-values": "csv",
    "application/vnd.sdmx.data+csv": "csv",
    "text/tab-separated-values": "tsv",
    "application/vnd.ms-excel": "xls",
    "application/msexcel": "xls",
    "application/x-msexcel": "xls",
    "application/excel": "xls",
    _OOXML + "spreadsheetml.sheet": "xlsx",
    _OOXML + "wordprocessingml.document": "docx",
    _OOXML + "presentationml.presentation": "pptx",
    "application/vnd.oasis.opendocument.spreadsheet": "ods",
    "application/vnd.oasis.opendocument.text": "odt",
    "application/msword": "doc",
    "application/pdf": "pdf",
    "application/json": "json",
    "application/geo+json": "geojson",
    "application/x-ndjson": "jsonl",
    "application/xml": "xml",
    "text/xml": "xml",
    "text/turtle": "ttl",
}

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
_SPREADSHEETS = frozenset(_words("xls xlsx xlsm xlsb ods xlt xltx"))
_ZIPPED = frozenset(_words("xlsx xlsm xlsb xltx ods docx odt pptx ppsx odp kmz epub zip"))
_COMPOUND = frozenset(_words("xls xlt doc ppt pps xlsx xlsm xlsb docx pptx"))
_JSON = frozenset(_words("json jsonl ndjson geojson jsonld topojson"))
_XML = frozenset(_words("xml rdf owl sdmx xbrl gml kml gpx fods"))
_PLAIN = frozenset(_words("csv tsv txt dat tab psv dic px ttl nt n3 por ics"))
# Types that we know no signature of: any binary body under such a name is taken at its word.
_UNSIGNED = frozenset(
    _words("dat gpkg shp dbf mdb accdb sqlite sas7bdat xpt rds rdata feather arrow nc h5 ivt")
)

_HEAD = 32_768
_PAGE_START = re.compile(rb"(?:\xef\xbb\xbf)?\s*<(?:!doctype\s+html|html[\s>])", re.IGNORECASE)
_PROLOGUE = re.compile(r"\s+|<\?.*?>|<!--.*?-->|<!doctype[^>\[]*(?:\[.*?\]\s*)?>", re.I | re.S)
_TAG = re.compile(r"<(?:[\w.-]+:)?([^\W\d][\w.-]*)(?=[\s>]|/>)")
_HTML_TAGS = frozenset(
    _words(
        "html head body meta title link base script style noscript frameset iframe div span p a b "
        "i br hr h1 h2 h3 h4 ul ol li table center font form img pre main nav header section"
    )
)
_HTML_INSIDE = re.compile(r"<(?:!doctype\s+html|html|body|a\s[^<>]*href|br\s*/?>|h1>)", re.I)
_NOT_DATA_ROOTS = frozenset(
    _words(
        "error errors fault exception exceptionreport serviceexceptionreport svg rsd oembed "
        "opensearchdescription browserconfig stylesheet"
    )
)
_ERROR_WORDS = re.compile(
    r"\b(error|erreur|fehler|errore|erro|exception|traceback|not found|no such|denied|forbidden"
    r"|unauthori[sz]ed|unavailable|not available|does not exist|expired|sorry|invalid|introuvable"
    r"|nicht gefunden|no encontrad[oa]|too many requests)\b",
    re.IGNORECASE,
)
_ERROR_KEYS = frozenset(_words("error errors message errormessage detail exception fault msg"))


@dataclass(frozen=True)
class Kind:
    """What a document is. A file's type is that of its bytes, whatever its name promised."""

    role: Literal["page", "file", "sitemap", "other"]
    type: str  # "html" for a page; may be empty for "other"
    reason: str  # for "other", a phrase to show to the user


_PAGE = Kind("page", "html", "HTML markup")


def _extension(name: str) -> str:
    _, dot, extension = name.rpartition(".")
    return extension.strip().lower() if dot else ""


def _bare(content_type: str) -> str:
    return content_type.partition(";")[0].strip().lower()


def type_in_name(name: str) -> str | None:
    """Return a file name's extension in lower case, if it is that of a known data type."""
    extension = _extension(name)
    return extension if extension in KNOWN_TYPES else None


def is_media_name(name: str) -> bool:
    """Is this the name of a picture, film, sound, font, script, style sheet or program?"""
    return _extension(name) in _MEDIA


def is_media_type(content_type: str) -> bool:
    """Is this the Content-Type of media, or of a stream that never ends?"""
    return _MEDIA_TYPE.match(_bare(content_type)) is not None


_PARAMETER = re.compile(r"""(?:^|[;\s])(filename[\d*]*)\s*=\s*("(?:\\"|[^"])*"|[^;]*)""", re.I)
_DEVICE = re.compile(r"(con|prn|aux|nul|conin\$|conout\$|(com|lpt)[\d¹²³]) *(\.|$)", re.I)
_LONGEST_NAME = 200  # bytes; leaves room for a suffix under the usual limit of 255


def download_name(url: str, content_disposition: str = "") -> str:
    """Name a download as a browser does. The name is safe in any folder of any system."""
    segment = urlsplit(url).path.rstrip("/").rpartition("/")[2].partition(";jsessionid=")[0]
    offered = _safe_name(_offered_name(content_disposition))
    return offered or _safe_name(_decode_name(unquote_to_bytes(segment))) or "download"


def _offered_name(header: str) -> str:
    """Read ``filename*`` (RFC 8187), or else ``filename`` (RFC 6266)."""
    values = {key.lower(): value.strip() for key, value in _PARAMETER.findall(header)}
    extended = values.get("filename*", "").strip('"').split("'", 2)
    if len(extended) == 3 and extended[2]:
        with suppress(LookupError, ValueError):
            return unquote_to_bytes(extended[2]).decode(extended[0] or "utf-8")
    name = values.get("filename") or (extended[0] if len(extended) == 1 else "")
    if len(name) > 1 and name[0] == name[-1] and name[0] in "\"'":
        name = name[1:-1].replace('\\"', '"')
    try:  # headers are read as Latin-1, but servers send UTF-8, raw or percent-encoded
        raw = name.encode("latin-1")
    except UnicodeError:
        raw = name.encode("utf-8", "replace")
    return _decode_name(unquote_to_bytes(raw))


def _decode_name(raw: bytes) -> str:
    try:
        return raw.decode("utf-8")
    except UnicodeDecodeError:
        return raw.decode("cp1252", "replace")


def _safe_name(name: str) -> str:
    name = unicodedata.normalize("NFC", re.split(r"[/\\]", name)[-1])
    # Control and format characters can hide the true extension, or drive a terminal.
    name = "".join(each for each in name if not unicodedata.category(each).startswith("C"))
    name = re.sub(r'[<>:"|?*]', "_", name)
    if len(name.encode()) > _LONGEST_NAME:
        ending = re.search(r"(\.[A-Za-z\d]{1,8}){0,2}$", name[-18:])
        suffix = ending[0] if ending else ""
        name = name.encode()[: _LONGEST_NAME - len(suffix)].decode("utf-8", "ignore") + suffix
    name = name.strip(". ")
    return "_" + name if _DEVICE.match(name) else name


def sniff(document: Document) -> Kind:
    """Decide what a document is, reading only its head and a container's directory."""
    name = document.name or name_in(document.url)
    header = _bare(document.content_type)
    promised = type_in_name(name) or _TYPE_OF_HEADER.get(header, "")
    head = document.read(_HEAD)
    if not promised and _PAGE_START.match(head):
        return _PAGE
    if kind := _by_signature(document, head, promised):
        return kind
    text = _as_text(head)
    if text is None:
        return _binary(head, promised, header)
    text = text.lstrip("\ufeff \r\n")
    if not text.strip():
        return _PAGE if "html" in header and not promised else Kind("other", "", "an empty body")
    if kind := _markup(document, text.lstrip(), promised, header):
        return kind
    if not promised and (is_media_name(name) or is_media_type(header) or name == "robots.txt"):
        return Kind("other", "", "a script or style sheet")
    return _json(text, promised) or _plain(text, name, promised, header)


def _by_signature(document: Document, head: bytes, promised: str) -> Kind | None:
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
    return _root_tag((_as_text(inner) or "").lstrip("\ufeff"))


def _as_text(head: bytes) -> str | None:
    """Decode well enough to see the syntax; None for binary."""
    if head.startswith((codecs.BOM_UTF32_LE, codecs.BOM_UTF32_BE)):
        return head.decode("utf-32", "replace")
    if head.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)):
        return head.decode("utf-16", "replace")
    sample = head[:2048]
    even, odd = sample[::2].count(0), sample[1::2].count(0)
    if max(even, odd) > len(sample) / 4 and min(even, odd) <= len(sample) / 100:
        return head.decode("utf-16-be" if even > odd else "utf-16-le", "replace")
    sample = sample.rstrip(b"\0\x1a")
    controls = len(re.findall(rb"[\x00-\x08\x0e-\x19\x1c-\x1f]", sample))
    return None if controls > len(sample) / 50 else head.decode("utf-8", "replace")


def _binary(head: bytes, promised: str, header: str) -> Kind:
    old_stata = re.match(rb"[\x66-\x73][\x00-\x02]\x01", head)
    if promised in _UNSIGNED or promised == "tar" or (promised == "dta" and old_stata):
        return Kind("file", promised, "binary, as its name says")
    if "html" in header and _HTML_INSIDE.search(head.decode("latin-1")):
        return _PAGE
    return Kind("other", "", f"not a {promised} file" if promised else "an unknown binary format")


def _root_tag(text: str) -> str:
    position = 0
    while skipped := _PROLOGUE.match(text, position):
        position = skipped.end()
    tag = _TAG.match(text, position)
    return tag[1].lower() if tag else ""


def _markup(document: Document, text: str, promised: str, header: str) -> Kind | None:
    if not text.startswith("<"):
        is_web_archive = text[:13].lower() == "mime-version:" and "multipart/related" in text
        if is_web_archive and promised in ("xls", "doc"):
            return Kind("file", promised, "an Office web archive")
        return None
    root = _root_tag(text)
    declared = text.startswith("<?xml")
    is_xml = declared or (promised in _XML and "html" not in header)
    if (
        root == "html"
        or re.search(r"<!doctype\s+html", text[:1024], re.IGNORECASE)
        or (root in _HTML_TAGS and not is_xml)
    ):
        return _html(document, text, promised, header)
    if root in ("urlset", "sitemapindex"):
        return Kind("sitemap", "xml", "a sitemap")
    if _is_feed(root, text):
        return Kind("other", "feed", "a news feed")
    if root in _NOT_DATA_ROOTS:
        return Kind("other", "xml", f"an XML <{root}> message, not data")
    if root == "workbook" and "office:spreadsheet" in text:
        return Kind("file", "xml" if promised == "xml" else "xls", "an XML spreadsheet")
    if not declared and (not root or "</" not in text or (promised in _PLAIN and _delimiter(text))):
        is_page = "html" in header and not promised
        return _PAGE if is_page else None  # Turtle, or a CSV headed <DATE>,<VALUE>
    if "html" in header and not declared and promised not in _XML and "xmlns" not in text[:1024]:
        return _PAGE
    if promised and promised not in _XML and len(text) < 1024:
        return Kind("other", "xml", f"a short XML message, not a {promised} file")
    return Kind("file", promised if promised in _XML else "rdf" if root == "rdf" else "xml", "XML")


def _is_feed(root: str, text: str) -> bool:
    if root == "feed":  # OData publishes tables as Atom
        return "/ado/2007/08/dataservices" not in text
    return root == "rss" or (root == "rdf" and "purl.org/rss/1.0" in text[:2048])


def _html(document: Document, text: str, promised: str, header: str) -> Kind:
    if promised == "doc" and "schemas-microsoft-com:office:word" in text[:2048]:
        return Kind("file", "doc", "HTML saved by Word")
    is_sheet = promised in _SPREADSHEETS or _TYPE_OF_HEADER.get(header) in _SPREADSHEETS
    if is_sheet and _is_table_export(document):
        return Kind("file", "xls", "an HTML table saved as a workbook")
    return _PAGE


def _is_table_export(document: Document) -> bool:
    """An export is mostly one grid of short cells; an error or preview page has a site round it."""
    head = document.read(16 * _HEAD)
    if re.search(rb"<x:ExcelWorkbook|content=\"?Excel\.Sheet", head, re.IGNORECASE):
        return True
    try:
        root = parse_html(head, document.content_type)
    except UnreadableError:
        return False
    for hidden in list(root.iter("script", "style", "head")):
        hidden.clear()
    grid = [
        ["".join(map(str, cell.itertext())).strip() for cell in row if cell.tag in ("td", "th")]
        for row in root.iter("tr")
        if row.find(".//table") is None
    ]
    rows = [row for row in grid if sum(map(bool, row)) > 1]
    links = [link for link in root.iter("a") if link.get("href")]
    stray_links = sum(next(link.iterancestors("table"), None) is None for link in links)
    numbers = sum(bool(re.fullmatch(r"[-+−]?\d[\d\s.,%]*", cell)) for row in rows for cell in row)
    is_grid = len(rows) >= 5 or (len(rows) >= 2 and numbers >= len(rows) - 1)
    return is_grid and stray_links < 5 and len(links) < sum(map(len, rows)) / 2


def _json(text: str, promised: str) -> Kind | None:
    if not re.match(r'\s*(\{\s*["}]|\[\s*([\[{"\]]|-?\d[\d.]*\s*[,\]]))', text):
        return None
    value = None
    if len(text) < 4096:
        with suppress(ValueError, RecursionError):
            value = json.loads(text)
    if isinstance(value, dict) and _is_json_error(value):
        return Kind("other", "json", "an error message in JSON")
    if promised in _JSON:
        return Kind("file", promised, "JSON")
    if promised and promised != "txt" and value is not None and len(text) < 1024:
        return Kind("other", "json", f"a short JSON message, not a {promised} file")
    if re.match(r"\s*\{.*\}\s*\n\{", text):
        return Kind("file", "jsonl", "a JSON object on each line")
    return Kind("file", "geojson" if '"FeatureCollection"' in text[:200] else "json", "JSON")


def _is_json_error(message: dict[str, object]) -> bool:
    said = {key.lower().replace("_", ""): value for key, value in message.items() if value}
    rest = (value for key, value in said.items() if key not in _ERROR_KEYS)
    holds_data = any(isinstance(value, list | dict) for value in rest)
    return bool(said.keys() & _ERROR_KEYS) and not holds_data


def _plain(text: str, name: str, promised: str, header: str) -> Kind:
    if name == "robots.txt":
        return Kind("other", "txt", "rules for robots")
    if name.lower().startswith("sitemap") and re.match(r"https?://\S+\s*(\n|$)", text):
        return Kind("sitemap", "txt", "a list of URLs")
    if re.match(r'(CHARSET|AXIS-VERSION|CODEPAGE|LANGUAGE|DECIMALS|MATRIX) *= *["\d]', text):
        return Kind("file", "px", "PC-Axis keywords")
    if re.search(r"^(@prefix|PREFIX) [\w.-]*: *<", text[:4096], re.MULTILINE):
        return Kind("file", "n3" if promised == "n3" else "ttl", "Turtle prefixes")
    delimiter = _delimiter(text)
    has_tags = _HTML_INSIDE.search(text)
    if has_tags and (not delimiter or ("html" in header and not promised)):
        return _PAGE  # a script's warnings may come before the markup
    if promised in _PLAIN and (delimiter or not _is_message(text)):
        return Kind("file", promised, "text, as its name or Content-Type says")
    if delimiter and (promised or not _is_message(text)):
        return Kind("file", "tsv" if delimiter == "\t" else "csv", "rows of delimited text")
    if "html" in header and not promised:
        return _PAGE
    return Kind("other", "", f"text, not a {promised} file" if promised else "text with no table")


def _delimiter(text: str) -> str | None:
    """Return the character that splits most lines into the same number of fields."""
    lines = text.replace("\0", "").splitlines()[:200]
    for delimiter in "\t;,|":
        try:
            rows = [row for row in csv.reader(lines, delimiter=delimiter) if row]
        except csv.Error:
            continue
        widths = Counter(len(row) for row in rows if len(row) > 1)
        if not widths:
            continue
        width, count = widths.most_common(1)[0]
        regular = [row for row in rows if len(row) == width]
        # Prose has a space and a word after its commas; code has nothing after its semicolons.
        fields = sum(bool(re.match(r"\S| +[-\d\"]", cell)) for row in regular for cell in row[1:])
        if count >= max(2, len(rows) / 2) and fields >= count / 2:
            return delimiter
    return None


def _is_message(text: str) -> bool:
    """Is this a sentence or two, or an error report, rather than a header or a single column?"""
    lines = [line.strip() for line in text.splitlines() if line.strip()]
    if re.search(r"\t|[,;|]\S", lines[0]):
        return False
    if _ERROR_WORDS.search(lines[0]) and not any(line[0].isdigit() for line in lines[1:]):
        return True
    is_sentence = len(lines[0].split()) > 1 and lines[-1].endswith((".", "!"))
    return (len(lines) == 1 and lines[0].count(",") < 2) or (len(lines) <= 3 and is_sentence)
