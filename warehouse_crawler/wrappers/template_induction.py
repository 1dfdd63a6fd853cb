"""Learn a wrapper's template: what its example pages share, near the values and elsewhere."""

from __future__ import annotations

import zlib
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain

from warehouse_crawler.language.text_shapes import label, words
from warehouse_crawler.wrappers.labelled import Labelled
from warehouse_crawler.wrappers.nodes import Node
from warehouse_crawler.wrappers.page import Page
from warehouse_crawler.wrappers.template import MAX_LABEL, Fingerprint, Template
from warehouse_crawler.wrappers.tree import Span

SAMPLE = 24  # marks or labels of one kind that are kept: enough to measure a share

MARKED_ANCESTORS = 3  # of a value's block, whose classes belong to its record
LABEL_SHARE = 0.8  # of a field's values that must have a label for it to name the field


def learn_template(examples: Sequence[Labelled], specific: Sequence[int]) -> Template:
    """Learn the template. The values of the *specific* fields show where the records are."""
    examples = [each for each in examples if each.tuples]
    fingerprints = [
        Fingerprint(each.page.source.root, each.page.source.medium) for each in examples
    ]
    spans = [[span for field in specific for span in each.spans(field)] for each in examples]
    marks = set.intersection(
        *(
            _marks_around(each.page, own) & seen.marks
            for each, own, seen in zip(examples, spans, fingerprints, strict=True)
        )
    )
    near = [
        _labels_among(each, own) & seen.labels
        for each, own, seen in zip(examples, spans, fingerprints, strict=True)
    ]
    repeated = _repeated(near)
    heads = (
        _wordings(examples, fingerprints, field) for field in range(len(examples[0].tuples[0]))
    )
    frame_labels = set.intersection(*(seen.labels for seen in fingerprints)) - repeated
    frame_marks = set.intersection(*(seen.marks for seen in fingerprints)) - marks
    return Template(
        marks=_sample(marks),
        labels=tuple(sorted({_sample(each & repeated) for each in near} - {()})),
        heads=tuple(dict.fromkeys(filter(None, heads))),
        frame_marks=_sample(frame_marks),
        frame_labels=_sample(filter(words, frame_labels)),
    )


def _sample(items: Iterable[str]) -> tuple[str, ...]:
    """Choose by hash, so that the sample is repeatable and does not favour any part of a page."""
    return tuple(sorted(sorted(items, key=lambda each: zlib.crc32(each.encode()))[:SAMPLE]))


def _repeated(found: Sequence[set[str]]) -> set[str]:
    """Return the texts that two pages have. A page in another language need not have them."""
    counts = Counter(each for page in found for each in page)
    return {each for each, count in counts.items() if count >= min(2, len(found))}


def _upwards(span: Span, height: int) -> Iterator[Node]:
    node: Node | None = span.node
    while node and node.depth >= span.block.depth - height and node.tag != "body":
        yield node
        node = node.parent


def _marks_around(page: Page, spans: Sequence[Span]) -> set[str]:
    nodes = {node for span in spans for node in _upwards(span, MARKED_ANCESTORS)}
    if page.source.medium == "grid":
        return set()
    if page.source.medium != "html":
        return {node.tag for node in nodes} - {"json", "item", "member"}
    return {mark for node in nodes for mark in page.features.marks(node)}


def _labels_among(example: Labelled, spans: Sequence[Span]) -> set[str]:
    """Return the texts of the tables or records that hold values, less the values."""
    tree = example.page.tree
    regions = {
        span.cell.table.node if span.cell else [*_upwards(span, 1)][-1]
        for span in spans
        if span.node.tag != "body"
    }
    values = {tree.leaf_at(value.start) for row in example.tuples for value in row if value}
    leaves = {
        index
        for node in regions
        for index in range(tree.leaf_at(node.start), tree.leaf_at(node.end - 1) + 1)
    }
    return {text for index in leaves - values if (text := _leaf_label(example.page, index))}


def _leaf_label(page: Page, index: int) -> str:
    start, end, _ = page.tree.leaves[index]
    text = page.tree.text[start:end]
    return label(text) if index >= 0 and len(text) <= MAX_LABEL and words(text) else ""


def _wordings(
    examples: Sequence[Labelled], fingerprints: Sequence[Fingerprint], field: int
) -> tuple[str, ...]:
    """Return the labels that name a field, such as its column's header, if it has any."""
    found = []
    for example, seen in zip(examples, fingerprints, strict=True):
        if spans := example.spans(field):
            counts = Counter(text for span in spans for text in _labels_of(example.page, span))
            for value in filter(None, chain.from_iterable(example.tuples)):
                counts.pop(label(example.page.tree.text_of(value.span)), None)
            found.append(
                {text for text, n in counts.items() if n >= LABEL_SHARE * len(spans)} & seen.labels
            )
    repeated = _repeated(found)
    if sum(bool(each & repeated) for each in found) <= len(found) / 2:
        return ()
    return tuple(sorted({text for each in found for text in each & repeated or each}))


def _labels_of(page: Page, span: Span) -> set[str]:
    texts: list[str] = []
    if cell := span.cell:
        texts += cell.table.headers[cell.row].get(cell.column, ())
        texts.append(cell.table.row_label(cell.row))
    found = {label(text) for text in texts if words(text)}
    if not found - {label(page.tree.text_of(span))} or not span.is_block:
        found.add(_leaf_label(page, page.tree.leaf_at(span.start - 1)))
    return found - {"", label(page.tree.text_of(span))}
