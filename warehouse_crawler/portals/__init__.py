"""Reach data that no plain link leads to: through catalogues, feeds and forms.

A library: it reads answers and names the next addresses, and makes no request itself.
"""

from warehouse_crawler.portals.contract import Answer, Cut, Item, Listing, Portal
from warehouse_crawler.portals.forms import MAX_COMBINATIONS, Form, read_forms
from warehouse_crawler.portals.linked_data import described_in
from warehouse_crawler.portals.obstacles import Obstacle, obstacles_in
from warehouse_crawler.portals.pxweb import query_of
from warehouse_crawler.portals.registry import PORTALS, cut_of, entrances, instead, listing_of

__all__ = [
    "MAX_COMBINATIONS",
    "PORTALS",
    "Answer",
    "Cut",
    "Form",
    "Item",
    "Listing",
    "Obstacle",
    "Portal",
    "cut_of",
    "described_in",
    "entrances",
    "instead",
    "listing_of",
    "obstacles_in",
    "query_of",
    "read_forms",
]
