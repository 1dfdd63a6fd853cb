"""Write the SQL of the tidy shape: a row for each figure, and a column for each dimension.

The columns depend on the data, so a query's ``tidy('ID')`` reads a view that is made for it first.
"""

from __future__ import annotations

import re
import uuid
from collections.abc import Iterable, Mapping
from itertools import count, pairwise
from typing import Any

import duckdb
import pyarrow as pa

from warehouse_crawler.core.errors import NotFoundError, UsageError
from warehouse_crawler.core.text import suggestion
from warehouse_crawler.language.areas import parents
from warehouse_crawler.language.numbers import infer_convention, is_flag, read_number
from warehouse_crawler.language.units import scale_of, without_scale
from warehouse_crawler.store.figure_views import code_in
from warehouse_crawler.store.syntax import identifier, literal

# No dimension may take the name of another column, be it in SQL or in a file.
_TAKEN = frozenset(
    "measure area area_id area_kind period period_start period_end amount unit unit_kind flag "  # noqa: SIM905
    "flag_meaning doubt aggregate id source confidence url sha256 fetched_at mirror member sheet "
    "cell xpath pointer page box".split()
)
_NAMED = """
    SELECT part, key || '-' || "first", url, kind IN ('wrapper', 'records') AS has_view,
        len(measures) > 0, dimension_fields IS NULL
    FROM _parts
    WHERE name = $name OR key = split_part($name, '-', 1)
        AND try_cast(regexp_extract($name, '^\\w+-(\\d+)(\\.\\d+)?$', 1) AS BIGINT) - "first"
            BETWEEN 0 AND tuples - 1
    ORDER BY rank"""
_CONTENTS = """
    SELECT list(DISTINCT map_keys(dimensions)), list(DISTINCT area.id),
        list(DISTINCT unit) FILTER (scale <> 1),
        list(DISTINCT [period_start, period_end]) FILTER (period_start IS NOT NULL)
    FROM {figures}"""
# Each link to a dictionary, under the name of the dimension whose members it decodes.
_CODED = """(
    SELECT part, codes, "column", separator, component, coalesce(
        [each.key FOR each IN map_entries(dimension_fields) IF each.value + 1 = field][1],
        fields[field]
    ) AS dimension
    FROM _links JOIN _parts USING (part) WHERE part IN ({parts})
)"""
_MEASURE_LABELS = """(
    SELECT part, m.n, label FROM _measures m JOIN _parts p USING (part) JOIN _links l USING (part)
    JOIN _codes c ON c.codes = l.codes AND c.code = p.fields[m.field]
    WHERE l.field IS NULL AND part IN ({parts})
)"""
_OUTDATED = (
    "was read, wholly or in part, by an extractor that gave no measures or dimensions. Run "
    "`warehouse reextract`, and take the id from the new reading."
)
_SHOWN_TABLES = 5  # in a message
_CODE = re.compile(r"0\d|\d{16}")  # as a number it would lose its first or its last digits
_EXACT = 2**53  # a float holds every whole number below


