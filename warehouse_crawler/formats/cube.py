"""A statistical cube as its file declares it: components, and observations in columns of text."""

from __future__ import annotations

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Literal

import pyarrow as pa

from warehouse_crawler.core.relations import Note, Place

if TYPE_CHECKING:
    from warehouse_crawler.language.numbers import Convention
    from warehouse_crawler.language.units import Unit

# "undeclared": a measure or a dimension, which only its name and its codes can tell.
Role = Literal["dimension", "attribute", "measure", "undeclared"]
Meaning = Literal["time", "unit", "power", "factor", "status", "title", "note", "action"]
# A column for each component; then ``row`` or ``place``, and perhaps ``notes``, as in `Row`.
Observations = tuple[Sequence[pa.Array], Mapping[str, pa.Array]]


@dataclass
class Component:
    """A dimension, attribute or measure. Its column holds codes, which the mappings explain."""

    id: str
    role: Role = "dimension"
    meaning: Meaning | None = None
    name: str | None = None
    labels: Mapping[str, str] = field(default_factory=dict)
    units: Mapping[str, Unit] = field(default_factory=dict)
    notes: Mapping[str, Sequence[Note]] = field(default_factory=dict)
    periods: Mapping[str, str] = field(default_factory=dict)  # where the code alone does not tell
    # Its codes, or a sample of them, if the file may have left unsaid that they are periods.
    codes: Sequence[str] | None = None
    varies: bool = True  # a total that stands alone is in no danger of being counted twice
    normal: str | None = None  # the status that is no flag


@dataclass
class Cube:
    """One dataset of a format that declares its dimensions. Read *blocks* once."""

    name: str
    components: list[Component]
    blocks: Iterable[Observations]
    place: Place
    title: str | None = None
    notes: Sequence[Note] = ()
    legend: Mapping[str, str] = field(default_factory=dict)  # what each flag means
    unit: Unit | None = None
    convention: Convention | None = None  # of its numbers, unless they have a decimal point
    columns: tuple[str, ...] = ()  # each field's column letters, if observations have ``row``
    language: str | None = None  # as the file declares it
    count: int = 0  # of observations, where a few bytes may stand for all the codes of each
