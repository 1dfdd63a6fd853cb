"""What a file name or a Content-Type says, and the name to save a download under."""

from __future__ import annotations

import re
import unicodedata
from urllib.parse import unquote_to_bytes, urlsplit

from warehouse_crawler.core.encoding import decode_name

_EXTENDED_PARTS = 3  # of filename*: the character set, the language and the name


def words(text: str) -> tuple[str, ...]:
    return tuple(text.split())


DEFAULT_TYPES = words(
    "csv tsv xls xlsx xlsm xlsb ods pdf json jsonl geojson xml rdf ttl px parquet dta sav "
    "doc docx odt zip gz tgz tar 7z"
)
KNOWN_TYPES = frozenset(DEFAULT_TYPES) | frozenset(
    words(
        "txt dat tab psv dic ndjson jsonld topojson nt n3 owl sdmx xbrl gml kml kmz gpx gpkg shp "
        "dbf mdb accdb sqlite sas7bdat xpt por zsav rds rdata feather arrow nc h5 ivt xlt xltx "
        "fods rtf ppt pptx pps ppsx odp epub ics bz2 xz zst rar"
    )
)
_MEDIA = frozenset(
    words(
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
TYPE_OF_HEADER = {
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


def _extension(name: str) -> str:
    _, dot, extension = name.rpartition(".")
    return extension.strip().lower() if dot else ""


def bare_type(content_type: str) -> str:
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
    return _MEDIA_TYPE.match(bare_type(content_type)) is not None


_PARAMETER = re.compile(r"""(?:^|[;\s])(filename[\d*]*)\s*=\s*("(?:\\"|[^"])*"|[^;]*)""", re.I)
_DEVICE = re.compile(r"(con|prn|aux|nul|conin\$|conout\$|(com|lpt)[\d¹²³]) *(\.|$)", re.I)
_LONGEST_NAME = 200  # bytes; leaves room for a suffix under the usual limit of 255


def download_name(url: str, content_disposition: str = "") -> str:
    """Name a download as a browser does. The name is safe in any folder of any system."""
    segment = urlsplit(url).path.rstrip("/").rpartition("/")[2].partition(";jsessionid=")[0]
    offered = _safe_name(_offered_name(content_disposition))
    return offered or _safe_name(decode_name(unquote_to_bytes(segment))) or "download"


def _offered_name(header: str) -> str:
    """Read ``filename*`` (RFC 8187), or else ``filename`` (RFC 6266)."""
    values = {key.lower(): value.strip() for key, value in _PARAMETER.findall(header)}
    extended = values.get("filename*", "").strip('"').split("'", 2)
    if len(extended) == _EXTENDED_PARTS and extended[2]:
        return decode_name(unquote_to_bytes(extended[2]), extended[0])
    name = values.get("filename") or (extended[0] if len(extended) == 1 else "")
    if len(name) > 1 and name[0] == name[-1] and name[0] in "\"'":
        name = name[1:-1].replace('\\"', '"')
    try:  # headers are read as Latin-1, but servers send UTF-8, raw or percent-encoded
        raw = name.encode("latin-1")
    except UnicodeError:
        raw = name.encode("utf-8", "replace")
    return decode_name(unquote_to_bytes(raw))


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
