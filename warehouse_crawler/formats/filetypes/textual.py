"""Recognise pages, data and error messages among texts.

*promised* is the type that the name, or else the Content-Type (*header*), announces.
"""

from __future__ import annotations

import csv
import json
import re
from collections import Counter
from contextlib import suppress

from warehouse_crawler.core.documents import Document
from warehouse_crawler.core.encoding import encoding_of
from warehouse_crawler.core.errors import UnreadableError
from warehouse_crawler.core.markup import parse_html
from warehouse_crawler.formats.filetypes.kind import PAGE, Kind
from warehouse_crawler.formats.filetypes.names import TYPE_OF_HEADER, words
from warehouse_crawler.language import ANY
from warehouse_crawler.language.words import plain

_SPREADSHEETS = frozenset(words("xls xlsx xlsm xlsb ods xlt xltx"))
_JSON = frozenset(words("json jsonl ndjson geojson jsonld topojson"))
_XML = frozenset(words("xml rdf owl sdmx xbrl gml kml gpx fods"))
_PLAIN = frozenset(words("csv tsv txt dat tab psv dic px ttl nt n3 por ics"))
_EXPORT_HEAD = 1 << 19
_SAMPLE = 2048  # bytes or characters, enough to tell text from binary
_CONTROL = re.compile(r"[\x00-\x08\x0e-\x19\x1c-\x1f]")
_MAX_CONTROLS = 1 / 50  # of the characters of a text; random bytes have one in ten
_PROLOGUE = re.compile(r"\s+|<\?.*?>|<!--.*?-->|<!doctype[^>\[]*(?:\[.*?\]\s*)?>", re.I | re.S)
_TAG = re.compile(r"<(?:[\w.-]+:)?([^\W\d][\w.-]*)(?=[\s>]|/>)")
_HTML_TAGS = frozenset(
    words(
        "html head body meta title link base script style noscript frameset iframe div span p a b "
        "i br hr h1 h2 h3 h4 ul ol li table center font form img pre main nav header section"
    )
)
HTML_INSIDE = re.compile(r"<(?:!doctype\s+html|html|body|a\s[^<>]*href|br\s*/?>|h1>)", re.I)
_NOT_DATA_ROOTS = frozenset(
    words(
        "error errors fault exception exceptionreport serviceexceptionreport svg rsd oembed "
        "opensearchdescription browserconfig stylesheet"
    )
)
_ERROR_KEYS = frozenset(words("error errors message errormessage detail exception fault msg"))
_SHORT_MESSAGE = 1024  # characters: an answer this short, in the wrong syntax, is an error
_LONGEST_ERROR = 4096  # characters of JSON; a longer text is not parsed to look for an error
_JUDGED_LINES = 200  # enough to get past titles and notes
_SITE_LINKS = 5  # as many links outside its tables show a site's menu around them
_GRID_ROWS = 5  # so many rows make a grid even without numbers
_MESSAGE_LINES = 3  # a message has no more; a longer text may be a single column


def as_text(head: bytes) -> str | None:
    """Return the start of a file as text, or None if it is binary."""
    text = head.decode(encoding_of(head[:_SAMPLE]), "replace")
    sample = text[:_SAMPLE].rstrip("\0\x1a")  # old programs pad a file with these
    return None if len(_CONTROL.findall(sample)) > len(sample) * _MAX_CONTROLS else text


def root_tag(text: str) -> str:
    position = 0
    while skipped := _PROLOGUE.match(text, position):
        position = skipped.end()
    tag = _TAG.match(text, position)
    return tag[1].lower() if tag else ""


def markup_kind(document: Document, text: str, promised: str, header: str) -> Kind | None:
    if not text.startswith("<"):
        is_web_archive = text[:13].lower() == "mime-version:" and "multipart/related" in text
        if is_web_archive and promised in ("xls", "doc"):
            return Kind("file", promised, "an Office web archive")
        return None
    root = root_tag(text)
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
    if not declared and (
        not root or "</" not in text or (promised in _PLAIN and delimiter_of(text))
    ):
        is_page = "html" in header and not promised
        return PAGE if is_page else None  # Turtle, or a CSV headed <DATE>,<VALUE>
    if "html" in header and not declared and promised not in _XML and "xmlns" not in text[:1024]:
        return PAGE
    if promised and promised not in _XML and len(text) < _SHORT_MESSAGE:
        return Kind("other", "xml", f"a short XML message, not a {promised} file")
    return Kind("file", promised if promised in _XML else "rdf" if root == "rdf" else "xml", "XML")


def _is_feed(root: str, text: str) -> bool:
    if root == "feed":  # OData publishes tables as Atom
        return "/ado/2007/08/dataservices" not in text
    return root == "rss" or (root == "rdf" and "purl.org/rss/1.0" in text[:2048])


def _html(document: Document, text: str, promised: str, header: str) -> Kind:
    if promised == "doc" and "schemas-microsoft-com:office:word" in text[:2048]:
        return Kind("file", "doc", "HTML saved by Word")
    is_sheet = promised in _SPREADSHEETS or TYPE_OF_HEADER.get(header) in _SPREADSHEETS
    if is_sheet and _is_table_export(document):
        return Kind("file", "xls", "an HTML table saved as a workbook")
    return PAGE


