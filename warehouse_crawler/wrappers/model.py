"""What a wrapper is made of, and its JSON form."""

from __future__ import annotations

import hashlib
import json
import math
import re
from collections.abc import Iterable, Mapping
from dataclasses import asdict, dataclass, field, fields, is_dataclass
from functools import cached_property
from pathlib import Path
from types import NoneType, UnionType
from typing import Any, Literal, get_args, get_origin, get_type_hints

from warehouse_crawler.core.edited import files_in, read_json
from warehouse_crawler.core.errors import UsageError, WarehouseError, explained
from warehouse_crawler.core.text import shorten
from warehouse_crawler.wrappers.delimiters import Delimiters
from warehouse_crawler.wrappers.page import Scorer
from warehouse_crawler.wrappers.reading import Reading
from warehouse_crawler.wrappers.template import Template

FORMAT = "warehouse-wrapper"
FORMAT_VERSION = 2  # which adds roles; a wrapper without them is saved in format 1
DECIMALS = 3  # of each weight, which keeps the file short
CODE_VERSION = 1  # raise it when the same wrapper may give other tuples, so that crawls redo them
RESERVED_NAMES = frozenset(
    "tuples figures relations files fetches tables documents crawls problems "  # noqa: SIM905
    "dictionaries links arms".split()
)

VERSION_DIGITS = 12  # of the hash of a wrapper's content; tuple ids depend on them

# The keys of format 1 that differ from the names of their fields.
_STORED_AS = {"delimiters": "cut", "tie_breakers": "habits"}
_NAME = re.compile(r"[^\W_][\w-]{0,62}")

Level = Literal["cell", "block", "line in a cell", "line", "part of a cell", "any"]


@dataclass(frozen=True)
class Classifier:
    """A linear classifier. Its examples score about 1, and the hardest counter-examples -1."""

    bias: float = 1.0
    weights: dict[str, float] = field(default_factory=dict)

    def score(self, features: Iterable[str]) -> float:
        """Return the bias plus the weights of the features that are present."""
        return self.bias + sum(filter(None, map(self.weights.get, features)))


@dataclass(frozen=True)
class FieldModel:
    """What a wrapper knows of one field: the spans that hold it, and how to recognise them."""

    name: str
    level: Level  # the kind of span that holds a value
    delimiters: Delimiters
    specific: bool  # each tuple has a value of its own; otherwise the field is factorised
    optional: bool  # it was missing from some example
    blanks: tuple[str, ...]  # texts that stand for a missing value
    leaf: Classifier  # tells the field's spans from the others
    label: tuple[str, ...] = ()  # features: its header's words, or its containers' classes
    headroom: float = 0.0  # the most that a value's details added to the score of its setting


@dataclass(frozen=True)
class Step:
    """The rule that adds one field to a partial tuple."""

    field: int
    pair: Classifier  # tells whether a candidate belongs with the partial tuple
    tie_breakers: dict[str, float]  # pair features that all the examples had, with their bonus
    after: int | None = None  # a field already found, whose pair attributes add to the seed's
    many: bool = False  # a partial tuple may have several values, each giving a tuple


@dataclass(frozen=True)
class Chain:
    """An order of extraction: the seed field, then a step for each of the others."""

    seed: int
    steps: tuple[Step, ...]


@dataclass(frozen=True)
class Roles:
    """The fields that make figures of a wrapper's tuples. The others are dimensions."""

    measures: tuple[str, ...] = ()
    area: tuple[str, ...] = ()  # the widest first
    period: tuple[str, ...] = ()  # together they give it, as a year and a quarter do

    def check(self, fields: tuple[str, ...]) -> None:
        named = [*self.measures, *self.area, *self.period]
        if not self.measures:
            raise UsageError("an area or a period needs figures. Name their fields with --measure.")
        for name in named:
            if name not in fields:
                raise UsageError(f"there is no field {name!r}. Choose from {', '.join(fields)}.")
            if named.count(name) > 1:
                raise UsageError(f"the field {name!r} is given two roles. Name it once.")


