"""Read warehouse.toml. Every command looks for it, so little is imported until it is found."""

from pathlib import Path
from typing import Any

from warehouse_crawler.core.errors import UsageError

CONFIG = Path("warehouse.toml")


def read_toml(path: Path) -> dict[str, Any]:
    from warehouse_crawler.core.edited import parse_toml, read_text  # most commands need neither

    if not path.exists():
        misnamed = path.with_name(f"{path.name}.txt")  # as Notepad saves it
        advice = f"Rename {misnamed}" if misnamed.exists() else "`warehouse init` writes one"
        raise UsageError(f"{path}: No such file or directory. {advice}.")
    return parse_toml(read_text(path), path)


def literal(text: str, unmeant: str = "\b\t\n\f\r") -> str:
    r"""Return a path or a pattern, unless TOML's escapes have changed it, as in "C:\new"."""
    if any(code in text for code in unmeant):
        raise ValueError(
            "it has a tab, a line break or the like. In TOML, use 'single quotes' round a text "
            "with a backslash."
        )
    return text


def default_warehouse() -> Path:
    """Return the warehouse that ./warehouse.toml names, or else ./warehouse."""
    named = read_toml(CONFIG).get("warehouse") if CONFIG.is_file() else None
    try:
        return Path(literal(named) if isinstance(named, str) else "warehouse").expanduser()
    except ValueError as error:
        raise UsageError(f"{CONFIG}: warehouse: {error}") from None
