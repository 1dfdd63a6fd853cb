"""The catalogue's tables. A change here needs a migration, and a new ``REVISION``."""

from __future__ import annotations

from typing import Any

import sqlalchemy as sa
from sqlalchemy import BigInteger, Boolean, Column, Float, Index, Integer, LargeBinary, Table, Text

REVISION = "0002"  # the warehouse's format version

# As text, since a database uses a partial index only for a query that repeats its condition.
IS_REMOVAL = "outcome IN ('removed', 'restored')"

metadata = sa.MetaData()
_Serial = BigInteger().with_variant(Integer(), "sqlite")


def _required(name: str, kind: Any = Text) -> Column[Any]:
    return Column(name, kind, nullable=False)


def _location() -> list[Column[Any]]:
    return [Column("warc", Text), Column("offset", BigInteger), Column("length", BigInteger)]


def _url_index(table: str) -> Index:
    # PostgreSQL's B-trees cannot hold the longest URLs.
    return Index(f"{table}_by_url", "url", info={"using": "hash"})


@sa.event.listens_for(metadata, "before_create")
def _add_postgresql_options(_: object, connection: sa.Connection, **__: object) -> None:
    """They wait in each index's ``info``, since to name the dialect is to import all of it."""
    if connection.dialect.name == "postgresql":
        for index in (each for table in metadata.tables.values() for each in table.indexes):
            index.dialect_options["postgresql"].update(index.info)


