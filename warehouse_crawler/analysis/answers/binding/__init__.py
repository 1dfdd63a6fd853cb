"""Bind the words of a subject to the observations that they name, or say why they name none."""

from warehouse_crawler.analysis.answers.binding.binder import Binder
from warehouse_crawler.analysis.answers.binding.results import Bound, Cell, Line, Reason, Unbound

__all__ = ["Binder", "Bound", "Cell", "Line", "Reason", "Unbound"]
