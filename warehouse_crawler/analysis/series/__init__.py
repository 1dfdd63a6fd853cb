"""Follow the figures that differ only by period, over sheets, files and editions."""

from warehouse_crawler.analysis.series.alignment import Pair, align
from warehouse_crawler.analysis.series.column import SeriesColumn, with_series
from warehouse_crawler.analysis.series.index import SeriesIndex
from warehouse_crawler.analysis.series.members import SERIES_ID

__all__ = ["SERIES_ID", "Pair", "SeriesColumn", "SeriesIndex", "align", "with_series"]
