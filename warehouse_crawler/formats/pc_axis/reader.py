"""Read PC-Axis files, full or sparse, in their default language. The data is streamed."""

from __future__ import annotations

import math
import re
from collections.abc import Iterator

import numpy as np
import pyarrow as pa

from warehouse_crawler.core.documents import Document
from warehouse_crawler.core.relation_names import relation_name
from warehouse_crawler.core.relations import NOTES, Note
from warehouse_crawler.core.text import squeeze
from warehouse_crawler.formats.content import Contents
from warehouse_crawler.formats.cube import Component, Cube, Observations
from warehouse_crawler.formats.pc_axis.tokens import encoding_of, keywords_in, split_header, tokens
from warehouse_crawler.formats.support import flags
from warehouse_crawler.formats.support.columns import (
    batch_slices,
    notes_of,
    numbered,
    places,
    positions,
    strings,
)
from warehouse_crawler.formats.support.failures import guarded
from warehouse_crawler.formats.support.text import open_text
from warehouse_crawler.language.numbers import Convention
from warehouse_crawler.language.units import as_unit

_PARTS = {"H": "S", "Q": "Q", "M": "", "W": "W"}
_SYMBOLS = {f"DATASYMBOL{count}": "." * count for count in range(1, 7)} | {"DATASYMBOLNIL": "-"}
_LONGEST_SYMBOL = 6  # six dots; a longer text is no symbol but says what one means