# A start URL, live or in one mirror, with what its frontier has learned.
sites = Table(
    "sites",
    metadata,
    Column("id", Text, primary_key=True),
    _required("url"),
    Column("mirror", Text),
    Column("moved_to", Text),  # where the start URL redirects
    Column("state", LargeBinary),
    Column("traps", sa.JSON),
)
links = Table(
    "links",
    metadata,
    Column("site", Text, primary_key=True),
    Column("id", BigInteger, primary_key=True, autoincrement=False),
    _required("record"),  # a frontier row, as a JSON array
)
arms = Table(
    "arms",
    metadata,
    Column("site", Text, primary_key=True),
    Column("id", BigInteger, primary_key=True, autoincrement=False),
    _required("record"),
)
# One run of `crawl` or `add`. Runs that go on from one another share a round.
crawls = Table(
    "crawls",
    metadata,
    Column("id", _Serial, primary_key=True),
    Column("site", Text),
    _required("round", Integer),
    _required("options", sa.JSON),
    _required("started_at"),
    Column("finished_at", Text),
    Column("outcome", Text),
    Column("message", Text),
    Column("tally", sa.JSON),
)
# Where each site of warehouse.toml stands in its schedule.
schedules = Table(
    "schedules",
    metadata,
    Column("name", Text, primary_key=True),
    _required("state", sa.JSON),
)
warcs = Table(
    "warcs",
    metadata,
    Column("name", Text, primary_key=True),
    _required("length", BigInteger),  # bytes past this were never committed
)
fetches = Table(
    "fetches",
    metadata,
    Column("id", _Serial, primary_key=True),
    _required("crawl", BigInteger),
    _required("url"),
    _required("fetched_at"),
    Column("status", Integer),
    _required("outcome"),
    _required("bytes", BigInteger),
    Column("error", Text),
    Column("linked_from", Text),
    Column("link_text", Text),
    Column("redirected_from", Text),
    Column("version", Text),
    *_location(),
    _url_index("fetches"),
    Index("fetches_by_crawl", "crawl"),
    Index("removals", "id", sqlite_where=sa.text(IS_REMOVAL), info={"where": sa.text(IS_REMOVAL)}),
)
documents = Table(
    "documents",
    metadata,
    Column("sha256", Text, primary_key=True),
    _required("url"),  # this and the time name the record that a revisit refers to
    _required("fetched_at"),
    *_location(),
)
# What a URL held, from one time until its next version.
versions = Table(
    "versions",
    metadata,
    Column("id", Text, primary_key=True),
    _required("serial", BigInteger),  # orders versions fetched in the same second
    _required("subject"),  # hash of URL, document and sheet: what an extractor is applied to
    _required("crawl", BigInteger),
    _required("url"),
    _required("sheet"),  # empty for the whole document
    _required("sha256"),
    _required("role"),
    _required("type"),
    _required("name"),
    _required("content_type"),
    _required("bytes", BigInteger),
    _required("fetched_at"),
    Column("mirror", Text),
    Column("etag", Text),
    Column("last_modified", Text),
    Column("vanished_at", Text),
    _url_index("versions"),
    Index("versions_by_subject", "subject"),
)
# What a publisher's catalogue last said of a URL.
descriptions = Table(
    "descriptions",
    metadata,
    Column("key", Text, primary_key=True),  # hash of the URL
    _required("url"),
    _required("listed_in"),
    Column("title", Text),
    Column("licence", Text),
    Column("modified", Text),
    Column("max_cells", BigInteger),
    Column("description", Text),
    _url_index("descriptions"),
)
# The versions that hold only some rows or cells of their table.
partial_versions = Table(
    "partial_versions",
    metadata,
    Column("version", Text, primary_key=True),
    _required("reason"),
)
# Which extractor versions have seen a subject. Most find nothing on most pages, so this takes
# one row, and `extractions` holds only those that gave tuples.
readings = Table(
    "readings",
    metadata,
    Column("subject", Text, primary_key=True),
    _required("toolkit"),
)
toolkits = Table(
    "toolkits",
    metadata,
    Column("id", Text, primary_key=True),
    _required("extractors", sa.JSON),  # {name: version}
)
extractions = Table(
    "extractions",
    metadata,
    Column("key", Text, primary_key=True),
    _required("subject"),
    _required("extractor"),
    _required("version"),
    _required("extracted_at"),
    _required("superseded", Boolean),
    Index("extractions_by_subject", "subject"),
)
# One relation of one extraction: a run of rows in one segment.
parts = Table(
    "parts",
    metadata,
    Column("id", BigInteger, primary_key=True, autoincrement=False),
    _required("extraction"),
    _required("name"),
    _required("first", BigInteger),  # the ordinal of its first tuple
    _required("tuples", BigInteger),
    _required("segment"),
    _required("position", BigInteger),  # of its first row in the segment
    _required("relation"),  # relations.Relation, as JSON
    Index("parts_by_extraction", "extraction"),
    Index("parts_by_segment", "segment"),
)
segments = Table(
    "segments",
    metadata,
    Column("name", Text, primary_key=True),
    _required("rows", BigInteger),
    _required("bytes", BigInteger),
    _required("sha256"),
    Column("retired", Float),  # when it was merged into another, in seconds since 1970
)
problems = Table(
    "problems",
    metadata,
    _required("subject"),
    _required("extractor"),
    _required("kind"),
    _required("message"),
    Index("problems_by_subject", "subject"),
)
# The links of a part's coded columns, as JSON: a list of store.links.Link.
dictionary_links = Table(
    "dictionary_links",
    metadata,
    Column("part", BigInteger, primary_key=True, autoincrement=False),
    _required("links"),
)
# {code: label} as JSON, named by its content: many parts use the same codes.
dictionary_codes = Table(
    "dictionary_codes",
    metadata,
    Column("key", Text, primary_key=True),
    _required("codes"),
)
# The links that the user set or removed. They name URLs, and so outlast versions.
dictionary_choices = Table(
    "dictionary_choices",
    metadata,
    Column("key", Text, primary_key=True),
    _required("choice", sa.JSON),
)
# The index keys of each part, or document, that was examined for codes. It can be rebuilt.
dictionary_index = Table(
    "dictionary_index",
    metadata,
    Column("holder", Text, primary_key=True),
    _required("method"),  # hash of the method's version and of where the holder stands
    _required("wants", LargeBinary),
    _required("offers", LargeBinary),
    _required("matched"),  # hash of the candidates that it was last compared with
)
# One row: a hash of the catalogue as it stood when the links were last brought up to date.
dictionary_state = Table(
    "dictionary_state",
    metadata,
    Column("fingerprint", Text, primary_key=True),
)