class Tidy:
    """The tidy shape of one table, or of all the pages that one wrapper read.

    With *marks*, it is that of the figures with those ids, of any table, in that order. A figure's
    mark takes the place of its doubt.
    """

    def __init__(
        self,
        duck: duckdb.DuckDBPyConnection,
        name: str,
        marks: Mapping[str, str | None] | None = None,
    ) -> None:
        self._duck, self._name, self._marks = duck, name.strip(), marks
        self._taken = set(_TAKEN)
        self._joins: list[str] = []

    def select(self, flat: bool = False, ordered: bool = False) -> str:
        """Return the query. If *flat*, the area has three columns in place of a struct."""
        if self._marks is not None:
            if self._rows("FROM _parts SELECT 1 WHERE dimension_fields IS NULL"):
                raise UsageError(f"a table {_OUTDATED}")
            return self._of_figures("FROM _parts SELECT part", flat, "ORDER BY chosen.position")
        found = self._parts()
        with_figures = [part for part, *_, has_figures, _ in found if has_figures]
        if not with_figures:
            return self._of_tuples(", ".join(str(part) for part, *_ in found), ordered)
        if len(with_figures) < len(found) or any(is_old for *_, is_old in found):
            raise UsageError(f"{self._name} {_OUTDATED}")
        order = "ORDER BY f._rank, f._ordinal, f._measure" if ordered else ""
        return self._of_figures(", ".join(map(str, with_figures)), flat, order)

    def _rows(self, sql: str, parameters: object = None) -> list[tuple[Any, ...]]:
        return self._duck.execute(sql, parameters).fetchall()

    def _parts(self) -> list[tuple[Any, ...]]:
        found = self._rows(_NAMED, {"name": self._name})
        if pages := [each for each in found if each[3]]:
            return pages
        if len(found) > 1:  # editions, or strangers of one name: a sum over them would be wrong
            shown = ", ".join(f"{id} in {url}" for _, id, url, *_ in found[:_SHOWN_TABLES])
            raise UsageError(f"{len(found)} tables are called {self._name}. Give an id: {shown}.")
        if not found:
            names = [name for (name,) in self._rows("SELECT DISTINCT name FROM _parts ORDER BY 1")]
            raise NotFoundError(
                f"no table in the views has the id or name {self._name!r}. An earlier edition "
                f"needs --as-of. {suggestion(self._name, names) if names else ''}".strip()
            )
        return found

    def _register(self, **columns: pa.Array) -> str:
        name = f"_tidy_{uuid.uuid4().hex}"
        self._duck.register(name, pa.table(columns))
        return name

    def _column(self, value: str, name: str) -> str:
        names = (name if n == 1 else f"{name} ({n})" for n in count(1))
        free = next(each for each in names if each and each.lower() not in self._taken)
        self._taken.add(free.lower())
        return f"{value} AS {identifier(free)}"

    def _join(self, table: str, **equal: str) -> str:
        """Join the rows of a table whose columns are *equal* to these, and return its alias."""
        alias = f"j{len(self._joins)}"
        condition = " AND ".join(f"{alias}.{column} = {value}" for column, value in equal.items())
        self._joins.append(f"LEFT JOIN {table} {alias} ON {condition}")
        return alias

    def _of_figures(self, parts: str, flat: bool, order: str) -> str:
        figures, chosen, doubt = f"_bare_figures WHERE _part IN ({parts})", "", "f.doubt"
        if self._marks is not None:
            ordinals = {int(id.rpartition("-")[2].partition(".")[0]) for id in self._marks}
            listed = self._register(
                id=_texts(self._marks),
                mark=_texts(self._marks.values()),
                position=pa.arange(0, len(self._marks)),
            )
            figures = (  # the ordinals spare a large table from being unfolded whole
                f"_bare_figures WHERE _ordinal IN ({', '.join(map(str, ordinals))}) "
                f"AND id IN (SELECT id FROM {listed})"
            )
            if lost := self._rows(f"SELECT id FROM {listed} EXCEPT SELECT id FROM {figures}"):
                raise NotFoundError(f"{lost[0][0]} is not the id of a figure. Leave it out.")
            chosen = f"JOIN {listed} chosen ON chosen.id = f.id"
            doubt = "coalesce(chosen.mark, f.doubt)"
        keys, areas, units, spans = (
            each or [] for each in self._rows(_CONTENTS.format(figures=figures))[0]
        )
        widest_first = sorted(filter(None, keys), key=lambda each: (-len(each), each))
        names = dict.fromkeys(name for each in widest_first for name in each)
        columns = [
            "f.measure",
            *self._dimensions(list(names), parts),
            "f.area.name AS area, f.area.id AS area_id, f.area.kind AS area_kind"
            if flat
            else "f.area",
            "f.period, f.period_start::DATE AS period_start, f.period_end::DATE AS period_end",
            f"f.amount, {_unit(units)} AS unit, f.unit_kind, f.flag, f.flag_meaning",
            f"{doubt} AS doubt, {self._aggregate(figures, areas, spans)} AS aggregate",
            "f.id, f.source",
        ]
        joins = " ".join([chosen, *self._joins])
        return f"SELECT {', '.join(columns)} FROM (FROM {figures}) f {joins} {order}"

    def _dimensions(self, names: list[str], parts: str) -> Iterable[str]:
        """Yield a column for each dimension, and after a coded one its dictionary's labels."""
        links = _CODED.format(parts=parts)
        coded = self._rows(
            f'SELECT dimension, min("column"), min(separator), component FROM {links} '
            "GROUP BY ALL ORDER BY component"
        )
        for name in names:
            member = f"f.dimensions[{literal(name)}]"
            yield self._column(member, name)
            for _, column, separator, component in (each for each in coded if each[0] == name):
                own = f"dimension = {literal(name)} AND component = {component}"
                link = self._join(f"(FROM {links} WHERE {own})", part="f._part")
                code = code_in(member, literal(separator), str(component))
                label = self._join("_codes", code=code, codes=f"{link}.codes")
                yield self._column(f"{label}.label", f"{column}_label")
        if any(dimension is None for dimension, *_ in coded):  # the columns' names are codes
            label = self._join(_MEASURE_LABELS.format(parts=parts), part="f._part", n="f._measure")
            yield self._column(f"{label}.label", "column_label")

    def _aggregate(self, figures: str, areas: list[str | None], spans: list[list[str]]) -> str:
        """A figure is a total too if the same is given for a part of its area or of its period."""
        same = "measure, dimensions, unit"
        own, tests = "f.measure, f.dimensions, f.unit", []
        held = set(filter(None, areas))
        if pairs := [(area, whole) for area in held for whole in parents(area) if whole in held]:
            inner, outer = map(_texts, zip(*pairs, strict=True))
            within = self._register(inner_id=inner, outer_id=outer)
            tests.append(
                f"hash({own}, f.period, f.area.id) IN (SELECT hash({same}, period, outer_id) "
                f"FROM (FROM {figures}) JOIN {within} ON area.id = inner_id)"
            )
        if _are_nested(spans):
            start, end = map(_texts, zip(*spans, strict=True))
            periods = self._register(opens=start, closes=end)
            tests.append(
                f"hash({own}, f.area.id, f.period_start, f.period_end) IN ("
                f"SELECT hash({same}, area.id, opens, closes) FROM (FROM {figures}) "
                f"JOIN {periods} ON opens <= period_start AND period_end <= closes "
                "AND (opens <> period_start OR closes <> period_end))"
            )
        return f"coalesce(f.aggregate, CASE WHEN {' OR '.join(tests) or 'false'} THEN 'total' END)"

    def _of_tuples(self, parts: str, ordered: bool) -> str:
        """With no figures, a row is a tuple, and a field that holds only numbers is numeric."""
        tuples = f"(FROM _tuples WHERE _part IN ({parts}))"
        listed = self._rows(f"SELECT fields FROM _parts WHERE part IN ({parts}) ORDER BY rank")
        self._taken = {"id", "source"} | set(self._duck.sql("SELECT source.* FROM _tuples").columns)
        columns = []
        for field in dict.fromkeys(field for (each,) in listed for field in each):
            value = f"f.fields[{literal(field)}]"
            found = self._rows(f"SELECT DISTINCT {value} FROM {tuples} f WHERE {value} <> ''")
            if numbers := _numbers([text for (text,) in found]):
                read = self._register(text=_texts(numbers), number=pa.array([*numbers.values()]))
                value = self._join(read, text=value) + ".number"
            columns.append(self._column(value, field))
        order = "ORDER BY f._rank, f._ordinal" if ordered else ""
        joins = " ".join(self._joins)
        return f"SELECT {', '.join(columns)}, f.id, f.source FROM {tuples} f {joins} {order}"


