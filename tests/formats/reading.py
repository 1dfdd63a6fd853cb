"""Read bytes as the product does, and look up a place with another tool."""

import io
import json
import zipfile
from dataclasses import dataclass, field

from warehouse_crawler import tables
from warehouse_crawler.core import unfold
from warehouse_crawler.core.documents import Document
from warehouse_crawler.core.markup import parse_xml
from warehouse_crawler.core.relations import Problem
from warehouse_crawler.formats.filetypes import sniff

ORIGIN = unfold.Origin("key", "https://example.org/", "0" * 64, "2024-01-01", "tables@1")


@dataclass
class Read:
    relations: list = field(default_factory=list)
    tuples: list = field(default_factory=list)
    figures: list = field(default_factory=list)
    problems: list = field(default_factory=list)
    places: list = field(default_factory=list)  # each field's text and place

    @property
    def facts(self):
        return [(*each["labels"], each["value"]) for each in self.figures]

    def of(self, *keys):
        found = [tuple(each[key] for key in keys) for each in self.figures]
        return found if len(keys) > 1 else [each[0] for each in found]

    def rows(self, relation):
        return [
            tuple(each["fields"].values()) for each in self.tuples if each["relation"] == relation
        ]


def as_bytes(content):
    if isinstance(content, dict | list):
        content = json.dumps(content)
    return content.encode() if isinstance(content, str) else content


def read(name, content, type=None):
    document, found = Document(as_bytes(content), name=name), Read()
    for each in tables.extract(document, type or sniff(document).type):
        if isinstance(each, Problem):
            found.problems.append(each)
            continue
        relation, batches = each.relation, list(each.batches)
        found.relations.append(relation)
        found.tuples += unfold.tuples(ORIGIN, relation, batches)
        found.figures += unfold.figures(ORIGIN, relation, batches)
        for row in (row for batch in batches for row in batch.to_pylist()):
            found.places += zip(row["values"], row.get("places") or (), strict=False)
    for each in found.tuples:
        assert any(each["source"][key] is not None for key in ("cell", "xpath", "pointer"))
    return found


def at_pointer(content, pointer):
    value = json.loads(as_bytes(content), parse_int=str, parse_float=str)
    for step in pointer.split("/")[1:]:
        key = step.replace("~1", "/").replace("~0", "~")
        value = value[int(key) if isinstance(value, list) else key]
    return value


def at_xpath(content, xpath):
    (found,) = parse_xml(as_bytes(content)).xpath(xpath)
    return found


def zipped(members):
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in members.items():
            archive.writestr(zipfile.ZipInfo(name), as_bytes(content), zipfile.ZIP_DEFLATED)
    return buffer.getvalue()
