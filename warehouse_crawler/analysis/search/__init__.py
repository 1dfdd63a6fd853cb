"""Answer questions with figures."""

from warehouse_crawler.analysis.search.searcher import Searcher
from warehouse_crawler.analysis.search.updating import update_index

__all__ = ["Searcher", "update_index"]
