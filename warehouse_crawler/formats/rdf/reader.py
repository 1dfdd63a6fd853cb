"""Read RDF: the observations of a Data Cube as figures, and everything else as triples."""

from __future__ import annotations

import io
import re
from collections.abc import Callable, Iterable, Iterator
from functools import partial
from itertools import chain

import pyoxigraph as ox
from lxml import etree

from warehouse_crawler.core.documents import Document
from warehouse_crawler.core.errors import UnreadableError
from warehouse_crawler.core.relation_names import relation_name
from warehouse_crawler.core.relations import Problem
from warehouse_crawler.formats.content import Contents
from warehouse_crawler.formats.listing import Entry, Listing
from warehouse_crawler.formats.rdf.data_cube import Graph, Triple, place_of
from warehouse_crawler.formats.support.code_lists import listing
from warehouse_crawler.formats.support.failures import guarded
from warehouse_crawler.formats.support.text import (
    check_loadable,
    detect_encoding,
    marks_in,
    open_text,
)
from warehouse_crawler.formats.support.xml_stream import head_of, is_rdf, whole_tree

MAX_CUBE_TRIPLES = 5_000_000
_FIELDS = ("subject", "predicate", "object", "datatype", "language")
_CUBE = {"cube": re.compile("linked-data.{1,2}cube")}
_PLAIN = ("#string", "#langString")
_BASE = "http://relative.invalid/"  # so that a file gives the same tuples at any URL

Source = Callable[[], Iterator[Triple]]


def _triples(content: Document | bytes, syntax: ox.RdfFormat) -> Iterator[Triple]:
    blanks: dict[str, str] = {}  # the parser names them at random

    def node(term: object) -> str:
        if isinstance(term, ox.BlankNode):
            return blanks.setdefault(term.value, f"_:b{len(blanks) + 1}")
        return term.value.removeprefix(_BASE) if isinstance(term, ox.NamedNode) else str(term)

    with content.open() if isinstance(content, Document) else io.BytesIO(content) as stream:
        for quad in ox.parse(stream, syntax, base_iri=_BASE, lenient=True):
            subject, predicate, value = node(quad.subject), node(quad.predicate), quad.object
            if isinstance(value, ox.Literal):
                yield Triple(subject, predicate, value.value, value.datatype.value, value.language)
            else:
                yield Triple(subject, predicate, node(value), None, None)


def _as_utf8(document: Document, encoding: str) -> Document | bytes:
    if encoding == "utf-8":
        return document
    check_loadable(document, f"RDF in {encoding}")
    with open_text(document, encoding) as stream:
        return stream.read().encode()


@guarded("RDF/XML")
def read_xml(document: Document) -> Contents:
    content: Document | bytes = document
    head = head_of(document)
    is_plain = (
        head.startswith("<")
        and is_rdf(document)
        and not re.search(r"<!DOCTYPE|encoding=.(?![uU][tT][fF]-8)", head)
    )
    if not is_plain or detect_encoding(document) != "utf-8":
        # libxml2 expands entities under limits, and knows every encoding.
        check_loadable(document, "RDF/XML with a DTD or an old encoding")
        content = etree.tostring(whole_tree(document), encoding="utf-8")
    yield from _read(document, partial(_triples, content, ox.RdfFormat.RDF_XML))


@guarded("RDF")
def read_text(document: Document) -> Contents:
    """TriG takes in Turtle and N-Triples."""
    content = _as_utf8(document, detect_encoding(document))
    yield from _read(document, partial(_triples, content, ox.RdfFormat.TRIG))


def read_json_ld(document: Document, encoding: str) -> Contents | None:
    """Return None if the file gives no graph by itself, as when its context is elsewhere."""
    source = partial(_triples, _as_utf8(document, encoding), ox.RdfFormat.JSON_LD)
    try:
        return _read(document, source) if sum(1 for _ in source()) else None
    except (SyntaxError, ValueError):
        return None


def _read(document: Document, source: Source) -> Contents:
    name, triples = relation_name(document), source()
    with open_text(document) as stream:
        is_cube = marks_in(stream, _CUBE)
    if is_cube:
        graph = Graph(_limited(triples))
        cubes = list(graph.cubes(name))
        yield from cubes
        name, triples = f"{name}/triples" if cubes else name, graph.other_triples()
    if first := next(triples, None):
        yield _listing(name, chain([first], triples))
    elif not is_cube:
        yield Problem("empty", "the file holds no triples")


def _limited(triples: Iterable[Triple]) -> Iterator[Triple]:
    for count, triple in enumerate(triples):
        if count >= MAX_CUBE_TRIPLES:
            raise UnreadableError(
                f"is a Data Cube of more than {MAX_CUBE_TRIPLES:,} triples. Download it as CSV."
            )
        yield triple


def _listing(name: str, triples: Iterable[Triple]) -> Listing:
    entries: Iterator[Entry] = (
        (
            {"pointer": place_of(each.subject, each.predicate)},
            each._replace(datatype=None) if (each.datatype or "").endswith(_PLAIN) else each,
        )
        for each in triples
    )
    return listing(name, _FIELDS, entries, {"pointer": ""})
