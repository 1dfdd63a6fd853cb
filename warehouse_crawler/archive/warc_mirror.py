"""Replay WARC files: somebody else's, or those of a warehouse."""

from __future__ import annotations

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from datetime import UTC, datetime
from functools import cached_property
from http import HTTPStatus
from pathlib import Path

from warehouse_crawler.archive.keys import exact_key, tidy_key
from warehouse_crawler.archive.reading import load, open_record
from warehouse_crawler.archive.responses import BODY_HEADERS, Location, Response
from warehouse_crawler.archive.warc_index import WARC_SUFFIXES, Capture, WarcIndex
from warehouse_crawler.core.errors import UnreadableError, UsageError


class _Originals:
    """Finds the record that holds the body of a revisit record."""

    def __init__(self, captures: Iterable[Capture]) -> None:
        self._by_name: dict[str, Capture] = {}  # by record id and by digest
        self._by_url: dict[str, list[Capture]] = {}
        for each in captures:
            if not each.refers_to and each.is_whole:
                self._by_name[each.record_id] = self._by_name[each.digest] = each
            if each.is_whole and (each.refers_to or each.status != HTTPStatus.NOT_MODIFIED):
                self._by_url.setdefault(exact_key(each.url), []).append(each)
        self._by_name.pop("", None)

    def of(self, capture: Capture) -> Capture | None:
        seen = set()
        found: Capture | None = capture
        while found and found.refers_to:
            if id(found) in seen:
                return None
            seen.add(id(found))
            found = self._referred_to(found, *found.refers_to)
        return found

    def _referred_to(
        self, revisit: Capture, record_id: str, url: str, date: datetime | None
    ) -> Capture | None:
        if record_id in self._by_name:
            return self._by_name[record_id]
        others = [
            e for e in self._by_url.get(exact_key(url or revisit.url), []) if e is not revisit
        ]
        dated = [
            each
            for each in others
            if each.date == date and each.status in (HTTPStatus.OK, HTTPStatus.NOT_MODIFIED)
        ]
        # Dates may be in whole seconds, and those of replayed files are often all the same.
        exact = [each for each in dated if each.digest == revisit.digest and not each.refers_to]
        by_digest = (
            self._by_name.get(revisit.digest) if revisit.status != HTTPStatus.NOT_MODIFIED else None
        )
        if found := next(iter(exact), None) or by_digest:
            return found
        if not date and revisit.status == HTTPStatus.NOT_MODIFIED:
            dated = [
                each
                for each in others
                if each.date <= revisit.date and each.status == HTTPStatus.OK
            ]
        return max(dated, key=lambda each: (not each.refers_to, each.date), default=None)


def _read(capture: Capture, limit: int | None) -> Response:
    with open_record(capture.path, capture.offset, capture.length) as record:
        return load(record, limit)


def _completed(revisit: Response, original: Response) -> Response:
    """Give a revisit the body of its original, with the headers that describe that body."""
    headers = [pair for pair in revisit.headers if pair[0].lower() not in BODY_HEADERS]
    is_bare = revisit.status == HTTPStatus.NOT_MODIFIED or not revisit.headers
    given = {name.lower() for name, _ in headers}
    headers += [
        (name, value)
        for name, value in original.headers
        if name.lower() in BODY_HEADERS or (is_bare and name.lower() not in given)
    ]
    return replace(
        revisit,
        status=original.status if is_bare else revisit.status,
        headers=tuple(headers),
        body=original.body,
        truncated=original.truncated,
    )


def _no_original(url: str) -> UnreadableError:
    return UnreadableError(
        f"{url} is a revisit record, and the mirror lacks the earlier record with its body. "
        "Give a folder that holds all the WARC files of the crawl as the mirror."
    )


