"""Train and apply wrappers in memory."""

from warehouse_crawler.core.documents import Document
from warehouse_crawler.core.relations import Extracted, Problem
from warehouse_crawler.wrappers import WrapperSet
from warehouse_crawler.wrappers.training import Example, train


def document(text, url=""):
    return Document(text if isinstance(text, bytes) else text.encode(), url, "page")


def example(text, fields, rows, type="html"):
    return Example(document(text), type, tuple(fields.split()), tuple(map(tuple, rows)))


def learn(fields, *pages, type="html", url_pattern=None):
    examples = [example(text, fields, rows, type) for text, rows in pages]
    return train("sample", examples, url_pattern)[0]


def results(wrapper, text, type="html", url=""):
    """Return the rows that a wrapper gives, and its problems."""
    found = list(WrapperSet([wrapper]).extract(document(text, url), type))
    batches = [batch for each in found if isinstance(each, Extracted) for batch in each.batches]
    rows = [row for batch in batches for row in batch.to_pylist()]
    return rows, [each for each in found if isinstance(each, Problem)]


def tuples(wrapper, text, type="html"):
    return [
        tuple(value or "" for value in row["values"]) for row in results(wrapper, text, type)[0]
    ]
