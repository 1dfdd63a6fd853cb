"""Read every member of an archive. One that fails is reported, and the rest are read."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator
from contextlib import closing, contextmanager
from dataclasses import replace
from typing import Any

import pyarrow as pa

from warehouse_crawler.core.documents import Document
from warehouse_crawler.core.errors import UnreadableError, WarehouseError
from warehouse_crawler.core.relation_names import relation_name
from warehouse_crawler.core.relations import Extracted, Problem
from warehouse_crawler.core.text import counted, shorten
from warehouse_crawler.formats.archives import TYPES, Member, members
from warehouse_crawler.formats.content import Archive
from warehouse_crawler.formats.data_packages import declared_formats
from warehouse_crawler.formats.filetypes import sniff, type_in_name
from warehouse_crawler.formats.registry import FORMATS, format_of

Results = Iterator[Extracted | Problem]
Extract = Callable[[Document, str, str], Results]


def archive_relations(archive: Archive, extract: Extract) -> Results:
    """Call *extract* on each member, its type and its path. Name the relations after both files."""
    unread, empty = [], True
    formats = declared_formats(archive.document) if archive.type == "zip" else {}
    for member in members(*archive):
        empty = False
        if isinstance(member, Problem):
            yield member
        elif member.kind.role in ("file", "page") and member.kind.type in FORMATS:
            declared = replace(member.document, formats=formats.get(member.path))
            for found in _read_member(
                member._replace(document=declared), relation_name(archive.document), extract
            ):
                lacks = isinstance(found, Problem) and found.kind == "unsupported"
                # A reader may lack something too, such as OCR, and then says what.
                if lacks and format_of(member.document, member.kind.type) is None:
                    unread.append(member.path)
                else:
                    yield found
        elif member.kind.role == "file" or type_in_name(member.path) or not member.kind.type:
            unread.append(member.path)
    if unread:
        names = shorten(", ".join(unread), 300)
        yield Problem("unsupported", f"no reader for {counted(len(unread), 'member')}: {names}")
    elif empty:
        yield Problem("empty", "the archive holds no data file")


def _read_member(member: Member, archive: str, extract: Extract) -> Results:
    failures: list[Exception] = []

    def batches(source: Iterable[pa.RecordBatch]) -> Iterator[pa.RecordBatch]:
        try:
            yield from source
        except MemoryError:
            raise
        except Exception as error:
            failures.append(error)

    # A compressed file has the name of its one member, which need not be said twice.
    start = member.path if member.path == archive else f"{archive}/{member.path}"
    stem = relation_name(member.document)
    try:
        for found in extract(member.document, member.kind.type, member.path):
            if isinstance(found, Problem):
                yield replace(found, message=f"member {member.path}: {found.message}")
            else:
                name = start + found.relation.name.removeprefix(stem)
                relation = replace(found.relation, name=name, member=member.path)
                yield Extracted(relation, batches(found.batches))
    except MemoryError:
        raise
    except Exception as error:  # whatever it is, it costs this one member
        failures.append(error)
    for failure in failures:
        cause = str(failure)
        if not isinstance(failure, WarehouseError):
            cause = f"the reader failed ({shorten(repr(failure), 200)}). Please report it."
        yield Problem("unreadable", f"member {member.path}: {cause}")


@contextmanager
def open_member(document: Document, path: str) -> Iterator[Document]:
    """Give the member that a source names, as a Document that is good within the block."""
    type = sniff(document).type
    if type not in TYPES:
        raise UnreadableError(f"is not an archive, so it has no member {path}.")
    found: Any = members(document, type, only=path)
    with closing(found):
        for member in found:
            if isinstance(member, Problem):
                raise UnreadableError(member.message)
            if member.path == path:
                yield replace(member.document, sheet=document.sheet)
                return
    raise UnreadableError(f"has no member {path}. `warehouse extract` shows those that it has.")
