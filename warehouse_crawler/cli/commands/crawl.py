"""`warehouse crawl`: its flags are made from the spider's options, so the two cannot differ."""

import inspect
import os
from typing import Annotated, Any

import typer

from warehouse_crawler.frontier.options import OPTIONS


def command(
    url: Annotated[str | None, typer.Argument(help=OPTIONS["url"].metadata["help"])] = None,
    settings: Annotated[
        list[str] | None,
        typer.Option("-s", "--set", metavar="NAME=VALUE", help="A Scrapy setting."),
    ] = None,
    feeds: Annotated[
        list[str] | None,
        typer.Option("-O", "--output", metavar="FILE", help="Write tuples: .jsonl, .json or .csv."),
    ] = None,
    **options: Any,
) -> None:
    """Crawl a site, or replay a mirror, into a warehouse."""
    from scrapy.cmdline import execute

    given = {"url": options.pop("start") or url, **options}
    argv = [f"-a{name}={value}" for name, value in given.items() if value is not None]
    argv += [f"--set={each}" for each in settings or ()]
    argv += [f"--overwrite-output={each}" for each in feeds or ()]
    os.environ["SCRAPY_SETTINGS_MODULE"] = "warehouse_crawler.settings"
    execute(["scrapy", "crawl", "site", *argv])


def _flag(name: str) -> inspect.Parameter:
    option, spelt = OPTIONS[name], name.replace("_", "-")
    switch = isinstance(option.default, bool)
    flag = typer.Option(
        f"--{spelt}/--no-{spelt}" if switch else f"--{spelt}",
        help=option.metadata["help"],
        hidden=name == "url",
        metavar=None if switch else "VALUE",
    )
    return inspect.Parameter(
        "start" if name == "url" else name,
        inspect.Parameter.KEYWORD_ONLY,
        default=None,
        annotation=Annotated[(bool if switch else str) | None, flag],
    )


_own = list(inspect.signature(command).parameters.values())[:-1]
command.__signature__ = inspect.Signature([*_own, *map(_flag, OPTIONS)])  # type: ignore[attr-defined]
