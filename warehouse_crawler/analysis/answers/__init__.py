"""Check claims against the figures."""

from warehouse_crawler.analysis.answers.verdicts import check

__all__ = ["check"]
