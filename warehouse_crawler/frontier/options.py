"""A crawl's options. Each has one name, as a spider argument, a flag and a warehouse.toml key."""

from __future__ import annotations

import math
import re
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field, fields
from pathlib import Path
from typing import Any

from warehouse_crawler.core.config import literal
from warehouse_crawler.core.errors import UsageError
from warehouse_crawler.core.text import suggestion
from warehouse_crawler.formats.filetypes import DEFAULT_TYPES, KNOWN_TYPES

_SIZE = re.compile(r"(\d+(?:\.\d+)?) *(?:([kmgt])(i?))?b?", re.IGNORECASE)
_SWITCH = {"true": True, "yes": True, "1": True, "false": False, "no": False, "0": False}


def read_size(text: str) -> int:
    found = _SIZE.fullmatch(text.strip())
    if not found or not float(found[1]):
        raise ValueError("write a size such as 500MB or 2GB.")
    power = " kmgt".index((found[2] or " ").lower())
    return int(float(found[1]) * (1024 if found[3] else 1000) ** power)


def _whole(least: int) -> Callable[[str], int]:
    def read(text: str) -> int:
        if not re.fullmatch(r"\d{1,18}", text.strip(), re.ASCII) or int(text) < least:
            raise ValueError(f"write a whole number, {least} or more.")
        return int(text)

    return read


def _seconds(text: str) -> float:
    try:
        if 0 <= float(text) < math.inf:
            return float(text)
    except ValueError:
        pass
    raise ValueError("write a number of seconds, such as 1 or 0.5.")


def _switch(text: str) -> bool:
    if text.lower() not in _SWITCH:
        raise ValueError("write true or false.")
    return _SWITCH[text.lower()]


def _one_of(word: str, known: Iterable[str]) -> str:
    if word not in known:
        raise ValueError(f"{word!r} is unknown. {suggestion(word, known)}")
    return word


def _policy(text: str) -> str:
    from warehouse_crawler.frontier import POLICIES

    return _one_of(text, POLICIES)


def _reward(text: str) -> str:
    from warehouse_crawler.frontier import REWARDS

    return _one_of(text, REWARDS)


def _types(text: str) -> tuple[str, ...]:
    words = re.findall(r"[^\s,;.]+", text.lower()) or [text]
    return tuple(_one_of(word, sorted(KNOWN_TYPES)) for word in words)


def _pattern(text: str) -> str:
    try:
        re.compile(literal(text, "\b"))
    except re.error as error:
        raise ValueError(
            f"not a regular expression ({error}). Put a backslash before ( ? or * to mean "
            "that character."
        ) from None
    return text


def _url(text: str) -> str:
    if not re.match(r"https?://[^/\s]", text.strip(), re.IGNORECASE):
        raise ValueError("write https://example.org/. For a folder or a WARC, use mirror.")
    return text.strip()


def _path(text: str) -> Path:
    if not text:
        raise ValueError("write a path.")
    return Path(literal(text)).expanduser()


def _option(default: Any, read: Callable[[str], Any], help: str) -> Any:
    return field(default=default, metadata={"read": read, "help": help})


@dataclass(frozen=True, repr=False)  # `url` and `catalogue` may hold a password
class CrawlOptions:
    """What to crawl, how far and into which warehouse. `read` builds one from typed text."""

    url: str | None = _option(None, _url, "Start page; with a mirror, the address it stands for.")
    mirror: Path | None = _option(None, _path, "Replay a folder, WARC, WACZ or warehouse.")
    mirror_as_of: str | None = _option(None, str, "Replay a warehouse as of this date or crawl.")
    warehouse: Path = _option(Path("warehouse"), _path, "Where results go (./warehouse).")
    catalogue: str = _option("", str, "A new warehouse's PostgreSQL URL.")
    budget: int | None = _option(None, _whole(1), "Most requests of this run.")
    budget_bytes: int | None = _option(None, read_size, "Most bytes of this run, such as 500MB.")
    patience: int | None = _option(None, _whole(1), "Stop after so many fruitless requests.")
    policy: str = _option("auer", _policy, "auer, auer-plain, thompson, dom, bfs, dfs or random.")
    reward: str = _option("files", _reward, "What to look for: files, quality or tuples.")
    about: str = _option("", str, "Words that steer the crawl towards a subject.")
    seed: int = _option(0, _whole(0), "Seed of the policy's random choices.")
    delay: float | None = _option(None, _seconds, "Seconds between requests to a host (1).")
    types: tuple[str, ...] = _option(DEFAULT_TYPES, _types, "Wanted data files: csv,xlsx,pdf.")
    allow: str | None = _option(None, _pattern, "Follow only pages whose URL has this pattern.")
    deny: str | None = _option(None, _pattern, "Skip pages and files whose URL has this pattern.")
    offsite_files: bool = _option(True, _switch, "Fetch the data files linked on other hosts.")
    render: bool = _option(False, _switch, "Run scripts to find links (the `render` extra).")
    wrappers: Path | None = _option(None, _path, "A wrapper, or a folder of them (./models).")
    extractors: str | None = _option(None, literal, "The extractors to run (tables,wrappers).")
    extract: bool = _option(True, _switch, "Extract tuples, or only archive and list.")
    ca_file: Path | None = _option(None, _path, "More certificates to trust, for this site.")
    legacy_renegotiation: bool = _option(False, _switch, "Allow this site's outdated TLS server.")

    @classmethod
    def read(cls, given: Mapping[str, object]) -> CrawlOptions:
        """Check options as they were typed. A dash in a name stands for an underscore."""
        values = {}
        for typed, value in given.items():
            name = typed.replace("-", "_")
            if name not in OPTIONS:
                raise UsageError(f"there is no option {typed}. {suggestion(name, OPTIONS)}")
            if value is None:
                continue
            text = ",".join(map(str, value)) if isinstance(value, list | tuple) else str(value)
            try:
                values[name] = OPTIONS[name].metadata["read"](text)
            except ValueError as error:
                raise UsageError(f"{name}={without_credentials(text)}: {error}") from None
        options = cls(**values)
        if options.reward == "tuples" and not options.extract:
            raise UsageError("reward=tuples needs extraction. Leave out extract=false.")
        if options.mirror_as_of and not options.mirror:
            raise UsageError("mirror_as_of goes with a mirror that is a warehouse.")
        return options

    def to_json(self) -> dict[str, Any]:
        """Return the options that differ from their defaults, without credentials."""
        changed = {n: v for n, each in OPTIONS.items() if (v := getattr(self, n)) != each.default}
        return {
            name: without_credentials(str(value)) if isinstance(value, str | Path) else value
            for name, value in changed.items()
        }


OPTIONS = {option.name: option for option in fields(CrawlOptions)}


def without_credentials(url: str) -> str:
    return re.sub(r"(?<=[?&]password=)[^&]*|(?:^|(?<=://))[^/]*:[^/]*@|(?<=://)[^/]*@", "", url)
