"""Follow the figures that differ only by period, over sheets, files and editions."""

from warehouse_crawler.analysis.series.alignment import Pair, align
from warehouse_crawler.analysis.series.index import SeriesIndex

__all__ = ["Pair", "SeriesIndex", "align"]
