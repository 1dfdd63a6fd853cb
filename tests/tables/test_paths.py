"""The labels that lead to each figure are whole, and are its own."""

import random

import pytest

from tests.tables.helpers import figures, workbook

HEAD = ["Item", "Imports", "Exports"]


def paths(*rows):
    """Return the row paths of a table with two columns of figures; None is an empty row."""
    width = max(len(row) for row in rows if row)
    head = [*["Group"] * (width - len(HEAD)), *HEAD]
    found = figures(workbook([["!" + each for each in head], *(row or [] for row in rows)]))
    return ["/".join(f["labels"][:-1]) for f in found.values() if f["labels"][-1] == "Imports"]


def columns(*header):
    width = len(header[-1]) - 1
    body = [
        [name, *((n * 37 + i * i * 101) % 900 for i in range(width))]
        for n, name in enumerate("WXYZ", 3)
    ]
    found = figures(workbook([*header, *([f"Area {name}", *rest] for name, *rest in body)]))
    return ["/".join(f["labels"][1:]) for f in found.values() if f["labels"][0] == "Area W"]


def test_a_row_that_lacks_one_space_is_no_parent():
    rows = [" Oats", 50, 61], [" Rye", 72, 83], ["Rice", 94, 95], [" Corn", 36, 47]
    assert paths(*rows) == ["Oats", "Rye", "Rice", "Corn"]


def test_an_indented_total_is_not_the_child_of_the_last_item():
    assert paths(["Oats", 50, 61], ["Rye", 72, 83], [">>Total", 122, 144])[-1] == "Total"


def test_a_grand_total_is_not_in_the_last_section():
    north = ["!North"], ["Oats", 50, 61], ["Rye", 72, 83]
    south = ["!South"], ["Oats", 31, 42], ["Rye", 53, 64]
    assert paths(*north, *south, ["Total", 206, 250])[-2:] == ["South/Rye", "Total"]
    assert paths(*north, *south, ["Total", 84, 106])[-1] == "South/Total"


def test_a_grand_total_is_not_in_the_last_group():
    north = ["North", "Oats", 50, 61], [None, "Rye", 72, 83]
    south = ["South", "Oats", 31, 42], [None, "Rye", 53, 64]
    assert paths(*north, *south, [None, "Total", 206, 250])[-2:] == ["South/Rye", "Total"]


def test_a_section_ends_with_its_total_if_the_others_do():
    north = ["!North"], ["Oats", 50, 61], ["Rye", 72, 83], ["Subtotal", 122, 144]
    south = ["!South"], ["Oats", 31, 42], ["Rye", 53, 64], ["Subtotal", 84, 106]
    assert paths(*north, *south, ["Not stated", 7, 9])[-2:] == ["South/Subtotal", "Not stated"]


def test_a_section_ends_at_an_empty_row_if_the_others_have_none():
    sex = ["Sex"], ["Men", 50, 61], ["Women", 72, 83]
    age = ["Age"], ["Young", 31, 42], ["Old", 53, 64]
    assert paths(*sex, None, *age, None, ["Firms", 7, 9])[-2:] == ["Age/Old", "Firms"]


def test_a_section_holds_the_rows_after_its_indented_total():
    rows = ["!Crops"], [">>Total", 122, 144], ["Oats", 50, 61], ["Rye", 72, 83]
    assert paths(["Farms", 7, 9], *rows)[-1] == "Crops/Rye"


def test_a_parent_may_follow_the_rows_that_it_sums():
    north = [">Ayr", 50, 61], [">Oban", 72, 83], ["North", 122, 144]
    south = [">Bath", 31, 42], [">Ely", 53, 64], ["South", 84, 106]
    assert paths(*north, *south) == [
        *("North/Ayr", "North/Oban", "North"),
        *("South/Bath", "South/Ely", "South"),
    ]


def test_a_child_takes_the_name_of_its_parent_and_not_its_case():
    rows = [
        [name, sex, 50 + at, 90 + at]
        for at, name in enumerate(["Staff", "  Nurses", "  Porters"])
        for sex in ("Men", "Women")
    ]
    assert paths(*rows)[2] == "Staff/Nurses/Men"


def test_numbers_before_labels_nest_them():
    names = "1. Energy", "1.1 Coal", "1.2 Gas", "2. Farming", "2.1 Crops", "10. Other"
    found = paths(*([name, 90 - at, 80 - at] for at, name in enumerate(names)))
    assert found[-2:] == ["2. Farming/2.1 Crops", "10. Other"]


