"""Small loopback sites that misbehave as public-sector sites do: how one is built and checked.

Every data file is a distinct CSV, so what a crawl kept can be checked by content.
"""

from __future__ import annotations

import gzip
import hashlib
import io
import itertools
import threading
import time
import zipfile
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import parse_qs, quote, unquote_to_bytes

HTML = "text/html; charset=utf-8"
MEGABYTE = 1_000_000
LONGEST_STREAM = 60.0  # seconds; even the "endless" bodies stop eventually
CLOCK_SLACK = 0.9  # a pause counts as respected from this fraction upwards


@dataclass
class Hit:
    """One entry of the request log."""

    time: float  # time.monotonic() on arrival
    method: str
    path: str  # with the query; prefixed with "partner:" on the second server
    headers: dict[str, str]  # names in lower case
    status: int = 0
    bytes_sent: int = 0
    retry_after: float = 0.0


@dataclass(frozen=True)
class Reply:
    """A response.  A body that is not ``bytes`` ends by closing the connection."""

    body: bytes | Iterable[bytes] = b""
    content_type: str | None = HTML
    status: int = 200
    headers: Mapping[str, str] = field(default_factory=dict)


Route = Reply | Callable[["Site", Hit], Reply]


@dataclass
class Case:
    """One small site, and what a well-behaved crawler does with it."""

    name: str
    description: str
    start: str
    expected: list[str] = field(default_factory=list)  # data files to bring back
    forbidden: list[str] = field(default_factory=list)  # path prefixes never to request
    not_data: list[str] = field(default_factory=list)  # fine to request, wrong to keep
    filenames: dict[str, str] = field(default_factory=dict)  # from Content-Disposition
    max_requests: int = 60
    max_bytes: int | None = None
    min_gap: float = 0.0  # seconds between requests, robots.txt excluded
    has_partner: bool = False
    routes: dict[str, Route] = field(default_factory=dict, repr=False)
    fallback: Route | None = field(default=None, repr=False)

    def at(self, relative: str) -> str:
        """Return the path of *relative* inside this case's own folder."""
        return self.start + relative

    def add(self, relative: str, route: Route) -> str:
        self.routes[normalise(self.at(relative))] = route
        return self.at(relative)

    def page(self, relative: str, *hrefs: str) -> None:
        self.add(relative, page(links(*hrefs)))

    def file(
        self,
        relative: str,
        content_type: str | None = "text/csv",
        *,
        pack: Callable[[bytes], bytes] = bytes,
        headers: Mapping[str, str] | None = None,
    ) -> str:
        """Add a data file that the crawler is expected to bring back."""
        body = pack(csv_for(self.at(relative)))
        path = self.add(relative, Reply(body, content_type, headers=headers or {}))
        self.expected.append(path)
        return path

    def robots(self, *lines: str) -> None:
        text = "\n".join(["User-agent: *", *lines, ""])
        self.routes["/robots.txt"] = Reply(text.encode(), "text/plain")


@dataclass
class Site:
    """A running case."""

    case: Case
    url: str = ""  # "http://127.0.0.1:PORT", no trailing slash
    partner_url: str = ""  # the second server, in the off-site case only
    log: list[Hit] = field(default_factory=list)
    stopping: threading.Event = field(default_factory=threading.Event, repr=False)

    @property
    def start_url(self) -> str:
        return self.url + self.case.start

    def hits(self, path: str) -> list[Hit]:
        return [hit for hit in self.log if normalise(hit.path) == normalise(path)]

    def check_files(self, bodies: Iterable[bytes]) -> list[str]:
        """List what is wrong with the files that a crawler kept as data."""
        kept = {unpack(body) for body in bodies}
        wanted = {csv_for(path): path for path in self.case.expected}
        problems = [f"missing {path}" for csv, path in wanted.items() if csv not in kept]
        problems += [f"kept {body[:30]!r}..." for body in sorted(kept - wanted.keys())]
        return problems

    def check_log(self) -> list[str]:
        """List what is wrong with the requests received so far."""
        case = self.case
        log = [hit for hit in self.log if not hit.path.endswith("/robots.txt")]
        problems = [
            f"requested {prefix}"
            for prefix in case.forbidden
            if any(hit.path.startswith(prefix) for hit in log)
        ]
        if len(log) > case.max_requests:
            problems.append(f"{len(log)} requests, limit {case.max_requests}")
        sent = sum(hit.bytes_sent for hit in log)
        if case.max_bytes is not None and sent > case.max_bytes:
            problems.append(f"{sent // MEGABYTE} MB, limit {case.max_bytes // MEGABYTE} MB")
        gaps = [after.time - before.time for before, after in itertools.pairwise(log)]
        if gaps and min(gaps) < case.min_gap * CLOCK_SLACK:
            problems.append(f"requests {min(gaps):.2f} s apart, asked for {case.min_gap} s")
        for path in sorted({hit.path for hit in log if hit.retry_after}):
            for before, after in itertools.pairwise(self.hits(path)):
                if after.time - before.time < before.retry_after * CLOCK_SLACK:
                    problems.append(f"retried {path} before Retry-After")
                    break
        return problems


def normalise(path: str) -> str:
    """Make equivalent percent-encodings of a path and query compare equal."""
    return quote(unquote_to_bytes(path.encode("latin-1")), safe="/?&=;:")


