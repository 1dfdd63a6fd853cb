"""Learn each layout from two generated pages, and read six more."""

import pytest

from tests.wrappers.helpers import learn, tuples
from tests.wrappers.layouts import LAYOUTS, Data

# Here a record without its second value is a whole line in bold, which passes for a heading.
KNOWN_LIMITS = {"lines_without_elements"}


@pytest.mark.parametrize("name", LAYOUTS)
def test_layout_is_learned_from_two_pages(name):
    make, fields, type = LAYOUTS[name]
    wrapper = learn(fields, make(Data(0)), make(Data(1)), type=type)
    for seed in range(2, 8):
        data = Data(seed)
        data.later = name not in KNOWN_LIMITS
        text, rows = make(data)
        assert sorted(tuples(wrapper, text, type)) == sorted(rows), seed


@pytest.mark.parametrize("name", ["cross_table_of_small_numbers", "rotated_table", "nested_lists"])
def test_rows_and_fields_may_be_typed_in_any_order(name):
    make, fields, _ = LAYOUTS[name]
    pages = []
    for seed in (0, 1):
        text, rows = make(Data(seed))
        pages.append((text, [row[::-1] for row in Data(seed).sample(rows, len(rows))]))
    wrapper = learn(" ".join(reversed(fields.split())), *pages)
    text, rows = make(Data(2))
    assert sorted(tuples(wrapper, text)) == sorted(row[::-1] for row in rows)


def test_a_bold_name_alone_on_a_line_is_learned_from_examples_that_have_one():
    make, fields, _ = LAYOUTS["lines_without_elements"]
    wrapper = learn(fields, make(Data(3)), make(Data(5)))
    for seed in range(6, 12):
        text, rows = make(Data(seed))
        assert sorted(tuples(wrapper, text)) == sorted(rows), seed
