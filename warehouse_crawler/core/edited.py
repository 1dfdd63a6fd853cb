"""Read the files that people edit, however their editor or shell saved them."""

from __future__ import annotations

import io
import json
import re
import tomllib
import unicodedata
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from warehouse_crawler.core.encoding import decode_typed
from warehouse_crawler.core.errors import UsageError, WarehouseError, explained

_PLACE = re.compile(r" \(at (?:line (\d+), column \d+|end of document)\)$")
# Word processors and web pages put these in place of quotes and spaces, and they look the same.
_LOOK_ALIKE = re.compile(r"[‘-‟«»\u200b\ufeff]|[^\S\x00-\x7f]")


def typed_text(data: bytes, also: Sequence[str] = ()) -> str:
    """Return a saved file's text, with each line ended by ``\\n``. See `decode_typed`."""
    # Windows may write a second byte-order mark, and `copy` ends a joined file with Ctrl-Z.
    text = decode_typed(data, also).lstrip("\ufeff").rstrip("\x1a")
    return io.StringIO(text, newline=None).read()


def read_text(path: Path, also: Sequence[str] = ()) -> str:
    try:
        return typed_text(path.read_bytes(), also)
    except OSError as error:
        raise explained(error, path) from None


def files_in(folder: Path, *endings: str) -> list[Path]:
    """List the files with those endings, in any case. Editors hide their drafts behind a dot."""
    return sorted(each for each in folder.glob("[!.]*") if each.name.lower().endswith(endings))


def parse_toml(text: str, file: object) -> dict[str, Any]:
    """Raise UsageError, with the *file*, the line and what to type, if *text* is not TOML."""
    try:
        return tomllib.loads(text)
    except tomllib.TOMLDecodeError as error:
        cause, place, *_ = *_PLACE.split(str(error)), None
    lines = text.removesuffix("\n").split("\n")
    number = min(int(place or len(lines)), len(lines))
    raise UsageError(f"{file}, line {number}: {cause}. {_advice(lines[number - 1])}")


def _advice(line: str) -> str:
    """The line is never quoted, since it may hold a password."""
    if line.startswith("{\\rtf"):
        return "This is rich text. Save it as plain text."
    if "\\" in line:
        return "Use 'single quotes' round a text with a backslash."
    advice = "Each line is key = value, with a text in straight quotes"
    if found := _LOOK_ALIKE.search(line):
        return f"{advice}; this one has a {unicodedata.name(found[0], 'control code').lower()}."
    return f"{advice}."


def read_json(path: Path) -> Any:
    try:
        return json.loads(read_text(path))
    except (ValueError, RecursionError) as error:
        raise WarehouseError(
            f"{path}: the file is damaged, or is not JSON ({error}). Restore it, or make it again."
        ) from None
