"""Sort the labels of each figure into what is measured and the dimensions that narrow it.

A dimension is named by the heading of its labels, or else by its members ("sex", "age"), or else
by where it stands ("row", "column"). Labels that give only a period or a unit are neither.
"""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from warehouse_crawler.core import arrays
from warehouse_crawler.core.relations import DIMENSIONS
from warehouse_crawler.language import Language
from warehouse_crawler.language.dimensions import dimension_of, is_numbered, subject_of
from warehouse_crawler.language.labels import quantity_of
from warehouse_crawler.language.notes import opens_as
from warehouse_crawler.language.units import is_unit
from warehouse_crawler.language.words import name_words, plain, split_words
from warehouse_crawler.tables.context import Context
from warehouse_crawler.tables.dating.cross import CrossPeriods
from warehouse_crawler.tables.labels import Axis, Label, LabelColumn

MEASURE = ""  # stands for the name of a line of labels that say what is measured
_JOINER = " / "  # between a member and the one above it
_MOSTLY = 0.5  # of a line's members
_SAMPLED = 30  # members, by which a line is judged

Path = Sequence[Label]
Line = tuple[int, int]  # a label's line in the table, and how many labels of that line precede it


class Description(NamedTuple):
    """What one path says of its figures."""

    measure: str = ""
    dimensions: tuple[tuple[str, str], ...] = ()


def subject(context: Context) -> str:
    """Return what the title says is measured.

    Of several lines, that is the one with the table's number, or the next. Else it is the first
    that is no remark, no unit and no date of printing.
    """
    titles, language = context.titles, context.language
    numbered = [at for at, title in enumerate(titles) if is_numbered(title, language)]
    lines = titles[numbered[0] :] if numbered else titles
    remarks = [t for t in lines if t[:1].islower() or opens_as("<periods.published>", t, language)]
    subjects = (subject_of(title, language) for title in (*lines, *titles) if title not in remarks)
    return next(filter(None, subjects), "") or next(iter(remarks), "")


def _whole_measure(subject: str, label: str) -> str | None:
    """Put the title's subject before a label, unless the label is one of the things it names."""
    is_named = label and set(split_words(plain(label))) <= set(split_words(plain(subject)))
    return (label if is_named else _JOINER.join(filter(None, (subject, label)))) or None


def _lines(
    path: Path, skipped: Collection[int], language: Language
) -> Iterable[tuple[Line, Label]]:
    depth: Counter[int] = Counter()
    for label in path:
        is_bare_unit = label.unit and len(label.text) <= len(label.unit.text) + len("(in )")
        is_period = label.only_period or label.line in skipped
        if label.text and not (is_period or (is_bare_unit and is_unit(label.text, language))):
            yield (label.line, depth[label.line]), label
            depth[label.line] += 1


def _usual_dimension(texts: Sequence[str], language: Language) -> str | None:
    found = Counter(dimension_of(text, language) for text in texts[:_SAMPLED]).most_common(1)
    return found[0][0] if found and found[0][1] > _MOSTLY * len(texts[:_SAMPLED]) else None


def _are_measures(members: Sequence[Label], context: Context, side: str) -> bool:
    """Whether the labels of a line are different things, and not parts of one."""
    language, members = context.language, members[:_SAMPLED]
    if name := name_words(members[0].name):
        return language.equals("dimensions.measure", name)
    if len({(each.unit, quantity_of(each.text, language)) for each in members}) > 1:
        return side == "column" or sum(bool(each.unit) for each in members) > _MOSTLY * len(members)
    title = set(split_words(plain(subject(context))))
    named = sum(set(split_words(plain(each.text))) <= title for each in members)
    return named > _MOSTLY * len(members) if title else side == "column"


