"""Keep the start of a broken download, and join the rest to it, by RFC 9110's range requests.

Two halves of different editions would make a file of wrong figures. So a download is resumed only
with a strong validator, and the rest must bear the same validators, length and coding.
"""

from __future__ import annotations

import json
import re
import time
from contextlib import suppress
from dataclasses import asdict, dataclass, replace
from http import HTTPStatus
from pathlib import Path

from warehouse_crawler.archive import Response
from warehouse_crawler.core.keys import key_of
from warehouse_crawler.core.system import remove_if_free
from warehouse_crawler.crawl.hosts import http_date
from warehouse_crawler.crawl.spool import Spool

FORMAT = 1  # of the notes beside the files
KEPT_SECONDS = 14 * 86_400  # so that a weekly crawl finds them, and a dead link's do not stay
_MUST_AGREE = ("ETag", "Last-Modified", "Content-Encoding")
_OF_THE_BODY = (*_MUST_AGREE, "Content-Type", "Content-Disposition", "Content-Language")
_OF_THE_PIECE = ("Content-Length", "Content-Range", "Content-MD5", "Content-Digest")
_RANGE = re.compile(r"bytes[ =](\d{1,18})-\d+/(\d{1,18})", re.IGNORECASE)


def validator_of(head: Response) -> str:
    """Return what `If-Range` can name this body by, or "" if it cannot be resumed."""
    if head.status != HTTPStatus.OK or head.header("Accept-Ranges").lower() == "none":
        return ""
    if tag := head.header("ETag"):
        return "" if tag.startswith("W/") else tag
    # A date says nothing of a body that is made, or compressed, anew for each request.
    changed, sent = http_date(head.header("Last-Modified")), http_date(head.header("Date"))
    is_strong = changed and sent and changed < sent and not head.header("Content-Encoding")
    return head.header("Last-Modified") if is_strong else ""


@dataclass(frozen=True)
class Partial:
    """The start of a body, on disk, with what its server said of the whole."""

    file: str
    size: int
    total: int | None
    validator: str
    headers: dict[str, str]
    resumed_at: list[int]  # where earlier requests took it up

    @property
    def request_headers(self) -> dict[str, str]:
        return {"Range": f"bytes={self.size}-", "If-Range": self.validator}

    def joined(self, rest: Response) -> Response | None:
        """Return the head of the whole body, if *rest* is the head of just what is missing."""
        found = _RANGE.fullmatch(rest.header("Content-Range").strip())
        if not found or int(found[1]) != self.size or self.total not in (None, int(found[2])):
            return None
        if any(rest.header(name) not in ("", self.headers.get(name)) for name in _MUST_AGREE):
            return None
        replaced = {name.lower() for name in (*_OF_THE_BODY, *_OF_THE_PIECE)}
        others = [pair for pair in rest.headers if pair[0].lower() not in replaced]
        headers = (*others, *self.headers.items(), ("Content-Length", found[2]))
        return replace(rest, status=200, headers=headers, resumed_at=(*self.resumed_at, self.size))


class Partials:
    """One site's folder of bodies under way. Opening it clears out what cannot be resumed."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self._known = {n.name: found for n in folder.glob("*.json") if (found := self._read(n))}
        wanted = {*self._known, *(partial.file for partial in self._known.values())}
        for path in folder.glob("*"):
            if path.name not in wanted:
                remove_if_free(path)

    def _read(self, note: Path) -> Partial | None:
        with suppress(OSError, ValueError, TypeError, KeyError, AttributeError):
            fields = json.loads(note.read_bytes())
            if fields.pop("format") == FORMAT and time.time() - note.stat().st_mtime < KEPT_SECONDS:
                return Partial(**fields)
        return None

    def find(self, url: str) -> Partial | None:
        partial = self._known.get(_note_name(url)) if self._known else None
        with suppress(OSError):
            if partial and (self.folder / partial.file).stat().st_size >= partial.size:
                return partial
        return None

    def spool(self, after: Partial | None = None) -> Spool:
        if after:
            return Spool(self.folder, self.folder / after.file, after.size)
        return Spool(self.folder)

    def keep(self, url: str, head: Response, spool: Spool, total: int | None) -> None:
        headers = {name: head.header(name) for name in _OF_THE_BODY if head.header(name)}
        file, at = spool.save().name, list(head.resumed_at)
        partial = Partial(file, spool.size, total, validator_of(head), headers, at)
        name = _note_name(url)
        (self.folder / name).write_text(json.dumps({"format": FORMAT, **asdict(partial)}), "utf-8")
        self._known[name] = partial

    def drop(self, url: str) -> None:
        if partial := self._known.pop(name := _note_name(url), None):
            for each in (name, partial.file):
                remove_if_free(self.folder / each)

    def close(self) -> None:
        with suppress(OSError):  # it stays while it holds something
            self.folder.rmdir()


def _note_name(url: str) -> str:
    return f"{key_of(url)}.json"
