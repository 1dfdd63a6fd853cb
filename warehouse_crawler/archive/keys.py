"""Match the URL that a crawl asks for with the one that a mirror saved."""

from __future__ import annotations

import re
from urllib.parse import unquote, urlsplit

from warehouse_crawler.frontier import resolve


def exact_key(url: str) -> str:
    """Make the spellings of one URL equal: case of the host, default port, percent-encoding."""
    try:
        parts = urlsplit(url)
    except ValueError:
        return url
    default_port = ":443" if parts.scheme == "https" else ":80"
    host = parts.netloc.rpartition("@")[2].lower().removesuffix(default_port)
    return f"{parts.scheme}://{host}{_unescape(parts.path) or '/'}?{_unescape(parts.query)}"


def _unescape(text: str) -> str:
    if "%" not in text:
        return text
    # An escaped separator is not the separator, so it is shielded from decoding.
    shielded = re.sub(
        r"%(2[5bf6]|3[bdf])", lambda found: "%25" + found[1].upper(), text, flags=re.I
    )
    return unquote(shielded, errors="surrogateescape")


def tidy_key(url: str) -> str:
    """Also forget the order of parameters, and those that a crawl drops from links."""
    if "=" in url:
        url = resolve(url, url) or url
    path, _, query = exact_key(url).partition("?")
    return f"{path}?{'&'.join(sorted(query.split('&')))}"
