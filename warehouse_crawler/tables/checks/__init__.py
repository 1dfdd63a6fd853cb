"""Make a reading check itself.

Tables are redundant, so a wrong reading usually breaks something that can be seen without knowing
the right one. The checks look only at the figures that a reading gives, whatever its format.
"""

from warehouse_crawler.tables.checks.reading import Reading

__all__ = ["Reading"]
