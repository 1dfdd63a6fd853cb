"""Find the addresses that a page keeps in scripts and attributes, without running anything.

A string is taken only where it is a whole address. One that a script would first join to a
variable is left, since a request for half an address is a request in vain.
"""

from __future__ import annotations

import json
import re
from collections.abc import Iterable, Iterator
from contextlib import suppress
from functools import lru_cache
from itertools import islice
from typing import Any, NamedTuple

from lxml import etree

from warehouse_crawler.formats.filetypes import type_in_name
from warehouse_crawler.language.links import says_download

LONGEST_SCRIPT = (
    5_000_000  # characters; a longer one is a program, or data that is no list of links
)
MOST_OPTIONS = 1000  # of a menu whose handler builds an address from the choice
LONGEST_REDIRECT = 300  # characters of a script that does nothing else
MOST_KEYS = 50  # of an object that describes the one inside it; a larger one is a map
LONGEST_CACHED = 500  # bytes of an attribute; a longer one would fill the cache
CONTEXT = 80  # characters before a string that are searched for its key or its function

# Searching the source for these is many times quicker than visiting every attribute of the tree.
_VALUE = rb"""\s*=\s*("[^"]*+|'[^']*+|[^\s>]*+)"""
_HANDLER = re.compile(rb"on(click|dblclick|change|mousedown|submit)" + _VALUE)
_DOES_MORE_THAN_STYLE = re.compile(
    rb"/|\.\w+['\"&?]|location|open|submit|postback|load|export|save"
)
_DATA_ATTRIBUTE = re.compile(rb"data-([a-z][a-z\d_-]{0,60}+)" + _VALUE)
_CUSTOM_ELEMENT = re.compile(rb"<([a-z]++-[a-z\d-]++)\s")
_JSON_KEY = re.compile(r"""(?:ur[il]s?|href|link|path|download)(?:"|&quot;|&#0?34;)\s*:""")
MOST_NAMES = 50  # of attributes in one page, since each costs a walk through its tree

# The closing quote is not consumed, so that code mistaken for a string cannot hide the next one.
_STRING = re.compile(r"""(["'`])((?:[^"'`\\\s<>]|\\+[/u]| (?=[\w(-])){3,2000}+)\\*(?=\1)""")
_FILE_ENDING = re.compile(
    r"\.(?:[ct]sv|xls\w?|od[st]|pdf|zip|px|parquet|(?:geo)?jsonl?|xml|docx?|dta|sav|7z|t?gz)\b"
)
_ASSIGNED_JSON = re.compile(r"""=\s*(?=(?:\[\s*)?\{\s*")""")
MOST_ASSIGNMENTS = 20  # tried as JSON in one script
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
# What a page's scripts call gives fragments and suggestions, which would be kept as data.
_FOR_SCRIPTS = re.compile(r"(?i)ajax|fetch|wp-json|graphql|autocomplete|suggest|tracking|\bapi\b")
_TITLE_KEYS = ("title", "name", "label", "text")
_FORMAT_KEYS = ("format", "type", "filetype", "extension", "mimetype", "filename", "name")


Handler = tuple[etree._Element, str, str]  # an element, its attribute, and the code in that


class Address(NamedTuple):
    """An address as it is written, with the element and the attribute or key that hold it."""

    href: str
    element: etree._Element
    holder: str
    text: str = ""
    is_file: bool = False  # its surroundings call it a download


def handlers_in(root: etree._Element, markup: bytes) -> list[Handler]:
    """Return the event handlers that may lead somewhere. *markup* is its source, in lower case."""
    found = set(_HANDLER.findall(markup))
    names = (b"on" + event for event, code in found if _DOES_MORE_THAN_STYLE.search(code))
    return list(_attributes(root, names))


def hidden_addresses(
    root: etree._Element, markup: bytes, handlers: Iterable[Handler], linked: Iterable[str]
) -> Iterator[Address]:
    """Yield the addresses in a page's handlers, attributes and scripts.

    Attributes that only repeat the URLs that it has *linked* plainly are not looked up.
    """
    for handler in handlers:
        yield from _in_handler(*handler)
    leading = [each for each in set(_DATA_ATTRIBUTE.findall(markup)) if _may_lead(*each)]
    plain = {url.lower().encode() for url in linked} if leading else ()
    names = (b"data-" + name for name, value in leading if value[1:] not in plain)
    for element, name, value in _attributes(root, names):
        if value != element.get("href"):
            yield from _in_attribute(element, name, value.strip())
    tags = {tag.decode() for tag in _CUSTOM_ELEMENT.findall(markup)}
    for element in root.iter(*tags) if tags else ():
        for key, said in element.items():
            yield from _in_attribute(element, str(key), str(said).strip())
    for script in root.iter("script"):
        code, kind = script.text or "", script.get("type", "").lower()
        if code and len(code) <= LONGEST_SCRIPT and "ld+json" not in kind:
            yield from (_in_json if "json" in kind else _in_script)(script, "text", code)


