"""Relations that describe other files: code lists, and what each column stands for."""

from __future__ import annotations

from collections.abc import Iterable, Sequence

from warehouse_crawler.core.documents import Document
from warehouse_crawler.core.relations import Extracted, Note, Place, Relation, Row, batched
from warehouse_crawler.core.text import squeeze
from warehouse_crawler.formats.common import Results, notes_of, open_text, whole
from warehouse_crawler.formats.names import relation_name

Entry = tuple[Place, Sequence[str | None]]


def listing(
    name: str,
    fields: tuple[str, ...],
    entries: Iterable[Entry],
    place: Place,
    title: str | None = None,
    notes: Sequence[Note] = (),
) -> Extracted:
    """Make a relation of texts, which has no figures."""
    rows = (Row(values=list(map(_text, values)), place=where) for where, values in entries)
    relation = Relation(
        whole(name), "flat", fields, place=place, title=_text(title), notes=tuple(notes)
    )
    return Extracted(relation, batched(rows))


def _text(text: str | None) -> str | None:
    return squeeze(whole(text or "")) or None


def is_dic(document: Document) -> bool:
    """Spelling dictionaries have the same extension, and no tabs."""
    with open_text(document) as stream:
        lines = [line for line in stream.read(8192).splitlines() if line.strip()]
    return sum("\t" in line for line in lines) > len(lines) / 2


def read_dic(document: Document) -> Results:
    """Read a dictionary of Eurostat's: a code, a tab and a label on each line, and no header."""

    def entries() -> Iterable[Entry]:
        with open_text(document) as stream:
            for number, line in enumerate(stream, 1):
                if line.strip():
                    yield {"cell": f"A{number}:B{number}"}, line.partition("\t")[::2]

    name = relation_name(document)
    notes = notes_of("note", [f"Code list: {name}"])
    yield listing(name, ("code", "label"), entries(), {"cell": "A:B"}, notes=notes)
