"""Every test here runs on both databases."""

import pytest

from tests.servers import new_database
from warehouse_crawler.store.warehouse import Warehouse


@pytest.fixture(params=["sqlite", "postgresql"])
def catalogue(request):
    return new_database() if request.param == "postgresql" else ""


@pytest.fixture
def warehouse(store, catalogue):
    with Warehouse(store.folder, create=True, catalogue=catalogue) as opened:
        yield opened
