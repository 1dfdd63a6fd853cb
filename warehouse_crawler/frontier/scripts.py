"""Find the addresses that a page keeps in scripts and attributes, without running anything.

A string is taken only where it is a whole address. One that a script would first join to a
variable is left, since a request for half an address is a request in vain.
"""

from __future__ import annotations

import json
import re
from collections.abc import Iterator
from typing import Any, NamedTuple

from lxml import etree

from warehouse_crawler.formats.filetypes import type_in_name
from warehouse_crawler.language.links import says_download

LONGEST_SCRIPT = (
    5_000_000  # characters; a longer one is a program, or data that is no list of links
)
MOST_OPTIONS = 1000  # of a menu whose handler builds an address from the choice
CONTEXT = 80  # characters before a string that are searched for its key or its function

# Searching the source for these is many times quicker than visiting every attribute of the tree.
_HANDLER = re.compile(rb"on(?:click|dblclick|change|mousedown|submit)(?=\s*=)")
_DATA_ATTRIBUTE = re.compile(
    rb"""data-(?:href|[a-z][a-z\d_-]*+(?=\s*=\s*["']?[^"'>./{\[=]{0,200}+[./{\[]))"""
)
_CUSTOM_ATTRIBUTE = re.compile(rb"""<[a-z]++-[a-z-]++\s""")
_NAMED = etree.XPath("//@*[name() = $name]")
_OF_CUSTOM_ELEMENTS = etree.XPath("//*[contains(name(), '-')]/@*")

_STRING = re.compile(r"""(["'`])((?:[^"'`\\\s<>]|\\+[/u]| (?=[\w(-])){3,2000}+)\\*\1""")
_FILE_ENDING = re.compile(
    r"\.(?:csv|tsv|xls|ods|pdf|zip|px|parquet|[gj]|xml|doc|dta|sav|7z)|ownload"
)
_JOINED_LITERALS = re.compile(r"""["']\s*\+\s*["']""")
_ESCAPE = re.compile(r"\\+(?:u([\da-fA-F]{4})|/)")
_CHOICE = re.compile(r"this\.(?:options\[[^\]]*\]\.)?value|\$\(this\)\.val\(\)")
_NAVIGATION = re.compile(
    r"(?:location(?:\.href)?\s*=|(?:location\.(?:assign|replace)|\bopen)\s*\()\s*$"
)
_OPENING_CALL = re.compile(r"(?i)(?:\bgo|nav|open|show|popup|load|redirect)\w*\s*\(\s*$")
_KEY_OR_CALL = re.compile(r"""([\w$-]+)\\*["']?\s*[:=(]\s*\\*$""")
_ADDRESS_KEY = re.compile(r"(?i)ur[il]s?$|href|link$|path$|^(?:fetch|csv|open)$|download")
_ROOTED = re.compile(r"(?:https?:/|\.{0,2})/[\w%~-]")
_PAGE_NAME = re.compile(r"[\w/%-]+\.(?:s?html?|php|aspx?|ashx|jsp|cfm|do)(?:\?|$)")
_TEMPLATE = re.compile(r"[{}<>*|^\\\n]|/:\w|%[sd]\b|[=?]$")
# Scripts load their settings, translations and maps as JSON and XML too.
_ALSO_CODE = ("json", "xml", "geojson", "topojson", "txt", "gz", "dat", "db", "h5", "nt", "ics")
_DATA_FOLDER = re.compile(r"(?i)(?<![a-z])(?:(?:open)?data(?:sets?)?|files?|exports?)/")
_TITLE_KEYS = ("title", "name", "label", "text")
_FORMAT_KEYS = ("format", "type", "filetype", "extension", "mimetype", "filename", "name")


class Address(NamedTuple):
    """An address as it is written, with the element and the attribute or key that hold it."""

    href: str
    element: etree._Element
    holder: str
    text: str = ""
    is_file: bool = False  # its surroundings call it a download


def hidden_addresses(root: etree._Element, markup: bytes) -> Iterator[Address]:
    """Yield the addresses in handlers, attributes and scripts. *markup* is in lower case."""
    for name in sorted({*_HANDLER.findall(markup)}):
        for value in _values(_NAMED(root, name=name.decode())):
            yield from in_handler(value.getparent(), value.attrname, value)
    for name in sorted({*_DATA_ATTRIBUTE.findall(markup)}):
        for value in _values(_NAMED(root, name=name.decode())):
            yield from _in_attribute(value.getparent(), value.attrname, value.strip())
    if _CUSTOM_ATTRIBUTE.search(markup):
        for value in _values(_OF_CUSTOM_ELEMENTS(root)):
            yield from _in_attribute(value.getparent(), value.attrname, value.strip())
    for script in root.iter("script"):
        code, kind = script.text or "", script.get("type", "").lower()
        if code and len(code) <= LONGEST_SCRIPT and "ld+json" not in kind:
            yield from (_in_json if "json" in kind else _in_code)(script, "text", code)


def _values(found: object) -> list[Any]:
    return found if isinstance(found, list) else []


