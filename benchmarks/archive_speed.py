"""Write and index a WARC of a folder's pages, beside warcio with its own defaults.

python benchmarks/archive_speed.py FOLDER
"""

import argparse
import io
import tempfile
import time
from contextlib import closing
from datetime import UTC, datetime
from pathlib import Path

from warcio import ArchiveIterator, StatusAndHeaders, WARCWriter

from warehouse_crawler.archive import Response, WarcWriter, open_mirror
from warehouse_crawler.core.documents import Document
from warehouse_crawler.formats.filetypes import sniff

HEADERS = (("Content-Type", "text/html"), ("Server", "test"), ("ETag", '"1"'))


def write(pages, folder):
    with closing(WarcWriter(folder, "pages")) as writer:
        for url, body in pages.items():
            writer.write(Response(url, 200, HEADERS, body, datetime.now(UTC)))


def write_with_warcio(pages, folder):
    with (folder / "peer.gz").open("wb") as out:
        writer = WARCWriter(out)
        for url, body in pages.items():
            headers = StatusAndHeaders("200 OK", list(HEADERS), protocol="HTTP/1.1")
            writer.write_record(
                writer.create_warc_record(
                    url, "response", io.BytesIO(body), len(body), http_headers=headers
                )
            )


def index_with_warcio(path):
    with path.open("rb") as stream:
        records = ArchiveIterator(stream)
        return {
            each.rec_headers["WARC-Target-URI"]: records.get_record_offset() for each in records
        }


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    paths = sorted(parser.parse_args().folder.rglob("*.html"))
    pages = {f"https://site.example/{at}": path.read_bytes() for at, path in enumerate(paths)}
    print(f"{len(pages):,} pages of {sum(map(len, pages.values())) / len(pages) / 1000:.0f} kB")

    def cost(work):
        started = time.process_time()
        work()
        return (time.process_time() - started) / len(pages) * 1000

    def compare(name, ours, peer):
        print(f"{name}: {ours:.3f} ms a page, warcio {peer:.3f} ({peer / ours:.1f} times as long)")

    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch)
        ours = cost(lambda: write(pages, folder))
        compare("write", ours, cost(lambda: write_with_warcio(pages, folder)))
        [warc] = folder.glob("*.warc.gz")
        print(f"size: {warc.stat().st_size / (folder / 'peer.gz').stat().st_size:.2f} of warcio's")
        compare("index", cost(lambda: open_mirror(warc)), cost(lambda: index_with_warcio(warc)))
        mirror = open_mirror(warc)
        print(f"replay: {cost(lambda: [mirror.get(url).status for url in pages]):.3f} ms a page")
    documents = [Document(body, url, "", "text/html") for url, body in pages.items()]
    print(f"sniff: {cost(lambda: list(map(sniff, documents))):.3f} ms a page")


if __name__ == "__main__":
    main()
