"""Read the code lists that go with Eurostat's TSV."""

from __future__ import annotations

from collections.abc import Iterable

from warehouse_crawler.core.documents import Document
from warehouse_crawler.core.relation_names import relation_name
from warehouse_crawler.formats.content import Contents
from warehouse_crawler.formats.listing import Entry
from warehouse_crawler.formats.support.code_lists import listing
from warehouse_crawler.formats.support.columns import notes_of
from warehouse_crawler.formats.support.text import open_text


def accepts(document: Document) -> bool:
    """Spelling dictionaries have the same extension, and no tabs."""
    with open_text(document) as stream:
        lines = [line for line in stream.read(8192).splitlines() if line.strip()]
    return sum("\t" in line for line in lines) > len(lines) / 2


def read(document: Document) -> Contents:
    """Read a dictionary of Eurostat's: a code, a tab and a label on each line, and no header."""

    def entries() -> Iterable[Entry]:
        with open_text(document) as stream:
            for number, line in enumerate(stream, 1):
                if line.strip():
                    yield {"cell": f"A{number}:B{number}"}, line.partition("\t")[::2]

    name = relation_name(document)
    notes = notes_of("note", [f"Code list: {name}"])
    yield listing(name, ("code", "label"), entries(), {"cell": "A:B"}, notes=notes)
