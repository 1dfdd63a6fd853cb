"""DCAT catalogues: ``data.json``, JSON-LD, RDF/XML and Turtle, with Hydra's paging."""

from __future__ import annotations

import re
from collections.abc import Iterator

from lxml import etree

from warehouse_crawler.core.errors import UnreadableError
from warehouse_crawler.core.markup import parse_xml
from warehouse_crawler.frontier import Page, resolve
from warehouse_crawler.portals.contract import Answer, Item, Listing, Portal
from warehouse_crawler.portals.linked_data import Graph, first, local_name

# A dataset comes with a few nodes: its distributions, publisher, contact, period and place. A graph
# with many more for each file that it names is data with a description of itself.
MOST_NODES_PER_ITEM = 50
_PAYLOAD = {"data", "rows", "records", "values", "features"}  # no property of a description
_SYNTAXES = ("rdf+xml", "turtle", "ld+json", "n3", "json")  # in the order of preference
_WHOLE_CATALOGUE = re.compile(r"(?i)catalog|dcat|/data\.json")
_JSON_START = re.compile(rb"(?:\xef\xbb\xbf)?\s*(?:\{|\[\s*\{)")
_XML_START = re.compile(rb"(?:\xef\xbb\xbf)?\s*<(?:[?!]|[\w:]+\s)")


class Dcat(Portal):
    """Reads any description of datasets and their distributions."""

    name = "dcat"
    marks = (b"rdf+xml", b"turtle", b"ld+json", b"text/n3", b"data.json")

    def entrances(self, page: Page) -> Iterator[str]:
        if b'content="ckan' in page.markup:  # its API gives ten times as much in one request
            return
        offered = [
            (rank, href)
            for link in page.root.iter("link")
            for rank, syntax in enumerate(_SYNTAXES)
            if link.get("type", "").endswith(syntax) and (href := link.get("href", ""))
            # The description of one dataset mostly repeats the links of its page.
            if _WHOLE_CATALOGUE.search(href + link.get("title", ""))
            or (page.script_shell and syntax != "json")
        ]
        if offered and (url := resolve(page.base, min(offered)[1])):
            yield url

    def read(self, answer: Answer) -> Listing | None:
        if not answer.has(b"ns/dcat", b"dcat:", b"downloadURL", b"accessURL", b"DataDownload"):
            return None
        is_json = bool(_JSON_START.match(answer.head))
        try:
            graph = _of_json(answer) if is_json else _of_rdf(answer)
        except (SyntaxError, ValueError, RecursionError, UnreadableError):
            return None
        items, is_catalogue = graph.items(), graph.has_type("catalog", "datacatalog")
        datasets = [each for node in graph.nodes for each in graph.linked(node, "dataset")]
        if not items and not is_catalogue:
            return None
        for dataset in datasets:
            if "distribution" not in dataset:
                url = first(dataset, "landingpage", "id", "accessurl")
                items += [Item(url, "page")] if url.startswith("http") else []
        only_describes = is_catalogue or datasets or graph.has_type("dataset")
        is_data = (
            not (only_describes or (is_json and isinstance(answer.json, list)))
            or graph.has_type("observation")
            or (not is_catalogue and any(_PAYLOAD & node.keys() for node in graph.nodes))
            or (not is_catalogue and len(graph.nodes) > MOST_NODES_PER_ITEM * len(items))
        )
        following = (first(node, "next", "nextpage") for node in graph.nodes)
        goes_on = items or datasets
        return Listing(items, next(filter(None, following), None) if goes_on else None, is_data)


def _of_json(answer: Answer) -> Graph:
    graph = Graph()
    graph.add_json(answer.json)
    return graph


def _of_rdf(answer: Answer) -> Graph:
    import pyoxigraph as ox  # slow to load, and few crawls meet RDF

    body, syntax, graph = answer.body, ox.RdfFormat.TRIG, Graph()
    if _XML_START.match(body):  # libxml2 expands entities under limits, and knows every encoding
        body, syntax = etree.tostring(parse_xml(body), encoding="utf-8"), ox.RdfFormat.RDF_XML

    def value(term: object) -> object:
        if isinstance(term, ox.Literal):
            return term.value
        return graph.node(term.value if isinstance(term, ox.NamedNode) else str(term))

    for quad in ox.parse(body, syntax, base_iri=answer.url.partition("?")[0], lenient=True):
        if isinstance(node := value(quad.subject), dict):
            node.setdefault(local_name(quad.predicate.value), []).append(value(quad.object))
    return graph
