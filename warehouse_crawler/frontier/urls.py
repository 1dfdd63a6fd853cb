"""Turn what a page writes into the URL to request, and tell which URLs are one resource."""

from __future__ import annotations

import re
from functools import lru_cache
from typing import NamedTuple
from urllib.parse import quote, quote_from_bytes, unquote, unquote_to_bytes

from ada_url import join_url

# Only names that never select content. A doubtful one, such as `sid`, is left to session_ids.py.
_NOISE = re.compile(
    r"utm_\w+|(?:pk|mtm|piwik)_(?:campaign|kwd|keyword|source|medium|content|cid)|xtor|mkt_tok"
    r"|(?:fb|g|d|y|tw|tt)clid|msclkid|[gw]braid|gad_source|igshid|mc_[ce]id|_g[al]|_hs(?:enc|mi)"
    r"|at_(?:medium|campaign)|jsessionid|phpsessid|asp\.net_sessionid|aspsessionid\w*"
    r"|cfid|cftoken|oscsid|zenid|p_auth",
    re.IGNORECASE,
)
# A parliament's `session_id=42` is content, so under these names only a long token is dropped.
_SESSION_TOKEN = re.compile(r"sess(?:ion)?_?id=(?=\D*\d)(?=.*[a-z])[\w.%-]{20,}", re.IGNORECASE)
_PATH_SESSION = re.compile(r"(?:;|%3B)(?:jsessionid|phpsessid|sessionid)(?:=|%3D)[^/;?]*", re.I)
# ASP.NET without cookies redirects every URL that lacks this segment, so it stays in requests.
_FOLDER_SESSION = re.compile(r"/\((?:[A-Z]\([\w-]+\))+\)(?=/)")
_PARTS = re.compile(r"([a-zA-Z][\w+.-]*)://(?:[^/?#]*@)?([^/?#]*)([^?#]*)\??([^#]*)", re.DOTALL)
_STANDS_ALONE = re.compile(r"/|https?://", re.IGNORECASE)
_ESCAPE_OR_UNSAFE = re.compile(r"(?:%[0-9a-fA-F]{2})+|[^\w/.~=&;:,+@!$'()*-]", re.ASCII)
LONGEST_CACHED = 500  # a longer href is seldom repeated, and would fill the cache


class Parts(NamedTuple):
    """The parts of a URL that tell what is requested."""

    scheme: str
    host: str  # with the port, unless that is the scheme's own
    path: str
    query: str


@lru_cache(maxsize=1024)
def split(url: str) -> Parts:
    """Take apart a URL that :func:`resolve` gave."""
    found = _PARTS.match(url)
    return Parts(*found.groups()) if found else Parts("", "", url, "")


@lru_cache(maxsize=1024)
def file_name(url: str) -> str:
    return unquote(split(url).path.rpartition("/")[2].partition(";")[0])


def resolve(base: str, href: str, encoding: str = "utf-8", *, tidy: bool = True) -> str | None:
    """Return the URL that a browser would request for *href*, or None if there is none.

    With *tidy*, session ids and tracking parameters are dropped. Turn it off for a redirect: a
    server that adds one there would add it again for ever.
    """
    if len(href) > LONGEST_CACHED:
        return _resolve.__wrapped__(base, href, encoding, tidy)
    # Menus repeat on every page: cache them under the part of the base that matters.
    if _STANDS_ALONE.match(href):
        base = _folder_and_root(base)[1]
    elif href[:1].isalnum() or href[:1] == ".":
        base = base if ":" in href else _folder_and_root(base)[0]
    return _resolve(base, href, encoding, tidy)


@lru_cache(maxsize=64)
def _folder_and_root(base: str) -> tuple[str, str]:
    scheme, host, path, _ = split(base)
    if not scheme:
        return base, base
    return f"{scheme}://{host}{path[: path.rfind('/') + 1]}", f"{scheme}://{host}/"


@lru_cache(maxsize=20_000)
def _resolve(base: str, href: str, encoding: str, tidy: bool) -> str | None:
    if not href.isascii() and not encoding.startswith("utf"):
        href = _encode_query(href, encoding)
    try:
        scheme, host, path, query = split(join_url(base, href))
    except ValueError:
        return None
    if scheme not in ("http", "https") and not (scheme == "file" and base.startswith("file:")):
        return None
    if tidy:
        path, query = _without_noise(path, query)
    return f"{scheme}://{host}{path}?{query}" if query else f"{scheme}://{host}{path}"


def _encode_query(href: str, encoding: str) -> str:
    """Browsers send a path as UTF-8, and a query in the encoding of the page."""

    def escaped(letter: str) -> str:
        try:
            return letter if letter.isascii() else quote_from_bytes(letter.encode(encoding))
        except UnicodeError:
            return f"%26%23{ord(letter)}%3B"

    path, mark, query = href.partition("#")[0].partition("?")
    return path + mark + "".join(map(escaped, query))


def _without_noise(path: str, query: str) -> tuple[str, str]:
    if query:
        query = "&".join(
            pair
            for pair in _PATH_SESSION.sub("", query).split("&")
            if not (_NOISE.fullmatch(pair.partition("=")[0]) or _SESSION_TOKEN.fullmatch(pair))
        )
    return _PATH_SESSION.sub("", path), query


@lru_cache(maxsize=20_000)
def url_key(url: str) -> str:
    """Return a key that the usual spellings of one URL share.

    It ignores the scheme, ``www.``, the choice of escapes, the order of parameters, session ids,
    a final slash and ``index.html``. That is a good guess and no more, so the frontier tries
    another spelling when the first leads nowhere.
    """
    _, host, path, query = split(url)
    path, query = _without_noise(_FOLDER_SESSION.sub("", path), query)
    path = _ESCAPE_OR_UNSAFE.sub(_one_escape, path).removesuffix("/index.html").rstrip("/")
    key = host.lower().removeprefix("www.") + path
    if not query:
        return key
    pairs = [pair for pair in _ESCAPE_OR_UNSAFE.sub(_one_escape, query).split("&") if pair]
    pairs.sort(key=lambda pair: pair.partition("=")[0])
    return f"{key}?{'&'.join(pairs)}" if pairs else key


def _one_escape(found: re.Match[str]) -> str:
    raw = unquote_to_bytes(found[0].encode("utf-8", "replace"))
    return quote(raw, safe=":,@!$'()*")
