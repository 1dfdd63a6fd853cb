"""Stream SDMX-CSV 1 and 2, with codes, with ``code: label``, or with a column for each label."""

from __future__ import annotations

import re
from collections.abc import Iterator
from dataclasses import dataclass, field

import pyarrow as pa
import pyarrow.compute as pc

from warehouse_crawler.core import arrays
from warehouse_crawler.core.documents import Document
from warehouse_crawler.core.relation_names import relation_name
from warehouse_crawler.core.relations import Place, Problem
from warehouse_crawler.core.text import counted
from warehouse_crawler.formats.content import Contents
from warehouse_crawler.formats.cube import Component, Cube, Observations
from warehouse_crawler.formats.delimited.blocks import Block, read_blocks
from warehouse_crawler.formats.delimited.grids import Dialect, loose_quote, read_rows
from warehouse_crawler.formats.filetypes.textual import as_text
from warehouse_crawler.formats.ranges import Range, column_letters
from warehouse_crawler.formats.sdmx import concepts as sdmx
from warehouse_crawler.formats.support.failures import guarded
from warehouse_crawler.formats.support.spool import add_to_sample
from warehouse_crawler.formats.support.text import detect_encoding
from warehouse_crawler.language.numbers import infer_convention

_START = re.compile(r'\ufeff?"?(?:DATAFLOW|STRUCTURE(?:\[.\])?|KEY)"?([,;\t|])')
_CODED = re.compile(r"([\w@$.+-]+(?::[\w@$.-]+\([^()]*\))?+): ?(\S.*)", re.DOTALL)
_STRUCTURES = ("DATAFLOW", "STRUCTURE_ID")
_MAX_LABELS = 1_000_000


def _start(document: Document) -> re.Match[str] | None:
    header = (as_text(document.read(16_384)) or "").partition("\n")[0]
    return _START.match(header) if re.search(r'[,;\t|"]OBS_VALUE\d*\b', header) else None


def accepts(document: Document) -> bool:
    return _start(document) is not None


@dataclass
class _Column:
    at: int
    component: Component
    label_at: int | None = None
    may_be_packed: bool = True  # as ``code: label``, until a cell is seen that is not
    labels: dict[str, str] = field(default_factory=dict)
    sample: list[str] = field(default_factory=list)

    def survey(self, texts: list[pa.Array], block: int) -> None:
        own = arrays.squeezed(texts[self.at])
        add_to_sample(
            own if self.component.role == "measure" else pc.unique(own), self.sample, block
        )
        if self.component.role == "measure" or len(self.labels) > _MAX_LABELS:
            return
        if self.label_at is not None:
            pairs = pc.unique(pc.binary_join_element_wise(own, texts[self.label_at], "\n"))
            self.labels.update(each.split("\n", 1) for each in pairs.drop_null().to_pylist())
        elif self.may_be_packed:
            found = [_CODED.fullmatch(text) for text in pc.unique(own).drop_null().to_pylist()]
            self.may_be_packed = all(found)
            self.labels = self.labels | {m[1]: m[2] for m in found if m} if all(found) else {}

    def codes(self, texts: list[pa.Array]) -> pa.Array:
        if self.label_at is not None or not self.labels:
            return texts[self.at]
        return arrays.mapped(arrays.squeezed(texts[self.at]), _code, pa.string())


def _code(text: str) -> str:
    found = _CODED.fullmatch(text)
    return found[1] if found else text


def _columns(headers: list[str]) -> list[_Column]:
    ids = [re.sub(r"\[.*\]$", "", each.partition(":")[0].strip()) for each in headers]
    value = next((at for at, id in enumerate(ids) if re.fullmatch(r"OBS_VALUE\d*", id)), 0)
    # The standard puts the dimensions first, but does not require it.
    ordered = "TIME_PERIOD" in ids[:value]
    named, columns, at = "STRUCTURE_NAME" in ids, [], 0
    while at < len(ids):
        component = sdmx.component(ids[at])
        is_free_text = component.meaning in ("title", "note", "time") or ids[at] == "LAST UPDATE"
        if ordered and at > value and component.role == "dimension":
            component.role = "attribute"
        if ids[at] == "ACTION":
            component.meaning = "action"
        is_packed = ":" in headers[at] or not (is_free_text or sdmx.is_attribute(ids[at]))
        is_packed = is_packed or component.meaning in ("status", "power") or ids[at] in _STRUCTURES
        columns.append(_Column(at, component, may_be_packed=is_packed and not named))
        if named and ids[at] not in ("STRUCTURE", "ACTION", "SERIES_KEY", "OBS_KEY"):
            at += 1
            columns[-1].label_at = at if at < len(ids) else None
        at += 1
    return columns


@guarded("SDMX-CSV")
def read(document: Document) -> Contents:
    start = _start(document)
    dialect = Dialect(detect_encoding(document), start[1] if start else ",")
    headers = next(read_rows(document, dialect))
    columns, width = _columns(headers), len(headers)
    last, irregular, lost = 0, 0, None
    for number, block in enumerate(_blocks(document, dialect, width)):
        last, irregular = int(block.rows[-1]), irregular + block.wider_than(width)
        lost = lost or loose_quote(block.long_texts(), dialect, width)
        for column in columns:
            column.survey(block.padded(width), number)

    def blocks() -> Iterator[Observations]:
        for block in _blocks(document, dialect, width):
            codes = [column.codes(block.padded(width)) for column in columns]
            yield codes, {"row": pa.array(block.rows + 1, pa.int64())}

    place: Place = {"cell": str(Range(0, 0, last, width - 1))}
    yield _cube(relation_name(document), columns, blocks(), place, dialect)
    yield from [lost] if lost else []
    if irregular:
        yield Problem(
            "doubt",
            f"{counted(irregular, 'row has', 'rows have')} more fields than the header. Look for "
            "a separator or a decimal comma that is not quoted.",
        )


def _blocks(document: Document, dialect: Dialect, width: int) -> Iterator[Block]:
    return (block for block in read_blocks(document, dialect, 1, width) if len(block.rows))


def _cube(
    name: str,
    columns: list[_Column],
    blocks: Iterator[Observations],
    place: Place,
    dialect: Dialect,
) -> Cube:
    title, structures, used, numbers = None, list[str](), list[str](), list[str]()
    for each in columns:
        component = each.component
        component.labels = {code: text for code, text in each.labels.items() if text != code}
        component.varies = len(set(each.sample)) > 1
        if component.id in _STRUCTURES:
            structures = list(dict.fromkeys(map(_structure, each.sample)))[:10]
            title = next(iter(each.labels.values())) if len(each.labels) == 1 else None
        used += each.sample if component.meaning == "status" else []
        numbers += each.sample if component.role == "measure" else []
    components = [each.component for each in columns]
    cube = Cube(name, components, blocks, place, title, sdmx.structure_notes(structures))
    cube.columns = tuple(
        column_letters(at)
        for each in columns
        for at in (each.at, each.label_at or each.at)[: 2 if each.component.labels else 1]
    )
    cube.legend = sdmx.legend(components, used)
    if dialect.separator != "," and any("," in text for text in numbers):
        cube.convention = infer_convention(numbers, ",")  # as the standard does for some languages
    return cube


def _structure(text: str) -> str:
    return text.partition(")")[0] + ")" if ")" in text else text
