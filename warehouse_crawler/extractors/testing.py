"""Tests as folders: ``input/`` has one file, and ``expected.json`` what is to be read from it.

`warehouse case` writes such a folder, and :func:`checks` turns folders into tests.
"""

from __future__ import annotations

import json
import os
import shutil
from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cache, partial
from itertools import zip_longest
from pathlib import Path
from typing import Any

from warehouse_crawler.core.edited import read_text
from warehouse_crawler.core.errors import UsageError, WarehouseError
from warehouse_crawler.core.relations import Problem
from warehouse_crawler.extraction.direct import LocalFile, Shape
from warehouse_crawler.extraction.running import cause_of, run
from warehouse_crawler.extraction.toolkit import Names, Toolkit, with_files_moved

__all__ = ["Check", "checks", "write_case"]

FORMAT, FORMAT_VERSION = "warehouse-case", 1
EXPECTED, INPUT, WRAPPER = "expected.json", "input", "wrapper.json"
SHOWN = 5  # differences in one field; the first few show the cause
# These say where the folder lies, when it was written and which version read it.
_UNSTABLE = {"id", "extractor", "source.url", "source.sha256", "source.fetched_at", "source.mirror"}
Case = dict[str, Any]


@dataclass(frozen=True)
class Check:
    """One test: a field of a case in all its records, their ``count``, or the ``problems``.

    Calling it raises AssertionError, with the records that differ.
    """

    folder: Path
    field: str
    expected: list[Any]
    read: Callable[[], Case]

    def __str__(self) -> str:
        return f"{self.folder.name}:{self.field}"

    def __call__(self) -> None:
        pairs = zip_longest(self.expected, _column(self.read(), self.field), fillvalue=...)
        wrong = [
            f"  {number}: expected {_shown(expected)}, got {_shown(got)}"
            for number, (expected, got) in enumerate(pairs, 1)
            if expected != got
        ]
        if wrong:
            heading = f"{self.folder}: {self.field} differs in {len(wrong):,}"
            raise AssertionError("\n".join([heading, *wrong[:SHOWN]]))


def checks(folder: str | os.PathLike[str]) -> list[Check]:
    """List the checks of every case in or under *folder*. A case is read once, in this process.

    Only the fields that ``expected.json`` has are checked.
    """
    found = []
    for path in sorted(Path(folder).absolute().rglob(EXPECTED)):
        case = _load(path)
        read = cache(partial(_read, path.parent, case))
        fields = dict.fromkeys(key for record in case["records"] for key in record)
        for field in ("count", "problems", *fields):
            found.append(Check(path.parent, field, _column(case, field), read))
    if not found:
        raise UsageError(f"{folder}: no case there. Write one with `warehouse case`.")
    return found


def write_case(
    file: str | os.PathLike[str],
    folder: str | os.PathLike[str],
    *,
    extractors: Names = None,
    wrapper: str | os.PathLike[str] | None = None,
    shape: Shape = "tuples",
    url: str | None = None,
) -> int:
    """Copy a file into a new folder, with what is read from it today. Count the records."""
    folder, document = Path(folder), LocalFile(str(file)).document
    plugins = Toolkit.for_files(wrapper, extractors)
    if folder.exists():
        raise UsageError(f"{folder} exists already. Name a new folder, or remove that one.")
    if len(plugins.wrappers) > 1:
        raise UsageError("a case tests one wrapper. Name its file with --wrapper.")
    names = with_files_moved([p.name for p in plugins.plugins], lambda p: _relative(p, folder))
    case = {"format": FORMAT, "version": FORMAT_VERSION, "extractors": names, "as": shape}
    case |= {"input": document.name, "sheet": document.sheet, "url": url}
    (folder / INPUT).mkdir(parents=True)
    try:
        shutil.copyfile(str(document.content), folder / INPUT / document.name)
        for each in plugins.wrappers:
            each.save(folder / WRAPPER)
        case |= _read(folder, case)
        text = json.dumps(case, ensure_ascii=False, indent=1)
        (folder / EXPECTED).write_text(text + "\n", encoding="utf-8")
    except BaseException:
        shutil.rmtree(folder)
        raise
    return len(case["records"])  # type: ignore[arg-type]


def _relative(path: Path, folder: Path) -> Path:
    return Path(os.path.relpath(path, folder))


def _load(path: Path) -> Case:
    try:
        case = json.loads(read_text(path))
        if case["format"] == FORMAT and case["version"] <= FORMAT_VERSION:
            return {key: case[key] for key in ("extractors", "input", "records")} | case
    except (ValueError, KeyError, TypeError) as error:
        raise UsageError(f"{path}: not a case ({cause_of(error)}). Write it again.") from None
    raise UsageError(f"{path}: not a case that this release can read. Upgrade warehouse-crawler.")


def _read(folder: Path, case: Case) -> Case:
    file = LocalFile(str(folder / INPUT / case["input"]))
    url = case.get("url") or file.document.url
    document = replace(file.document, url=url, sheet=case.get("sheet"))
    names = with_files_moved(case["extractors"], folder.joinpath)
    toolkit = Toolkit.for_files(folder / WRAPPER if (folder / WRAPPER).exists() else None, names)
    try:
        extractors = [each for plugin in toolkit.plugins for each in plugin.extractors]
    except Exception as error:
        message = f"{', '.join(names)} could not be loaded ({cause_of(error)})."
        raise WarehouseError(message) from error
    problems: list[Problem] = []
    records = file.unfolded(
        (result for extractor in extractors for result in run(extractor, document)),
        {extractor.name: extractor.version for extractor in extractors},
        case.get("as", "tuples"),
        problems.append,
    )
    flat = [_flat(record) for record in records]
    told = [f"{problem.kind}: {problem.message}" for problem in problems]
    return dict(json.loads(json.dumps({"problems": told, "records": flat})))


def _flat(record: dict[str, Any]) -> dict[str, Any]:
    flat = {key: value for key, value in record.items() if key not in ("fields", "source")}
    flat |= {f"fields.{key}": value for key, value in record.get("fields", {}).items()}
    flat |= {f"source.{key}": value for key, value in record["source"].items() if value is not None}
    return {key: value for key, value in flat.items() if key not in _UNSTABLE}


def _column(case: Case, field: str) -> list[Any]:
    if field == "problems":
        return list(case.get("problems", []))
    records = case["records"]
    return [len(records)] if field == "count" else [record.get(field) for record in records]


def _shown(value: Any) -> str:
    return "nothing" if value is ... else json.dumps(value, ensure_ascii=False)
