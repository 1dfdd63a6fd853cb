"""Work out what a plan asks for, from the cells that its subjects name."""

from warehouse_crawler.analysis.answers.operations.evaluating import evaluate
from warehouse_crawler.analysis.answers.operations.results import Result

__all__ = ["Result", "evaluate"]
