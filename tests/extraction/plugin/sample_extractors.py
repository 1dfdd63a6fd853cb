"""A plug-in, laid out as pip would install it. It uses public names alone."""

import os
import re
import subprocess
import sys
import time

import pypdfium2

from warehouse_crawler.extractors import Extracted, Measure, Relation, Row, UnreadableError
from warehouse_crawler.extractors.selectors import SelectorExtractor


class Notices:
    """Numbered statements in a PDF, each with its page."""

    name = "notices"
    version = os.environ.get("NOTICES_VERSION", "1")
    types = frozenset({"pdf"})

    def accepts(self, document):
        return True

    def extract(self, document):
        try:
            pdf = pypdfium2.PdfDocument(document.read())
        except pypdfium2.PdfiumError as error:
            raise UnreadableError(f"not a whole PDF ({error}). Download it again.") from None
        rows = (
            Row(values=[number, text.strip()], place={"page": at})
            for at, page in enumerate(pdf, 1)
            for number, text in re.findall(
                r"Notice (\d+)\. (.*)", page.get_textpage().get_text_range()
            )
        )
        yield Extracted.of(Relation("notices", "records", ("number", "statement")), rows)


class Sailings(SelectorExtractor):
    name = "sailings"

    def parse(self, page):
        for item in page.css("li.sailing"):
            yield {"port": item.css("a"), "link": item.css("a::attr(href)"), "fare": item.css("b")}


class Unruly:
    """Gives one figure, then misbehaves as the name of the document says."""

    name, version = "unruly", "1"

    def __init__(self):
        misbehave(os.environ.get("UNRULY_LOAD", ""))

    def accepts(self, document):
        return True

    def extract(self, document):
        relation = Relation("sizes", "records", ("bytes",), measures=(Measure(0, ("size",)),))
        row = Row(values=[str(document.size)], numbers=[document.size], place={"cell": "A1"})
        yield Extracted.of(relation, [row])
        if not os.environ.get("UNRULY_MENDED"):
            misbehave(document.name.partition(".")[0])


def misbehave(how):
    if how == "raises":
        raise ValueError("no \udce9 luck")
    if how == "exits":
        sys.exit(3)
    if how == "dies":
        os._exit(7)
    if how == "hangs":
        time.sleep(600)
    if how == "swells":  # in a process of its own making
        subprocess.run(
            [sys.executable, "-c", "x = b'x' * 400_000_000; __import__('time').sleep(60)"]
        )
    if how == "chatters":
        print("progress...", sys.stdin.read(), flush=True)
