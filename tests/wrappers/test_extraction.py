"""What a crawl sees: places, changed markup, foreign pages and warnings."""

import io
import json
import re
import subprocess
import sys

import openpyxl
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tests.wrappers.helpers import document, learn, results, tuples
from tests.wrappers.layouts import LAYOUTS, Data, page, plain_table, table, th, tr
from warehouse_crawler.core.markup import parse_html, parse_xml
from warehouse_crawler.wrappers import WrapperSet

FIELDS = "town homes jobs"


@pytest.fixture(scope="module")
def wrapper():
    return learn(FIELDS, plain_table(Data(0)), plain_table(Data(1)))


def first_row(name):
    make, fields, type = LAYOUTS[name]
    text, _ = make(Data(2))
    wrapper = learn(fields, make(Data(0)), make(Data(1)), type=type)
    return text, results(wrapper, text, type)[0][0]


@pytest.mark.parametrize(
    "pattern, replacement",
    [
        (r"<table>(.*)</table>", r"<div class=box><table><tbody>\1</tbody></table></div>"),
        (r"<td>([^<]*)</td>", r"<td><div><a href=/x>\1</a></div></td>"),
        (r"<tr><(t[dh])>", r"<tr><\1>Ref.</\1><\1>"),
        (r"<table>", "<p>Closed on 12 May</p><table><tr><th colspan=3>Revised</th></tr>"),
        (r"(\d)</td>", r"\1<sup><a href=#n>[1]</a></sup></td>"),
        (r"<td>", "<td><span style='display: none'>0007</span>"),
        (r"(class|id)=", r"\1=x-"),
    ],
    ids=["wrapper", "links", "column", "banner", "footnotes", "sort keys", "classes"],
)
def test_changed_markup_gives_the_same_tuples(wrapper, pattern, replacement):
    text, rows = plain_table(Data(2))
    assert tuples(wrapper, re.sub(pattern, replacement, text)) == rows


def test_another_template_gives_nothing_and_no_warning(wrapper):
    other = page(table(th("Ship", "Tons", "Crew"), tr("Gull", "1,200", "14"), tr("Tern", "9", "3")))
    assert results(wrapper, other) == ([], [])
    assert results(wrapper, "") == ([], [])


def test_a_page_that_fits_and_gives_nothing_is_reported(wrapper):
    rows, (problem,) = results(wrapper, page(table(th("Town", "Homes", "Jobs"))))
    assert not rows
    assert (problem.kind, problem.extractor) == ("template", "sample")


def test_a_lost_column_is_reported_and_lowers_confidence(wrapper):
    text, _ = plain_table(Data(2))
    good, problems = results(wrapper, text)
    assert not problems
    bad, (problem,) = results(wrapper, re.sub(r"<t[dh]>[^<]*</t[dh]></tr>", "</tr>", text))
    assert problem.kind == "template"
    assert [row["values"] for row in bad] == [[*row["values"][:2], None] for row in good]
    assert max(row["confidence"] for row in bad) < min(r["confidence"] for r in good)


def test_a_reworded_header_is_never_read_in_silence(wrapper):
    _, problems = results(wrapper, plain_table(Data(2))[0].replace("Jobs", "Deaths"))
    assert [problem.kind for problem in problems] == ["template"]


def test_url_pattern_limits_and_expects():
    wrapper = learn(FIELDS, plain_table(Data(0)), plain_table(Data(1)), url_pattern="/towns/")
    text, rows = plain_table(Data(2))
    assert results(wrapper, text, url="https://a.example/news/1") == ([], [])
    for url in ("https://a.example/towns/1", "file:///saved.html"):
        assert len(results(wrapper, text, url=url)[0]) == len(rows)
    _, (problem,) = results(wrapper, "<p>Moved</p>", url="https://a.example/towns/2")
    assert problem.kind == "template"


def test_a_wrapper_reads_its_own_medium(wrapper):
    together = WrapperSet([wrapper])
    assert together.applies_to("html")
    assert not any(map(together.applies_to, ("csv", "json", "pdf")))
    assert not list(together.extract(document("a,b"), "csv"))


def test_a_page_that_cannot_be_parsed_is_reported(wrapper):
    assert [problem.kind for problem in results(wrapper, "<div>" * 3000)[1]] == ["unreadable"]


def test_xml_places_resolve_without_namespace_prefixes():
    text, row = first_row("xml_attributes")
    root = parse_xml(text.encode())
    for value, place in zip(row["values"], row["places"], strict=True):
        assert value is None or root.xpath(place["xpath"]) == [value]


def test_json_places_are_pointers():
    text, row = first_row("json_records")
    member = json.loads(text)
    for step in row["places"][1]["pointer"].split("/")[1:]:
        member = member[int(step) if isinstance(member, list) else step]
    assert member == row["values"][1]


def test_each_sheet_of_a_workbook_gives_its_own_relation():
    def workbook(*seeds):
        book, rows, stream = openpyxl.Workbook(), [], io.BytesIO()
        book.active.append(["Read me first"])
        for seed in seeds:
            sheet, data = book.create_sheet(f"Area {seed}"), Data(seed)
            rows = [(town, str(data.randint(1, 999))) for town in data.towns()]
            for line in [("Town", "Shops", "Homes"), *((t, 1000, int(n)) for t, n in rows)]:
                sheet.append(line)
        book.save(stream)
        return stream.getvalue(), rows

    wrapper = learn("town homes", workbook(0), workbook(1), type="xlsx")
    body, rows = workbook(2, 3)
    found = WrapperSet([wrapper]).extract(document(body), "xlsx")
    assert [each.relation.sheet for each in found] == ["Area 2", "Area 3"]
    last = results(wrapper, body, "xlsx")[0][-1]
    assert tuple(last["values"]) == rows[-1]
    assert last["places"][1]["cell"] == f"C{len(rows) + 1}"


SOUP = "<table>|</table>|<tr>|<td>|<th>|</td>|<td colspan=2>|<td rowspan=99999>|<td colspan=x>|<br>|<b>|</b>|<div>|</div>|<pre>|<o:p>|\n| |Oakby|1,200|7"  # noqa: E501


@settings(derandomize=True, deadline=None, max_examples=150)
@given(st.lists(st.sampled_from(SOUP.split("|")), max_size=30), st.integers(0, 600))
def test_every_value_of_any_markup_is_at_its_place(wrapper, soup, offset):
    text = plain_table(Data(2))[0]
    text = text[:offset] + "".join(soup) + text[offset:]
    root = parse_html(text.encode())
    rows = results(wrapper, text)[0]
    assert rows or soup
    for row in rows:
        assert 0 < row["confidence"] < 1
        for value, place in zip(row["values"], row["places"], strict=True):
            if value is not None:
                (element,) = root.xpath(place["xpath"])
                assert "".join(value.split()) in "".join("".join(element.itertext()).split())


def test_extraction_does_not_load_scikit_learn():
    code = "import sys, warehouse_crawler.wrappers; sys.exit('sklearn' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", code]).returncode == 0


def test_a_title_in_the_header_is_not_taken_for_a_fixed_label():
    def titled(seed, title):
        text, rows = plain_table(Data(seed))
        return text.replace("Town", title), rows

    title = "Condensed statement of the homes and jobs in each town"
    wrapper = learn(FIELDS, titled(0, title), titled(1, title))
    text, rows = titled(2, "Details by place")
    assert [bool(model.label) for model in wrapper.models] == [False, True, True]
    assert tuples(wrapper, text) == rows