def csv_for(path: str) -> bytes:
    """Return the CSV of the data file at *path*, as it is once unpacked."""
    digest = hashlib.sha256(path.encode()).digest()
    rows = [
        f"{area},{2020 + i},{int.from_bytes(digest[3 * i : 3 * i + 3], 'big')}\n"
        for i, area in enumerate(["North", "South", "East", "West"])
    ]
    return "".join(["area,year,value\n", *rows]).encode()


def zipped(data: bytes) -> bytes:
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w") as archive:
        archive.writestr(zipfile.ZipInfo("table.csv"), data)
    return buffer.getvalue()


def gzipped(data: bytes) -> bytes:
    return gzip.compress(data, mtime=0)


def unpack(data: bytes) -> bytes:
    """Remove the layers added by :func:`zipped` and :func:`gzipped`."""
    with suppress(OSError, EOFError, KeyError, zipfile.BadZipFile):
        if data.startswith(b"\x1f\x8b"):
            return unpack(gzip.decompress(data))
        if data.startswith(b"PK\x03\x04"):
            return zipfile.ZipFile(io.BytesIO(data)).read("table.csv")
    return data


def links(*hrefs: str) -> str:
    items = (f'<li><a href="{href}">Item {i}</a></li>' for i, href in enumerate(hrefs, 1))
    return f"<ul>{''.join(items)}</ul>"


def document(body: str, head: str = "") -> str:
    return (
        f"<!DOCTYPE html><html><head><title>Statistics office</title>{head}</head>"
        f"<body>{body}</body></html>"
    )


def page(body: str, head: str = "") -> Reply:
    return Reply(document(body, head).encode())


def redirect(location: str, status: int = 302) -> Reply:
    return Reply(status=status, headers={"Location": location})


def query(hit: Hit) -> dict[str, list[str]]:
    return parse_qs(hit.path.partition("?")[2])


def stream(site: Site, chunk: bytes, pause: float, count: int | None = None) -> Iterator[bytes]:
    """Repeat *chunk* until *count*, the time limit or the end of the server."""
    deadline = time.monotonic() + LONGEST_STREAM
    for _ in itertools.islice(itertools.count(), count):
        yield chunk
        if site.stopping.wait(pause) or time.monotonic() > deadline:
            return


def file_behind_pages(c: Case) -> None:
    """Add a file three clicks below ``reports/``, for a trap to distract from."""
    c.page("reports/", "annual/")
    c.page("reports/annual/", "tables/")
    c.page("reports/annual/tables/", "totals.csv")
    c.file("reports/annual/tables/totals.csv")


CASES: dict[str, Case] = {}


def case(build: Callable[[Case], None]) -> Callable[[Case], None]:
    """Register a case, named after the function and described by its docstring."""
    name = build.__name__.replace("_", "-")
    CASES[name] = Case(name, build.__doc__ or "", f"/{name}/")
    build(CASES[name])
    return build


NOT_FOUND = Reply(document("<h1>Not found</h1>").encode(), status=404)


class _Server(ThreadingHTTPServer):
    request_queue_size = 128

    def __init__(self, site: Site, port: int, prefix: str) -> None:
        super().__init__(("127.0.0.1", port), _Handler)
        self.site = site
        self.prefix = prefix


class _Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True
    timeout = LONGEST_STREAM
    server: _Server

    def handle(self) -> None:
        with suppress(ConnectionError, TimeoutError):  # clients may hang up at any time
            super().handle()

    def do_GET(self) -> None:
        site = self.server.site
        headers = {name.lower(): value for name, value in self.headers.items()}
        hit = Hit(time.monotonic(), self.command, self.server.prefix + self.path, headers)
        site.log.append(hit)
        route = site.case.routes.get(normalise(hit.path))
        if route is None and hit.path.startswith(site.case.start):
            route = site.case.fallback
        self._send(route(site, hit) if callable(route) else route or NOT_FOUND, hit)

    do_HEAD = do_GET

    def _send(self, reply: Reply, hit: Hit) -> None:
        hit.status = reply.status
        hit.retry_after = float(reply.headers.get("Retry-After", 0))
        self.send_response(reply.status)
        if reply.content_type:
            self.send_header("Content-Type", reply.content_type)
        for name, value in reply.headers.items():
            self.send_header(name, value)
        if not isinstance(reply.body, bytes):
            self.send_header("Connection", "close")
        elif reply.status != 304:
            self.send_header("Content-Length", str(len(reply.body)))
        self.end_headers()
        if self.command != "HEAD":
            for chunk in [reply.body] if isinstance(reply.body, bytes) else reply.body:
                self.wfile.write(chunk)
                hit.bytes_sent += len(chunk)

    def log_message(self, format: str, *args: object) -> None:
        """Stay quiet: requests are recorded in ``Site.log``."""


@contextmanager
def _listen(site: Site, port: int, prefix: str = "") -> Iterator[int]:
    with _Server(site, port, prefix) as server:
        thread = threading.Thread(target=server.serve_forever, args=(0.05,), daemon=True)
        thread.start()
        try:
            yield server.server_port
        finally:
            site.stopping.set()
            server.shutdown()
            thread.join()


@contextmanager
def serve(name: str, port: int = 0) -> Iterator[Site]:
    """Serve the case called *name* on 127.0.0.1 (port 0 picks a free port)."""
    site = Site(CASES[name])
    with ExitStack() as stack:
        if site.case.has_partner:  # also bound to 127.0.0.1, under another host name
            partner_port = stack.enter_context(_listen(site, 0, "partner:"))
            site.partner_url = f"http://localhost:{partner_port}"
        site.url = f"http://127.0.0.1:{stack.enter_context(_listen(site, port))}"
        yield site
