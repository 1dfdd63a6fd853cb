"""Recognise session ids under names that we do not know, by what the site answers.

A token is a session id if URLs that differ only by it keep giving the same page, and that page
offers pages that we have seen under yet other tokens. Two different data files prove for good
that it is not.
"""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Callable, Iterator, Sequence

from warehouse_crawler.frontier.entries import Entry
from warehouse_crawler.frontier.urls import url_key

PROOFS = 3  # repeated pages that prove a session id; one or two may be plain duplicates

COUNTER_EVIDENCE = 2  # proofs cancelled by a page that differs, since a wrong verdict loses pages
# Links that an item's page has with its own id, as for downloads; a menu has more.
MOST_ITEM_LINKS = 2
MOST_TOKENS = 4  # examined in one URL, to bound the work
TOKEN_HYPHENS = (0, 1, 4)  # a UUID has four; other counts are mostly titles written with hyphens

_TOKEN_LIKE = re.compile(r"\d[a-zA-Z]+\d|[a-z][A-Z]+[a-z]+[A-Z]|\d{12}")
_PLACE = re.compile(r"([?&;][^=&;/?]+=|/)([\w.%+~-]{8,})(?=[/&;?]|$)")
_ESCAPE = re.compile(r"%[0-9A-F]{2}")


class SessionIds:
    """The places in a site's URLs that hold session ids, with the evidence for each."""

    def __init__(self, proven: Sequence[str]) -> None:
        self.proven = list(proven)  # places, such as "token=" or "/2"; a space joins several
        self._proofs: Counter[str] = Counter()
        self._disproved: set[str] = set()
        self._content: dict[tuple[str, str], object] = {}  # by place and masked URL

    def remember(self, visited: Sequence[Entry]) -> None:
        """Note the links that earlier runs visited."""
        for entry in visited if self.proven else ():
            for place, masked in _maskings(entry.url):
                if place in self.proven:
                    self._content[place, masked] = None

    def repeats(self, url: str) -> str | None:
        """Return the place of a session id, if the URL was visited under another one."""
        if self.proven:
            for place, masked in _maskings(url):
                if place in self.proven and (place, masked) in self._content:
                    return place
        return None

    def observe_file(self, url: str, sha256: str | None) -> None:
        for masking in _maskings(url):
            if self._content.setdefault(masking, sha256) != sha256:
                self._disproved.add(masking[0])

    def observe_page(self, url: str, digest: Callable[[], object], new: Sequence[Entry]) -> None:
        """Take in a page, with the links that were new in it."""
        maskings = [each for each in _maskings(url) if each[0] not in self._disproved]
        content = digest() if maskings else None
        for place, masked in maskings:
            if (place, masked) not in self._content or place in self.proven:
                self._content[place, masked] = content
            elif self._content[place, masked] != content:
                self._proofs[place] -= COUNTER_EVIDENCE
                if self._proofs[place] < -COUNTER_EVIDENCE * PROOFS:
                    self._disproved.add(place)
            elif self._offers_again(place, url, new):
                self._proofs[place] += 1
                if self._proofs[place] >= PROOFS:
                    self.proven.append(place)

    def _offers_again(self, place: str, url: str, new: Sequence[Entry]) -> bool:
        """Whether a page links known pages under new tokens, as a session's menu does."""
        own = {token[2] for token in _tokens(url)}
        again = [
            entry.url
            for entry in new
            if any(each[0] == place and each in self._content for each in _maskings(entry.url))
        ]
        return len(again) > MOST_ITEM_LINKS or any(
            own.isdisjoint(t[2] for t in _tokens(each)) for each in again
        )


def without_tokens(url: str) -> str:
    return _mask(url, _tokens(url))


def _tokens(url: str) -> list[re.Match[str]]:
    if not _TOKEN_LIKE.search(url):
        return []
    return [found for found in _PLACE.finditer(url) if _is_token(found[2])][:MOST_TOKENS]


def _is_token(text: str) -> bool:
    return text.count("-") in TOKEN_HYPHENS and bool(_TOKEN_LIKE.search(_ESCAPE.sub("_", text)))


def _maskings(url: str) -> Iterator[tuple[str, str]]:
    """Yield each token's place with the URL's key without it; then the same for all together."""
    if not _TOKEN_LIKE.search(url):
        return
    key = url_key(url)
    tokens = _tokens(key)
    for group in [[token] for token in tokens] + ([tokens] if len(tokens) > 1 else []):
        places = (
            f"/{key.count('/', 0, token.end(1))}" if token[1] == "/" else token[1][1:]
            for token in group
        )
        yield " ".join(places), _mask(key, group)


def _mask(url: str, tokens: Sequence[re.Match[str]]) -> str:
    for token in reversed(tokens):
        url = f"{url[: token.start(2)]}*{url[token.end(2) :]}"
    return url
