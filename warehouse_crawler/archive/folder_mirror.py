"""Replay a folder as a static server would serve it.

Each file has one URL. Its other spellings (``x/index.html``, ``x``, ``x/?utm_source=a``, a name
that wget or HTTrack made up) redirect there, so that one file is one page.
"""

from __future__ import annotations

import html
import os
import re
from collections.abc import Iterator
from datetime import UTC, datetime
from itertools import islice
from pathlib import Path
from urllib.parse import SplitResult, urlsplit

from warehouse_crawler.archive.decoding import GZIP_MARK
from warehouse_crawler.archive.keys import exact_key, tidy_key
from warehouse_crawler.archive.responses import Response
from warehouse_crawler.archive.saved_names import (
    INDEX_NAMES,
    host_folder_names,
    host_of_folder,
    httrack_log,
    names_with_query,
    spellings,
    to_name,
    to_url_path,
    url_part_of,
)
from warehouse_crawler.archive.writing import media_type_of
from warehouse_crawler.core.errors import UnreadableError, UsageError, explained
from warehouse_crawler.core.system import without_drive

_LOOKS_LIKE_HTML = re.compile(rb"(\xef\xbb\xbf)?\s*<(!doctype html|!--|html|head|body)", re.I)
_RELATIVE_LINK = re.compile(rb"""href=["']?(?![a-z]+:|/|\.\./)([^"'#?\s>]+)""", re.IGNORECASE)
_CATALOGUE_NAMES = ("catalogue.sqlite", "catalogue.url")
# A site's links all use one address, so a sample of pages, and the start of each, will show it.
_PAGES_SEARCHED = 200
_BYTES_SEARCHED = 1 << 20
_ANY_FOLDER = "http://mirror.invalid/"


