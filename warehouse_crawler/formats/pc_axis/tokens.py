"""Split a PC-Axis file into its keywords and the tokens of its data."""

from __future__ import annotations

import re
from collections.abc import Iterator
from typing import TextIO

from warehouse_crawler.core.documents import Document
from warehouse_crawler.core.text import shorten, squeeze
from warehouse_crawler.formats.support.text import detect_encoding

MAX_HEADER = 64 << 20  # characters before DATA
_CHUNK = 1 << 18
# Strings hold no line break, so a stray quote spoils one line at most.
_ENTRY = re.compile(r'(?:"[^"\n]*+"|[^";]++|")*+;')
_KEY = re.compile(r'\s*([A-Za-z][\w-]*)\s*(?:\[([^\]]*)\])?\s*(?:\(((?:"[^"]*"|[^")])*+)\))?\s*=')
_PIECE = re.compile(r'"([^"]*)"|(,)|([^",\s][^",]*)')
_DATA = re.compile(r"(?:^|;)[ \t]*DATA\s*=", re.MULTILINE)
_TOKEN = re.compile(r'"[^"\n]*"|[^\s,;"\x1a\0]+')
_TOKEN_WITH_COMMAS = re.compile(r'"[^"\n]*"|[^\s;"\x1a\0]+')

Keywords = dict[str, dict[tuple[str, ...], list[str]]]  # by name, then by what is in brackets


def encoding_of(document: Document) -> str:
    stated = re.search(rb'CODEPAGE\s*=\s*"([\w-]+)"', document.read(4096))
    return detect_encoding(document, stated[1].decode() if stated else None)


def split_header(stream: TextIO) -> tuple[str, str]:
    """Return the keywords, and what was read of the data."""
    lines, size = list[str](), 0
    while (line := stream.readline(MAX_HEADER)) and size < MAX_HEADER:
        if "DATA" in line and (found := _DATA.search(line)):
            return "".join(lines) + line[: found.start()] + ";", line[found.end() :]
        lines.append(line)
        size += len(line)
    raise ValueError("it has no DATA keyword")


def _items(text: str) -> list[str]:
    """Commas part the items; strings with no comma between them are one long text."""
    items = [""]
    for string, comma, bare in _PIECE.findall(text):
        if comma:
            items.append("")
        else:
            items[-1] += string or bare
    return list(map(squeeze, items))


def keywords_in(header: str) -> Keywords:
    """Read the keywords of the default language."""
    found: Keywords = {}
    at = 0
    while entry := _ENTRY.match(header, at):
        at, key = entry.end(), _KEY.match(entry[0])
        if key is None:
            if entry[0].strip("; \t\n").startswith(("VALUES", "STUB", "HEADING")):
                raise ValueError(
                    f"{shorten(squeeze(entry[0]), 40)!r} is not a keyword and its value"
                )
            continue
        default = found.get("LANGUAGE", {}).get((), [""])[0]
        if key[2] is None or key[2].strip('"') == default:
            about = tuple(_items(key[3])) if key[3] else ()
            values = _items(entry[0][key.end() : -1])
            found.setdefault(key[1].upper(), {}).setdefault(about, values)
    return found


def tokens(stream: TextIO, start: str, decimal_commas: bool) -> Iterator[list[str]]:
    """Yield the data's tokens in chunks. Those that were quoted keep their quotes."""
    pattern = _TOKEN_WITH_COMMAS if decimal_commas else _TOKEN
    chunk = start + stream.read(_CHUNK)
    while chunk:
        chunk += stream.readline()
        at = 0
        while at < len(chunk):  # all the data may be on one line
            end = chunk.find(" ", at + 2 * _CHUNK)
            while end >= 0 and chunk.count('"', at, end) % 2:
                quote = chunk.find('"', end)
                end = quote if quote < 0 else chunk.find(" ", quote)
            end = len(chunk) if end < 0 else end
            yield pattern.findall(chunk, at, end)
            at = end
        chunk = stream.read(_CHUNK)