def in_handler(element: etree._Element, holder: str, code: str) -> Iterator[Address]:
    """Yield the addresses that an event handler or a ``javascript:`` link would open."""
    codes = [code]
    if element.tag == "select" and _CHOICE.search(code):
        choices = [each.get("value", each.text) for each in element.iter("option")]
        parts = _CHOICE.split(code)
        codes = [f"'{choice}'".join(parts) for choice in choices[:MOST_OPTIONS] if choice]
    # Beside a true link, a handler mostly counts the click, under an address that it makes up.
    is_link = not element.get("href", "#").strip().lower().startswith(("#", "javascript:"))
    for each in codes:
        for href, before in _strings(each):
            is_place = bool(_ROOTED.match(href) or _PAGE_NAME.match(href))
            if _NAVIGATION.search(before) and not href.startswith(("#", "_")):
                yield Address(href, element, holder)
            elif is_link:
                continue
            elif _names_file(href) or (is_place and says_download(f"{before} {href}")):
                yield Address(href, element, holder, is_file=True)
            elif is_place and _OPENING_CALL.search(before):
                yield Address(href, element, holder)


def _strings(code: str) -> Iterator[tuple[str, str]]:
    """Yield each string that stands alone, unescaped, with the code before it."""
    code = _JOINED_LITERALS.sub("", code)
    for found in _STRING.finditer(code):
        before = code[max(0, found.start() - CONTEXT) : found.start()]
        after = code[found.end() : found.end() + CONTEXT]
        if not before.rstrip().endswith("+") and not after.lstrip().startswith("+"):
            text = _ESCAPE.sub(lambda at: chr(int(at[1], 16)) if at[1] else "/", found[2])
            if not _TEMPLATE.search(text):
                yield text, before


def _in_code(element: etree._Element, holder: str, code: str) -> Iterator[Address]:
    """A program holds many addresses that lead to no content, so only its files are taken."""
    for href, before in _strings(code) if _FILE_ENDING.search(code) else ():
        if "/" in href or "." in href:
            key = found[1] if (found := _KEY_OR_CALL.search(before)) else ""
            if _is_file(key, href):
                yield Address(href, element, holder, is_file=True)


def _in_attribute(element: etree._Element, name: str, value: str) -> Iterator[Address]:
    if value.startswith(("{", "[")):
        yield from _in_json(element, name, value)
    elif _TEMPLATE.search(value) or element.get("data-method", "get").lower() != "get":
        return
    elif _is_file(name, value) or (name in ("data-file", "data-src") and _names_file(value)):
        yield Address(value, element, name, is_file=True)
    elif _is_page(name, value) or (name.endswith("href") and not value.startswith("#")):
        yield Address(value, element, name)


def _in_json(element: etree._Element, holder: str, code: str) -> Iterator[Address]:
    try:
        pending: list[tuple[str, Any, dict[str, Any]]] = [("", json.loads(code), {})]
    except (ValueError, RecursionError):
        yield from _in_code(element, holder, code)
        return
    while pending:
        key, value, record = pending.pop()
        if isinstance(value, dict):
            record = record | value if len(record) < CONTEXT else value
            pending += [(name, each, record) for name, each in reversed(value.items())]
        elif isinstance(value, list):
            pending += [(key, each, {}) for each in reversed(value)]
        elif isinstance(value, str) and ("/" in value or "." in value):
            if _TEMPLATE.search(value):
                continue
            is_page = _is_page(key, value)
            if (is_file := _is_file(key, value) or (is_page and _has_format(record))) or is_page:
                title = next((record[k] for k in _TITLE_KEYS if isinstance(record.get(k), str)), "")
                step = re.sub(r"[\W\d]", "", key)
                yield Address(value, element, f"{holder}:{step}", title, is_file)


def _type_of(href: str) -> str | None:
    stem, _, ending = re.split(r"[?#]", href)[0].rpartition("/")[2].rpartition(".")
    return type_in_name(f".{ending}") if stem else None


def _names_file(href: str) -> bool:
    kind = _type_of(href)
    if kind in _ALSO_CODE:
        return bool(_DATA_FOLDER.search(href)) or says_download(href) or ".csv." in href
    return kind is not None


def _is_file(key: str, value: str) -> bool:
    """A bare name, such as a file's label, is an address only under a key that says so."""
    if _names_file(value):
        is_prose = " " in value.partition("/")[0]
        return ("/" in value and not is_prose) or bool(_ADDRESS_KEY.search(key))
    if not (_ROOTED.match(value) or _PAGE_NAME.match(value)) or value.endswith("/"):
        return False
    return says_download(key) or bool(_ADDRESS_KEY.search(key) and says_download(value))


def _is_page(key: str, value: str) -> bool:
    is_place = _ROOTED.match(value) or _PAGE_NAME.match(value)
    return bool(is_place and _ADDRESS_KEY.search(key) and not _type_of(value))


def _has_format(record: dict[str, Any]) -> bool:
    said = (value for key, value in record.items() if key.lower() in _FORMAT_KEYS)
    endings = (re.split(r"[./]", value)[-1] for value in said if isinstance(value, str))
    return any(type_in_name(f".{ending}") for ending in endings)
