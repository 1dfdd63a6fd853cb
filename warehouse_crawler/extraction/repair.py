"""Extract again what a repair could not recover from the segments."""

from __future__ import annotations

from collections.abc import Mapping
from contextlib import closing

from warehouse_crawler.core.processes import Limits
from warehouse_crawler.extraction import offline
from warehouse_crawler.extraction.corrections import tag_in
from warehouse_crawler.extraction.intake import Intake
from warehouse_crawler.extraction.toolkit import TABLES, Toolkit
from warehouse_crawler.store.versions import Version
from warehouse_crawler.store.warehouse import Warehouse


class _GapsOnly(Intake):
    """Leaves alone what any version of an extractor has read, so that its tuples keep their ids."""

    def wanted(
        self, version: Version, applied: Mapping[str, str], again: bool = False
    ) -> dict[str, str]:
        wanted = super().wanted(version, applied, again)
        # The segments may hold a reading whose correction was since changed or withdrawn.
        if TABLES in wanted and tag_in(wanted[TABLES]) != tag_in(applied.get(TABLES, "")):
            applied = {name: release for name, release in applied.items() if name != TABLES}
        return {name: release for name, release in wanted.items() if again or name not in applied}


def extract_lost(warehouse: Warehouse, toolkit: Toolkit) -> offline.Report:
    with closing(_GapsOnly(warehouse, toolkit, Limits())) as intake:
        return offline.reextract(warehouse, intake, offline.stale_versions(warehouse, intake))
