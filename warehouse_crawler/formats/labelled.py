"""Read the data files of Stata and SPSS as records, with their labels and missing values."""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from itertools import chain
from typing import Any

import numpy as np
import pyreadstat

from warehouse_crawler.core.documents import Document
from warehouse_crawler.core.errors import UnreadableError
from warehouse_crawler.core.relation_names import relation_name
from warehouse_crawler.core.relations import BATCH_ROWS, Problem
from warehouse_crawler.formats.content import Contents
from warehouse_crawler.formats.listing import Listing
from warehouse_crawler.formats.records import Block, Column, Records
from warehouse_crawler.formats.support.columns import notes_of, numbered, pointer_step, strings
from warehouse_crawler.formats.support.failures import guarded
from warehouse_crawler.formats.support.spool import add_to_sample

MAX_CELLS = 200_000_000  # each part of a compressed file is sought from its start
_PART_CELLS = 2_000_000
_ROW = 0  # the key of the records' places, which no variable's name can be

Part = dict[str, list[Any]]


@dataclass
class _Variable:
    name: str
    label: str | None
    labels: dict[Any, str]
    missing: list[dict[str, Any]]  # ranges, from "lo" to "hi"
    storage: str

    def is_missing(self, value: Any) -> bool:
        if isinstance(value, str) and self.storage != "string":  # Stata's .a to .z
            return True
        return any(
            isinstance(value, type(each["lo"])) and each["lo"] <= value <= each["hi"]
            for each in self.missing
        )

    def code(self, value: Any) -> str:
        if isinstance(value, float):
            return str(np.float32(value)) if self.storage == "float" else f"{value:.15g}"
        return str(value).removesuffix(" 00:00:00")

    def text(self, value: Any) -> str | None:
        if value is None or value != value or value == "":
            return None
        text = self.labels.get(value) or self.code(value).removesuffix(".0")
        return f"missing: {text}" if self.is_missing(value) else text

    def column(self, heading: str, values: list[Any]) -> Column:
        """Most values of a category have a label; of a quantity, only a few such as "90+"."""
        valid = [each for each in values if each is not None and not self.is_missing(each)]
        distinct = set(valid)
        is_category = len(distinct & self.labels.keys()) > len(distinct) / 2
        numeric = not is_category and all(isinstance(each, int | float) for each in distinct)
        sample: list[str] = []
        add_to_sample(strings([self.text(each) for each in valid]), sample, 0)
        sample = sample or ["0.5"] * (numeric and self.storage != "string")
        suffix = f"/{pointer_step(self.name)}"
        return Column(self.name, (heading,), _ROW, suffix, sample, numeric, inherited=is_category)


@guarded("Stata data")
def read_stata(document: Document) -> Contents:
    return _read(document, pyreadstat.read_dta)


@guarded("SPSS data")
def read_spss(document: Document) -> Contents:
    return _read(document, pyreadstat.read_sav)


def _read(document: Document, parse: Callable[..., Any]) -> Contents:
    def load(**options: Any) -> tuple[Part, Any]:
        try:
            with document.open() as stream:
                return parse(stream, output_format="dict", user_missing=True, **options)
        except (pyreadstat.ReadstatError, pyreadstat.PyreadstatError) as error:
            raise ValueError(error) from None

    about = load(metadataonly=True)[1]
    if (about.number_rows or 0) * about.number_columns > MAX_CELLS:
        raise UnreadableError(f"has more than {MAX_CELLS:,} cells. Save it as CSV or Parquet.")
    variables = [
        _Variable(
            name,
            about.column_names_to_labels.get(name),
            about.variable_value_labels.get(name, {}),
            about.missing_ranges.get(name, []),
            about.readstat_variable_types[name],
        )
        for name in about.column_names
    ]
    step = max(1, min(BATCH_ROWS * 8, _PART_CELLS // max(1, len(variables))))

    def parts() -> Iterator[Part]:
        done = 0
        while variables and done != about.number_rows and not done % step:
            part = load(row_offset=done, row_limit=step)[0]
            if not (count := len(part[variables[0].name])):
                return
            yield part
            done += count

    rest = parts()
    if (first := next(rest, None)) is None:
        yield Problem("empty", "the file holds no records")
        return
    uses = Counter(each.label for each in variables)
    columns = [
        each.column(each.label if each.label and uses[each.label] == 1 else each.name, values)
        for each, values in ((each, first[each.name]) for each in variables)
    ]
    name, blocks = relation_name(document), _blocks(chain([first], rest), variables)
    notes = notes_of("title", [about.file_label]) + notes_of("note", about.notes or ())
    yield Records(
        name, columns, blocks, _ROW, "pointer", {"pointer": ""}, notes, count=about.number_rows or 0
    )
    if any(each.label or each.labels for each in variables):
        yield _code_book(name, variables)


def _blocks(parts: Iterator[Part], variables: list[_Variable]) -> Iterator[Block]:
    done = 0
    for part in parts:
        count = len(part[variables[0].name])
        for start in range(0, count, BATCH_ROWS):
            end = min(count, start + BATCH_ROWS)
            block: Block = {
                each.name: strings([each.text(value) for value in part[each.name][start:end]])
                for each in variables
            }
            yield block | {_ROW: numbered("/", np.arange(done + start, done + end))}
        done += count


def _code_book(name: str, variables: list[_Variable]) -> Listing:
    entries: list[Any] = []
    for each in variables:
        place = {"pointer": f"/variables/{pointer_step(each.name)}"}
        codes: list[Any] = [(each.code(code), label) for code, label in each.labels.items()]
        entries += [(place, (each.name, each.label, *pair)) for pair in codes or [(None, None)]]
    fields = ("variable", "variable label", "value", "value label")
    return Listing(f"{name}/variables", fields, entries, {"pointer": "/variables"})
