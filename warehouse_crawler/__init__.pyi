# For editors and type checkers, which cannot follow the lazy exports of __init__.py.
from warehouse_crawler.api import *  # noqa: F403

__version__: str
