"""Open ZIP, 7z, tar and compressed files, one within another, under limits.

A member's name is only ever a label: nothing is written under it, and no link is followed.
"""

from __future__ import annotations

import bz2
import gzip
import io
import lzma
import re
import stat
import tarfile
import zipfile
import zlib
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import partial
from pathlib import Path, PurePosixPath
from typing import IO, Any, NamedTuple

from warehouse_crawler.core.documents import Document, name_in
from warehouse_crawler.core.encoding import encoding_of
from warehouse_crawler.core.errors import UnreadableError
from warehouse_crawler.core.relations import Problem
from warehouse_crawler.core.system import scratch_folder
from warehouse_crawler.core.text import shorten, sized
from warehouse_crawler.formats.content import Archive, Contents
from warehouse_crawler.formats.filetypes import Kind, is_media_name, sniff
from warehouse_crawler.formats.support.zips import open_zipped

MAX_UNPACKED = 8 << 30  # bytes; this and the next two are for an archive and all those within it
MAX_RATIO = 300
MAX_MEMBERS = 10_000
MAX_DEPTH = 4
_ALWAYS_ALLOWED = 64 << 20  # whatever the ratio
_IN_MEMORY = 16 << 20
_CHUNK = 1 << 20
_CLUTTER = re.compile(r"(^|/)(__MACOSX/|\._|~\$|\.DS_Store$|Thumbs\.db$|desktop\.ini$)")
_DAMAGE = (
    EOFError,
    OSError,
    OverflowError,
    RuntimeError,  # a password, or an unknown method
    ValueError,
    lzma.LZMAError,
    tarfile.TarError,
    zipfile.BadZipFile,
    zlib.error,
)
_COMPRESSED: dict[str, Callable[[IO[bytes]], Any]] = {
    "gz": gzip.open,
    "tgz": gzip.open,
    "bz2": bz2.open,
    "xz": lzma.open,
}
TYPES = ("zip", "7z", "tar", *_COMPRESSED)


class LimitError(UnreadableError):
    """The rest of the archive is not read."""


class Member(NamedTuple):
    """A file within an archive."""

    path: str  # through every archive: ``2023.zip/prices.csv``
    document: Document  # good until the next member is asked for
    kind: Kind


class _Entry(NamedTuple):
    name: str
    open: Callable[[], Any]


@dataclass
class _Allowance:
    limit: int
    unpacked: int = 0
    members: int = 0

    def check(self, coming: int = 0, members: int = 0) -> None:
        if self.unpacked + coming > self.limit:
            raise LimitError(
                f"unpacks to more than {sized(self.limit)}, the limit for an archive of its size. "
                "If you trust it, unpack it yourself and add its files."
            )
        if self.members + members > MAX_MEMBERS:
            raise LimitError(
                f"has more than {MAX_MEMBERS:,} members. Unpack it yourself and add its files."
            )


def read(document: Document) -> Contents:
    type = sniff(document).type
    if type not in TYPES:
        raise UnreadableError("is not the archive that its name says. Download it again.")
    yield Archive(document, type)


def members(document: Document, type: str, only: str | None = None) -> Iterator[Member | Problem]:
    """Yield the files in an archive, or *only* the one at a path; a Problem for each bad one."""
    limit = min(MAX_UNPACKED, max(_ALWAYS_ALLOWED, MAX_RATIO * document.size))
    return _members(document, type, "", 1, _Allowance(limit), only)


def _members(
    document: Document, type: str, prefix: str, depth: int, allowance: _Allowance, only: str | None
) -> Iterator[Member | Problem]:
    seen: dict[str, int] = {}
    for entry in _entries(document, type, allowance):
        allowance.members += 1
        allowance.check()
        name = _safe(entry.name)
        seen[name] = seen.get(name, 0) + 1
        path = prefix + (name if seen[name] == 1 else f"({seen[name]})/{name}")
        is_wanted = only is None or type in _COMPRESSED or f"{only}/".startswith(f"{path}/")
        if _CLUTTER.search(name) or is_media_name(name) or not is_wanted:
            continue
        try:
            with _unpacked(entry, allowance) as content:
                sheet = document.sheet if type in _COMPRESSED else None
                inner = Document(content, document.url, PurePosixPath(name).name, sheet=sheet)
                kind = sniff(inner)
                if kind.role != "file" or kind.type not in TYPES:
                    yield Member(path, inner, kind)
                elif type in _COMPRESSED and kind.type == "tar":  # one archive, to its user
                    allowance.unpacked -= inner.size
                    yield from _members(inner, "tar", prefix, depth, allowance, only)
                elif depth >= MAX_DEPTH:
                    raise UnreadableError(
                        f"is an archive more than {MAX_DEPTH} deep. Unpack it yourself."
                    )
                else:
                    yield from _members(inner, kind.type, f"{path}/", depth + 1, allowance, only)
        except LimitError:
            raise
        except UnreadableError as error:
            yield Problem("unreadable", f"member {path}: {error}")