def _may_lead(name: bytes, value: bytes) -> bool:
    """Judge an attribute as the source has it. Most repeat on every page, and are judged once."""
    judge = _may_be_address if len(value) <= LONGEST_CACHED else _may_be_address.__wrapped__
    return judge(name, value)


@lru_cache(maxsize=20_000)
def _may_be_address(name: bytes, value: bytes) -> bool:
    key, text = name.decode(), value.decode("latin-1").lstrip("\"' ")
    if _FILE_ENDING.search(text) or _JSON_KEY.search(text) or key.endswith("href"):
        return True
    return _is_file(key, text) or _is_page(key, text)


def _attributes(root: etree._Element, names: Iterable[bytes]) -> Iterator[Handler]:
    for name in sorted(set(names))[:MOST_NAMES]:
        values: Any = _search_for(name)(root)
        yield from ((value.getparent(), name.decode(), str(value)) for value in values)


@lru_cache(maxsize=1000)
def _search_for(name: bytes) -> etree.XPath:
    return etree.XPath(f"descendant-or-self::*/@{name.decode()}")


def _in_handler(element: etree._Element, holder: str, code: str) -> Iterator[Address]:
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
        after = code[found.end() + 1 : found.end() + CONTEXT]
        if not before.rstrip().endswith("+") and not after.lstrip().startswith("+"):
            text = _ESCAPE.sub(lambda at: chr(int(at[1], 16)) if at[1] else "/", found[2])
            if not _TEMPLATE.search(text):
                yield text, before


def _in_script(element: etree._Element, holder: str, code: str) -> Iterator[Address]:
    """Read the JSON that a script assigns, and then its strings."""
    for found in islice(_ASSIGNED_JSON.finditer(code), MOST_ASSIGNMENTS):
        with suppress(ValueError, RecursionError):
            value = json.JSONDecoder().raw_decode(code, found.end())[0]
            # Frameworks name a page's content as in `__STATE__`. The rest is mostly settings.
            is_state = code[max(0, found.start() - CONTEXT) : found.start()].rstrip().endswith("__")
            addresses = _in_value(element, holder, value)
            yield from (each for each in addresses if each.is_file or is_state)
    yield from _in_code(element, holder, code)


def _in_code(element: etree._Element, holder: str, code: str) -> Iterator[Address]:
    """A program holds many addresses that lead to no content, so only its files are taken.

    A very short one may only send the browser on, as a redirect does.
    """
    may_redirect = len(code) <= LONGEST_REDIRECT and "location" in code
    if not (may_redirect or "ownload" in code or _FILE_ENDING.search(code)):
        return
    for href, before in _strings(code):
        if "/" in href or "." in href:
            key = found[1] if (found := _KEY_OR_CALL.search(before)) else ""
            if _is_file(key, href):
                yield Address(href, element, holder, is_file=True)
            elif may_redirect and _NAVIGATION.search(before):
                yield Address(href, element, holder)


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
        return _in_value(element, holder, json.loads(code))
    except (ValueError, RecursionError):
        return _in_code(element, holder, code)


def _in_value(element: etree._Element, holder: str, whole: Any) -> Iterator[Address]:
    """Each string is judged with its key, and with the object or objects round it."""
    pending: list[tuple[str, Any, dict[str, Any]]] = [("", whole, {})]
    while pending:
        key, value, record = pending.pop()
        if isinstance(value, dict):
            record = record | value if len(record) < MOST_KEYS else value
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
    if not is_place or not _ADDRESS_KEY.search(key) or _type_of(value):
        return False
    return not _FOR_SCRIPTS.search(f"{key} {value}")


def _has_format(record: dict[str, Any]) -> bool:
    said = (value for key, value in record.items() if key.lower() in _FORMAT_KEYS)
    endings = (re.split(r"[./]", value)[-1] for value in said if isinstance(value, str))
    return any(type_in_name(f".{ending}") for ending in endings)
