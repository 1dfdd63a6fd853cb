import pytest

from tests.search import office
from warehouse_crawler.analysis.search import Searcher
from warehouse_crawler.store.warehouse import Warehouse


@pytest.fixture(scope="package")
def published(tmp_path_factory):
    """The files of a made-up statistics office. Tests only read it."""
    with Warehouse(tmp_path_factory.mktemp("office") / "warehouse", create=True) as warehouse:
        for url, body in office.FILES.items():
            office.publish(warehouse, url, body)
        yield warehouse


@pytest.fixture
def searcher(published):
    return Searcher(published)


@pytest.fixture
def warehouse(store):
    with Warehouse(store.folder, create=True) as opened:
        yield opened
