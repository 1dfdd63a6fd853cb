"""Read a column of texts as numbers, flags and doubts, without a Python step for each cell."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from warehouse_crawler.core.documents import FieldFormat
from warehouse_crawler.language import Language
from warehouse_crawler.language.numbers import (
    LARGEST,
    PLAIN_NUMBER,
    Convention,
    infer_convention,
    read_number,
)
from warehouse_crawler.language.units import Unit, as_unit, scale_of
from warehouse_crawler.tables.structure.columns import sampled

_HEAD = 400  # numbers of a column, from which its unit is judged
_WITH_POINT = r"^-?\d{1,40}(\.\d+)?$"
_BY_A_PROGRAM = r"^[-+]?([0-9]{1,300}(\.[0-9]*)?|\.[0-9]+)([eE][-+]?[0-9]{1,3})?$"
_WHOLE = r"^-?\d{1,40}$"
_WITH_COMMA = r"^-?\d{1,40}(,\d+)?$"
_NOT_THOUSANDS = r"^-?(\d{1,40}(\.(\d\d?|\d{4,}))?|0\.\d+)$"


def column_convention(
    texts: Sequence[str], decimal: str | None, language: Language, declared: FieldFormat | None
) -> Convention:
    """Learn from a column's texts, unless its format is declared. It may have few that tell."""
    written = sampled([text for text in texts if not text.isdigit()])
    found = infer_convention([*written, *filter(str.isdigit, sampled(texts))], decimal, language)
    if declared and declared.decimal:
        found = replace(found, decimal=declared.decimal, mixed=False)
    return replace(found, missing=declared.missing) if declared else found


def declared_convention(texts: pa.Array) -> Convention:
    """A standard format has decimal points and no grouping, so a comma can only mark decimals."""
    commas = texts.filter(pc.match_substring(texts, ","))
    if not len(commas) or pc.any(pc.match_substring(texts, ".")).as_py():
        return Convention(".", "unclear")
    found = infer_convention(sampled(commas.unique().to_pylist()))
    return Convention(found.decimal, "unclear", found.mixed)


def sampled_values(
    samples: Sequence[Sequence[str]], conventions: Sequence[Convention]
) -> np.ndarray:
    """Read some of each column's sample into one matrix, with NaN for no number."""
    height = min(max(map(len, samples), default=0), _HEAD)
    values = np.full((height, len(samples)), np.nan)
    for at, (texts, convention) in enumerate(zip(samples, conventions, strict=True)):
        head = sampled(texts, _HEAD)[:height]
        values[: len(head), at] = read_column(pa.array(head, pa.string()), convention)[0]
    return values


def column_sign(texts: Sequence[str]) -> Unit | None:
    """Return the percent or currency sign of a column, if its numbers bear no other."""
    if not texts or all(PLAIN_NUMBER.fullmatch(text) for text in texts[:20]):
        return None
    signs = [reading.unit for text in sampled(texts) if (reading := read_number(text)).value]
    shown = set(filter(None, signs))
    if len(shown) != 1 or signs.count(None) > len(signs) / 10:
        return None
    return as_unit(shown.pop())


def read_column(
    texts: pa.Array, convention: Convention, stored: np.ndarray | None = None
) -> tuple[np.ndarray, pa.Array | None, pa.Array | None]:
    """Return a column's numbers (NaN for none), flags and doubts. Plain numbers stay in Arrow."""
    if stored is not None:
        values, rest = stored.copy(), np.isnan(stored)
        rest &= texts.is_valid().to_numpy(zero_copy_only=False)
    else:
        form = (
            _WHOLE
            if convention.mixed
            else {".": _WITH_POINT, ",": _WITH_COMMA, None: _NOT_THOUSANDS}[convention.decimal]
        )
        plain = pc.match_substring_regex(texts, form)
        if convention.missing:
            plain = pc.and_not(plain, pc.is_in(texts, pa.array(sorted(convention.missing))))
        digits = pc.if_else(plain, texts, None) if plain.false_count else texts
        if form == _WITH_COMMA:
            digits = pc.replace_substring(digits, ",", ".")
        values = digits.cast(pa.float64()).to_numpy(zero_copy_only=False, writable=True)
        rest = ~plain.fill_null(True).to_numpy(zero_copy_only=False)
    if not rest.any():
        return values, None, None
    distinct = texts.filter(rest).dictionary_encode()
    readings = [read_number(text, convention) for text in distinct.dictionary.to_pylist()]
    at = np.zeros(len(texts), np.intp)
    at[rest] = distinct.indices.to_numpy()
    values[rest] = np.array([each.value for each in readings], float)[at[rest]]
    indexes = pa.array(at, mask=~rest)
    flags, doubts = [each.flag for each in readings], [each.doubt for each in readings]
    if len({scale_of(each.unit or "") for each in readings if each.value}) > 1:
        doubts = [doubt or "the column mixes scales: see the raw text" for doubt in doubts]
    spread = (
        pa.array(each, pa.string()).take(indexes) if any(each) else None for each in (flags, doubts)
    )
    return values, next(spread), next(spread)


def plain_numbers(texts: pa.Array) -> np.ndarray:
    """Read the numbers that are written as a program writes them; NaN for other texts."""
    plain = pc.if_else(pc.match_substring_regex(texts, _BY_A_PROGRAM), texts, None)
    values = plain.cast(pa.float64()).to_numpy(zero_copy_only=False, writable=True)
    values[np.abs(values) > LARGEST] = np.nan
    return values