def _is_table_export(document: Document) -> bool:
    """An export is mostly one grid of short cells; an error or preview page has a site round it."""
    head = document.read(_EXPORT_HEAD)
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
    is_grid = len(rows) >= _GRID_ROWS or (len(rows) >= 2 and numbers >= len(rows) - 1)
    return is_grid and stray_links < _SITE_LINKS and len(links) < sum(map(len, rows)) / 2


def json_kind(text: str, promised: str) -> Kind | None:
    if not re.match(r'\s*(\{\s*["}]|\[\s*([\[{"\]]|-?\d[\d.]*\s*[,\]]))', text):
        return None
    value = None
    if len(text) < _LONGEST_ERROR:
        with suppress(ValueError, RecursionError):
            value = json.loads(text)
    if isinstance(value, dict) and _is_json_error(value):
        return Kind("other", "json", "an error message in JSON")
    if promised in _JSON:
        return Kind("file", promised, "JSON")
    if promised and promised != "txt" and value is not None and len(text) < _SHORT_MESSAGE:
        return Kind("other", "json", f"a short JSON message, not a {promised} file")
    if re.match(r"\s*\{.*\}\s*\n\{", text):
        return Kind("file", "jsonl", "a JSON object on each line")
    return Kind("file", "geojson" if '"FeatureCollection"' in text[:200] else "json", "JSON")


def _is_json_error(message: dict[str, object]) -> bool:
    said = {key.lower().replace("_", ""): value for key, value in message.items() if value}
    rest = (value for key, value in said.items() if key not in _ERROR_KEYS)
    holds_data = any(isinstance(value, list | dict) for value in rest)
    return bool(said.keys() & _ERROR_KEYS) and not holds_data


def plain_kind(text: str, name: str, promised: str, header: str) -> Kind:
    if name == "robots.txt":
        return Kind("other", "txt", "rules for robots")
    if name.lower().startswith("sitemap") and re.match(r"https?://\S+", text):
        return Kind("sitemap", "txt", "a list of URLs")
    if re.match(r'(CHARSET|AXIS-VERSION|CODEPAGE|LANGUAGE|DECIMALS|MATRIX) *= *["\d]', text):
        return Kind("file", "px", "PC-Axis keywords")
    if re.search(r"^(@prefix|PREFIX) [\w.-]*: *<", text[:4096], re.MULTILINE):
        return Kind("file", "n3" if promised == "n3" else "ttl", "Turtle prefixes")
    delimiter = delimiter_of(text)
    has_tags = HTML_INSIDE.search(text)
    if has_tags and (not delimiter or ("html" in header and not promised)):
        return PAGE  # a script's warnings may come before the markup
    if promised in _PLAIN and (delimiter or not _is_message(text)):
        return Kind("file", promised, "text, as its name or Content-Type says")
    if delimiter and (promised or not _is_message(text)):
        return Kind("file", "tsv" if delimiter == "\t" else "csv", "rows of delimited text")
    if "html" in header and not promised:
        return PAGE
    return Kind("other", "", f"text, not a {promised} file" if promised else "text with no table")


def delimiter_of(text: str) -> str | None:
    """Return the character that splits most lines into the same number of fields."""
    lines = text.replace("\0", "").splitlines()[:_JUDGED_LINES]
    for delimiter in "\t;,|":
        try:
            rows = [row for row in csv.reader(lines, delimiter=delimiter) if row]
        except csv.Error:
            continue
        widths = Counter(len(row) for row in rows if len(row) > 1)
        if not widths:
            continue
        width, count = max(widths.items(), key=_cells_in_rows)
        cells = [cell for row in rows if len(row) == width for cell in row[1:]]
        # Prose has a space and a word after its commas; code has nothing after its semicolons.
        is_long = count >= max(5, len(rows) - 1)
        field = r"\S| +[-\d\"]| +\S+( \S+){0,3}$" if is_long else r"\S| +[-\d\"]"
        fields = sum(bool(re.match(field, cell)) for cell in cells)
        # A download may have more lines of titles and notes than of figures.
        is_grid = count > 2 and sum(cell[:1].isdigit() for cell in cells) > max(
            len(rows), len(cells) / 2
        )
        if (is_grid or count >= max(2, len(rows) / 2)) and fields >= count / 2:
            return delimiter
    return None


def _cells_in_rows(rows: tuple[int, int]) -> int:
    """Weigh the rows of one width. One or two long lines are prose, however many their commas."""
    width, count = rows
    return count * (width if count > 2 else 1)


def _is_message(text: str) -> bool:
    """Is this a sentence or two, or an error report, rather than a header or a single column?"""
    lines = [line.strip() for line in text.splitlines() if line.strip()]
    if re.search(r"\t|[,;|]\S", lines[0]):
        return False
    names_error = ANY.has("notes.error", plain(lines[0]))
    if names_error and not any(line[0].isdigit() for line in lines[1:]):
        return True
    is_sentence = len(lines[0].split()) > 1 and lines[-1].endswith((".", "!"))
    return (len(lines) == 1 and lines[0].count(",") < 2) or (
        len(lines) <= _MESSAGE_LINES and is_sentence
    )