def describe(
    paths: Sequence[Path], context: Context, side: str, skipped: Collection[int] = ()
) -> list[Description]:
    """Describe each path of one side, "row" or "column". The *skipped* lines give only periods."""
    language = context.language
    lined = [list(_lines(path, skipped, language)) for path in paths]
    members: dict[Line, dict[str, Label]] = defaultdict(dict)
    for line, label in (pair for pairs in lined for pair in pairs):
        members[line].setdefault(label.text, label)
    names: dict[Line, str] = {}
    for line, labels in members.items():
        parts = [each for each in labels.values() if not each.aggregate] or list(labels.values())
        heading, is_alone = parts[0].name, sum(other[0] == line[0] for other in members) == 1
        if usual := _usual_dimension([each.text for each in parts], language):
            names[line] = heading if heading and is_alone else usual
        else:
            names[line] = MEASURE if _are_measures(parts, context, side) else heading or side
    found = []
    for pairs in lined:
        named: dict[str, list[str]] = defaultdict(list)
        for line, label in pairs:
            own = dimension_of(label.text, language) if names[line] in (side, MEASURE) else None
            texts = named[own or names[line]]
            if label.text.isdigit() and texts and texts[-1].isdigit():
                texts.pop()  # the number of a line says nothing of the lines under it
            texts.append(label.text)
        joined = {name: _JOINER.join(dict.fromkeys(texts)) for name, texts in named.items()}
        measure = joined.pop(MEASURE, "")
        is_generic = language.equals("dimensions.value", name_words(measure))
        found.append(Description("" if is_generic else measure, tuple(joined.items())))
    return found


def cross_description(
    rows: Axis, columns: Axis, periods: CrossPeriods, positions: NDArray[np.intp], context: Context
) -> dict[str, pa.Array]:
    """Return the columns of a batch that describe the figures at these positions of the matrix."""
    # The text beside a row of headers is as often the heading of the stub, or the table's unit.
    stub = {label.name for each in rows.headings for label in each.path}
    paths = [
        [
            label._replace(name="") if label.name in stub or is_unit(label.name) else label
            for label in path
        ]
        for path in periods.columns.paths
    ]
    sides = (
        describe(periods.rows.paths, context, "row", periods.rows.lines),
        describe(paths, context, "column", periods.columns.lines),
    )
    taken = {name for each in sides[0] for name, _ in each.dimensions}
    down, across = ([each.dimensions for each in side] for side in sides)
    across = [
        tuple((f"{n} (column)" if n in taken else n, text) for n, text in each) for each in across
    ]
    title = subject(context)
    measures, at = arrays.for_each(
        lambda *both: _whole_measure(title, _JOINER.join(filter(None, both))),
        [
            axis.facet([each.measure for each in side], positions)
            for axis, side in zip((rows, columns), sides, strict=True)
        ],
    )
    entries = pa.list_(pa.struct([DIMENSIONS.key_field, DIMENSIONS.item_field]))
    both = arrays.joined(
        pa.array(down, entries).take(rows.at.ravel()[positions]),
        pa.array(across, entries).take(columns.at.ravel()[positions]),
    )
    dimensions = pa.MapArray.from_arrays(both.offsets, *both.values.flatten(), type=DIMENSIONS)
    return {"measure": pa.array(measures, pa.string()).take(at), "dimensions": dimensions}


class FlatDescription:
    """Which columns of a flat table are dimensions, and which say what is measured.

    *labels* are the columns that give neither a period nor a unit.
    """

    def __init__(
        self, labels: Sequence[LabelColumn], measures: Mapping[int, Label], context: Context
    ) -> None:
        language, self._subject = context.language, subject(context)
        own = describe([[label] for label in measures.values()], context, "column")
        self._measures = dict(zip(measures, own, strict=True))
        is_unnamed = not any(each.measure for each in own)
        self._naming = [
            each.at
            for each in labels
            if is_unnamed and language.equals("dimensions.measure", each.name)
        ]
        names = {name for each in own for name, _ in each.dimensions}
        self.fields: list[tuple[str, int]] = []
        for each in labels:
            if each.at not in self._naming:
                name = each.header or _usual_dimension(each.texts, language) or "row"
                self.fields.append((f"{name} ({each.at + 1})" if name in names else name, each.at))
                names.add(self.fields[-1][0])

    def of_measure(self, at: int) -> dict[str, Any]:
        """Return the fields of a Measure that describe it."""
        measure, dimensions = self._measures[at]
        return {"measure": _whole_measure(self._subject, measure), "dimensions": dict(dimensions)}

    def of_rows(self, columns: Sequence[pa.Array]) -> dict[str, pa.Array | None]:
        texts = [columns[at] for at in self._naming]
        return {"measure": pc.coalesce(*texts)} if texts else {}