def test_recurring_rows_nest_inside_a_section():
    names = "Ayr", "Men", "Women", "Oban", "Men", "Women"
    rows = ([name, 90 - at, 80 - at] for at, name in enumerate(names))
    assert paths(["!North"], *rows)[-1] == "North/Oban/Women"


@pytest.mark.parametrize(
    "lines",
    [
        (["Repair of boats and"], ["other craft", 31, 42]),
        (["Repair of boats and"], [">other craft", 31, 42]),
        (["Repair of boats", 31, 42], ["and other craft"]),
    ],
)
def test_a_label_wrapped_over_two_rows_is_one(lines):
    others = [[name, 50, 61] for name in ("Mining", "Farming", "Fishing")]
    found = paths(*others, *lines, ["Trade", 53, 64], ["Banks", 75, 86])
    assert found[3:5] == ["Repair of boats and other craft", "Trade"]


def test_a_translation_under_each_row_is_no_section():
    names = ("Owies", "Oats"), ("Żyto", "Rye"), ("Ryż", "Rice"), ("Proso", "Millet")
    rows = (row for at, (a, b) in enumerate(names) for row in ([a, 50 + at, 61 + at], [b]))
    assert paths(*rows)[:3] == ["Owies/Oats", "Żyto/Rye", "Ryż/Rice"]


@pytest.mark.parametrize("seed", range(12))
def test_a_group_is_named_anywhere_among_its_recurring_members(seed):
    draw = random.Random(seed)
    members = ["Oats", "Rye", "Rice", "Corn", "Millet"][: draw.randint(3, 5)]
    groups, place = ["North", "South", "East", "West"][: draw.randint(2, 4)], draw.choice(members)
    rows = [
        [group if member == place else None, member, draw.randint(30, 900), draw.randint(30, 900)]
        for group in groups
        for member in members
    ]
    assert paths(*rows) == [f"{group}/{member}" for group in groups for member in members]


def test_a_group_name_typed_down_several_rows_is_one():
    names = "Farms that", "rent land", None, "Farms that", "own land", None
    members = ["Oats", "Rye", "Rice"] * 2
    rows = ([name, member, 50, 61] for name, member in zip(names, members, strict=True))
    assert paths(*rows)[2:4] == ["Farms that rent land/Rice", "Farms that own land/Oats"]


def test_groups_whose_extent_nothing_shows_are_doubted():
    names = None, None, "North", None, None, None, "South", None
    towns = "Ayr", "Oban", "Wick", "Perth", "Bath", "Ely", "Rye", "Deal"
    rows = ([name, town, 50, 61] for name, town in zip(names, towns, strict=True))
    found = figures(workbook([["Region", "Town", "Imports", "Exports"], *rows]))
    assert "labels: nothing shows which rows the names from A4 down" in found["C6"]["doubt"]


def test_a_column_after_the_last_group_does_not_take_its_heading():
    found = columns(
        [None, "Urban", None, "Rural", None, None],
        ["Area", "Men", "Women", "Men", "Women", "Firms"],
    )
    assert found == ["Urban/Men", "Urban/Women", "Rural/Men", "Rural/Women", "Firms"]


def test_headings_typed_over_the_middle_of_their_groups():
    found = columns(
        [None, None, "Crops", None, None, "Herds", None],
        ["Area", "Oats", "Rye", "Rice", "Cows", "Pigs", "Goats"],
    )
    assert found[2:4] == ["Crops/Rice", "Herds/Cows"]


def test_a_heading_in_japanese_is_joined_without_a_space():
    found = columns(["地域", "建設事", "その他"], [None, "業充当", "特定財源"])
    assert found == ["建設事業充当", "その他特定財源"]


def test_a_class_with_a_cell_for_each_part_is_one_label():
    rows = ([f"{low}", "–", f"{low + 4} years", 500 + low, 700 - low] for low in range(15, 40, 5))
    assert paths(*rows)[0] == "15-19 years"


def test_sums_alone_nest_rows_that_look_alike():
    north = ["North", 122, 144], ["Ayr", 50, 61], ["Oban", 72, 83]
    south = ["South", 84, 106], ["Bath", 31, 42], ["Ely", 53, 64]
    assert paths(*north, *south)[2:5] == ["North/Oban", "South", "South/Bath"]


