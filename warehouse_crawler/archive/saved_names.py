"""The names under which wget and HTTrack save a URL, and the way back from a name to its URL.

Names are as the file system has them; URLs are percent-encoded.
"""

from __future__ import annotations

import os
import re
import unicodedata
from dataclasses import dataclass
from pathlib import Path
from urllib.parse import quote, unquote_to_bytes, urlsplit

from warehouse_crawler.core.system import name_as_bytes, name_from_bytes

INDEX_NAMES = ("index.html", "index.htm")
_HOST_FOLDER = re.compile(
    r"(localhost|\d+(\.\d+){3}|([a-z\d-]+\.)+[a-z]{2,}|\[?::1\]?)([:+_]\d{1,5})?", re.IGNORECASE
)
_LOG_COLUMNS = ("time", "size", "flags", "status", "message", "type", "etag", "url", "file")
_SCRIPT = re.compile(r"\.(php\d?|aspx?|jspx?|cfm|cgi|do|action|pl)$", re.IGNORECASE)


def to_name(escaped: str) -> str:
    return name_from_bytes(unquote_to_bytes(escaped))


def to_url_path(name: str) -> str:
    """Escape only what must be, as links usually do, so that few need a redirect."""
    return quote(name_as_bytes(name), safe="/!$&'()*+,;=:@[]|")


def host_folder_names(netloc: str) -> list[str]:
    """wget writes ``host:8080``, or ``host+8080`` on Windows; HTTrack writes ``host_8080``."""
    host = re.sub(r":(80|443)$", "", netloc.rpartition("@")[2].lower())
    return list(dict.fromkeys(host.replace(":", mark) for mark in ":+_"))


def host_of_folder(name: str) -> str | None:
    return re.sub(r"[+_](\d+)$", r":\1", name) if _HOST_FOLDER.fullmatch(name) else None


def spellings(name: str) -> list[str]:
    """A copy made on macOS or Windows spells accents and reserved characters in its own way."""
    if name.isascii() and not re.search(r'[\\|:"*<>]', name):
        return [name]
    forms = [unicodedata.normalize("NFC", name), unicodedata.normalize("NFD", name)]
    return list(dict.fromkeys([name, *forms, _escape(r'[\\|:"*<>]', name)]))


def names_with_query(name: str, query: str) -> list[str]:
    """wget puts the query in the name, after ``?``, or after ``@`` on Windows."""
    text = to_name(query)
    unix, windows = _escape(r"[/\x00-\x1f]", text), _escape(r'[/\x00-\x1f\\|:?"*<>]', text)
    return list(dict.fromkeys([f"{name}?{unix}", f"{name}@{windows}", f"{name}?{query}"]))


def _escape(characters: str, text: str) -> str:
    return re.sub(characters, lambda found: f"%{ord(found[0]):02X}", text)


def url_part_of(name: str) -> str:
    """Turn a file's name back into the last segment and the query of its URL."""
    parts = re.fullmatch(r"([^?]*)\?(.*)|([^@]*)@([^@=]+=.*)", name, re.DOTALL)
    if not parts:
        stem = name.removesuffix(".html")  # added by wget -E
        return "" if name in INDEX_NAMES else to_url_path(stem if _SCRIPT.search(stem) else name)
    stem, query = (parts[1], parts[2]) if "?" in name else (parts[3], parts[4])
    query = quote(name_as_bytes(query.removesuffix(".html")), safe="%/?!$&'()*+,;=:@[]|")
    return f"{'' if stem in INDEX_NAMES else to_url_path(stem)}?{query}"


@dataclass(frozen=True)
class Transfer:
    """A line of HTTrack's log of transfers."""

    url: str
    file: str  # relative to the project folder
    content_type: str


def httrack_log(folder: Path) -> list[Transfer]:
    """Read what an HTTrack project saved where. Its file names hold a hash, not the query."""
    log = folder / "hts-cache" / "new.txt"
    if not (log.is_file() and log.resolve().is_relative_to(folder)):
        return []
    entries = []
    for line in name_from_bytes(log.read_bytes()).split("\n")[1:]:
        columns = dict(zip(_LOG_COLUMNS, line.split("\t"), strict=False))
        if "file" not in columns or columns["status"].strip() not in ("200", "304"):
            continue
        url = columns["url"] if "://" in columns["url"] else "http://" + columns["url"]
        try:
            hosts = host_folder_names(urlsplit(url).netloc)
        except ValueError:
            continue
        # The log has the path that the project had when it was made, which may have changed.
        segments = to_name(columns["file"]).replace("\\", "/").split("/")
        starts = [at for at, segment in enumerate(segments) if segment.lower() in hosts]
        names = ("/".join(segments[at:]) for at in starts)
        if name := next((each for each in names if os.path.lexists(folder / each)), None):
            entries.append(
                Transfer(
                    quote(name_as_bytes(url), safe="%/?!$&'()*+,;=:@[]|"), name, columns["type"]
                )
            )
    return entries
