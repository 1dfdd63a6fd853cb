"""Answer questions with figures."""

from warehouse_crawler.analysis.search.index import update_index
from warehouse_crawler.analysis.search.searcher import Searcher

__all__ = ["Searcher", "update_index"]
