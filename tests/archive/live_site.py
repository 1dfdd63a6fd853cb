"""A small dynamic site on loopback, for the real wget and HTTrack to copy."""

import gzip
import os
import re
import shutil
import subprocess
import threading
from contextlib import contextmanager
from html import unescape
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import unquote

import pytest

from warehouse_crawler.archive import decode_body
from warehouse_crawler.core.documents import Document
from warehouse_crawler.formats.filetypes import download_name, sniff
from warehouse_crawler.frontier import resolve

# Each page's links. ROOT stands for the site's own origin.
PAGES = {
    "/": ["about", "/stats/", "ROOT/list.php?page=1", "reports", "old", "gone.html", "index.html"],
    "/about": ["/", "files/staff%20list.csv", "chunked.html", "tracked.csv?utm_source=about"],
    "/stats/": ["?year=2023", "prices.html", "../files/donn%C3%A9es.csv", "/reports/2023.html"],
    "/stats/?year=2023": ["/get.php?id=7&amp;path=a/b"],
    "/stats/prices.html": ["prices.csv?v=2", "./"],
    "/list.php?page=1": ["list.php?page=2", "files/one.csv"],
    "/list.php?page=2": ["list.php?page=1", "files/two.csv"],
    "/reports/": ["2023.html", "summary.csv"],
    "/reports/2023.html": ["2023.csv"],
    "/new/": ["/new/moved.csv"],
    "/chunked.html": ["files/chunked.csv"],
}
FILES = [
    "/files/staff list.csv",
    "/files/données.csv",
    "/get.php?id=7&path=a/b",
    "/stats/prices.csv?v=2",
    "/files/one.csv",
    "/files/two.csv",
    "/reports/summary.csv",
    "/reports/2023.csv",
    "/new/moved.csv",
    "/files/chunked.csv",
    "/tracked.csv?utm_source=about",
]
REDIRECTS = {"/reports": "/reports/", "/old": "/new/", "/index.html": "/"}


def csv_of(path):
    return f"file,row\n{path},1\n{path},2\n".encode()


class Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def do_GET(self):
        path = unquote(self.path)
        if path in REDIRECTS:
            self.answer(301, b"", Location=REDIRECTS[path])
        elif path in FILES:
            self.answer(200, csv_of(path), "text/csv")
        elif path in PAGES:
            links = "".join(f'<a href="{href}">link</a>\n' for href in PAGES[path])
            page = f"<!DOCTYPE html><html><head><title>{path}</title></head><body>{links}</body>"
            self.answer(200, page.replace("ROOT", f"http://{self.headers['Host']}").encode())
        else:
            self.answer(404, b"<html><body>Not found</body></html>")

    do_HEAD = do_GET

    def answer(self, status, body, content_type="text/html", **headers):
        headers["Content-Type"] = content_type
        if body and "gzip" in self.headers.get("Accept-Encoding", ""):
            body, headers["Content-Encoding"] = gzip.compress(body, mtime=0), "gzip"
        if "chunked" in self.path:
            headers["Transfer-Encoding"] = "chunked"
            body = b"".join(b"%x\r\n%b\r\n" % (len(e), e) for e in (body[:9], body[9:], b""))
        else:
            headers["Content-Length"] = str(len(body))
        self.send_response(status)
        for name, value in headers.items():
            self.send_header(name, value)
        self.end_headers()
        if self.command == "GET":
            self.wfile.write(body)

    def log_message(self, *arguments):
        pass


@contextmanager
def serving():
    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, args=(0.02,), daemon=True).start()
        try:
            yield f"http://127.0.0.1:{server.server_port}/"
        finally:
            server.shutdown()


def run(program, *arguments, folder):
    if not shutil.which(program):
        pytest.skip(f"{program} is not installed")
    folder.mkdir(exist_ok=True)
    environment = {"PATH": os.environ["PATH"], "HOME": str(folder), "LC_ALL": "C.UTF-8"}
    done = subprocess.run(
        [program, *arguments], cwd=folder, env=environment, capture_output=True, timeout=60
    )
    assert done.returncode in (0, 8), done.stderr  # wget gives 8 for the site's broken link
    return folder


def walk(mirror):
    """Follow every link of a mirror. Return its pages' titles and its files' bytes, by URL."""
    pages, files = {}, {}
    waiting, seen = [mirror.start_url], {mirror.start_url}
    while waiting:
        url = waiting.pop(0)
        response = mirror.get(url)
        body = decode_body(response.body, response.header("Content-Encoding"), None)
        links = [response.header("Location")] if response.status // 100 == 3 else []
        if response.status == 200:
            role = sniff(
                Document(body, url, download_name(url), response.header("Content-Type"))
            ).role
            if role == "page":
                pages[url] = "".join(re.findall("<title>(.*)</title>", body.decode()))
                links = map(unescape, re.findall('<a href="([^"]*)"', body.decode(), re.I))
            elif role == "file":
                files[url] = body
        for link in links:
            target = resolve(url, link, tidy=response.status == 200)
            if target not in seen:
                seen.add(target)
                waiting.append(target)
    return pages, files
