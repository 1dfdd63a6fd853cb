"""Describe a link: by features that are learned on this site, and traits that mean the same on any.

A feature is packed in one integer: the hash of its name, then its strength in the low byte. The
stronger a kind of feature, the sooner the model believes that it explains a reward.
"""

from __future__ import annotations

import math
import re
from collections.abc import Sequence
from functools import lru_cache
from typing import NamedTuple
from zlib import crc32

from warehouse_crawler.frontier.entries import NO_REWARD, Entry
from warehouse_crawler.frontier.shapes import ARROW, address, without_digits
from warehouse_crawler.frontier.templates import Templates, templates
from warehouse_crawler.language.links import cues_in, has_page_number, stems
from warehouse_crawler.language.periods import YEAR

BUCKETS = 2**18  # that features are hashed into
BITS = 8  # of a feature's strength, below those of its bucket
UNIT = 200  # the low byte of a feature of strength 1
SIGHTINGS = 5  # other linking pages that a link remembers
WIDTH = 42 + SIGHTINGS  # the most features that `describe` gives, then the sightings

TRAITS = (
    *("segments", "rank", "list length", "text words", "name words", "query", "numbered", "year"),
    *("below its page", "beside its page", "variant of its page", "page gave files", "depth"),
    *("heading", "table", "menu", "pager", "promising", "unpromising"),
)

# The strengths were tuned on the sites of docs/scheduler.md.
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
    "route": 0.15,
    "family": 0.1,
    "name": 0.25,
}

TEXT_WORDS = 10  # of a link's text that become features; the rest add cost and little else
URL_WORDS = 8  # of its URL
PARENT_FOLDERS = 2  # above the link that become features
NEAR_SERIALS = 8  # serial numbers are grouped by so many
FAR_SERIALS = 64  # and again, more coarsely
MOST_YIELD = 2  # a page's yield is none, one file, or several
PAGER_REACH = 100  # characters at the end of a DOM path in which a pager's class is sought
DEEPEST = 6  # segments or links from the start; training has seen too few beyond
TOP_FOLDERS = 3  # from the root, whose shapes become features


_MENU = re.compile(r"nav|menu|header|footer|breadcrumb|sidebar|aside", re.IGNORECASE)
_PAGER_PATH = re.compile(r"pager|pagina|paging|page-numbers", re.IGNORECASE)
_HEADING = re.compile(r"\bh[1-6]\b")
_CELL = re.compile(r"\btd\b")
_YEAR = re.compile(YEAR)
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


class Description(NamedTuple):
    """What the policy needs to know of a link."""

    features: list[int]
    traits: list[float]  # in the order of TRAITS
    templates: Templates


def describe(entry: Entry, arm: str, rank: int, alike: int) -> Description:
    """Describe a link for its first visit.

    It is the *rank*-th of its page's new links, of which *alike* are in its arm.
    """
    segments, query, shape = parts = address(entry.url)
    of_arm, path, (in_heading, in_table, in_menu, in_pager) = _of_arm(arm, shape)
    of_folder, folder_words = _of_folder(segments[:-1])
    page = entry.source or entry
    of_page = _of_page(page.id, page.arm, min(MOST_YIELD, round(page.found)), path)
    last = segments[-1] if segments else ""
    text_words = stems(entry.text)[:TEXT_WORDS]
    url_words = stems(f"{' '.join(segments[-2:])} {query}")
    like = templates(parts)
    features = [*of_arm, *of_folder, *of_page, feature("family", like.family)]
    features += [feature("route", like.route), feature("name", like.name)]
    features += _group("text", text_words) + _group("url word", url_words[:URL_WORDS])
    # The last segment counts as a folder, so that /reports shares a feature with /reports/x.
    nearest = range(max(1, len(segments) - PARENT_FOLDERS), len(segments) + 1)
    features += _group("folder", ["/".join(segments[:end]) for end in nearest])
    if numbers := _NUMBER.findall(last):  # items that were entered together are alike
        serial = int(numbers[-1])
        features += _group(
            "number", [f"{shape} {serial // NEAR_SERIALS}", f"{shape} ~{serial // FAR_SERIALS}"]
        )

    cues = cues_in([*text_words, *url_words, *folder_words], entry.text)
    is_pager = in_pager or has_page_number(f"{'/'.join(segments[-2:])}?{query}")
    cues += ("menu",) * in_menu + ("pager",) * is_pager
    if is_pager:  # the next page of a list is no variant of the last
        like = like._replace(path=f"{like.path}?{query}")
    above = address(page.url).segments
    traits = [
        min(len(segments), DEEPEST),
        math.log(rank),
        math.log(alike),
        math.log1p(len(text_words)),
        math.log1p(last.count("-") + last.count("_")),
        bool(query),
        last.isdigit(),
        _YEAR.search(last) is not None,
        len(segments) > len(above) > 0 and segments[: len(above)] == above,
        segments != above and segments[:-1] == above[:-1],
        segments == above,
        page.found > NO_REWARD,
        math.log1p(min(entry.depth, DEEPEST)),
        *(in_heading, in_table, in_menu, is_pager, "promising" in cues, "unpromising" in cues),
    ]
    return Description(features + [feature("cue", cue) for cue in cues], traits, like)


def describe_revisit(entry: Entry) -> list[int]:
    """Return a revisit's features. They differ from a first visit's, as its reward does."""
    folder = "/".join(address(entry.url).segments[:-1])
    kind = "file" if entry.expects_file else "page"
    names = (kind, f"{kind} arm {entry.arm}", f"{kind} in {folder}")
    return [feature("revisit", name) for name in names]


@lru_cache(maxsize=16_384)
def _of_arm(arm: str, shape: str) -> tuple[list[int], int, tuple[bool, ...]]:
    path = arm.partition(ARROW)[0]
    features = [feature("arm", arm), feature("any link"), feature("path", path)]
    features += _group("shape", [shape, str(shape.count("/"))])
    places = (_HEADING.search(path), _CELL.search(path), _MENU.search(path))
    return (
        features,
        _bucket(path),
        (*map(bool, places), bool(_PAGER_PATH.search(path[-PAGER_REACH:]))),
    )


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
        feature("list", f"{page} {path}"),
        feature("page", page),
        feature("page's arm", arm),
        feature("page's yield", found),
    ]
