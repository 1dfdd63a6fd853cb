"""Find the figures that changed between two files, two versions of a URL or two editions."""

from warehouse_crawler.revisions.files import compare_files
from warehouse_crawler.revisions.lineage import later_editions, revisions_of
from warehouse_crawler.revisions.linking import update_index
from warehouse_crawler.revisions.records import KINDS
from warehouse_crawler.revisions.report import changes

__all__ = ["KINDS", "changes", "compare_files", "later_editions", "revisions_of", "update_index"]
