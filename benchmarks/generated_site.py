"""A loopback site of any size, shaped like a ministry's: 61 kB pages, 150 links, 130 in menus."""

from __future__ import annotations

import multiprocessing
import os
import random
import subprocess
import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from typing import Any

TOPICS = ["health", "work", "prices", "schools", "housing", "trade", "energy", "justice"]
FILE_EVERY = 20  # one page in so many has a data file
_chance = random.Random(0)
_WORDS = ["".join(_chance.choices("etaoinsrhldcum", k=_chance.randint(2, 10))) for _ in range(3000)]


def words(chance: random.Random, count: int) -> str:
    return " ".join(chance.choices(_WORDS, k=count))


def path_of(number: int) -> str:
    slug = words(random.Random(number), 4).replace(" ", "-")
    return f"/{TOPICS[number % len(TOPICS)]}/publications/{slug}-{number}" if number else "/"


def items(numbers: Sequence[int], kind: str) -> str:
    return "".join(
        f'<li class="{kind}-item"><a class="{kind}-link" href="{path_of(n)}">'
        f"<span>{words(random.Random(n), 4)}</span></a></li>"
        for n in numbers
    )


_MENU = items(range(130), "menu")
_BLOCKS = [
    f'<div class="block"><h2>{words(_chance, 4)}</h2><p>{words(_chance, 55)} '
    f"<em>{words(_chance, 2)}</em> {words(_chance, 30)}</p></div>"
    for _ in range(500)
]


def page(number: int, pages: int, suffix: str = "csv") -> bytes:
    """Each page leads to ten new ones and ten others."""
    chance = random.Random(number)
    children = [n for n in range(10 * number + 1, 10 * number + 11) if n < pages]
    related = [chance.randrange(pages) for _ in range(20 - len(children))]
    download = f'<a class="file" href="/files/{number}.{suffix}">Data</a>'
    download = "" if number % FILE_EVERY else download
    return (
        f'<!DOCTYPE html><html><head><meta charset="utf-8"><title>Page {number}</title></head>'
        f'<body><header><nav><ul class="menu">{_MENU}</ul></nav></header><main>'
        f"{''.join(chance.sample(_BLOCKS, 58))}{download}<ul>{items(children, 'child')}</ul></main>"
        f"<aside><ul>{items(related, 'related')}</ul></aside></body></html>"
    ).encode()


class _Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True
    server: Any

    def do_GET(self) -> None:
        status, kind, tail = 200, "text/html; charset=utf-8", self.path.rpartition("-")[2]
        if self.path.endswith(".csv"):
            kind, body = "text/csv", f"file,value\n{self.path},1\nother,2\n".encode()
        elif self.path == "/" or tail.isdigit():
            body = page(int(tail) if tail.isdigit() else 0, self.server.pages)
            with self.server.served.get_lock():
                self.server.served.value += 1
        else:
            status, body = 404, b""
        self.send_response(status)
        self.send_header("Content-Type", kind)
        self.send_header("Content-Length", str(len(body)))
        self.end_headers()
        self.wfile.write(body)

    def log_message(self, *_: Any) -> None:
        pass


@contextmanager
def served(
    pages: int, handler: type[BaseHTTPRequestHandler] = _Handler
) -> Iterator[tuple[str, Any]]:
    """Serve in another process. Yield the start URL, and the shared count of pages served."""
    forks = multiprocessing.get_context("fork")
    server: Any = ThreadingHTTPServer(("127.0.0.1", 0), handler)
    server.handle_error = lambda *_: None  # a crawl that is killed hangs up
    server.pages, server.served = pages, forks.Value("q")
    process = forks.Process(target=server.serve_forever, daemon=True)
    process.start()
    try:
        yield f"http://127.0.0.1:{server.server_port}/", server.served
    finally:
        process.kill()
        server.server_close()


def cost_of(argv: Sequence[object]) -> tuple[float, float, float]:
    """Run a command. Return its CPU seconds, its elapsed seconds and its peak MB."""
    started = time.monotonic()
    process = subprocess.Popen(list(map(str, argv)), stderr=subprocess.DEVNULL)
    _, status, usage = os.wait4(process.pid, 0)
    if status:
        raise SystemExit(f"{argv[0]} failed")
    return usage.ru_utime + usage.ru_stime, time.monotonic() - started, usage.ru_maxrss / 1000