def test_a_row_highlighted_in_a_sorted_list_is_no_parent():
    names = "!EU", "Austria", "Belgium", "!France", "Germany", "Italy", "Malta"
    rates = 5.1, 4.2, 6.3, 5.5, 3.4, 7.7, 6.1
    found = paths(*([name, rate, rate + 1] for name, rate in zip(names, rates, strict=True)))
    assert found[4] == "Germany"


def test_parts_that_are_not_indented_end_before_they_exceed_their_whole():
    rows = ["Industry", 90, 91], ["of which:"], ["Mining", 20, 25], ["Trade", 145, 141]
    assert paths(["Farming", 33, 47], *rows)[2:] == ["Industry/Mining", "Trade"]


def test_rows_without_figures_in_a_sorted_list_are_no_sections():
    names = "Andorra", "Austria", "Belgium", "Bosnia", "Croatia", "Cyprus", "Denmark"
    rows = ([name] if at in (0, 3) else [name, 50 + at, 9 * at] for at, name in enumerate(names))
    assert paths(*rows)[2] == "Croatia"


def test_plain_sections_may_follow_a_total():
    sex = ["Sex"], ["Men", 50, 61], ["Women", 72, 83]
    age = ["Age"], ["Young", 31, 42], ["Old", 91, 102]
    assert paths(["Total", 122, 144], *sex, *age)[1::2] == ["Sex/Men", "Age/Young"]


def test_recurring_rows_nest_at_two_levels():
    inner = "Men", "Young", "Old", "Women", "Young", "Old"
    names = [name for region in ("North", "South") for name in (region, *inner)]
    found = paths(*([name, 900 - at * at, 80 + at * at] for at, name in enumerate(names)))
    assert found[-1] == "South/Women/Old"


def test_a_year_keeps_its_quarters_when_the_next_has_fewer():
    found = columns(
        [None, 2022, None, None, None, 2023, None], ["Area", "Q1", "Q2", "Q3", "Q4", "Q1", "Q2"]
    )
    assert found[3:5] == ["2022/Q4", "2023/Q1"]


def test_the_top_line_of_a_wrapped_heading_stays_over_its_column():
    found = columns(
        [None, None, "Average", None, None, "Median", None],
        [None, None, "Weekly", None, "Hours", "Hourly", None],
        ["Area", "Jobs", "Pay", "Firms", "Worked", "Pay", "Sites"],
    )
    assert found[:4] == ["Jobs", "Average Weekly Pay", "Firms", "Hours Worked"]


def test_the_second_line_of_a_label_opens_no_section_after_a_gap():
    rows = ["Oats", 50, 61], ["Mean of the same", 72, 83], ["month in other years"], None
    found = paths(*rows, [">!Regions"], [">North", 31, 42], [">South", 53, 64])
    assert found[1:3] == ["Mean of the same month in other years", "Regions/North"]


def test_the_last_of_a_list_is_not_the_parent_of_parts_of_the_whole_list():
    regions = ["Country", 300, 600], ["Coast", 120, 250], ["Inland", 180, 350]
    towns = [">Avel", 90, 170], [">Crag", 110, 230], [">Dune", 100, 200]
    assert paths(*regions, *towns)[-3:] == ["Avel", "Crag", "Dune"]


def test_a_slip_of_one_space_in_wide_indentation_makes_no_child():
    taxes = ["    Taxes", 50, 61], ["          Land", 20, 30], ["          Sales", 30, 31]
    fees = ["     Fees", 40, 9], ["          Ports", 25, 4], ["          Roads", 15, 5]
    other = ["Grants", 70, 80], ["     Federal", 33, 41], ["     Local", 37, 39]
    assert paths(["Income", 90, 70], *taxes, *fees, *other)[4] == "Income/Fees"


def test_a_head_centred_with_spaces_has_no_parent():
    funds = ["Funds", 50, 61], ["    Pensions", 20, 30], ["    Other", 30, 31], None
    rest = ["Wages", 500, 410], ["Goods", 400, 390]
    assert paths(*funds, ["            Spending", 900, 800], *rest)[3] == "Spending"


def test_a_heading_typed_line_by_line_is_one_label():
    found = columns(
        [None, None, "Housing", "Improve-", None],
        ["Area", "Sales", "Stock", "ment Grants", "Lettings"],
    )
    assert found == ["Sales", "Housing Stock", "Improvement Grants", "Lettings"]
