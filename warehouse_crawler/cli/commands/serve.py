import socket
from contextlib import closing
from pathlib import Path
from typing import Annotated

import typer

from warehouse_crawler import api
from warehouse_crawler.cli.output import DEFAULT_WAREHOUSE, WarehouseOption
from warehouse_crawler.core.config import CONFIG, read_toml
from warehouse_crawler.core.errors import UsageError, WarehouseError
from warehouse_crawler.core.terminal import say

SHUTDOWN_SECONDS = 3  # for requests under way: Ctrl-C should not wait for a long query


def command(
    warehouse: WarehouseOption = DEFAULT_WAREHOUSE,
    host: Annotated[str, typer.Option(help="The address to listen on.")] = "127.0.0.1",
    port: Annotated[int, typer.Option(min=0, max=65535, help="0 takes a free one.")] = 8000,
    password: Annotated[
        str | None,
        typer.Option("--password", "--token", envvar="WAREHOUSE_PASSWORD", help="Asked of all."),
    ] = None,
    name: Annotated[list[str] | None, typer.Option(help="A host name to answer to.")] = None,
    config: Annotated[Path, typer.Option(help="The list of sites.")] = CONFIG,
) -> None:
    """Serve the web app: search, check, see sources, teach wrappers and run crawls."""
    import uvicorn

    from warehouse_crawler.web.app import build
    from warehouse_crawler.web.context import Services
    from warehouse_crawler.web.guard import is_loopback

    if not password and not all(map(is_loopback, [host, *(name or ())])):
        raise UsageError("others could reach that address. Set WAREHOUSE_PASSWORD, or --password.")
    family = socket.AF_INET6 if ":" in host else socket.AF_INET
    try:
        listener = socket.create_server((host, port), family=family)
    except OSError as error:
        raise WarehouseError(f"{host}:{port}: {error.strerror}. Choose another --port.") from None
    catalogue = str(read_toml(config).get("catalogue", "")) if config.exists() else ""
    with (
        listener,
        api.open(warehouse, create=True, catalogue=catalogue) as opened,
        closing(Services(opened, config)) as services,
    ):
        shown = f"[{host}]" if ":" in host else host
        say(f"Open http://{shown}:{listener.getsockname()[1]}/ in a browser. Ctrl-C stops it.")
        app = build(services, password, [host, *(name or ())])
        settings = uvicorn.Config(
            app, log_level="warning", timeout_graceful_shutdown=SHUTDOWN_SECONDS
        )
        uvicorn.Server(settings).run([listener])
