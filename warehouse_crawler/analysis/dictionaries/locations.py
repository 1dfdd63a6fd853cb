"""Where a table was published, and how near that is to another."""

from __future__ import annotations

import posixpath
from dataclasses import dataclass
from enum import IntEnum
from functools import cached_property
from urllib.parse import unquote, urlsplit

from warehouse_crawler.analysis.dictionaries import names
from warehouse_crawler.analysis.dictionaries.names import Words


class Nearness(IntEnum):
    """How near two tables were published. A further dictionary needs more evidence."""

    APART = 0
    DISK = 1  # local files in unrelated folders, which may be any publisher's
    SITE = 2
    NEIGHBOUR = 3  # linked from one page, or in sibling folders
    FOLDER = 4
    FILE = 5


@dataclass(frozen=True)
class Location:
    """The file, archive member and sheet in which a table was published."""

    url: str
    name: str  # the file's
    member: str | None = None
    sheet: str | None = None
    pages: tuple[str, ...] = ()  # that link to it

    @cached_property
    def site(self) -> str:
        return urlsplit(self.url).netloc.lower().removeprefix("www.")

    @cached_property
    def path(self) -> str:
        """The site and path, on through an archive as if that were a folder."""
        parts = urlsplit(self.url)
        path = self.site + unquote(parts.path)
        if parts.query:  # one script serves unrelated files, which share no folder
            path += f"?{parts.query.replace('/', '%2F')}/{self.name}"
        return f"{path}/{self.member}" if self.member else path

    @cached_property
    def file_name(self) -> str:
        return posixpath.basename(self.member or self.name)

    @cached_property
    def folder(self) -> str:
        return posixpath.dirname(self.path)

    @cached_property
    def home(self) -> str:
        """The folder of the whole publication."""
        folder = posixpath.dirname(Location(self.url, self.name).path)
        while "/" in folder.strip("/") and _sorts_by_kind(posixpath.basename(folder)):
            folder = posixpath.dirname(folder)
        return folder

    @cached_property
    def topic(self) -> Words:
        return names.topic_of(self.file_name)

    @cached_property
    def languages(self) -> frozenset[str]:
        marks = names.words_of(" ".join([*self.path.split("/")[-2:], self.sheet or ""]))
        return names.languages_in(marks)

    def nearness(self, other: Location) -> tuple[Nearness, str]:
        if self.url == other.url and self.member == other.member:
            return Nearness.FILE, "in the same file"
        if self.url == other.url:
            alike = self.folder == other.folder
            return Nearness.FILE if alike else Nearness.FOLDER, "in the same archive"
        if self.folder == other.folder:
            return Nearness.FOLDER, "in the same folder"
        if {self.url, *self.pages} & {other.url, *other.pages}:
            return Nearness.NEIGHBOUR, "linked from the same page"
        if self.home == other.home:
            return Nearness.NEIGHBOUR, "in a neighbouring folder"
        if self.site != other.site:
            return Nearness.APART, "on another site"
        if self.site:
            return Nearness.SITE, "on the same site"
        return Nearness.DISK, "in another folder"

    def scopes(self) -> list[str]:
        """Name the scopes that hold this location, widest first. Near locations share one."""
        return [
            f"site {self.site}",
            f"home {self.home}",
            *(f"page {url}" for url in (self.url, *self.pages)),
            f"folder {self.folder}",
            f"family {self.folder} {self.topic[:1]}",
            f"topic {self.home} {self.topic}",
        ]


def _sorts_by_kind(folder: str) -> bool:
    """Such folders hold parts of one publication: data/ and dic/en/ are neighbours."""
    words = names.words_of(folder)
    return bool(words) and all(names.is_generic(w) or names.says("folder", w) for w in words)
