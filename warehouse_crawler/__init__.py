"""Crawl statistics sites into a warehouse where every figure keeps its source.

The public Python names are listed in docs/python.md. All others may change in any release.
"""

from importlib import import_module
from importlib.util import find_spec
from typing import Any

__version__ = "0.1.0"


def __getattr__(name: str) -> Any:
    """Load the API at its first use, since Scrapy and every worker process import this package."""
    # `from warehouse_crawler import tables` asks here before it looks for the subpackage.
    if name == "__all__" or not (name.startswith("_") or find_spec(f"{__name__}.{name}")):
        api = import_module(f"{__name__}.api")
        if name == "__all__" or name in api.__all__:
            return getattr(api, name)
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")


def __dir__() -> list[str]:
    return [*__getattr__("__all__"), "__version__"]
