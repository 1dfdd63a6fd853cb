"""Say which tables a warehouse holds, and what each is about."""

from warehouse_crawler.analysis.catalogue.ids import id_of, table_of

__all__ = ["id_of", "table_of"]
