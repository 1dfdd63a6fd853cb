"""Describe a link to the model, and guess its worth before anything is learned.

A feature is packed in one integer: the hash of its name, then its strength in the low byte. The
stronger a kind of feature, the sooner the model believes that it explains a reward.
"""

from __future__ import annotations

import math
import re
from collections.abc import Sequence
from functools import lru_cache
from zlib import crc32

from warehouse_crawler.frontier.entries import Entry
from warehouse_crawler.frontier.shapes import ARROW, address, without_digits
from warehouse_crawler.language.links import cues_in, has_page_number, stems

BUCKETS = 2**18  # that features are hashed into
BITS = 8  # of a feature's strength, below those of its bucket
UNIT = 200  # the low byte of a feature of strength 1
SIGHTINGS = 5  # other linking pages that a link remembers
WIDTH = 39 + SIGHTINGS  # the most features that `describe` gives, then the sightings

# The strengths and the first guesses were tuned on the sites of docs/scheduler.md.
STRENGTH = {
    "any link": 0.7,
    "text": 0.5,
    "url word": 0.45,
    "folder": 0.45,
    "arm": 0.35,
    "shape": 0.35,
    "number": 0.3,
    "path": 0.25,
    "page": 0.3,
    "cue": 0.25,
    "folder shape": 0.2,
    "list": 0.2,
    "page's arm": 0.2,
    "page's yield": 0.2,
    "revisit": 0.25,
}
# First guesses, as terms of the logarithm of a link's value.
GUESS = {
    "any link": -1.5,
    "segment": -0.15,  # short URLs tend to lead to whole sections
    "rank": -0.08,  # times the logarithm of its place among the new links of its page
    "menu": 0.45,
    "pager": 0.4,
    "promising": 0.25,
    "unpromising": -0.8,
    "sitemap": 3.0,
}

TEXT_WORDS = 10  # of a link's text that become features; the rest add cost and little else
URL_WORDS = 8  # of its URL
PARENT_FOLDERS = 2  # above the link that become features
NEAR_SERIALS = 8  # serial numbers are grouped by so many
FAR_SERIALS = 64  # and again, more coarsely
MOST_YIELD = 2  # a page's yield is none, one file, or several
PAGER_REACH = 100  # characters at the end of a DOM path in which a pager's class is sought
TOP_FOLDERS = 3  # from the root, whose shapes become features


_MENU = re.compile(r"nav|menu|header|footer|breadcrumb|sidebar|aside", re.IGNORECASE)
_PAGER_PATH = re.compile(r"pager|pagina|paging|page-numbers", re.IGNORECASE)
_NUMBER = re.compile(r"\d{2,9}")


def feature(kind: str, name: object = "") -> int:
    return _bucket(f"{kind}:{name}") | round(STRENGTH[kind] * UNIT)


def _bucket(name: str) -> int:
    return crc32(name.encode("utf-8", "replace")) % BUCKETS << BITS


def _group(kind: str, names: Sequence[str]) -> list[int]:
    """Return features that share one strength, so that a long text does not outweigh the rest."""
    strength = round(STRENGTH[kind] * UNIT / math.sqrt(len(names) or 1))
    start = crc32(f"{kind}:".encode())
    return [
        crc32(name.encode("utf-8", "replace"), start) % BUCKETS << BITS | strength for name in names
    ]


def describe(entry: Entry, arm: str, rank: int) -> tuple[list[int], float]:
    """Return a link's features, and the first guess of the logarithm of its value."""
    segments, query, shape = address(entry.url)
    of_arm, path, cues = _of_arm(arm, shape)
    of_folder, folder_words = _of_folder(segments[:-1])
    last = segments[-1] if segments else ""
    text_words = stems(entry.text)[:TEXT_WORDS]
    url_words = stems(f"{' '.join(segments[-2:])} {query}")
    features = [*of_arm, *of_folder]
    features += _group("text", text_words) + _group("url word", url_words[:URL_WORDS])
    # The last segment counts as a folder, so that /reports shares a feature with /reports/x.
    nearest = range(max(1, len(segments) - PARENT_FOLDERS), len(segments) + 1)
    features += _group("folder", ["/".join(segments[:end]) for end in nearest])
    if numbers := _NUMBER.findall(last):  # items that were entered together are alike
        serial = int(numbers[-1])
        features += _group(
            "number", [f"{shape} {serial // NEAR_SERIALS}", f"{shape} ~{serial // FAR_SERIALS}"]
        )
    if page := entry.source:
        features += _of_page(page.id, page.arm, min(MOST_YIELD, round(page.found)), path)

    cues += cues_in([*text_words, *url_words, *folder_words], entry.text)
    if "pager" not in cues and has_page_number(f"{'/'.join(segments[-2:])}?{query}"):
        cues += ("pager",)
    guess = GUESS["any link"] + GUESS["segment"] * len(segments) + GUESS["rank"] * math.log(rank)
    guess += sum(GUESS[cue] for cue in cues) + GUESS["sitemap"] * entry.is_sitemap
    return features + [feature("cue", cue) for cue in cues], guess


def describe_revisit(entry: Entry) -> list[int]:
    """Return a revisit's features. They differ from a first visit's, as its reward does."""
    folder = "/".join(address(entry.url).segments[:-1])
    kind = "file" if entry.expects_file else "page"
    names = (kind, f"{kind} arm {entry.arm}", f"{kind} in {folder}")
    return [feature("revisit", name) for name in names]


@lru_cache(maxsize=16_384)
def _of_arm(arm: str, shape: str) -> tuple[list[int], int, tuple[str, ...]]:
    path = arm.partition(ARROW)[0]
    features = [feature("any link"), feature("arm", arm), feature("path", path)]
    features += _group("shape", [shape, str(shape.count("/"))])
    cues = ("menu",) * bool(_MENU.search(path)) + ("pager",) * bool(
        _PAGER_PATH.search(path[-PAGER_REACH:])
    )
    return features, _bucket(path), cues


@lru_cache(maxsize=4096)
def _of_folder(folder: tuple[str, ...]) -> tuple[list[int], list[str]]:
    shapes = [
        without_digits("/".join(folder[:end]))
        for end in range(1, min(len(folder), TOP_FOLDERS) + 1)
    ]
    return _group("folder shape", shapes), stems(" ".join(folder))


@lru_cache(maxsize=256)
def _of_page(page: int, arm: int, found: int, path: int) -> list[int]:
    return [
        feature("page", page),
        feature("page's arm", arm),
        feature("page's yield", found),
        feature("list", f"{page} {path}"),
    ]
