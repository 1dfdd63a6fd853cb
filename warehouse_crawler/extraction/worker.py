"""Run plug-ins in worker processes, within limits.

A worker answers a ``load`` job with the plug-in's extractors, or an error. It answers a document
with problems and relations, then None. A relation is followed by its batches, in Arrow's stream
format, and then by None if it is whole or by a problem if it was cut short.
"""

from __future__ import annotations

from collections.abc import Generator, Iterator, Sequence
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import NamedTuple

import pyarrow as pa

from warehouse_crawler.core.documents import Document
from warehouse_crawler.core.errors import WarehouseError
from warehouse_crawler.core.processes import Child, ChildLostError, Limits
from warehouse_crawler.core.relations import Extracted, Problem, Relation
from warehouse_crawler.extraction.running import CutShortError, Result, types_of
from warehouse_crawler.extraction.toolkit import Plugin

NOT_LOADED = "could not be loaded"


class Declaration(NamedTuple):
    """What an extractor says of itself."""

    name: str
    version: str
    types: list[str] | None


@dataclass(frozen=True)
class Loaded:
    """A plug-in with its extractors, or with the message that says why it has none."""

    plugin: Plugin
    extractors: Sequence[Declaration] = ()
    failure: str | None = None

    def versions_for(self, type: str) -> dict[str, str]:
        """Return the name and version of each extractor that may accept this type of document."""
        return {e.name: e.version for e in self.extractors if e.types is None or type in e.types}


class Worker:
    """Reads one document at a time, and starts its processes when it needs them.

    The built-in extractors share a process. Any other plug-in has its own, so that the memory
    that it leaks, or the library that it patches, troubles no other.
    """

    def __init__(self, limits: Limits | None) -> None:
        self._limits = limits
        self._children: dict[str, tuple[Child, dict[str, list[Declaration]]]] = {}
        self._is_killed = False

    def load(self, plugins: Sequence[Plugin]) -> list[Loaded]:
        """Learn which extractors each plug-in has."""
        loaded, taken = [], set[str]()
        for plugin in sorted(plugins, key=lambda each: not each.is_built_in):
            try:
                if plugin.is_built_in:
                    found = [Declaration(e.name, e.version, types_of(e)) for e in plugin.extractors]
                else:
                    found = self._child_with(plugin)[1]
                names = [each.name for each in found]
                if twice := [name for name in names if name in taken or names.count(name) > 1]:
                    raise WarehouseError(f"another extractor is called {twice[0]}")
                taken.update(names)
                loaded.append(Loaded(plugin, found))
            except WarehouseError as error:
                failure = (
                    f"the extractor {plugin.name} {NOT_LOADED} ({error}). Mend or reinstall "
                    f"it, then run `warehouse reextract --extractors {plugin.name}`."
                )
                loaded.append(Loaded(plugin, failure=failure))
        return loaded

    def _child_with(self, plugin: Plugin) -> tuple[Child, list[Declaration]]:
        key = "" if plugin.is_built_in else plugin.name
        if key in self._children and not self._children[key][0].is_running:
            self._children.pop(key)[0].close()
        if key not in self._children:
            # Ctrl-C would end it while it loads, and its document would count as crashed.
            self._children[key] = Child("warehouse_crawler.extraction.child", detached=True), {}
        child, declared = self._children[key]
        if self._is_killed:
            child.kill()
        if plugin.name not in declared:
            with child.watched(self._limits):
                child.send({"load": asdict(plugin)})
                answer = child.receive()
            if "error" in answer:
                raise ChildLostError(answer["error"])
            declared[plugin.name] = [Declaration(*each) for each in answer["extractors"]]
        return child, declared[plugin.name]

    def run(
        self, loaded: Loaded, names: Sequence[str], document: Document
    ) -> Generator[Result, None, None]:
        """Yield what some of a plug-in's extractors find. Raise ChildLostError if they die."""
        child, declared = self._child_with(loaded.plugin)
        if declared != loaded.extractors:  # or tuples would bear a version that did not make them
            raise ChildLostError("its version changed during this run")
        about = dict(vars(document))
        content = about.pop("content")
        path = str(content) if isinstance(content, Path) else None
        with child.watched(self._limits):
            child.send({"extractors": names, "about": about, "path": path})
            if not path:
                child.send(content)
            while message := child.receive():
                if "problem" in message:
                    yield message["problem"]["extractor"], Problem(**message["problem"])
                    continue
                relation = Relation.from_json(message["relation"])
                yield message["extractor"], Extracted(relation, _batches(child))

    def kill(self) -> None:
        """End the document under way, and any later one. Any thread may call this."""
        self._is_killed = True
        for child, _ in list(self._children.values()):
            child.kill()

    def close(self) -> None:
        while self._children:
            self._children.popitem()[1][0].close()


def _batches(child: Child) -> Iterator[pa.RecordBatch]:
    while isinstance(message := child.receive(), bytes):
        yield pa.ipc.open_stream(message).read_next_batch()
    if message:
        raise CutShortError(Problem(**message["problem"]))


def crash_of(name: str, error: ChildLostError) -> Problem:
    message = (
        f"not extracted by {name}: {error}. `warehouse reextract` tries again, and takes "
        "--extractors, --max-seconds and --max-memory."
    )
    return Problem("crashed", message, name)
