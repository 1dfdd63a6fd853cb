"""Tables written as text, for the matching alone."""

import csv

from warehouse_crawler.analysis.dictionaries.index import Index, profile_of
from warehouse_crawler.analysis.dictionaries.locations import Location
from warehouse_crawler.analysis.dictionaries.matching import ScannedTable, matches
from warehouse_crawler.analysis.dictionaries.table import Table
from warehouse_crawler.core.relations import Measure, Relation


def table(path, text, sheet=None, pages=(), measures=("value",)):
    """*text* is CSV with ``/`` between rows; *path* is a URL, or a path on one site."""
    header, *rows = csv.reader(text.split(" / "))
    url = path if "://" in path else f"http://stats.example/{path}"
    measured = tuple(Measure(at) for at, name in enumerate(header) if name in measures)
    relation = Relation(path, "flat", tuple(header), sheet=sheet, measures=measured)
    cells = [[text or None for text in column] for column in zip(*rows, strict=True)]
    return Table(Location(url, url.rpartition("/")[2], None, sheet, pages), relation, cells)


def found(data, *others):
    """Match *data* with those of the *others* that the index proposes."""
    scans = [ScannedTable(each) for each in (data, *others)]
    proposed = Index([profile_of([each]) for each in scans]).offering(0) - {0}
    return matches(scans[0], [scans[at] for at in proposed])


def labels(data, *others):
    return {m.column.name: m.codes for m in found(data, *others) if m.kind != "doubtful"}
