"""Example folders, the train command and the wrapper's file."""

import csv
import json
from dataclasses import replace

import pytest

from tests.helpers import run
from tests.wrappers.helpers import example, learn, tuples
from tests.wrappers.layouts import Data, page, plain_table, table, th, tr
from warehouse_crawler.core.errors import UsageError, WarehouseError
from warehouse_crawler.wrappers import load_wrappers
from warehouse_crawler.wrappers.training import read_examples, train

FIELDS = ("town", "homes", "jobs")


def write_examples(folder, delimiter=",", encoding="utf-8"):
    folder.mkdir(exist_ok=True)
    for seed in (0, 1):
        text, rows = plain_table(Data(seed))
        (folder / f"{seed}.html").write_text(text.replace("Oak", "Chêne"), "utf-8")
        with (folder / f"{seed}.csv").open("w", encoding=encoding, newline="") as stream:
            rows = [[text.replace("Oak", "Chêne") for text in row] for row in rows]
            csv.writer(stream, delimiter=delimiter).writerows([FIELDS, *rows])
    return folder


@pytest.fixture(scope="module")
def wrapper():
    return learn("town homes jobs", plain_table(Data(0)), plain_table(Data(1)))


@pytest.mark.parametrize("encoding", ["utf-8-sig", "cp1252", "utf-16"])
def test_csvs_saved_by_excel(tmp_path, encoding):
    clean = read_examples(write_examples(tmp_path / "clean"))
    saved = read_examples(write_examples(tmp_path / "saved", ";", encoding))
    assert [(each.fields, each.rows) for each in saved] == [(e.fields, e.rows) for e in clean]


def test_command_saves_and_reports(tmp_path):
    output = tmp_path / "models" / "towns.json"
    roles = ("--measure", "homes, jobs", "--area", "town")
    done = run("warehouse", "train", write_examples(tmp_path / "examples"), "-o", output, *roles)
    count = len(plain_table(Data(0))[1])
    assert f"0.html: reproduces {count} of {count} tuples" in done.err
    (wrapper,) = load_wrappers(output.parent)
    assert (wrapper.name, wrapper.fields) == ("towns", FIELDS)
    assert (wrapper.roles.measures, wrapper.roles.area) == (("homes", "jobs"), ("town",))


def test_a_value_that_is_not_on_the_page_names_its_row_and_the_nearest_text(tmp_path):
    folder = write_examples(tmp_path)
    (folder / "1.csv").write_text("town,homes,jobs\n\nTotl,,\n")
    with pytest.raises(WarehouseError, match=r"1\.csv, row 3: the town 'Totl'.*'Total'"):
        train("towns", read_examples(folder))


@pytest.mark.parametrize(
    "name, text, message",
    [
        ("2.html", "<p>x", "Type them in 2.csv"),
        ("2.csv", "town\nx", "needs one document"),
        ("1.csv", "", "empty"),
        ("1.csv", "town,town\na,b", "two columns"),
        ("1.csv", "town,homes\nTotal,", "same first row"),
        ("1.csv", "town,homes,jobs\na,1,2\nb,1,2\nc,1,200,3", "row 4.*no name"),
    ],
)
def test_bad_folders_are_explained(tmp_path, name, text, message):
    (write_examples(tmp_path) / name).write_text(text)
    with pytest.raises(WarehouseError, match=message):
        train("towns", read_examples(tmp_path))


def test_values_that_a_keyboard_or_excel_changed_are_found_and_reported():
    text = page(table(th("Town", "Change"), tr("Chêne", "−4.0"), tr("Elm’s", "1,200")))
    typed = example(text, "town change", [("Che\u0302ne", "-4"), ("Elm's", "1200")])
    wrapper, report = train("towns", [typed])
    assert tuples(wrapper, text) == [("Chêne", "−4.0"), ("Elm’s", "1,200")]
    assert any("was taken to mean" in doubt for doubt in report.doubts)


def test_a_field_without_any_value_is_reported():
    pages = [plain_table(Data(seed)) for seed in (0, 1)]
    examples = [example(text, "town note", [(row[0], "") for row in rows]) for text, rows in pages]
    wrapper, report = train("towns", examples)
    assert report.is_exact
    assert "No example has a value of note" in report.doubts[0]
    assert tuples(wrapper, pages[0][0]) == list(examples[0].rows)


def test_a_wrapper_survives_its_file_and_training_is_repeatable(wrapper, tmp_path):
    wrapper.save(tmp_path / "a.json")
    (loaded,) = load_wrappers(tmp_path / "a.json")
    again = learn("town homes jobs", plain_table(Data(0)), plain_table(Data(1)))
    assert loaded == wrapper
    assert loaded.version == again.version != replace(wrapper, url_pattern="x").version


@pytest.mark.parametrize(
    "change, message",
    [
        ({"format_version": 3}, "Upgrade"),
        ({"format": "other"}, "not a warehouse-wrapper"),
        ({"models": []}, "damaged"),
        ({"chains": [{"seed": "0"}]}, "damaged"),
        ({"medium": "pdf"}, "damaged"),
        ({"name": "Tuples"}, "built-in view"),
        ({"name": 'a"; drop'}, "SQL view"),
        ({"url_pattern": "("}, "regular expression"),
    ],
)
def test_bad_files_are_refused(wrapper, tmp_path, change, message):
    (tmp_path / "a.json").write_text(json.dumps(wrapper.to_json() | change))
    with pytest.raises(WarehouseError, match=f"a.json: .*{message}"):
        load_wrappers(tmp_path)


def test_the_file_has_the_keys_of_format_1(wrapper):
    data = wrapper.to_json()
    assert "cut" in data["models"][0] and "delimiters" not in data["models"][0]
    assert data["chains"][0]["steps"][0].keys() == {"field", "pair", "habits", "after", "many"}


def test_a_cut_file_and_a_repeated_name_are_refused(wrapper, tmp_path):
    for name in ("a.json", "b.json"):
        wrapper.save(tmp_path / name)
    with pytest.raises(UsageError, match="both hold"):
        load_wrappers(tmp_path)
    (tmp_path / "b.json").write_text('{"format": ')
    with pytest.raises(WarehouseError, match="damaged"):
        load_wrappers(tmp_path)
