"""Theorems and their proofs from papers, as an extractor for warehouse-crawler."""

from warehouse_theorems.extractor import Theorems

__all__ = ["Theorems"]
