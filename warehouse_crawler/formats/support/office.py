"""What the zipped office formats share: members, streamed XML, and the list of sheets."""

from __future__ import annotations

import io
import posixpath
import struct
import zipfile
from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import IO, Any
from urllib.parse import unquote

from lxml import etree

from warehouse_crawler.core.documents import Document
from warehouse_crawler.core.errors import UnreadableError
from warehouse_crawler.core.text import shorten
from warehouse_crawler.core.xpaths import local
from warehouse_crawler.formats.allowance import CHARACTER, TAG, Allowance
from warehouse_crawler.formats.support.zips import open_zipped

MAX_MEMBER = 2 << 30  # bytes, unpacked
MAX_LOADED = 256 << 20  # the same, for a member that is not streamed
ENCRYPTED = "is encrypted with a password. Save a copy without one, or ask its publisher."
COMPOUND = b"\xd0\xcf\x11\xe0"  # how the old Office formats start, and encrypted new ones
# Excel encrypts a workbook that is only protected from changes with this, and tries it unasked.
_DEFAULT_PASSWORD = "VelvetSweatshop"


class Package:
    """A zip file whose member names are matched as Office does, without regard to case."""

    def __init__(self, stream: IO[bytes]) -> None:
        self._allowance = Allowance(stream.seek(0, io.SEEK_END))
        self._zip = zipfile.ZipFile(stream)
        self._members = {
            member.filename.replace("\\", "/").lstrip("/").lower(): member
            for member in self._zip.infolist()
        }

    def __contains__(self, name: str) -> bool:
        return name.lower() in self._members

    def open(self, name: str, limit: int = MAX_MEMBER) -> IO[bytes]:
        member = self._members.get(name.lower())
        if member is None:
            raise UnreadableError(f"is damaged: its part {name} is missing. Download it again.")
        if member.flag_bits & 1:
            raise UnreadableError(ENCRYPTED)
        if member.file_size > limit:
            raise UnreadableError(
                f"its part {name} unpacks to more than {limit >> 20:,} MB. Save the sheet as CSV."
            )
        cause = f"its part {name} unpacked"
        self._allowance.spend(CHARACTER * member.file_size, cause)
        return io.BufferedReader(_Counted(open_zipped(self._zip, member), self._allowance, cause))

    def read(self, name: str) -> bytes:
        with self.open(name, MAX_LOADED) as stream:
            return stream.read()

    def xml(self, name: str) -> etree._Element:
        parser = etree.XMLParser(resolve_entities=False, remove_comments=True, remove_pis=True)
        return etree.fromstring(self.read(name), parser)

    def main_part(self, usual: str) -> str:
        """Name the workbook or the text of an OOXML file, which need not have its *usual* name."""
        links = self.related("").values() if "_rels/.rels" in self else ()
        named = (member for kind, member in links if kind == "officeDocument" and member in self)
        return next(named, usual)

    def related(self, part: str) -> dict[str, tuple[str, str]]:
        """Map each relationship id of an OOXML part to its kind and the member that it names."""
        folder, name = posixpath.split(part)
        links = {}
        for link in self.xml(posixpath.join(folder, "_rels", f"{name}.rels")):
            target = unquote(link.get("Target", "")).replace("\\", "/")
            member = posixpath.normpath(posixpath.join(folder, target)).lstrip("/")
            links[link.get("Id", "")] = link.get("Type", "").rpartition("/")[2], member
        return links


class _Counted(io.RawIOBase):
    """A part whose tags are counted before a parser makes elements of them."""

    def __init__(self, stream: IO[bytes], allowance: Allowance, cause: str) -> None:
        self._stream, self._allowance, self._cause = stream, allowance, cause

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        data = self._stream.read(len(buffer))
        self._allowance.spend(TAG * data.count(b"<"), self._cause)
        buffer[: len(data)] = data
        return len(data)


def decrypted(document: Document) -> Document:
    """Open an encrypted Office file that needs no password from its reader."""
    import msoffcrypto

    plain = io.BytesIO()
    try:
        with document.open() as stream:
            file = msoffcrypto.OfficeFile(stream)
            file.load_key(password=_DEFAULT_PASSWORD)
            if file.format == "xls97":
                _end_on_a_record(file.data.workbook)
            file.decrypt(plain)
    except MemoryError:
        raise
    except Exception:  # a wrong key shows in a different way for each cipher
        raise UnreadableError(ENCRYPTED) from None
    return replace(document, content=plain.getvalue())


def _end_on_a_record(stream: io.BytesIO) -> None:
    """Add to the last record the padding after it, which msoffcrypto takes for half a header."""
    data, header = stream.getvalue(), struct.Struct("<HH")
    at = last = kind = 0
    while at + header.size <= len(data):
        kind, size = header.unpack_from(data, at)
        last, at = at, at + header.size + size
    stream.seek(last)
    stream.write(header.pack(kind, len(data) - last - header.size))


def elements(stream: IO[bytes], *tags: str) -> Iterator[etree._Element]:
    """Yield whole elements of a large XML document, and free each once the next is asked for."""
    found = etree.iterparse(
        stream, tag=tags, resolve_entities=False, remove_comments=True, remove_pis=True
    )
    for _, element in found:
        yield element
        element.clear()
        previous = element.getprevious()
        if previous is not None and previous.tag == element.tag:
            element.getparent().remove(previous)


def attributes(element: etree._Element | None) -> dict[str, str]:
    """Return an element's attributes by their local names."""
    items = () if element is None else element.items()
    return {local(key): str(value) for key, value in items}


def chosen_sheets(document: Document, names: Sequence[str]) -> list[int]:
    """Return the positions of the sheets to read: all, or the one that the document names."""
    if document.sheet is None:
        wanted_by = document.sheets_like
        return [at for at, name in enumerate(names) if wanted_by is None or wanted_by(name)]
    if document.sheet in names:
        return [names.index(document.sheet)]
    wanted = document.sheet.strip().casefold()
    for index, name in enumerate(names):
        if name.strip().casefold() == wanted:
            return [index]
    listed = shorten(", ".join(map(repr, names)), 300)
    raise UnreadableError(f"has no sheet named {document.sheet!r}. Its sheets are {listed}.")
