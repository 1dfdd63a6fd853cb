"""Requests a second from four slow loopback hosts, beside one such host in the same run.

The site's own host is one of them. Each answers after a pause, and has as many data files.
The rate is timed at the servers, from the first request for a file to the last answer.
"""

from __future__ import annotations

import argparse
import sys
import tempfile
import threading
import time
from contextlib import ExitStack
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from itertools import pairwise
from pathlib import Path
from typing import Any

from generated_site import cost_of


class _Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True
    server: Any

    def do_GET(self) -> None:
        status, body = (200, self.server.start_page) if self.path == "/" else (404, b"")
        if self.path.endswith(".csv"):
            asked = time.monotonic()
            time.sleep(self.server.pause)
            self.server.spans.append((asked, time.monotonic()))
            status, body = 200, f"file,port\n{self.path},{self.server.server_port}\n".encode()
        self.send_response(status)
        self.send_header("Content-Length", str(len(body)))
        self.end_headers()
        self.wfile.write(body)

    def log_message(self, *_: Any) -> None:
        pass


def rate(hosts: int, files: int, pause: float, delay: float) -> float:
    with ExitStack() as stack:
        scratch = stack.enter_context(tempfile.TemporaryDirectory())
        servers: list[Any] = [ThreadingHTTPServer(("127.0.0.1", 0), _Handler) for _ in range(hosts)]
        urls = [f"http://127.0.0.1:{server.server_port}/" for server in servers]
        links = "".join(f'<a href="{url}{n}.csv">File</a>' for url in urls for n in range(files))
        for server in servers:
            server.pause, server.spans, server.start_page = pause, [], f"<html>{links}".encode()
            stack.enter_context(server)
            threading.Thread(target=server.serve_forever, daemon=True).start()
            stack.callback(server.shutdown)
        program = Path(sys.executable).with_name("warehouse")
        cost_of(
            [program, "crawl", urls[0], "--warehouse", scratch, "--delay", delay, "--no-extract"]
        )
    for server in servers:
        assert len(server.spans) == files, "the crawl missed files"
        gaps = [after[0] - before[1] for before, after in pairwise(server.spans)]
        assert min(gaps) >= delay, "a host's delay was not kept"
    moments = [moment for server in servers for span in server.spans for moment in span]
    return hosts * files / (max(moments) - min(moments))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--files", type=int, default=30, help="on each host")
    parser.add_argument("--pause", type=float, default=0.4, help="seconds before each answer")
    parser.add_argument("--delay", type=float, default=0.1)
    arguments = parser.parse_args()
    one, four = (rate(n, arguments.files, arguments.pause, arguments.delay) for n in (1, 4))
    print(f"one host {one:.2f}, four hosts {four:.2f} requests a second: {four / one:.2f}x")


if __name__ == "__main__":
    main()
