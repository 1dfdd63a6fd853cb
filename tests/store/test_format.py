import pytest
import sqlalchemy as sa
from alembic.autogenerate import compare_metadata
from alembic.migration import MigrationContext

from tests.web import page, table
from warehouse_crawler.core.errors import WarehouseError
from warehouse_crawler.store import schema
from warehouse_crawler.store.catalogue import migrate
from warehouse_crawler.store.warehouse import Warehouse


def test_the_migrations_build_todays_tables(warehouse):
    with warehouse.catalogue.writing() as connection:
        schema.metadata.drop_all(connection)
        connection.execute(sa.text("drop table alembic_version"))
        migrate(connection)
        assert compare_metadata(MigrationContext.configure(connection), schema.metadata) == []
    assert warehouse.catalogue.revision() == schema.REVISION


def test_a_later_format_is_refused(warehouse):
    with warehouse.catalogue.writing() as connection:
        connection.execute(sa.text("update alembic_version set version_num = '9999'"))
    with pytest.raises(WarehouseError, match="Upgrade warehouse-crawler"):
        Warehouse(warehouse.folder)


def test_a_crawl_goes_on_and_is_queried_on_either_database(web, store, catalogue):
    web.routes |= {"/": page("a.csv", "more", "lost"), "/more": page("b.csv")}
    web.routes |= {"/a.csv": table(1), "/b.csv": table(2)}
    store.crawl(web.url, "--budget", 3, *(["--catalogue", catalogue] if catalogue else []))
    store.crawl(web.url)
    assert len(web.hits("/")) == 1
    assert (store.folder / "catalogue.sqlite").exists() != bool(catalogue)
    (status,) = store.records("status")
    assert (status["files"], status["tuples"]) == (2, 4)
    (traced,) = store.records(
        "trace", store.column("select id from tuples order by source.url")[-1]
    )
    assert [link["url"] for link in traced["links"]] == [web.url + p for p in ("", "more", "b.csv")]
    store("verify")
