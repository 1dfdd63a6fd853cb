"""Read warehouse.toml. Every command looks for it, so little is imported until it is found."""

from pathlib import Path
from typing import Any

from warehouse_crawler.core.errors import UsageError

CONFIG = Path("warehouse.toml")


def read_toml_text(path: Path) -> str:
    from warehouse_crawler.core.encoding import decode

    try:
        return decode(path.read_bytes())
    except OSError as error:
        raise UsageError(f"{path}: {error.strerror}. `warehouse init` writes one.") from None


def read_toml(path: Path) -> dict[str, Any]:
    import tomllib

    try:
        return tomllib.loads(read_toml_text(path))
    except tomllib.TOMLDecodeError as error:
        raise UsageError(
            f"{path}: {error}. Text goes in quotes; use 'single quotes' round a backslash."
        ) from None


def default_warehouse() -> Path:
    """Return the warehouse that ./warehouse.toml names, or else ./warehouse."""
    named = read_toml(CONFIG).get("warehouse") if CONFIG.is_file() else None
    return Path(named if isinstance(named, str) else "warehouse").expanduser()