class FolderMirror:
    """A site's root, one of its directories, or a folder with a folder for each host."""

    def __init__(self, folder: Path, url: str | None) -> None:
        self._folder = folder.resolve()
        self._time = _time_of(self._folder)
        self.warnings: list[str] = []
        self._mounts: dict[str, Path] = {}  # the folder that each URL prefix stands for
        self._by_host = False
        self._lists_folders = False
        self._served_as: dict[Path, str] = {}
        self._names_by_key: dict[Path, dict[str, str]] = {}
        log = httrack_log(self._folder) if url else []
        self._logged_file = {
            key(each.url): self._folder / each.file for key in (tidy_key, exact_key) for each in log
        }
        self._logged = {self._folder / each.file: each for each in reversed(log)}
        if not any(self._folder.iterdir()):
            raise UsageError(f"{folder}: the folder is empty. Give the folder that holds the site.")
        self.start_url = self._mount_at(url) if url else self._mount_as_files()
        if not url and (address := self._address_in_links()):
            self.start_url = self._mount_at(address)
            self.warnings.append(f"{folder} is replayed as {address}, the address its links use.")
        # wget deletes the page x when it needs a folder x, which would orphan the files below.
        self._lists_folders |= bool(self._by_host or host_of_folder(self._site_root.name))
        self._lists_folders |= self._locate(self.start_url) is None

    # Which folder a URL stands for

    def _mount_as_files(self) -> str:
        self._mounts[self._folder.as_uri().rstrip("/") + "/"] = self._folder
        self._site_root = root = self._main_host_folder() or self._folder
        hosts = [each for each in self._subfolders(self._folder) if host_of_folder(each.name)]
        if root != self._folder and len(hosts) > 1:
            self.warnings.append(
                f"{self._folder} holds several hosts, and only {root.name} is replayed. "
                "Give the site's URL to include the files that it links on the others."
            )
        return self._url_of(root) + "/"

    def _main_host_folder(self) -> Path | None:
        """Of the hosts that wget or HTTrack copied, return the one with the most pages."""
        folders = self._subfolders(self._folder)
        hosts = [each for each in folders if host_of_folder(each.name)]
        is_project = any((self._folder / each).exists() for each in ("hts-cache", "hts-log.txt"))
        if not is_project and (hosts != folders or self._index_of(self._folder)):
            return None
        pages = {each: sum(1 for _ in each.rglob("*.htm*")) for each in hosts}
        return max(filter(pages.get, hosts), key=pages.__getitem__, default=None)

    def _address_in_links(self) -> str | None:
        """Return the start page's true address, if pages reach the mirror's files by theirs.

        Under ``file:`` URLs such links would lead off the site, and their files would be lost.
        """
        host = host_of_folder(self._site_root.name)
        if not host:
            return None
        root = self._url_of(self._site_root) + "/"
        absolute = re.compile(
            rb"""href=["']?(https?://%b)/([^"'#\s>]+)""" % re.escape(host.encode())
        )
        for page in islice(self._site_root.rglob("*.htm*"), _PAGES_SEARCHED):
            if self._inside(page) and page.is_file():
                for origin, path in absolute.findall(_read(page, _BYTES_SEARCHED)):
                    if self._locate(root + html.unescape(path.decode("utf-8", "replace"))):
                        return origin.decode() + "/"
        return None

    def _mount_at(self, url: str) -> str:
        parts = urlsplit(url)
        origin = f"{parts.scheme}://{parts.netloc}"
        url = url if parts.path else parts._replace(path="/").geturl()
        self._site_root = self._folder
        bare = parts.netloc.removeprefix("www.")
        hosts = (self._host_folder(each) for each in (parts.netloc, bare, "www." + bare))
        if root := next(filter(None, hosts), None):
            self._by_host = True
            choices = [("/", root)]
        else:  # the host's root first, then each directory down to the URL's own
            ends = (found.end() for found in re.finditer("/", parts.path or "/"))
            choices = [((parts.path or "/")[:end], self._folder) for end in ends]
        for may_list in (False, True):
            self._lists_folders = may_list
            for prefix, root in choices:
                self._mounts = {origin + prefix: root}
                if self._locate(url):
                    self._check_host(root, parts.netloc)
                    return url
        raise UsageError(
            f"{self._folder}: it holds no page for {url}. "
            "Give the address of a page that it holds, or leave out the URL."
        )

    def _check_host(self, root: Path, netloc: str) -> None:
        """Refuse to pass off the copy of one host, or HTTrack's own index, as another host."""
        hosts = [each.name for each in self._subfolders(root) if host_of_folder(each.name)]
        is_project = (root / "hts-cache").is_dir()
        if hosts and not self._by_host and (is_project or self._lists_folders):
            raise UsageError(
                f"{root}: it holds a copy of {', '.join(hosts)}, not of {netloc}. "
                "Give that address, or the host's own folder as the mirror."
            )

    def _host_folder(self, netloc: str) -> Path | None:
        names = (name for name in host_folder_names(netloc) if name.strip("."))
        found = (self._inside(self._folder / name) for name in names)
        return next((each for each in found if each and each.is_dir()), None)

    def _subfolders(self, folder: Path) -> list[Path]:
        return [each for each in self._entries(folder) if each.is_dir()]

    def _entries(self, folder: Path) -> list[Path]:
        """With the current folder as the mirror, the crawl's own warehouse lies inside it."""
        return sorted(
            each
            for each in folder.iterdir()
            if not each.name.startswith(".")
            and self._inside(each)
            and not any(self._inside(each / name) for name in _CATALOGUE_NAMES)
        )

    def _places(self, parts: SplitResult) -> Iterator[tuple[Path, str]]:
        """Yield the folders in which a URL may be, each with the path below it."""
        path = to_name(parts.path or "/")
        hosts = host_folder_names(parts.netloc)
        for prefix, root in list(self._mounts.items()):
            mount = urlsplit(prefix)
            is_file = mount.scheme == "file"
            if host_folder_names(mount.netloc) != hosts or is_file != (parts.scheme == "file"):
                continue
            base = to_name(mount.path)
            if (path + "/").startswith(base):
                yield root, path[len(base) :]
            elif is_file:  # a link such as /data/a.csv means the site's root, not the disk's
                yield self._site_root, without_drive(path)[1:]
            # A converted link to another host, ../host/a.csv, cannot climb out of a URL's root.
            first, _, rest = path[1:].partition("/")
            if self._by_host and host_of_folder(first) and (other := self._host_folder(first)):
                yield other, rest
        if self._by_host and (other := self._host_folder(parts.netloc)):
            yield other, path[1:]

    def _url_of(self, path: Path) -> str:
        for prefix, root in self._mounts.items():
            if path.is_relative_to(root):
                return (prefix + to_url_path("/".join(path.relative_to(root).parts))).rstrip("/")
        host, *rest = path.relative_to(self._folder).parts or ("",)
        origin = f"{urlsplit(next(iter(self._mounts))).scheme}://{host_of_folder(host) or host}"
        return "/".join([origin, *map(to_url_path, rest)])

    # Which file a URL stands for

    def _inside(self, path: Path) -> Path | None:
        """Return the real path of a file or folder that exists within the mirror."""
        if not path.is_relative_to(self._folder):  # Windows would call on the host of \\host\x
            return None
        try:
            real = Path(os.path.realpath(path, strict=True))
        except (OSError, ValueError):
            return None
        return real if real.is_relative_to(self._folder) else None

    def _first_file(self, folder: Path, names: list[str]) -> Path | None:
        found = (self._inside(folder / each) for name in names for each in spellings(name))
        return next((each for each in found if each and each.is_file()), None)

    def _index_of(self, folder: Path) -> Path | None:
        return self._first_file(folder, list(INDEX_NAMES))

    def _locate(self, url: str) -> Path | None:
        log = self._logged_file
        if logged := log and (log.get(exact_key(url)) or log.get(tidy_key(url))):
            return self._first_file(logged.parent, [logged.name])
        try:
            parts = urlsplit(url)
        except ValueError:
            return None
        for root, relative in self._places(parts):
            segments = [each for each in relative.split("/") if each not in ("", ".")]
            if ".." not in segments and (found := self._find(root, segments, parts)):
                return found
        return None

    def _find(self, root: Path, segments: list[str], parts: SplitResult) -> Path | None:
        name = "/".join(segments)
        index = f"{name}/index.html" if name else "index.html"
        is_folder = parts.path.endswith("/") or not name
        if parts.query:
            stems = [index] if is_folder else [name, index]
            saved = [each for stem in stems for each in names_with_query(stem, parts.query)]
            found = self._first_file(root, [*saved, *(each + ".html" for each in saved)])
            if found := found or self._saved_with_tracking(root, name, parts):
                return found
        names = [] if is_folder else [name]
        names += [index, index.removesuffix("l")]
        # wget names a page after the link, not after where that redirects, and adds .1 to a name
        # that a folder has taken.
        if name:
            names += [name + ".html", name + ".1", name + ".1.html"]
        found = self._first_file(root, names) or self._saved_with_tracking(root, name, parts)
        if found or not self._lists_folders:
            return found
        folder = self._inside(root / name)
        return folder if folder and folder.is_dir() else None

    def _saved_with_tracking(self, root: Path, name: str, parts: SplitResult) -> Path | None:
        """A crawl drops session ids and tracking parameters from links; wget keeps them."""
        above, _, last = (name + "/" * parts.path.endswith("/")).rpartition("/")
        folder = self._inside(root / above)
        if not folder or not folder.is_dir():
            return None
        if folder not in self._names_by_key:
            names = sorted(each.name for each in folder.iterdir() if "=" in each.name)
            self._names_by_key[folder] = {tidy_key(_ANY_FOLDER + url_part_of(e)): e for e in names}
        saved = self._names_by_key[folder].get(
            tidy_key(f"{_ANY_FOLDER}{to_url_path(last)}?{parts.query}")
        )
        return self._first_file(folder, [saved]) if saved else None

    def _own_url(self, path: Path, asked: str) -> str:
        """Return the one URL at which a file is served."""
        if path in self._logged:
            return self._logged[path].url
        if path.is_dir():
            return self._url_of(path) + "/"
        if folder := self._folder_shown_by(path):
            return self._url_of(folder) + "/"
        base = self._url_of(path.parent) + "/"
        is_second_index = path.name == "index.htm" and self._index_of(path.parent) != path
        if is_second_index or (base.startswith("file:") and path.name not in INDEX_NAMES):
            return base + to_url_path(path.name)  # a file: URL must open the file
        own = base + url_part_of(path.name)
        if path.suffix != ".html" or path.name == "index.html":
            return own
        # Only the links can tell whether wget -E added this .html, so the first one settles it.
        other = own.removesuffix(".html") if own.endswith(".html") else own + ".html"
        is_other = _is_same(asked, other) and not os.path.lexists(path.with_suffix(""))
        return self._served_as.setdefault(path, other if is_other else own)

    def _folder_shown_by(self, page: Path) -> Path | None:
        """Was ``x.1`` or ``x.html`` really ``x/``? Its relative links say so, unless converted."""
        stem = re.sub(r"(\.1)?(\.html)?$", "", page.name)
        folder = page.parent / stem
        if stem in ("", page.name) or not folder.is_dir() or self._index_of(folder):
            return None
        links = _RELATIVE_LINK.findall(_read(page, _BYTES_SEARCHED))
        names = [to_name(link.decode("utf-8", "replace")) for link in links]
        below, beside = (
            sum(bool(self._inside(base / name)) for name in names) for base in (folder, page.parent)
        )
        return self._inside(folder) if below > beside else None

    # Answers

    def get(self, url: str, limit: int | None = None) -> Response:
        try:
            path = self._locate(url)
            if path is None:
                return Response(url, 404, (), b"", self._time)
            own = self._own_url(path, url)
            if not _is_same(url, own) and self._locate(own) == path:
                return Response(url, 301, (("Location", own),), b"", _time_of(path))
            return self._listing(url, path) if path.is_dir() else self._file(url, path, limit)
        except OSError as error:
            raise UnreadableError(str(explained(error, url))) from None

    def _file(self, url: str, path: Path, limit: int | None) -> Response:
        size = path.stat().st_size
        is_cut = limit is not None and size > limit
        body = _read(path, limit if is_cut else None)
        if path in self._logged:
            content_type: str | None = self._logged[path].content_type
        else:
            content_type = media_type_of(path.name) or media_type_of(path.name.partition("?")[0])
        if not content_type or ("?" in path.name and _LOOKS_LIKE_HTML.match(body)):
            content_type = (
                "text/html" if _LOOKS_LIKE_HTML.match(body) else "application/octet-stream"
            )
        headers = [("Content-Type", content_type), ("Content-Length", str(size))]
        if content_type == "text/html" and body.startswith(GZIP_MARK):  # saved as it was sent
            headers.append(("Content-Encoding", "gzip"))
        return Response(
            url, 200, tuple(headers), body, _time_of(path), "length" if is_cut else None
        )

    def _listing(self, url: str, folder: Path) -> Response:
        """Stand in for the page of a folder that has none."""
        names = [each.name + "/" * each.is_dir() for each in self._entries(folder)]
        items = "".join(
            f'<li><a href="./{html.escape(to_url_path(name))}">{html.escape(name)}</a></li>\n'
            for name in names
        )
        page = f"<!DOCTYPE html><html><title>Files of the mirror</title><ul>\n{items}</ul></html>"
        headers = (("Content-Type", "text/html; charset=utf-8"),)
        return Response(url, 200, headers, page.encode("utf-8", "replace"), _time_of(folder))

    def close(self) -> None:
        """Nothing stays open between requests."""


def _is_same(asked: str, own: str) -> bool:
    """Compare as the file system does, which cannot tell an escaped separator from a plain one."""
    if asked == own:
        return True
    one, other = urlsplit(asked), urlsplit(own)
    return (
        one.scheme == other.scheme
        and host_folder_names(one.netloc) == host_folder_names(other.netloc)
        and to_name(one.path or "/") == to_name(other.path)
        and to_name(one.query) == to_name(other.query)
    )


def _read(path: Path, limit: int | None) -> bytes:
    with path.open("rb") as stream:
        return stream.read(limit)


def _time_of(path: Path) -> datetime:
    return datetime.fromtimestamp(path.stat().st_mtime, UTC)
