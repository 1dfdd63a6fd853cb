"""Follow the figures that differ only by period, over sheets, files and editions."""

from warehouse_crawler.analysis.series.alignment import Pair, align

__all__ = ["Pair", "align"]
