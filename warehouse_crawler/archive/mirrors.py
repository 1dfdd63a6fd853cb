"""Recognise what kind of mirror a path is."""

from __future__ import annotations

from pathlib import Path
from urllib.parse import urlsplit

from warehouse_crawler.archive.folder_mirror import FolderMirror
from warehouse_crawler.archive.responses import Mirror
from warehouse_crawler.archive.saved_names import INDEX_NAMES
from warehouse_crawler.archive.warc_mirror import WarcMirror, archives_in
from warehouse_crawler.core.errors import UsageError, explained

_KINDS = "A mirror is a folder, a WARC, a WACZ or a warehouse."


def open_mirror(path: Path | str, url: str | None = None) -> Mirror:
    """Open a folder, a WARC, a WACZ or a folder of those. *url* is the page to start from."""
    path, url = Path(path).expanduser(), url or None
    if url:
        _check_url(url)
    try:
        if path.is_dir():
            archives = _archives_of(path)
            return WarcMirror(path, archives, url) if archives else FolderMirror(path, url)
        if not path.is_file():
            raise UsageError(f"{path}: there is no such mirror. Check the path. {_KINDS}")
        with path.open("rb") as stream:
            if not stream.read(64).lstrip().startswith((b"WARC/", b"\x1f\x8b", b"PK\x03\x04")):
                raise UsageError(f"{path}: not a WARC or WACZ file. {_KINDS}")
        return WarcMirror(path, [path], url)
    except OSError as error:
        raise UsageError(str(explained(error, path))) from None


def _check_url(url: str) -> None:
    try:
        parts = urlsplit(url)
        if parts.scheme == "file" or (parts.scheme in ("http", "https") and parts.hostname):
            return
    except ValueError:
        pass
    raise UsageError(f"{url} is not an address. Write it in full, as in https://example.org/.")


def _archives_of(folder: Path) -> list[Path]:
    """A site may offer WARC files for download, so a folder with a start page is a site."""
    if any((folder / name).exists() for name in INDEX_NAMES):
        return []
    below = folder / "archive"  # as in an unpacked WACZ
    return archives_in(folder) or ([] if below.is_symlink() else archives_in(below))
