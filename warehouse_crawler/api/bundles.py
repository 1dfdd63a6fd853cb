"""Write the ZIP file with which a stranger can check citations, using only ordinary tools."""

from __future__ import annotations

import hashlib
import json
import re
import zipfile
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager, nullcontext
from pathlib import Path
from typing import Any, BinaryIO

import jinja2

from warehouse_crawler.api.archived import Archived
from warehouse_crawler.api.base import Methods, PathLike, local
from warehouse_crawler.api.citations import Wording, narrowed
from warehouse_crawler.api.previews import preview
from warehouse_crawler.core.system import replacing, scratch_file
from warehouse_crawler.core.text import fold
from warehouse_crawler.store.saving import copy_records

Data = dict[str, Any]
MOST_EXCERPTS = 24  # two years of months; each costs a reading of its sheet
NAME_CHARACTERS = 80
_PAGES = jinja2.Environment(
    loader=jinja2.PackageLoader(__package__), autoescape=True, trim_blocks=True, lstrip_blocks=True
)


class _Bundle:
    """A ZIP file that keeps the hash of each of its members."""

    def __init__(self, packed: zipfile.ZipFile) -> None:
        self._packed, self.sums = packed, ""

    @contextmanager
    def member(self, name: str) -> Iterator[BinaryIO]:
        with scratch_file() as file:
            yield file
            file.seek(0)
            digest = hashlib.sha256()
            with self._packed.open(name, "w", force_zip64=True) as out:
                while piece := file.read(1 << 20):
                    digest.update(piece)
                    out.write(piece)
        self.sums += f"{digest.hexdigest()}  {name}\n"

    def add(self, name: str, content: str | bytes) -> None:
        with self.member(name) as out:
            out.write(content.encode(errors="replace") if isinstance(content, str) else content)


def write_bundle(
    warehouse: Methods,
    output: PathLike | BinaryIO,
    cited: Sequence[tuple[Data, Data]],
    answer: Mapping[str, Any] | None,
    wording: Wording,
) -> None:
    """*cited* pairs each traced record with its citation. A named file is written whole or not."""
    target = replacing(Path(local(output))) if isinstance(output, PathLike) else nullcontext(output)
    with target as out, zipfile.ZipFile(out, "w", zipfile.ZIP_DEFLATED) as packed:
        bundle, documents, items = _Bundle(packed), dict[str, Data](), []
        for number, (record, citation) in enumerate(cited, 1):
            archived = Archived.of_record(warehouse, record["id"])
            if (key := archived.version.id) not in documents:
                documents[key] = _add_document(bundle, archived, len(documents) + 1)
            view = None
            if number <= MOST_EXCERPTS:
                field = "value" not in record and citation["column"]
                view = preview(archived, narrowed(record, field) if field else record, excerpt=True)
            if view and view["kind"] == "pdf":
                where, view["url"] = citation["source"], f"excerpts/{number}.png"
                bundle.add(view["url"], archived.pdf_picture(where["page"], where["member"]))
            items.append({**record, **citation, "view": view, "document": documents[key]})
        data = {"version": 1, "answer": answer, "citations": [each for _, each in cited]}
        bundle.add("citations.json", json.dumps(data, ensure_ascii=False, indent=2))
        page = _PAGES.get_template("bundle.html")
        bundle.add(
            "index.html", page.render(_=wording, answer=answer, items=items, documents=documents)
        )
        bundle.add("SHA256SUMS", bundle.sums)


def _add_document(bundle: _Bundle, archived: Archived, number: int) -> Data:
    version = archived.version
    # The name goes into commands that the reader will paste in a shell.
    name = version.name if "." in version.name else f"{version.name}.{version.type}"
    name = f"{number}-" + re.sub(r"[^a-z0-9.]+", "-", fold(name))[-NAME_CHARACTERS:].strip(".")
    original, warc = f"originals/{name}", f"warc/{number}.warc.gz"
    with bundle.member(original) as out:
        archived.copy_to(out)
    with bundle.member(warc) as out:
        copy_records(archived.warehouse._store, version, out)
    return {"original": original, "warc": warc, "sha256": version.sha256}
