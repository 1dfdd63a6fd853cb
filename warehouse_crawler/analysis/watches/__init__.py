"""Follow the figures, series and tables that people chose, and tell them of what changes."""

from warehouse_crawler.analysis.watches.following import KINDS
from warehouse_crawler.analysis.watches.outbox import Outbox
from warehouse_crawler.analysis.watches.watchlist import Watchlist, review

__all__ = ["KINDS", "Outbox", "Watchlist", "review"]
