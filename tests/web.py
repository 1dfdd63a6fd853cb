"""A loopback web site whose pages a test can change, and which notes what it is asked."""

import threading
import time
from contextlib import suppress
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer


@dataclass
class Reply:
    """A response. A body that is not bytes is sent piece by piece, and ends by hanging up."""

    body: object = b""
    type: str | None = "text/html; charset=utf-8"
    status: int = 200
    headers: dict = field(default_factory=dict)


@dataclass
class Hit:
    path: str
    headers: dict
    time: float
    status: int = 0
    sent: int = 0
    body: bytes = b""


def page(*hrefs, text=""):
    links = "".join(f'<li><a href="{href}">Link {n}</a></li>' for n, href in enumerate(hrefs))
    return Reply(f"<!DOCTYPE html><html><body>{text}<ul>{links}</ul></body></html>".encode())


def table(value=1, **headers):
    """A small CSV of two tuples."""
    body = f"area,code,people\nNorth,001,{value}\nSouth,002,20\n".encode()
    return Reply(body, "text/csv", headers={k.replace("_", "-"): v for k, v in headers.items()})


def redirect(location, status=302, **headers):
    return Reply(status=status, headers={"Location": location, **headers})


def fill(web, sections):
    """Give a site so many pages, each with a table of its own."""
    web.routes["/"] = page(*(f"s{n}" for n in range(sections)))
    for n in range(sections):
        web.routes |= {f"/s{n}": page(f"{n}.csv", text=f"Section {n}"), f"/{n}.csv": table(n)}


class Web(ThreadingHTTPServer):
    """``routes`` maps a path to a Reply, or to a function from the Hit to one."""

    def __init__(self, tls=None, port=0):
        super().__init__(("127.0.0.1", port), _Handler)
        if tls:
            self.socket = tls.wrap_socket(self.socket, server_side=True)
        self.url = f"{'https' if tls else 'http'}://127.0.0.1:{self.server_port}/"
        self.routes, self.log, self.fallback = {}, [], Reply(b"Not found", status=404)
        self.closing = threading.Event()
        threading.Thread(target=self.serve_forever, args=[0.02], daemon=True).start()

    @property
    def paths(self):
        return [hit.path for hit in self.log]

    def hits(self, path):
        return [hit for hit in self.log if hit.path == path]

    def handle_error(self, *_):
        """A crawler may hang up at any time."""

    def __exit__(self, *_):
        self.closing.set()
        self.shutdown()
        self.server_close()


class _Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def do_GET(self):
        hit = Hit(self.path, {k.lower(): v for k, v in self.headers.items()}, time.monotonic())
        hit.body = self.rfile.read(int(hit.headers.get("content-length", 0)))
        self.server.log.append(hit)
        reply = self.server.routes.get(self.path, self.server.fallback)
        reply = reply(hit) if callable(reply) else reply
        hit.status, whole = reply.status, isinstance(reply.body, bytes)
        self.send_response(reply.status)
        ending = {"Content-Length": len(reply.body)} if whole else {"Connection": "close"}
        for name, value in {"Content-Type": reply.type, **ending, **reply.headers}.items():
            if value is not None:
                self.send_header(name, value)
        self.end_headers()
        with suppress(ConnectionError):
            for piece in [reply.body] if whole else reply.body:
                self.wfile.write(piece)
                hit.sent += len(piece)

    do_POST = do_GET

    def log_message(self, *_):
        pass