@dataclass(frozen=True)
class Wrapper:
    """A learned extractor of one relation."""

    name: str
    medium: Literal["html", "xml", "json", "grid"]
    url_pattern: str | None  # a regular expression, searched in the URL
    single: bool  # every example page held one tuple
    reading: Reading
    template: Template
    chains: tuple[Chain, ...]  # a later one finds the tuples that the earlier seeds miss
    models: tuple[FieldModel, ...]
    roles: Roles | None = None

    def __post_init__(self) -> None:
        check_name(self.name)
        check_pattern(self.url_pattern)
        steps = [step for chain in self.chains for step in chain.steps]
        used = {chain.seed for chain in self.chains} | {step.field for step in steps}
        used |= {step.after for step in steps if step.after is not None}
        if not used or not used <= set(range(len(self.models))):
            raise ValueError("a step names a field that does not exist")
        if len(set(self.fields)) < len(self.fields) or not all(self.fields):
            raise ValueError("fields need distinct names")
        if self.roles:
            self.roles.check(self.fields)

    @property
    def fields(self) -> tuple[str, ...]:
        return tuple(model.name for model in self.models)

    @cached_property
    def version(self) -> str:
        content = json.dumps([CODE_VERSION, self.to_json()], sort_keys=True)
        return hashlib.sha256(content.encode()).hexdigest()[:VERSION_DIGITS]

    @cached_property
    def scorer(self) -> Scorer:
        leaves = [model.leaf for model in self.models]
        return Scorer([leaf.weights for leaf in leaves], [leaf.bias for leaf in leaves])

    def to_json(self) -> dict[str, Any]:
        content = asdict(self, dict_factory=lambda pairs: {_key(k): v for k, v in pairs})
        if not self.roles:  # its version, and so its tuples' ids, hash this content
            del content["roles"]
        return {"format": FORMAT, "format_version": FORMAT_VERSION if self.roles else 1, **content}

    @classmethod
    def from_json(cls, data: Any, where: object = "the wrapper") -> Wrapper:
        check_format(data, FORMAT, FORMAT_VERSION, where)
        try:
            return _build(cls, data)
        except UsageError as error:
            raise UsageError(f"{where}: {error}") from None
        except (TypeError, ValueError, OverflowError) as error:
            raise WarehouseError(
                f"{where}: the wrapper is damaged ({error}). Train it again."
            ) from None

    def save(self, path: Path) -> None:
        write_json(path, self.to_json())


def check_name(name: str) -> None:
    if name.lower() in RESERVED_NAMES:
        raise UsageError(
            f"a wrapper cannot be called {name!r}, which is the name of a built-in view. "
            "Choose another name."
        )
    if not _NAME.fullmatch(name):
        raise UsageError(
            f"a wrapper cannot be called {name!r}: its name becomes an SQL view. "
            "Use up to 63 letters, digits, - and _."
        )


def check_pattern(pattern: str | None) -> None:
    try:
        re.compile(pattern or "")
    except re.error as error:
        raise UsageError(
            f"the URL pattern {pattern!r} is not a regular expression ({error}). "
            "Write a part of the URLs, such as /indicators/."
        ) from None


def check_format(data: Any, name: str, newest: int, where: object) -> None:
    if not isinstance(data, dict) or data.get("format") != name:
        raise WarehouseError(f'{where}: not a {name} file: it lacks "format": "{name}".')
    version = data.get("format_version")
    if not isinstance(version, int) or version < 1:
        raise WarehouseError(f"{where}: the file is damaged (it has no format version).")
    if version > newest:
        raise WarehouseError(
            f"{where}: it has format version {version}, and this release reads up to {newest}. "
            "Upgrade warehouse-crawler."
        )


def write_json(path: Path, data: Any) -> None:
    """Replace the file in one step: a crawl may be reading it, or the disk may fill."""
    partial = path.with_name(f".{path.name}.partial")
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        try:
            partial.write_text(json.dumps(data, ensure_ascii=False, indent=1) + "\n", "utf-8")
            partial.replace(path)
        finally:
            partial.unlink(missing_ok=True)
    except OSError as error:
        raise explained(OSError(error.errno, error.strerror), path) from None


def load_wrappers(path: Path | str) -> list[Wrapper]:
    """Load one wrapper, or every ``*.json`` of a folder."""
    path = Path(path)
    if not path.exists():
        raise UsageError(f"{path}: no wrapper there. Make one with `warehouse train`.")
    files = files_in(path, ".json") if path.is_dir() else [path]
    found: dict[str, tuple[Path, Wrapper]] = {}
    for file in files:
        wrapper = Wrapper.from_json(read_json(file), file)
        other, _ = found.setdefault(wrapper.name.lower(), (file, wrapper))
        if other != file:
            raise UsageError(
                f"{other} and {file} both hold a wrapper called {wrapper.name!r}. "
                'Remove one, or change its "name".'
            )
    return [wrapper for _, wrapper in found.values()]


def _key(field_name: str) -> str:
    return _STORED_AS.get(field_name, field_name)


def _build(kind: Any, value: Any) -> Any:
    """Turn JSON into the annotated type, checking it on the way."""
    origin, arguments = get_origin(kind), get_args(kind)
    if origin is UnionType:
        return None if value is None and NoneType in arguments else _build(arguments[0], value)
    if isinstance(kind, type) and is_dataclass(kind) and isinstance(value, Mapping):
        hints = get_type_hints(kind)
        present = (each.name for each in fields(kind) if _key(each.name) in value)
        return kind(**{name: _build(hints[name], value[_key(name)]) for name in present})
    if origin is tuple and isinstance(value, list | tuple):
        return tuple(_build(arguments[0], each) for each in value)
    if origin is dict and isinstance(value, Mapping):
        return {key: _build(arguments[1], each) for key, each in value.items()}
    if kind is float and type(value) in (int, float) and math.isfinite(value):
        return float(value)
    if (type(value) is kind and kind is not float) or (origin is Literal and value in arguments):
        return value
    raise TypeError(f"unexpected {shorten(str(value))!r}")
