"""Tell which place a label, a code or a sentence names. One place has one id."""

from warehouse_crawler.language.areas.gazetteer import Area, area_of, contains, parents
from warehouse_crawler.language.areas.mentions import Mention, areas_in
from warehouse_crawler.language.areas.resolving import resolve

__all__ = ["Area", "Mention", "area_of", "areas_in", "contains", "parents", "resolve"]