class WarcMirror:
    """Answers each URL with its latest good capture."""

    def __init__(self, name: Path, files: Sequence[Path], url: str | None) -> None:
        self._index = WarcIndex(files)
        self.warnings: Sequence[str] = self._index.warnings
        self._exact: dict[str, Capture] = {}
        for capture in sorted(self._index.captures, key=self._preference):
            self._exact[exact_key(capture.url)] = capture
        self._by_tidy_key = {
            loose: capture
            for key, capture in self._exact.items()
            if (loose := tidy_key(capture.url)) != key
        }
        try:
            self.start_url = self._choose_start(name, url)
        except UsageError:
            self.close()
            raise

    @cached_property
    def _originals(self) -> _Originals:
        return _Originals(self._index.captures)

    def _preference(self, capture: Capture) -> tuple[bool, bool, bool, datetime]:
        has_body = not capture.refers_to or self._originals.of(capture) is not None
        return capture.is_useful, capture.is_whole, has_body, capture.date

    def _find(self, url: str) -> Capture | None:
        key = exact_key(url)
        if key in self._exact:
            return self._exact[key]
        return self._exact.get(tidy_key(url)) or self._by_tidy_key.get(tidy_key(url))

    def _choose_start(self, name: Path, url: str | None) -> str:
        captures = self._index.captures
        if not captures:
            raise UsageError(
                f"{name}: no archived response was found in it. "
                "A mirror is a folder, a WARC, a WACZ or a warehouse."
            )
        # Written order is the order of the crawl; a replay's dates are not.
        good = [
            each for each in captures if each.status in (HTTPStatus.OK, HTTPStatus.NOT_MODIFIED)
        ]
        good = [each for each in good if not each.url.endswith("/robots.txt")] or captures
        first = next((each for each in good if each.is_page), good[0]).url
        first = next(filter(self._find, self._index.listed_pages), first)
        if url is None:
            return first
        rest = url.partition("://")[2]
        for spelling in (url, f"https://{rest}", f"http://{rest}", url + "/"):
            if self._find(spelling):
                return spelling
        raise UsageError(
            f"{name}: it holds no response for {url}. Its first page is {first}; "
            "leave out the URL to start there."
        )

    def get(self, url: str, limit: int | None = None) -> Response:
        capture = self._find(url)
        if capture is None:
            return Response(url, 404, (), b"", self._index.captures[0].date)
        response = replace(_read(capture, limit), url=url)
        if capture.refers_to:
            if original := self._originals.of(capture):
                return _completed(response, _read(original, limit))
            if response.status in (
                HTTPStatus.OK,
                HTTPStatus.NOT_MODIFIED,
            ):  # a redirect or an error needs no body
                raise _no_original(url)
        if response.status == HTTPStatus.PARTIAL_CONTENT and not _is_whole_range(response):
            return replace(response, truncated=response.truncated or "unspecified")
        return (
            replace(response, status=200)
            if response.status == HTTPStatus.PARTIAL_CONTENT
            else response
        )

    def close(self) -> None:
        self._index.close()


def _is_whole_range(response: Response) -> bool:
    """A browser asks for a PDF by ranges, and a small one comes in a single range."""
    size = len(response.body)
    return response.header("Content-Range") == f"bytes 0-{size - 1}/{size}"


class IndexedMirror:
    """Replays an archive folder whose index is already known, as a catalogue knows it.

    *bodies* says, for each URL whose record is a revisit, where its body is. For a URL that it
    leaves out, the archive is scanned once.
    """

    warnings: Sequence[str] = ()

    def __init__(
        self,
        folder: Path | str,
        start_url: str,
        index: Mapping[str, Location],
        bodies: Mapping[str, Location] | None = None,
    ) -> None:
        self.start_url = start_url
        self._folder = Path(folder).resolve()
        self._index, self._bodies = index, bodies or {}

    def get(self, url: str, limit: int | None = None) -> Response:
        location = self._index.get(url)
        if location is None:
            return Response(url, 404, (), b"", datetime.fromtimestamp(0, UTC))
        is_revisit, response = self._read(location, limit)
        if is_revisit:
            response = _completed(response, self._original(url, location, limit))
        return replace(response, url=url)

    def _read(self, location: Location, limit: int | None) -> tuple[bool, Response]:
        path = (self._folder / location.file).resolve()
        if not path.is_relative_to(self._folder):
            raise UnreadableError(f"{location.file} is outside {self._folder}, so it is not read.")
        with open_record(path, location.offset, location.length) as record:
            return record.type == "revisit", load(record, limit)

    def _original(self, url: str, location: Location, limit: int | None) -> Response:
        if url in self._bodies:
            return self._read(self._bodies[url], limit)[1]
        revisits, originals = self._scanned
        revisit = revisits.get((self._folder / location.file, location.offset))
        if original := revisit and originals.of(revisit):
            return _read(original, limit)
        raise _no_original(url)

    @cached_property
    def _scanned(self) -> tuple[dict[tuple[Path, int], Capture], _Originals]:
        captures = WarcIndex(archives_in(self._folder)).captures
        revisits = {(each.path, each.offset): each for each in captures if each.refers_to}
        return revisits, _Originals(captures)

    def close(self) -> None:
        """Nothing stays open between requests."""


def archives_in(folder: Path) -> list[Path]:
    """List the WARC and WACZ files of a folder, but no link to one that is elsewhere."""
    suffixes = (*WARC_SUFFIXES, ".wacz")
    return sorted(
        path
        for path in (folder.iterdir() if folder.is_dir() else ())
        if path.name.lower().endswith(suffixes)
        and path.is_file()
        and path.resolve().is_relative_to(folder.resolve())
    )
