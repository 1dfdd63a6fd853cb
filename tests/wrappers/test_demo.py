"""The committed wrappers, on the whole demo site."""

from collections import defaultdict
from pathlib import Path

import pytest

from fixtures.demo.build import URL, build, truth
from warehouse_crawler.core.documents import Document
from warehouse_crawler.core.markup import parse_html
from warehouse_crawler.core.relations import Problem
from warehouse_crawler.core.text import squeeze
from warehouse_crawler.wrappers import WrapperSet, load_wrappers
from warehouse_crawler.wrappers.training import read_examples, train

ROOT = Path(__file__).parents[2]


@pytest.fixture(scope="module")
def pages(tmp_path_factory):
    site = build(tmp_path_factory.mktemp("demo") / "site")
    return {
        path.relative_to(site).as_posix().removesuffix("index.html"): path.read_bytes()
        for path in sorted(site.rglob("*.html"))
        if "drafts" not in path.parts
    }


def committed():
    return load_wrappers(ROOT / "models")


def trained_anew():
    folders = sorted((ROOT / "fixtures/demo/examples").iterdir())
    return [train(folder.name, read_examples(folder))[0] for folder in folders]


@pytest.mark.parametrize("wrappers", [committed, trained_anew])
def test_wrappers_give_the_true_tuples_and_no_alarm(pages, wrappers):
    together, found = WrapperSet(wrappers()), defaultdict(dict)
    for path, body in pages.items():
        for each in together.extract(Document(body, URL + path), "html"):
            assert not isinstance(each, Problem), (path, each)
            rows = [row for batch in each.batches for row in batch.to_pylist()]
            found[each.relation.name][path] = [
                dict(zip(each.relation.fields, row["values"], strict=True)) for row in rows
            ]
            root = parse_html(body)
            for value, place in zip(rows[-1]["values"], rows[-1]["places"], strict=True):
                if value is not None:
                    (element,) = root.xpath(place["xpath"])
                    assert value in squeeze("".join(element.itertext()))
    wanted = truth()
    assert found.keys() == wanted.keys()
    for name, by_page in wanted.items():
        assert found[name].keys() == by_page.keys()
        for path, rows in by_page.items():
            assert sorted(found[name][path], key=str) == sorted(rows, key=str), (name, path)
