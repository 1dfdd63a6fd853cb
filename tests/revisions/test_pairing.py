import random

import pytest

from warehouse_crawler.analysis.revisions import compare_files
from warehouse_crawler.analysis.revisions.labels import read_label

OLD = """Region,2020,2021,2022
North,10412,10733,11051
South,20871,21344,21902
East,5312,5488,5671
West,7743,7921,8104
"""
NEW = OLD.replace("21902", "21950")


@pytest.fixture
def diff(tmp_path):
    def compare(old, new, names=("a.csv", "b.csv")):
        for name, text in zip(names, (old, new), strict=True):
            (tmp_path / name).write_text(text, encoding="utf-8")
        with compare_files(*(str(tmp_path / name) for name in names), print) as compared:
            return [
                tuple(change[side] and change[side]["raw"] for side in ("old", "new"))
                for change in compared.changes()
            ]

    return compare


def revised(changes):
    return [change for change in changes if all(change)]


def transposed(text):
    rows = [line.split(",") for line in text.splitlines()]
    return "\n".join(",".join(column) for column in zip(*rows, strict=True))


@pytest.mark.parametrize(
    "new",
    [
        NEW,
        NEW.upper(),
        NEW.replace("South", "South (1)"),
        NEW.replace("South", "South²"),
        NEW.replace("South", "Southern provinces"),
        NEW.replace("South", "South [p]"),
        NEW.replace("2022", "2022 provisional"),
        transposed(NEW).replace("Region", "Year"),
        "Jobs by region,,,\n,,,\n" + NEW,
    ],
)
def test_only_the_revision_is_listed(diff, new):
    assert diff(OLD, new) == [("21902", "21950")]


@pytest.mark.parametrize("seed", range(5))
def test_rows_move_come_and_go(diff, seed):
    chance = random.Random(seed)
    rows = [[f"Town {a}{b}", *chance.sample(range(3000, 99999), 3)] for a in "ABC" for b in "klm"]
    later = [row.copy() for row in chance.sample(rows[1:], 8)]
    later[0][2] += 7
    old, new = (
        "Town,2020,2021,2022\n" + "\n".join(",".join(map(str, row)) for row in side)
        for side in (rows[:-1], later)
    )
    expected = [(str(later[0][2] - 7), str(later[0][2]))] * (later[0][0] != rows[-1][0])
    changes = diff(old, new)
    assert revised(changes) == expected
    assert len(changes) == len(expected) + 6


def test_another_scale_and_precision_is_no_revision(diff):
    old = "Jobs (thousands),,,\n,,,\n" + OLD
    new = """Jobs (millions),,,\n,,,\nRegion,2020,2021,2022
North,10.4,10.7,11.1\nSouth,20.9,21.3,22.4\nEast,5.3,5.5,5.7\nWest,7.7,7.9,8.1"""
    assert diff(old, new) == [("21902", "22.4")]


def test_a_round_value_in_a_precise_series_is_exact(diff):
    old = "Region,2020,2021,2022\nNorth,4.8,5,5.1\nSouth,3.2,3.3,3.4\n"
    assert diff(old, old.replace(",5,", ",5.3,")) == [("5", "5.3")]


def test_a_flag_in_place_of_a_value_is_a_revision(diff):
    assert diff(OLD, OLD.replace("5488", "..")) == [("5488", "..")]


def test_another_row_in_the_same_place_is_no_revision(diff):
    changes = diff(OLD, OLD.replace("East,5312,5488,5671", "Isles,5320,5470,5660"))
    assert len(changes) == 6 and not revised(changes)


def test_repeated_labels_keep_their_order(diff):
    old = OLD.replace("South", "Other").replace("West", "Other")
    assert diff(old, old.replace("8104", "8110")) == [("8104", "8110")]


def test_an_undated_column_of_a_later_year_is_no_revision(diff):
    old = "Region,2021,2022,Change\nNorth,10733,11051,318\nSouth,21344,21902,558\n"
    new = "Region,2022,2023,Change\nNorth,11051,11400,349\nSouth,21902,22500,598\n"
    assert not revised(diff(old, new))


def test_undated_files_of_two_years_hold_no_revisions(diff):
    old = "School,Pupils,Meals\nAsh,412,8810\nElm,388,7120\nOak,950,20133\n"
    new = "School,Pupils,Meals\nAsh,415,8830\nElm,388,7090\nOak,961,20410\n"
    assert not revised(diff(old, new, ("meals-2022.csv", "meals-2023.csv")))
    assert len(revised(diff(old, new))) == 5


def test_a_sibling_is_no_edition(diff):
    women = OLD.replace(",1", ",3").replace(",5", ",6").replace(",7", ",9").replace(",21", ",24")
    assert not revised(diff("Jobs of men,,,\n,,,\n" + OLD, "Jobs of women,,,\n,,,\n" + women))


def test_marks_are_dropped_and_counts_kept():
    assert read_label("2022 (p)").unmarked == read_label("2022").unmarked
    assert read_label("Euro area (19)").loose != read_label("Euro area (20)").loose


@pytest.mark.parametrize(("apart", "expected"), [(0, []), (4, [("9146", "9150")])])
def test_a_renamed_column_is_not_taken_for_its_near_twin(diff, apart, expected):
    """Two columns differ in a few rows. One is dropped, and the other renamed and revised."""
    counts = {f"Town {letter}": 1037 + 901 * at for at, letter in enumerate("ABCDEFGHIJ")}
    old = "Town,Counted,Checked\n" + "\n".join(
        f"{town},{count + (at < apart or at == 9)},{count}"
        for at, (town, count) in enumerate(counts.items())
    )
    new = "Town,Homes\n" + "\n".join(f"{town},{count}" for town, count in counts.items())
    assert revised(diff(old, new.replace("9146", "9150"))) == expected


@pytest.mark.parametrize(("was", "now"), [("Men", "Males"), ("All", "Both sexes")])
def test_a_reworded_column_of_one_period_is_known_by_its_values(diff, was, now):
    old = "Town,Men,All\nAvel,4312,8810\nIssel,3884,7120\nOrne,9507,20133\nTotal,17703,36063\n"
    assert diff(old, old.replace(was, now).replace("3884,7120", "3890,7126")) == [
        ("3884", "3890"),
        ("7120", "7126"),
    ]


def test_rows_that_are_numbered_anew_keep_their_series(diff):
    def numbered(text, first):
        head, *rows = text.splitlines()
        return "\n".join([f"No.,{head}", *(f"{first + n},{row}" for n, row in enumerate(rows))])

    assert diff(numbered(OLD, 1), numbered(NEW, 2)) == [("21902", "21950")]


def test_repeated_labels_that_change_places_are_not_revised(diff):
    rows = "Other,20871,21344,21902\n", "Other,20875,21350,21910\n"
    head = "Region,2020,2021,2022\nNorth,10412,10733,11051\n"
    assert diff(head + "".join(rows), head + "".join(rows[::-1])) == []


def test_a_heading_that_kept_last_years_date_gives_no_revision(diff):
    head = "School,Pupils in October 2021,Tests in {0},Passes in {0}\n"
    old = head.format(2022) + "Ash,412,810,633\nElm,388,712,540\nOak,950,2013,1707\n"
    new = head.format(2023) + "Ash,431,845,650\nElm,371,690,512\nOak,987,2141,1799\n"
    assert not revised(diff(old, new))
