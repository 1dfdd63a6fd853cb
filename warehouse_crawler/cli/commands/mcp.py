from importlib.util import find_spec

from warehouse_crawler import api
from warehouse_crawler.cli.output import DEFAULT_WAREHOUSE, WarehouseOption
from warehouse_crawler.core.errors import UsageError


def command(warehouse: WarehouseOption = DEFAULT_WAREHOUSE) -> None:
    """Serve the warehouse to an assistant, read-only, by MCP on standard input and output."""
    if find_spec("mcp") is None:
        raise UsageError('mcp needs an extra. In a checkout: pip install ".[mcp]"')
    with api.open(warehouse) as opened:
        from warehouse_crawler.mcp.server import serve

        serve(opened)