def _texts(values: Iterable[str | None]) -> pa.Array:
    return pa.array(list(values), pa.string())


def _unit(scaled: list[str | None]) -> str:
    """An amount is already multiplied, so "thousands" must leave its unit."""
    cases = (f"WHEN {literal(unit)} THEN {literal(without_scale(unit))}" for unit in scaled if unit)
    listed = " ".join(cases)
    if not listed:
        return "f.unit"
    return f"nullif(CASE CASE WHEN f.scale <> 1 THEN f.unit END {listed} ELSE f.unit END, '')"


def _are_nested(spans: list[list[str]]) -> bool:
    ordered = sorted(spans)
    return any(a[0] == b[0] or b[1] <= a[1] for a, b in pairwise(ordered))


def _numbers(texts: list[str]) -> dict[str, float]:
    """Read a field's texts, unless one is a word, a code, in doubt or in a unit of its own."""
    convention = infer_convention(texts)
    read = {text: read_number(text, convention) for text in texts if not is_flag(text)}
    units = {each.unit for each in read.values()}
    numbers = {text: each.value for text, each in read.items() if each.value is not None}
    if (
        len(numbers) < len(read)
        or len(units) > 1
        or any(scale_of(unit) for unit in units if unit)
        or any(each.doubt for each in read.values())
        or any(_CODE.match(text) for text in read)
    ):
        return {}
    is_whole = all(each.is_integer() and abs(each) < _EXACT for each in numbers.values())
    return {text: int(each) for text, each in numbers.items()} if is_whole else numbers
