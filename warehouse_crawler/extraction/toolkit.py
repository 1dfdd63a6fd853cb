"""Choose the extractors of a run by name, and load them."""

from __future__ import annotations

import pkgutil
import re
import sys
from collections.abc import Callable, Iterable, Sequence
from dataclasses import astuple, dataclass
from functools import cached_property
from importlib.util import module_from_spec, spec_from_file_location
from os import PathLike
from pathlib import Path
from types import ModuleType
from typing import Any, Self

from warehouse_crawler.core.edited import read_text
from warehouse_crawler.core.errors import UsageError
from warehouse_crawler.core.extractors import Extractor
from warehouse_crawler.core.keys import key_of
from warehouse_crawler.core.text import suggestion
from warehouse_crawler.extraction.running import check_extractor
from warehouse_crawler.wrappers import Wrapper, load_wrappers

ENTRY_POINTS = "warehouse_crawler.extractors"
TABLES, WRAPPERS = DEFAULT_EXTRACTORS = ("tables", "wrappers")
DEFAULT_WRAPPERS = Path("models")
# Not entry points, because a Scrapyd egg is on the path without its metadata being read.
_BUILT_IN = {
    TABLES: "warehouse_crawler.extraction.builtin:TableReader",
    WRAPPERS: "warehouse_crawler.extraction.builtin:wrapper_extractors",
}
Names = str | Iterable[str | type] | None


@dataclass(frozen=True)
class Plugin:
    """Where one extractor, or a family of them, is loaded from. Making one imports nothing."""

    name: str  # as the user gave it
    target: str  # "module:attribute": an extractor, its class, or a function that gives several
    arguments: Sequence[Any] = ()  # for the class or function, as JSON
    folders: Sequence[str] = ()  # where else to look for the module

    @property
    def is_built_in(self) -> bool:
        """Other code may hang or crash as it is imported, so only a worker ever loads it."""
        return self.name in _BUILT_IN

    def __reduce__(self) -> tuple[Any, ...]:
        return Plugin, astuple(self)  # Dask sends where it is, not what was loaded from there

    @cached_property
    def extractors(self) -> list[Extractor]:
        """Import the plug-in into this process."""
        sys.path += [folder for folder in self.folders if folder not in sys.path]
        if file := _file_in(self.target):
            found = getattr(_import_file(file), self.target.rpartition(":")[2])
        else:
            found = pkgutil.resolve_name(self.target)
        if isinstance(found, type) or not hasattr(found, "extract"):
            found = found(*self.arguments)
        extractors = list(found) if isinstance(found, Iterable) else [found]
        for extractor in extractors:
            check_extractor(extractor, () if self.is_built_in else _BUILT_IN)
        return extractors


class Toolkit:
    """The plug-ins chosen for one run.

    Each of *extractors* is an installed name, ``module.Class``, ``file.py:Class`` or a class.
    They may come as one text, with commas. The default is `tables` and `wrappers`.
    """

    def __init__(self, wrappers: Sequence[Wrapper] = (), extractors: Names = None) -> None:
        names = extractor_names(extractors)
        self.wrappers = wrappers if WRAPPERS in names else ()
        arguments = {WRAPPERS: [wrapper.to_json() for wrapper in self.wrappers]}
        self.plugins = [_find(name, arguments.get(name, ())) for name in names]

    @property
    def may_give_records(self) -> bool:
        """Whether there is a wrapper or a plug-in, for a crawl that is rewarded by their tuples."""
        return bool(self.wrappers) or not all(plugin.is_built_in for plugin in self.plugins)

    @classmethod
    def for_files(cls, wrapper: Wrapper | str | PathLike[str] | None, extractors: Names) -> Self:
        """Choose as `extract` does: unless *extractors* are named, the *wrapper* or the tables."""
        if extractors is None:
            extractors = () if wrapper else TABLES
        names = extractor_names([*_listed(extractors), *([WRAPPERS] if wrapper else [])])
        if isinstance(wrapper, Wrapper):
            return cls([wrapper], names)
        wrappers = wrappers_in(Path(wrapper) if wrapper else None) if WRAPPERS in names else []
        if wrapper and not wrappers:
            raise UsageError(f"{wrapper} holds no wrapper. Make one with `warehouse train`.")
        return cls(wrappers, names)


def _listed(names: str | Iterable[str | type]) -> Iterable[str | type]:
    return names.split(",") if isinstance(names, str) else names


def extractor_names(given: Names) -> tuple[str, ...]:
    if given is None:
        return DEFAULT_EXTRACTORS
    names = [_name_of(each) if isinstance(each, type) else each.strip() for each in _listed(given)]
    if not any(names):
        raise UsageError("name at least one extractor, as in tables,wrappers.")
    return tuple(dict.fromkeys(filter(None, names)))


def _name_of(extractor: type) -> str:
    """Name a class so that a worker, which is another process, can import it."""
    module, name = extractor.__module__, extractor.__qualname__
    if module == "__main__" or "<locals>" in name:
        raise UsageError(f"a worker cannot import {name}. Put it at the top level of a module.")
    return f"{module}:{name}"


def _find(name: str, arguments: Sequence[Any]) -> Plugin:
    if name in _BUILT_IN:
        return Plugin(name, _BUILT_IN[name], arguments)
    from importlib.metadata import entry_points  # slow to import, and most runs need none

    folders = [str(Path(folder).absolute()) for folder in (*sys.path, ".")]
    installed = entry_points(group=ENTRY_POINTS)
    if name in installed.names:
        point = installed[name]
        return Plugin(name, f"{point.module}:{point.attr or ''}", arguments, folders[:-1])
    if file := _file_in(name):
        if not file.is_file():
            raise UsageError(f"{file}: no such file. Check the path of the extractor.")
        (target,) = with_files_moved([name], Path.absolute)
        return Plugin(name, target, arguments, [str(file.absolute().parent), *folders])
    if re.fullmatch(r"\w+([.:]\w+)+", name) and not name.endswith(".py"):
        return Plugin(name, name, arguments, folders)
    raise UsageError(
        f"there is no extractor {name}. {suggestion(name, [*_BUILT_IN, *sorted(installed.names)])} "
        "For one that is not installed, write module.Class or file.py:Class."
    )


def _file_in(name: str) -> Path | None:
    file = name.rpartition(":")[0]
    return Path(file).expanduser() if file.endswith(".py") else None


def with_files_moved(names: Iterable[str], move: Callable[[Path], Path]) -> list[str]:
    """Change the path in each name of the form ``file.py:Class``."""
    return [
        f"{move(file).as_posix()}:{name.rpartition(':')[2]}" if (file := _file_in(name)) else name
        for name in names
    ]


def _import_file(path: Path) -> ModuleType:
    # Under a name of its own, since the file may well be called statistics.py.
    spec = spec_from_file_location(f"_extractor_{key_of(path)}", path)
    assert spec
    module = sys.modules[spec.name] = module_from_spec(spec)
    # Python's own loader refuses the UTF-16 that PowerShell writes.
    exec(compile(read_text(path), path, "exec", dont_inherit=True), vars(module))
    return module


def wrappers_in(path: Path | None) -> list[Wrapper]:
    """Load a wrapper or a folder of them. With no path, the default folder need not exist."""
    if path is None:
        return load_wrappers(DEFAULT_WRAPPERS) if DEFAULT_WRAPPERS.is_dir() else []
    return load_wrappers(path)
