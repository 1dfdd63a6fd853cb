"""Recognise a wrapper's template from sets of tags, classes and labels, without building a tree."""

from __future__ import annotations

import re
from collections.abc import Collection, Iterable
from dataclasses import dataclass
from functools import cached_property
from typing import cast

from lxml import etree

from warehouse_crawler.language.text_shapes import label, mask_digits

MAX_LABEL = 60  # characters; a longer text is content

SEVERAL = 2  # marks or headers; one alone may be there, or be missing, by chance
POSSIBLE_FRAME = 0.3  # of the rest of the page, for a template with nothing fixed near its values
RENAMED_LABELS = 0.5  # a site that has renamed its classes keeps at least this share of its labels
RENAMED_MARKS = 0.7  # and less than this share of its marks
POSSIBLE_NEAR = 0.34  # of what is near the values: more than one in three
SAME_MARKUP = 0.9  # of the marks near the values, on a page that should give tuples
MANY_LABELS = 3  # so many identify a template on its own site, even if its markup has changed
SAME_SITE = 0.6  # of the rest of the page, which shows that the site is the same
EXPECTED_HEADS = 0.6  # of the fields' headers, on a page that should give tuples
EXPECTED_LABELS = 0.75  # of the fixed texts, on such a page

_DIGITS = re.compile(r"\d+")


def _strings(root: etree._Element, path: str) -> set[str]:
    return set(cast(list[str], root.xpath(path, smart_strings=False)))


class Fingerprint:
    """The classes, ids and short texts of a document, taken once for all wrappers."""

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
        short = mask_digits("\0".join([text for text in texts if 0 < len(text) <= MAX_LABEL]))
        return {label(" ".join(text.split())) for text in set(short.split("\0")) if text}


@dataclass(frozen=True)
class Template:
    """The classes, ids and fixed texts that a wrapper's example pages had in common."""

    marks: tuple[str, ...] = ()  # the classes and ids (in data files, tags) around the values
    labels: tuple[tuple[str, ...], ...] = ()  # the fixed texts among them, in each wording seen
    heads: tuple[tuple[str, ...], ...] = ()  # for each field that has a label, its wordings
    frame_marks: tuple[str, ...] = ()  # a sample from the rest of the page
    frame_labels: tuple[str, ...] = ()

    def match(self, page: Fingerprint) -> Match:
        return Match(self, page)


class Match:
    """The share of each part of a template that a page has; None where the template has none."""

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
        """Whether the page is worth reading. The bars are low, as the classifiers then decide."""
        if len(self.template.heads) >= SEVERAL and not self.heads:
            return False
        near = _most((self.marks, self.labels, self.heads))
        frame = _most((self.frame_marks, self.frame_labels))
        if near is None:
            return frame is None or frame >= POSSIBLE_FRAME
        renamed = (self.frame_labels or 0) >= RENAMED_LABELS and (
            self.frame_marks or 0
        ) < RENAMED_MARKS
        return near >= POSSIBLE_NEAR or renamed

    @property
    def is_expected(self) -> bool:
        """Whether the page should give tuples. The bars are high, to avoid false alarms."""
        template = self.template
        words = _most((self.labels, self.heads))
        if words is None:
            return len(template.marks) >= SEVERAL and (self.marks or 0) >= SAME_MARKUP
        many = max(map(len, (template.heads, *template.labels))) >= MANY_LABELS
        same_site = (_most((self.frame_marks, self.frame_labels)) or 0) >= SAME_SITE
        same_markup = self.marks is None or self.marks >= SAME_MARKUP
        if self.heads is not None and self.heads < EXPECTED_HEADS:
            return False
        return words >= EXPECTED_LABELS and (same_markup or (many and same_site))


def _share(wanted: Collection[str], present: set[str]) -> float | None:
    return len(present.intersection(wanted)) / len(wanted) if wanted else None


def _most(shares: Iterable[float | None]) -> float | None:
    return max((share for share in shares if share is not None), default=None)
