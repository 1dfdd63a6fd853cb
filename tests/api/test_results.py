"""Records and sequences of them, apart from any warehouse."""

import copy
import json
from importlib.util import find_spec
from itertools import count

import lxml.html
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import warehouse_crawler as wc

SOURCE = {"url": "https://example.org/a.csv", "sha256": "0" * 64, "cell": "B2"}


def numbered(numbers):
    return wc.Results(wc.Record, ({"n": n} for n in numbers))


def test_a_record_is_its_plain_form_with_typed_attributes():
    plain = {"verdict": "supported", "evidence": [{"source": SOURCE, "later": {"key": 1}}]}
    verdict = wc.Verdict(copy.deepcopy(plain))
    (figure,) = verdict.evidence
    assert (type(figure), type(figure.source)) == (wc.Figure, wc.Source)
    assert (figure.source.cell, figure.source.page, figure.later.key) == ("B2", None, 1)
    assert json.loads(json.dumps(verdict)) == copy.deepcopy(verdict) == plain
    verdict.to_dict()["evidence"].clear()
    assert verdict == plain
    with pytest.raises(AttributeError, match="It has verdict, evidence"):
        _ = verdict.verdit
    with pytest.raises(AttributeError, match="read-only"):
        verdict.verdict = "contradicted"


@settings(derandomize=True, max_examples=200, deadline=None)
@given(st.integers(0, 8), st.slices(10))
def test_results_slice_and_repeat_as_a_list_does(size, cut):
    results, same = numbered(range(size)), [{"n": n} for n in range(size)]
    assert results[cut] == same[cut]
    assert list(results) == list(results) == same
    assert (len(results), bool(results)) == (size, size > 0)


def test_endless_results_are_read_only_as_far_as_they_are_used():
    results = numbered(count())
    assert (results[30].n, results[2:4].to_dicts()) == (30, [{"n": 2}, {"n": 3}])
    assert "The first 20 records" in results._repr_html_()


def test_a_part_of_the_results_never_passes_for_the_whole():
    def failing():
        yield from range(3)
        raise wc.WarehouseError("a segment is damaged")

    results = numbered(failing())
    for _ in range(2):
        with pytest.raises(wc.WarehouseError, match="damaged"):
            len(results)
    streamed = numbered(range(3))
    assert [each.n for each in streamed.stream()] == [0, 1, 2]
    with pytest.raises(wc.UsageError, match="streamed"):
        list(streamed)


def test_crawled_text_stays_text_in_a_notebook():
    text = '<img src=x onerror="alert(1)"></td>&amp;'
    record = wc.Record({text: [text], "source": SOURCE | {"url": text}})
    for shown in (record, wc.Results(wc.Record, [record])):
        cells = lxml.html.fromstring(shown._repr_html_()).xpath("//th|//td")
        assert sorted(cell.text for cell in cells) == [text, text, f"{text} B2", "source"]
        assert not any(len(cell) for cell in cells)


def test_a_table_has_every_key_of_every_record():
    records = [{"fields": {"a": "1"}, "mixed": 1}, {"fields": {"b": None}, "mixed": "x", "n": 2}]
    table = wc.Results(wc.Tuple, records).to_arrow()
    assert table.to_pylist(maps_as_pydicts="strict") == [
        {"fields": {"a": "1"}, "mixed": "1", "n": None},
        {"fields": {"b": None}, "mixed": '"x"', "n": 2},
    ]
    assert "value" in wc.Results(wc.Figure, []).to_arrow().column_names


@pytest.mark.parametrize("library", ["pandas", "polars"])
def test_a_data_frame_is_given_or_else_what_to_install(library):
    convert = getattr(numbered([1, 2]), f"to_{library}")
    if find_spec(library):
        assert list(convert()["n"]) == [1, 2]
    else:
        with pytest.raises(ModuleNotFoundError, match=f"pip install {library}"):
            convert()
