"""Recognise a wrapper's template from sets of tags, classes and labels, without building a tree."""

from __future__ import annotations

import re
from collections.abc import Collection, Iterable
from dataclasses import dataclass
from functools import cached_property
from typing import cast

from lxml import etree

from warehouse_crawler.wrappers.text_features import label, with_nines

MAX_LABEL = 60
_DIGITS = re.compile(r"\d+")


def _strings(root: etree._Element, path: str) -> set[str]:
    return set(cast(list[str], root.xpath(path, smart_strings=False)))


class Fingerprint:
    """What a document is made of. It is taken once, whatever the number of wrappers."""

    def __init__(self, root: etree._Element, medium: str):
        self.root, self.medium = root, medium

    @cached_property
    def marks(self) -> set[str]:
        if self.medium != "html":
            tags = {element.tag for element in self.root.iter(etree.Element)}
            return {tag.rpartition("}")[2] for tag in tags}
        classes = " ".join(_strings(self.root, "//@class")).split()
        ids = _DIGITS.sub("9", " ".join(_strings(self.root, "//@id"))).split()
        return {f".{name}" for name in classes} | {f"#{name}" for name in ids}

    @cached_property
    def labels(self) -> set[str]:
        texts = map(str.strip, _strings(self.root, "//text()"))
        # No text holds a NUL, so all can be treated at once.
        short = with_nines("\0".join([text for text in texts if 0 < len(text) <= MAX_LABEL]))
        return {label(" ".join(text.split())) for text in set(short.split("\0")) if text}


@dataclass(frozen=True)
class Template:
    """What the example pages had in common."""

    marks: tuple[str, ...] = ()  # the classes and ids (in data files, tags) around the values
    labels: tuple[tuple[str, ...], ...] = ()  # the fixed texts among them, in each wording seen
    heads: tuple[tuple[str, ...], ...] = ()  # for each field that has a label, its wordings
    frame_marks: tuple[str, ...] = ()  # a sample from the rest of the page
    frame_labels: tuple[str, ...] = ()

    def match(self, page: Fingerprint) -> Match:
        return Match(self, page)


class Match:
    """The shares of a template's landmarks that a page has; None where the template has none."""

    def __init__(self, template: Template, page: Fingerprint):
        self.template = template
        self.marks = _share(template.marks, page.marks)
        self.frame_marks = _share(template.frame_marks, page.marks)
        self.frame_labels = _share(template.frame_labels, page.labels)
        self.labels = _most(_share(each, page.labels) for each in template.labels)
        found = [not page.labels.isdisjoint(each) for each in template.heads]
        self.heads = sum(found) / len(found) if found else None

    @property
    def is_possible(self) -> bool:
        """Is the page worth reading? The classifiers then decide."""
        if len(self.template.heads) >= 2 and not self.heads:
            return False
        near = _most((self.marks, self.labels, self.heads))
        frame = _most((self.frame_marks, self.frame_labels))
        if near is None:
            return frame is None or frame >= 0.3
        # A site that renamed its classes keeps its words, and loses marks all over the page.
        renamed = (self.frame_labels or 0) >= 0.5 and (self.frame_marks or 0) < 0.7
        return near >= 0.34 or renamed

    @property
    def is_expected(self) -> bool:
        """Is the page so like the examples that it should give tuples?"""
        template = self.template
        words = _most((self.labels, self.heads))
        if words is None:
            return len(template.marks) >= 2 and (self.marks or 0) >= 0.9
        many = max(map(len, (template.heads, *template.labels))) >= 3
        same_site = (_most((self.frame_marks, self.frame_labels)) or 0) >= 0.6
        same_markup = self.marks is None or self.marks >= 0.9
        if self.heads is not None and self.heads < 0.6:
            return False
        return words >= 0.75 and (same_markup or (many and same_site))


def _share(wanted: Collection[str], present: set[str]) -> float | None:
    return len(present.intersection(wanted)) / len(wanted) if wanted else None


def _most(shares: Iterable[float | None]) -> float | None:
    return max((share for share in shares if share is not None), default=None)
