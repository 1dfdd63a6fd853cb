"""Find the figures that changed between two files, two versions of a URL or two editions."""

from warehouse_crawler.analysis.revisions.files import compare_files
from warehouse_crawler.analysis.revisions.lineage import later_editions, revisions_of
from warehouse_crawler.analysis.revisions.linking import update_index
from warehouse_crawler.analysis.revisions.records import KINDS
from warehouse_crawler.analysis.revisions.report import changes, changing_crawls

__all__ = [
    "KINDS",
    "changes",
    "changing_crawls",
    "compare_files",
    "later_editions",
    "revisions_of",
    "update_index",
]
