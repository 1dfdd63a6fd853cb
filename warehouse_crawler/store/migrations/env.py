"""Run migrations on the connection that ``catalogue.migrate`` hands over."""

from alembic import context

from warehouse_crawler.store.schema import metadata

context.configure(
    connection=context.config.attributes["connection"],
    target_metadata=metadata,
    render_as_batch=True,
)
with context.begin_transaction():
    context.run_migrations()