def _safe(name: str) -> str:
    """Drop the steps that lead out of an archive, and what could drive a terminal."""
    name = "".join(each if each.isprintable() else "_" for each in name[:1000])
    steps = [step for step in re.split(r"[/\\]", name) if step not in ("", ".", "..")]
    return "/".join(steps) or "unnamed"


@contextmanager
def _damage() -> Iterator[None]:
    try:
        yield
    except _DAMAGE as error:
        if "encrypted" in str(error):
            raise UnreadableError("is encrypted with a password. Ask its publisher.") from None
        if isinstance(error, NotImplementedError):
            raise UnreadableError(
                "is compressed by a method that we cannot read. Unpack it yourself and add it."
            ) from None
        raise UnreadableError(
            f"is damaged or cut short ({shorten(str(error), 120)}). Download it again."
        ) from None


def _entries(document: Document, type: str, allowance: _Allowance) -> Iterator[_Entry]:
    with document.open() as stream, _damage():
        if type == "zip":
            yield from _zip_entries(zipfile.ZipFile(stream), allowance)
        elif type == "7z":
            from warehouse_crawler.formats import seven_zip

            yield from map(_Entry._make, seven_zip.entries(stream, allowance.check))
        elif type == "tar":
            with tarfile.open(fileobj=stream, mode="r:", errors="replace") as archive:
                for each in archive:
                    if each.isfile():
                        allowance.check(each.size)
                        yield _Entry(each.name, partial(archive.extractfile, each))
                    else:
                        allowance.members += 1
                        allowance.check()
        else:
            name = PurePosixPath(document.name or name_in(document.url)).name
            name = re.sub(r"\.(gz|gzip|bz2|xz)$", "", name, flags=re.IGNORECASE)
            yield _Entry(name, partial(_COMPRESSED[type], stream))


def _zip_entries(archive: zipfile.ZipFile, allowance: _Allowance) -> Iterator[_Entry]:
    files = [
        each
        for each in archive.infolist()
        if not each.filename.endswith("/") and not stat.S_ISLNK(each.external_attr >> 16)
    ]
    allowance.check(sum(each.file_size for each in files), len(files))
    # Without the UTF-8 flag, names are in the DOS code page of whoever made the archive.
    raw = {
        each: each.filename.encode("cp437", "replace")
        for each in files
        if not each.flag_bits & 0x800
    }
    encoding = encoding_of(b"\n".join(raw.values()), latin=["cp850"])
    for each in files:
        name = raw[each].decode(encoding, "replace") if each in raw else each.filename
        yield _Entry(name, partial(open_zipped, archive, each))


def _chunks(entry: _Entry, allowance: _Allowance) -> Iterator[bytes]:
    with _damage(), entry.open() as stream:
        while chunk := stream.read(_CHUNK):
            allowance.unpacked += len(chunk)
            allowance.check()
            yield chunk


@contextmanager
def _unpacked(entry: _Entry, allowance: _Allowance) -> Iterator[bytes | Path]:
    """Readers go through a file more than once, so a large member is put in a temporary file."""
    chunks, held = _chunks(entry, allowance), io.BytesIO()
    for chunk in chunks:
        held.write(chunk)
        if held.tell() > _IN_MEMORY:
            break
    else:
        yield held.getvalue()
        return
    with scratch_folder() as folder:
        path = Path(folder, "member")
        with held, path.open("wb") as file:
            file.write(held.getvalue())
            file.writelines(chunks)
        yield path
