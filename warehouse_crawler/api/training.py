"""Learn a wrapper: from examples, or from the corrections of a lesson that is kept in a file."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING

from warehouse_crawler.api.base import PathLike, Tell, ignore, local, warn
from warehouse_crawler.core.documents import Document
from warehouse_crawler.core.errors import UsageError, WarehouseError
from warehouse_crawler.core.text import counted

if TYPE_CHECKING:
    from warehouse_crawler.wrappers import Wrapper

Fields = str | Sequence[str]  # names, or one text with commas between them


def train(
    folder: PathLike,
    *,
    output: PathLike | None = None,
    url_pattern: str | None = None,
    measure: Fields = (),
    area: Fields = (),
    period: Fields = (),
    tell: Tell = ignore,
    on_doubt: Tell = warn,
) -> Wrapper:
    """Learn a wrapper from documents, each beside a CSV of the same stem that holds its tuples.

    With *output*, NAME.json, it is saved there and called NAME; else it has the folder's name.
    With *measure*, those fields give figures, of the *area* and *period* that other fields name.
    *tell* gets how well each example is reproduced.
    """
    from warehouse_crawler.wrappers import training
    from warehouse_crawler.wrappers.model import Roles

    examples, saved = Path(local(folder)), _wrapper_path(local(output)) if output else None
    if saved and saved.resolve().parent == examples.resolve():
        raise UsageError(f"{output}: it would be taken for an example. Save it in another folder.")
    name = saved.stem if saved else "_".join(examples.resolve().name.replace(".", " ").split())
    wrapper, report = training.train(name, training.read_examples(examples), url_pattern)
    if measure or area or period:
        wrapper = replace(wrapper, roles=Roles(*map(_names, (measure, area, period))))
    for each in report.outcomes:
        extra = f", and {each.extra:,} more" if each.extra else ""
        tell(f"{each.document}: reproduces {each.right:,} of {counted(each.typed, 'tuple')}{extra}")
    for doubt in report.doubts:
        on_doubt(doubt)
    if not any(each.right for each in report.outcomes):
        raise WarehouseError(f"{folder}: the wrapper reproduces no example, so it was not saved.")
    if saved:
        wrapper.save(saved)
    return wrapper


def _names(fields: Fields) -> tuple[str, ...]:
    listed = fields.split(",") if isinstance(fields, str) else fields
    return tuple(filter(None, map(str.strip, listed)))


def _wrapper_path(output: PathLike) -> Path:
    if Path(output).suffix != ".json" or Path(output).is_dir():
        raise UsageError(f"{output}: a wrapper is saved as NAME.json, such as models/prices.json.")
    return Path(output)


class LessonFile:
    """A lesson on local files, kept in NAME.lesson beside the wrapper that it will become."""

    def __init__(
        self, pages: Sequence[Path], output: Path, fields: tuple[str, ...], url_pattern: str | None
    ) -> None:
        from warehouse_crawler.core.edited import read_json
        from warehouse_crawler.wrappers.teaching import Lesson

        self.output = _wrapper_path(output)
        self.path = self.output.with_suffix(".lesson")
        documents, self.resumed = _documents(pages), self.path.exists()
        if self.resumed:
            data = read_json(self.path)
            if url_pattern and isinstance(data, dict):
                data["url_pattern"] = url_pattern
            self.lesson = Lesson.from_json(data, documents, self.path)
            if fields and fields != self.lesson.fields:
                raise UsageError(
                    f"{self.path} is a lesson of {','.join(self.lesson.fields)}. Leave out "
                    "--fields to resume it, or delete it to start again."
                )
        elif fields:
            self.lesson = Lesson(output.stem, fields, documents, url_pattern)
        else:
            raise UsageError("name the fields to extract, as in --fields item,price.")

    def keep(self) -> None:
        """Write the corrections so far."""
        from warehouse_crawler.wrappers.model import write_json

        write_json(self.path, self.lesson.to_json())

    def finish(self) -> Wrapper:
        """Save the wrapper, if every field was taught."""
        wrapper = self.lesson.wrapper()
        if untaught := [name for name in self.lesson.fields if name not in wrapper.fields]:
            raise UsageError(f"no tuple has a value of {untaught[0]!r} yet. Give one with set.")
        wrapper.save(self.output)
        return wrapper


def _documents(paths: Sequence[Path]) -> list[tuple[Document, str]]:
    from warehouse_crawler.wrappers.examples import type_of

    files = []
    for path in paths:
        if path.is_dir():
            inside = [
                file for file in sorted(path.rglob("[!.]*")) if file.is_file() and type_of(file)
            ]
            # A site's downloads, or the CSVs of a folder of examples, are not pages to teach on.
            files += [file for file in inside if type_of(file) == "html"] or inside
        elif type_of(path) or not path.exists():
            files.append(path)
        else:
            raise UsageError(f"{path}: wrappers read HTML, XML, JSON, CSV and workbooks.")
    if not files:
        raise UsageError(f"{paths[0]}: no pages there. Save a few pages of one template in it.")
    return [
        (replace(Document.from_argument(file), name=str(file)), type_of(file) or "html")
        for file in files
    ]
