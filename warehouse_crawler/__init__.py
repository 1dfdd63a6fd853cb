"""Crawl statistics sites into a warehouse where every figure keeps its source.

The public Python names are listed in docs/python.md. All others may change in any release.
"""

__version__ = "0.1.0"
