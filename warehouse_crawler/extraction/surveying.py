"""Find the tables of many local files at once, for `audit`. Nothing is stored."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from contextlib import closing, nullcontext
from functools import partial
from pathlib import Path

from warehouse_crawler.core import progress
from warehouse_crawler.core.errors import UnreadableError
from warehouse_crawler.core.processes import ChildLostError
from warehouse_crawler.core.relations import Problem, Relation
from warehouse_crawler.core.unfold import Origin
from warehouse_crawler.extraction.direct import LocalFile, files_in
from warehouse_crawler.extraction.pool import Pool, cost_of_file

Survey = tuple[str | Path, LocalFile, list[tuple[Origin, Relation] | Problem]]


def survey(
    arguments: Sequence[str], workers: int | None, on_failure: Callable[[str], None]
) -> Iterator[Survey]:
    """Yield each file, in order, with its relations and problems."""
    files = [(argument, named, cost_of_file(argument)) for argument, named in files_in(arguments)]
    work = sum(cost for *_, cost in files)

    def read(argument: str | Path, named: bool) -> Survey | None:
        try:
            file = LocalFile(str(argument))
        except UnreadableError:
            if named:
                raise
            return None
        try:
            with nullcontext() if alone else pool.worker() as worker:
                return argument, file, list(file.relations(worker))
        except ChildLostError as error:
            raise UnreadableError(f"{argument}: not read, as {error}. Audit it alone.") from None

    # Without limits, so that a worker gives just what this process would.
    with (
        closing(Pool(None, workers)) as pool,
        progress.step("Reading", len(files), "files", work) as step,
    ):
        alone = pool.worth(work) == 1 or len(files) == 1
        jobs = ((pool.submit(read, argument, named), cost) for argument, named, cost in files)
        results = (
            ((partial(read, argument, named), cost) for argument, named, cost in files)
            if alone
            else ((future.result, cost) for future, cost in pool.in_order(jobs, work))
        )
        for result, cost in results:
            try:
                found = result()
            except UnreadableError as error:
                on_failure(str(error))
                found = None
            if found:
                step.advance(work=cost)
                yield found
            else:
                step.leave_out(cost)
