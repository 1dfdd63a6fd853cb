"""The servers that `.ci/run` starts. A test that lacks one is skipped, with the reason."""

import os
import uuid

import pytest
import sqlalchemy as sa


def address_of(server):
    variable = f"WAREHOUSE_TESTS_{server.upper()}"
    return os.environ.get(variable) or pytest.skip(f"needs {server}: set {variable} (see .ci/run)")


def new_database():
    url = sa.make_url(address_of("PostgreSQL"))
    name = f"test_{uuid.uuid4().hex}"
    engine = sa.create_engine(
        url.set(drivername="postgresql+psycopg"), isolation_level="AUTOCOMMIT"
    )
    with engine.connect() as connection:
        connection.exec_driver_sql(f"CREATE DATABASE {name}")
    engine.dispose()
    return url.set(database=name).render_as_string(hide_password=False)
