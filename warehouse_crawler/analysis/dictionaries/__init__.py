"""Find the dictionary that decodes each coded column.

The matching (names, locations, codes, table, fields, lists, inference, declared, matching,
index) works on plain values. The other modules join it to the store.
"""

from warehouse_crawler.analysis.dictionaries.records import listing
from warehouse_crawler.analysis.dictionaries.state import link

__all__ = ["link", "listing"]
