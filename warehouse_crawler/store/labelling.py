"""Put each code's label after it, among a figure's labels. views.sql does the same in SQL."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace

import pyarrow as pa

from warehouse_crawler.core import unfold
from warehouse_crawler.core.relations import Relation
from warehouse_crawler.store.links import Links

Values = Sequence[str | None]


def labels_of(relation: Relation, values: Values, links: Links) -> dict[str, list[str]]:
    """Return what the dictionaries say of each field of a tuple: of its name, then its text."""
    found: dict[str, list[str]] = {}
    for link in sorted(links.made, key=lambda link: link.field is not None):
        codes = links.codes(link)
        if link.field is None:
            pairs = [(name, codes.get(name)) for name in relation.fields]
        else:
            pairs = [(relation.fields[link.field], codes.get(link.code_in(values) or ""))]
        for name, label in pairs:
            if label:
                found.setdefault(name, []).append(label)
    return found


def figures(
    origin: unfold.Origin, relation: Relation, batches: Iterable[pa.RecordBatch], links: Links
) -> Iterator[unfold.Record]:
    names = next((links.codes(link) for link in links.made if link.field is None), {})
    columns = [
        [*measure.labels, *filter(None, [names.get(relation.fields[measure.field])])]
        for measure in relation.measures
    ]
    shown = [(k, links.codes(k)) for k in links.made if k.field is not None and not k.echoed]
    for batch in batches:
        rows = []
        for row in batch.select(
            [n for n in ("values", "labels") if n in batch.schema.names]
        ).to_pylist():
            found = [
                (link.field, code, codes[code])
                for link, codes in shown
                if (code := link.code_in(row["values"]) or "") in codes
            ]
            rows.append((_row_labels(relation, row["values"], row.get("labels"), found), found))
        for figure in unfold.figures(origin, relation, [batch]):
            ordinal, number = map(int, figure["id"].rpartition("-")[2].split("."))
            labels, found = rows[ordinal - origin.first]
            own = [label for at, _, label in found if at == relation.measures[number - 1].field]
            figure["labels"] = [*labels, *columns[number - 1], *own]
            yield figure
        origin = replace(origin, first=origin.first + len(batch))


def _row_labels(
    relation: Relation,
    values: Values,
    own: list[str] | None,
    found: Sequence[tuple[int | None, str, str]],
) -> list[str]:
    labels: list[str] = []
    if own is None:
        for field in relation.label_fields:
            labels += filter(None, [values[field]])
            labels += (label for at, _, label in found if at == field)
        return labels
    # A tuple's own labels do not say which field they came from: they are known by their text.
    for position, text in enumerate(own):
        labels.append(text)
        if own.index(text) == position:
            labels += (label for _, code, label in found if code == text)
    return labels
