"""Find the figures that changed between two files, two versions of a URL or two editions."""

from typing import TYPE_CHECKING

from warehouse_crawler.core.lazy import on_first_use

if TYPE_CHECKING:
    from warehouse_crawler.analysis.revisions.files import compare_files
    from warehouse_crawler.analysis.revisions.lineage import later_editions, revisions_of
    from warehouse_crawler.analysis.revisions.linking import update_index
    from warehouse_crawler.analysis.revisions.records import KINDS
    from warehouse_crawler.analysis.revisions.report import changes, changing_crawls
else:
    __getattr__ = on_first_use(
        __name__,
        files="compare_files",
        lineage="later_editions revisions_of",
        linking="update_index",
        records="KINDS",
        report="changes changing_crawls",
    )

__all__ = [
    "KINDS",
    "changes",
    "changing_crawls",
    "compare_files",
    "later_editions",
    "revisions_of",
    "update_index",
]
