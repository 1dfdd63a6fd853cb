"""The memory that one large download adds to a crawl, beside a small one in the same run.

A loopback server makes the CSV as it sends it. The figure is the peak of the largest process.
"""

from __future__ import annotations

import argparse
import random
import sys
import tempfile
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from typing import Any

from generated_site import cost_of

import warehouse_crawler

_DRAW = random.Random(0)
MEGABYTE = b"".join(b"North,2020,%08d\n" % _DRAW.randrange(10**8) for _ in range(50_000))
HEADER = b"area,year,value\n"


class _Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    server: Any

    def do_GET(self) -> None:
        pieces = [HEADER, *[MEGABYTE] * self.server.megabytes] if self.path == "/a.csv" else []
        self.send_response(200 if pieces else 404)
        self.send_header("Content-Length", str(sum(map(len, pieces))))
        self.end_headers()
        self.wfile.writelines(pieces)

    def log_message(self, *_: Any) -> None:
        pass


def peak(megabytes: int, folder: Path, extract: bool) -> float:
    server: Any = ThreadingHTTPServer(("127.0.0.1", 0), _Handler)
    server.megabytes = megabytes
    with server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        url = f"http://127.0.0.1:{server.server_port}/a.csv"
        argv = [Path(sys.executable).with_name("warehouse"), "crawl", url, "--delay", 0]
        cost = cost_of([*argv, "--warehouse", folder, "--extract" if extract else "--no-extract"])
        server.shutdown()
    return cost[2]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--megabytes", type=int, default=500)
    parser.add_argument("--extract", action="store_true")
    arguments = parser.parse_args()
    sizes = 1, arguments.megabytes
    with tempfile.TemporaryDirectory() as scratch:
        small, large = (peak(size, Path(scratch, str(size)), arguments.extract) for size in sizes)
        with warehouse_crawler.open(Path(scratch, str(sizes[1]))) as warehouse:
            (file,) = warehouse.sql("select bytes from files").to_arrow().to_pylist()
    assert file["bytes"] == len(HEADER) + sizes[1] * len(MEGABYTE), "the file is not whole"
    print(
        f"peak with 1 MB: {small:.0f} MB; with {sizes[1]} MB: {large:.0f} MB, "
        f"{large - small:.0f} MB more ({large / small:.2f}x)"
    )


if __name__ == "__main__":
    main()
