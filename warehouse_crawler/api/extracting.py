"""Read a local file, without a warehouse."""

from __future__ import annotations

from collections import deque
from collections.abc import Callable, Iterator
from dataclasses import asdict
from functools import cached_property
from typing import TYPE_CHECKING, Any

from warehouse_crawler.api.base import PathLike, local, warn
from warehouse_crawler.api.records import Figure, Record, Table, Tuple
from warehouse_crawler.api.results import Results

if TYPE_CHECKING:
    from warehouse_crawler.core import relations
    from warehouse_crawler.extraction.direct import Shape
    from warehouse_crawler.extraction.toolkit import Names
    from warehouse_crawler.wrappers import Wrapper


class Problem(Record):
    """Something to know about how a file was read. With *loses_data*, a part of it is missing."""

    kind: str
    message: str
    extractor: str | None
    loses_data: bool


class Extraction:
    """What one file holds. Each attribute reads the file when it is first used."""

    def __init__(
        self,
        file: PathLike,
        wrapper: Wrapper | PathLike | None = None,
        on_problem: Callable[[Problem], None] | None = None,
        extractors: Names = None,
    ) -> None:
        from warehouse_crawler.extraction.direct import LocalFile
        from warehouse_crawler.extraction.toolkit import Toolkit

        self._toolkit = Toolkit.for_files(wrapper, extractors)
        self._name, self._file = str(file), LocalFile(local(file))
        self._on_problem = on_problem or self._warn
        self._problems: list[Problem] | None = None  # known once the file was read to its end

    @cached_property
    def figures(self) -> Results[Figure]:
        """The numbers of the file's tables, each with its labels, unit, period and cell."""
        return Results(Figure, self._read("figures"))

    @cached_property
    def tuples(self) -> Results[Tuple]:
        """The rows of the file's tables, or what the wrapper finds, as text."""
        return Results(Tuple, self._read("tuples"))

    @cached_property
    def tables(self) -> Results[Table]:
        """Each table's range, title and notes."""
        return Results(Table, self._read("tables"))

    @cached_property
    def tables_with_cells(self) -> Results[Table]:
        """The tables, with the text and role of every cell."""
        return Results(Table, self._read("tables", cells=True))

    @property
    def problems(self) -> Results[Problem]:
        """What could not be read, or was read with a doubt."""
        if self._problems is None:
            deque(self._read("tuples"), maxlen=0)
        return Results(Problem, self._problems or [])

    def _read(self, shape: Shape, cells: bool = False) -> Iterator[dict[str, Any]]:
        problems = []

        def tell(found: relations.Problem) -> None:
            # No archive keeps the file here, so a format without a reader is a loss too.
            lost = found.loses_data or found.kind == "unsupported"
            problems.append(Problem(asdict(found), loses_data=lost))
            self._on_problem(problems[-1])

        yield from self._file.records(self._toolkit, shape, tell, cells)
        self._problems = problems

    def _warn(self, problem: Problem) -> None:
        if problem.kind != "empty":
            warn(f"{self._name}: {problem.message}")

    def __repr__(self) -> str:
        return f"Extraction({self._name!r})"

    def _repr_html_(self) -> str:
        return (self.figures or self.tuples)._repr_html_()


def extract(
    file: PathLike,
    *,
    wrapper: Wrapper | PathLike | None = None,
    extractors: Names = None,
    on_problem: Callable[[Problem], None] | None = None,
) -> Extraction:
    """Read a file, or ``FILE#sheet=NAME``. Its records have the ids that ``add`` would give them.

    With a *wrapper* (or its file, or a folder of them), only that wrapper's tuples are given.
    *extractors* names those to run in place of the table reader, as docs/extractors.md describes.
    Each loss or doubt is a Python warning, unless *on_problem* takes it.
    """
    return Extraction(file, wrapper, on_problem, extractors)


def case(
    file: PathLike,
    folder: PathLike,
    *,
    extractors: Names = None,
    wrapper: PathLike | None = None,
    shape: Shape = "tuples",
    url: str | None = None,
) -> int:
    """Write a test folder: a copy of *file*, and its tuples or figures. Return their number."""
    from warehouse_crawler.extractors.testing import write_case

    return write_case(file, folder, extractors=extractors, wrapper=wrapper, shape=shape, url=url)
