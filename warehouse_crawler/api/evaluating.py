"""Compare crawl policies on a mirror."""

from __future__ import annotations

import json
from collections.abc import Sequence
from contextlib import closing
from pathlib import Path

from warehouse_crawler.api.base import PathLike, Tell, ignore
from warehouse_crawler.api.records import Record
from warehouse_crawler.core.errors import UsageError
from warehouse_crawler.core.text import shorten


class Evaluation(Record):
    """The size of a whole crawl, the measures of each policy, and the files that were *written*."""

    url: str
    requests: int
    files: int
    data_bytes: int
    policies: list[Record]
    written: list[str]


def evaluate(
    mirror: PathLike,
    *,
    url: str | None = None,
    policies: Sequence[str] = (),
    seeds: int = 3,
    types: str | Sequence[str] | None = None,
    allow: str | None = None,
    deny: str | None = None,
    offsite_files: bool = True,
    output: PathLike | None = None,
    tell: Tell = ignore,
) -> Evaluation:
    """Measure the requests and bytes that each policy needs to find a mirror's data files.

    All the policies run by default. The measures and two plots go to the folder *output*, if any.
    """
    from warehouse_crawler.evaluation import Snapshot, compare
    from warehouse_crawler.frontier import POLICIES, Scope
    from warehouse_crawler.frontier.options import CrawlOptions
    from warehouse_crawler.store.replay import open_any_mirror

    given = {"mirror": mirror, "url": url, "types": types, "allow": allow, "deny": deny}
    options = CrawlOptions.read(given)
    names = policies.replace(",", " ").split() if isinstance(policies, str) else policies
    chosen = [CrawlOptions.read({"policy": name}).policy for name in names or POLICIES]
    if seeds < 1:
        raise UsageError("seeds: write a whole number, 1 or more.")
    if output and Path(output).exists() and not Path(output).is_dir():
        raise UsageError(f"{output} is a file. Give --output a folder.")
    with closing(open_any_mirror(Path(mirror).expanduser(), options.url, None)) as opened:
        for warning in opened.warnings:
            tell(warning)
        scope = Scope(opened.start_url, allow, deny, offsite_files, options.types)
        comparison = compare(Snapshot(opened, scope), chosen, seeds, lambda at: tell(f"{at}..."))
    report = {
        "url": scope.start_url,
        "requests": comparison.whole.all_requests,
        "files": comparison.files,
        "data_bytes": round(comparison.data_bytes),
        "policies": comparison.records(),
    }
    written = []
    if output:
        from warehouse_crawler.evaluation import plots

        measures = Path(output, "measures.json")
        measures.parent.mkdir(parents=True, exist_ok=True)
        measures.write_text(json.dumps(report, indent=2) + "\n", encoding="utf-8")
        written = [measures, *plots.draw(comparison, measures.parent, shorten(scope.start_url))]
    return Evaluation(report, written=list(map(str, written)))
