"""Keep what catalogues say of files, which hold only a part of a table, and which are removed."""

import sqlalchemy as sa
from alembic import op

revision = "0002"
down_revision = "0001"


def upgrade() -> None:
    removal = sa.text("outcome IN ('removed', 'restored')")
    op.create_index("removals", "fetches", ["id"], sqlite_where=removal, postgresql_where=removal)
    op.create_table(
        "descriptions",
        sa.Column("key", sa.Text(), primary_key=True),
        sa.Column("url", sa.Text(), nullable=False),
        sa.Column("listed_in", sa.Text(), nullable=False),
        sa.Column("title", sa.Text()),
        sa.Column("licence", sa.Text()),
        sa.Column("modified", sa.Text()),
        sa.Column("max_cells", sa.BigInteger()),
        sa.Column("description", sa.Text()),
    )
    op.create_index("descriptions_by_url", "descriptions", ["url"], postgresql_using="hash")
    op.create_table(
        "partial_versions",
        sa.Column("version", sa.Text(), primary_key=True),
        sa.Column("reason", sa.Text(), nullable=False),
    )
