"""Let a package offer the names of its modules without importing them all."""

import sys
from collections.abc import Callable
from importlib import import_module
from typing import Any


def on_first_use(package: str, **names_by_module: str) -> Callable[[str], Any]:
    """Return a package's ``__getattr__``. Each module is given with its names, spaces between."""
    homes = {name: module for module, names in names_by_module.items() for name in names.split()}

    def load(name: str) -> Any:
        if name not in homes:
            raise AttributeError(f"module {package!r} has no attribute {name!r}")
        value = getattr(import_module(f"{package}.{homes[name]}"), name)
        setattr(sys.modules[package], name, value)
        return value

    return load
