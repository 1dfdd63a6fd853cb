"""Compare crawl policies on a mirror, with the real frontier and no downloads."""

from warehouse_crawler.evaluation.measures import OMNISCIENT, Comparison, compare
from warehouse_crawler.evaluation.simulation import Step, simulate
from warehouse_crawler.evaluation.snapshot import Snapshot

__all__ = ["OMNISCIENT", "Comparison", "Snapshot", "Step", "compare", "simulate"]
