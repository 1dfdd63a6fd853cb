"""One suite for every extractor, and what happens to one that breaks the contract."""

from contextlib import closing
from dataclasses import dataclass, replace

import pytest

from tests.extraction.samples import SAILINGS, notices
from tests.helpers import ROOT
from warehouse_crawler.core.markup import parse_html
from warehouse_crawler.core.processes import Limits
from warehouse_crawler.extraction.running import CutShortError, run
from warehouse_crawler.extraction.toolkit import Toolkit, wrappers_in
from warehouse_crawler.extraction.worker import Worker
from warehouse_crawler.extractors import Document, Extracted, Measure, Problem, Relation, Row
from warehouse_crawler.extractors.selectors import SelectorExtractor

WRAPPED = ROOT / "tests" / "cases" / "wrapper"
PAGE = Document(SAILINGS, "https://ferries.example/", "index.html", type="html")
SAMPLES = {
    "tables": PAGE,
    "wrappers": Document(next(WRAPPED.glob("input/*")).read_bytes(), type="html"),
    "sailings": PAGE,
    "notices": Document(notices(), name="harbour.pdf", type="pdf"),
}


def read(results):
    """List each problem, and each relation with its rows."""
    listed = []
    for _, found in results:
        try:
            if isinstance(found, Extracted):
                found = found.relation, [row for each in found.batches for row in each.to_pylist()]
            listed.append(found)
        except CutShortError as cut:
            listed.append(cut.problem)
    return listed


@pytest.mark.parametrize("name", SAMPLES)
class TestEveryExtractor:
    @pytest.fixture
    def plugin(self, name):
        return Toolkit(wrappers_in(WRAPPED / "wrapper.json"), name).plugins[0]

    def test_gives_tuples_that_keep_the_contract(self, plugin, name):
        ((_, rows),) = read(run(plugin.extractors[0], SAMPLES[name]))
        assert len(rows) > 1

    def test_gives_the_same_again_from_a_file_and_in_a_worker(self, plugin, name, tmp_path):
        (extractor,), document = plugin.extractors, SAMPLES[name]
        (tmp_path / "document").write_bytes(document.read())
        first = read(run(extractor, document))
        assert read(run(extractor, replace(document, content=tmp_path / "document"))) == first
        with closing(Worker(Limits())) as worker:
            (loaded,) = worker.load([plugin])
            assert loaded.versions_for(document.type) == {extractor.name: extractor.version}
            assert read(worker.run(loaded, [extractor.name], document)) == first

    @pytest.mark.parametrize("share", [0, 0.4])
    def test_meets_a_damaged_document_without_a_fault_of_its_own(self, plugin, name, share):
        whole = SAMPLES[name]
        found = read(
            run(plugin.extractors[0], replace(whole, content=whole.read(int(whole.size * share))))
        )
        assert not [each for each in found if "Please report it" in getattr(each, "message", "")]


@dataclass
class Gives:
    found: object
    name = "gives"
    version = "1"

    def accepts(self, document):
        return True

    def extract(self, document):
        yield self.found


GOOD, ROW = Relation("a", "records", ("x",)), Row(values=["1"], place={"page": 1})


@pytest.mark.parametrize(
    ("relation", "row", "said"),
    [
        ({"name": "Figures"}, {}, "cannot name a SQL view"),
        ({"name": 'a"b'}, {}, "cannot name a SQL view"),
        ({"kind": "table"}, {}, "a kind among"),
        ({"fields": ("x", "X")}, {}, "distinct names"),
        ({"fields": ()}, {"values": []}, "need names"),
        ({"title": 5}, {}, "wrong type"),
        ({"title": "\udce9"}, {}, "wrong type"),
        ({"measures": (Measure(1),)}, {}, "not the index of a field"),
        ({"measures": (Measure(0),)}, {}, "needs numbers"),
        ({}, {"values": ["1", "2"]}, "needs values"),
        ({}, {"values": None}, "needs values"),
        ({}, {"values": [1]}, "ArrowTypeError"),
        ({}, {"places": []}, "needs places"),
        ({}, {"place": None}, "no place"),
        ({}, {"place": {"line": 3}}, "no place"),
        ({}, {"row": 3}, "needs its columns"),
    ],
)
def test_a_wrong_shape_is_refused_with_its_reason(relation, row, said):
    found = Extracted.of(replace(GOOD, **relation), [ROW, ROW | row])
    (problem,) = read(run(Gives(found), PAGE))
    assert (problem.kind, problem.extractor) == ("unreadable", "gives")
    assert said in problem.message


@pytest.mark.parametrize("found", [{"x": 1}, Problem("odd", "")])
def test_anything_but_a_relation_or_a_known_problem_is_refused(found):
    assert "gives failed" in read(run(Gives(found), PAGE))[0].message


@pytest.mark.parametrize(
    ("select", "text", "xpath"),
    [
        (lambda li: li.css("a"), "Skerry Point", "/a"),
        (lambda li: li.css("a::text")[0], "Skerry Point", "/a"),
        (lambda li: li.css("a::attr(href)"), "/skerry", "/a/@href"),
        (lambda li: li.xpath("text()"), "from", ""),
        (lambda li: li.css("a, b"), "Skerry Point 4.50", ""),
        (lambda li: (li.css("b"), 4.5), "4.5", "/b"),
        (lambda li: li.css("i"), None, None),
        (lambda li: li.xpath("string(b)"), "4.50", None),
        (lambda li: "ferry", "ferry", None),
    ],
)
def test_a_selector_gives_its_text_and_its_place(select, text, xpath):
    class Rules(SelectorExtractor):
        name = "rules"

        def parse(self, page):
            yield {"x": select(page.css("li")[0]), "list": page.css("ul")}

    ((_, (row,)),) = read(run(Rules(), PAGE))
    place = row["places"][0]
    assert row["values"][0] == text
    assert (place and place["xpath"]) == (None if xpath is None else f"/html/body/ul/li[1]{xpath}")
    assert len(parse_html(SAILINGS).xpath(row["place"]["xpath"])) == 1


def test_rules_keep_to_their_urls_and_must_give_a_place():
    class Rules(SelectorExtractor):
        name, url_pattern = "rules", "/fares"

        def parse(self, page):
            yield {"x": page.css("a::text").get()}

    assert read(run(Rules(), PAGE)) == []
    (problem,) = read(run(Rules(), replace(PAGE, url="https://ferries.example/fares")))
    assert "leave out .get()" in problem.message