class _File:
    def __init__(self, document: Document) -> None:
        self.document, self.encoding = document, encoding_of(document)
        with open_text(document, self.encoding) as stream:
            self.keywords = keywords_in(split_header(stream)[0])
        self.stub = list(filter(None, self.get("STUB")))
        self.names = self.stub + list(filter(None, self.get("HEADING")))
        self.values = [self.get("VALUES", name) or self._times(name) for name in self.names]
        if not self.names or not all(self.values):
            raise ValueError("it does not list the VALUES of each variable of its STUB and HEADING")
        self.codes = list(map(self._codes, self.names, self.values))
        self.sizes = list(map(len, self.values))
        self.is_sparse = "KEYS" in self.keywords
        self.decimal_commas = False

    def get(self, keyword: str, *about: str) -> list[str]:
        return self.keywords.get(keyword, {}).get(about, [])

    def text(self, keyword: str, *about: str) -> str:
        """Return a text as a reader sees it: ``#`` breaks a line, and PxWeb shows HTML."""
        return squeeze(re.sub(r"#|</?[a-zA-Z][^<>]*>", " ", " ".join(self.get(keyword, *about))))

    def _times(self, name: str) -> list[str]:
        return self.get("TIMEVAL", name)[1:]

    def _codes(self, name: str, values: list[str]) -> list[str]:
        codes = self.get("CODES", name)
        return codes if len(set(filter(None, codes))) == len(codes) == len(values) else values

    def notes(self, keyword: str, *about: str) -> list[Note]:
        """A keyword that ends in X is a note that must be shown."""
        return [
            note
            for name in (f"{keyword}X", keyword)
            for note in notes_of("note", [self.text(name, *about)], f"/{name}")
        ]

    def component(self, name: str, values: list[str], codes: list[str]) -> Component:
        pairs = list(zip(codes, values, strict=True))
        is_content = [name] == self.get("CONTVARIABLE")
        units = ((code, self.text("UNITS", value)) for code, value in pairs if is_content)
        notes = (
            (code, self.notes("VALUENOTE", name, value))
            for code, value in pairs
            if self.keywords.keys() & {"VALUENOTE", "VALUENOTEX"}
        )
        is_time = self.get("TIMEVAL", name) or self.text("VARIABLE-TYPE", name).lower() == "time"
        return Component(
            name,
            meaning="time" if is_time else None,
            labels={code: value for code, value in pairs if code != value},
            units={code: as_unit(unit) for code, unit in units if unit},
            notes={code: found for code, found in notes if found},
            periods=self._periods(name, codes),
            codes=codes,
            varies=len(values) > 1,
        )

    def _periods(self, name: str, codes: list[str]) -> dict[str, str]:
        """``TLIST(Q1),"19951"`` is the first quarter of 1995."""
        scale = re.match(r"TLIST\(([HQMW])1", self.text("TIMEVAL", name))
        times = self._times(name) if len(self._times(name)) == len(codes) else codes
        found = zip(
            codes, (re.fullmatch(r"(\d{4})\D?(\d\d?)", each) for each in times), strict=True
        )
        periods = {
            code: f"{time[1]}-{_PARTS[scale[1]]}{time[2].zfill(2 if scale[1] in 'MW' else 1)}"
            for code, time in found
            if scale and time
        }
        # Some files list their times in another order than their values.
        agree = all(
            time[:4] in code or not re.search(r"\d{4}", code) for code, time in periods.items()
        )
        return periods if agree else {}

    def cube(self, count: int) -> Cube:
        dimensions = list(map(self.component, self.names, self.values, self.codes))
        notes = notes_of("source", [self.text("SOURCE")], "/SOURCE") + self.notes("NOTE")
        notes += [note for name in self.names for note in self.notes("NOTE", name)]
        if self.is_sparse:
            notes += notes_of("note", ["The file leaves out rows that hold no figure but zero."])
        said = {dots: self.text(name) for name, dots in _SYMBOLS.items()}
        legend = flags.DOTS | {
            dots: text for dots, text in said.items() if len(text) > _LONGEST_SYMBOL
        }
        status = [Component("flag", "attribute", "status")] * ("DATANOTECELL" in self.keywords)
        unit = self.text("UNITS")
        return Cube(
            relation_name(self.document),
            [*dimensions, Component("value", "measure"), *status],
            self.blocks(),
            {"pointer": "/DATA"},
            self.text("TITLE") or self.text("DESCRIPTION") or self.text("CONTENTS"),
            notes,
            legend,
            as_unit(unit) if unit else None,
            Convention("," if self.decimal_commas else ".", "unclear"),
            language=self.text("LANGUAGE") or None,
            count=count,
        )

    def _tokens(self) -> Iterator[list[str]]:
        with open_text(self.document, self.encoding) as stream:
            yield from tokens(stream, split_header(stream)[1], self.decimal_commas)

    def checked_count(self) -> int:
        """Count the values. With one too few, every later figure would have the wrong labels."""
        count, wanted = sum(map(len, self._tokens())), math.prod(self.sizes)
        if self.is_sparse:
            row = len(self.stub) + math.prod(self.sizes[len(self.stub) :])
            if count % row:
                raise ValueError(f"its DATA is not in rows of {row:,} keys and values")
        elif count != wanted:
            self.decimal_commas = True
            if sum(map(len, self._tokens())) != wanted:
                raise ValueError(
                    f"its DATA has {count:,} values, but its variables make {wanted:,}"
                )
        return count if self.is_sparse else wanted

    def _full(self) -> Iterator[tuple[list[str], list[np.ndarray]]]:
        done = 0
        for chunk in self._tokens():
            yield chunk, positions(np.arange(done, done + len(chunk)), self.sizes)
            done += len(chunk)

    def _sparse(self) -> Iterator[tuple[list[str], list[np.ndarray]]]:
        keys, across = len(self.stub), self.sizes[len(self.stub) :]
        width, rest = math.prod(across), list[str]()
        indexes = [
            {text: at for at, text in enumerate(self.get(self.text("KEYS", name).upper(), name))}
            for name in self.stub
        ]
        for chunk in self._tokens():
            rest += chunk
            count = len(rest) // (keys + width)
            rows = np.array(rest[: count * (keys + width)], object).reshape(count, keys + width)
            del rest[: rows.size]
            down = [
                np.array([index[squeeze(key.strip('"'))] for key in rows[:, at]], np.intp).repeat(
                    width
                )
                for at, index in enumerate(indexes)
            ]
            cells = np.arange(count * width)
            yield rows[:, keys:].ravel().tolist(), down + positions(cells, across)

    def _cell_texts(self, *keywords: str) -> list[tuple[list[int | None], str]]:
        """Read what is said of single cells, named by values or codes; ``*`` is any value."""
        found = []
        indexes = [
            {text: at for texts in pair for at, text in enumerate(texts)}
            for pair in zip(self.codes, self.values, strict=True)
        ]
        for keyword in keywords:
            for about in self.keywords.get(keyword, {}):
                if len(about) == len(indexes):
                    pairs = zip(about, indexes, strict=True)
                    cell = [None if key == "*" else index.get(key, -1) for key, index in pairs]
                    found.append((cell, self.text(keyword, *about)))
        return found

    def blocks(self) -> Iterator[Observations]:
        categories, done = list(map(strings, self.codes)), 0
        notes, marks = self._cell_texts("CELLNOTEX", "CELLNOTE"), self._cell_texts("DATANOTECELL")
        for chunk, found in self._sparse() if self.is_sparse else self._full():
            for part in batch_slices(len(chunk)):
                texts, at = (
                    [text.strip('"') for text in chunk[part]],
                    [each[part] for each in found],
                )
                columns = [*map(pa.Array.take, categories, at), strings(texts)]
                where = numbered("/DATA/", np.arange(done, done + len(texts)))
                more = {"place": places("pointer", where)}
                if "DATANOTECELL" in self.keywords:
                    columns.append(strings(["".join(each) for each in _matching(marks, at)]))
                if notes:
                    own = [notes_of("footnote", each, "/CELLNOTE") for each in _matching(notes, at)]
                    more["notes"] = pa.array(own, NOTES)
                done += len(texts)
                yield columns, more


def _matching(cells: list[tuple[list[int | None], str]], at: list[np.ndarray]) -> list[list[str]]:
    found: list[list[str]] = [[] for _ in at[0]]
    for cell, text in cells:
        matches = np.ones(len(found), bool)
        for wanted, own in zip(cell, at, strict=True):
            if wanted is not None:
                matches &= own == wanted
        for row in np.flatnonzero(matches):
            found[row].append(text)
    return found


@guarded("PC-Axis")
def read(document: Document) -> Contents:
    file = _File(document)
    yield file.cube(file.checked_count())
