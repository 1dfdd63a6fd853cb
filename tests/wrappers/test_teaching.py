"""Lessons, as the web app and the terminal drive them."""

import json

import pytest
from typer.testing import CliRunner

from tests.wrappers.helpers import document, tuples
from tests.wrappers.layouts import REGIONS, TOWNS, Data, nested_lists, page, plain_table, table, tr
from warehouse_crawler.cli.app import build
from warehouse_crawler.core.errors import UsageError, WarehouseError
from warehouse_crawler.wrappers import load_wrappers
from warehouse_crawler.wrappers.teaching import Lesson, Pick

PAGES = [plain_table(Data(seed)) for seed in range(3)]
DOCUMENTS = [(document(text), "html") for text, _ in PAGES]
FIELDS = ("town", "homes", "jobs")


def texts(lesson, number):
    guesses = lesson.hypothesis(number)
    return [tuple(pick.text if pick else "" for pick in each.values.values()) for each in guesses]


def started(documents=DOCUMENTS):
    lesson = Lesson("towns", FIELDS, documents)
    lesson.add(0, {name: Pick(f"//tr[2]/td[{at}]") for at, name in enumerate(FIELDS, 1)})
    return lesson


def taught(documents=DOCUMENTS):
    lesson = started(documents)
    lesson.reject_tuple(0, lesson.hypothesis(0)[-1].values)
    lesson.accept(0)
    return lesson


def test_one_tuple_and_one_rejection_teach_a_table():
    assert texts(started(), 0)[-1][0] == "Total"
    lesson = taught()
    assert [texts(lesson, number) for number in range(3)] == [rows for _, rows in PAGES]
    assert tuples(lesson.wrapper(), PAGES[2][0]) == PAGES[2][1]
    assert lesson.hypothesis(0)[1].taught == FIELDS


def test_fields_taught_one_at_a_time_from_parts_of_texts():
    text, rows = nested_lists(Data(0))
    lesson = Lesson("towns", ("region", "town", "homes"), [(document(text), "html")])
    item = "//div/ul/li[1]/ul/li[1]"
    town = Pick(item, text=rows[0][1])
    lesson.add(0, {"town": town})
    lesson.add(0, {"town": town, "homes": Pick(item, text=rows[0][2])})
    lesson.add(0, {"town": town, "region": Pick("//div/ul/li[1]", 0, len(rows[0][0]))})
    assert texts(lesson, 0) == rows
    homes = lesson.hypothesis(0)[0].values["homes"]
    assert (homes.xpath[:10], homes.start) == ("/html/body", len(rows[0][1]) + 2)


def test_undo_returns_to_each_earlier_hypothesis():
    lesson = taught()
    assert (lesson.undo(), lesson.undo()) == (0, 0)
    assert lesson.hypothesis(0) == started().hypothesis(0)
    assert (lesson.undo(), lesson.undo(), lesson.hypothesis(0)) == (0, None, [])


def test_resume_with_the_documents_in_another_order():
    saved = json.loads(json.dumps(taught().to_json()))
    lesson = Lesson.from_json(saved, DOCUMENTS[::-1])
    assert lesson.is_accepted(2)
    assert lesson.wrapper() == taught().wrapper()
    with pytest.raises(WarehouseError, match="changed or is missing"):
        Lesson.from_json(saved, DOCUMENTS[1:])
    with pytest.raises(WarehouseError, match="damaged"):
        Lesson.from_json(saved | {"actions": [{"page": 0}]}, DOCUMENTS)


def test_the_most_doubtful_page_comes_next():
    odd = PAGES[2][0].replace("Jobs", "Posts")
    lesson = taught([*DOCUMENTS, (document(odd), "html"), DOCUMENTS[1]])
    assert lesson.next_page() == 3


def test_a_rejected_dash_becomes_a_missing_value():
    text, rows = PAGES[0]
    lesson = taught(
        [(document(text.replace(f"<td>{rows[1][2]}</td></tr>", "<td>–</td></tr>")), "html")]
    )
    values = lesson.hypothesis(0)[1].values
    lesson.reject_value(0, "jobs", values["jobs"], within=values)
    assert texts(lesson, 0) == [rows[0], (*rows[1][:2], ""), *rows[2:]]


@pytest.mark.parametrize(
    "number, values",
    [
        (9, {"town": Pick("//h1")}),
        (0, {"size": Pick("//h1")}),
        (0, {"town": Pick("//td")}),
        (0, {"town": Pick("//[")}),
        (0, {"town": Pick("count(//td)")}),
        (0, {"town": Pick("//h1", 3, 99)}),
        (0, {"town": Pick("//h1", text="absent")}),
        (0, {}),
    ],
)
def test_a_bad_pick_changes_nothing(number, values):
    lesson = Lesson("towns", FIELDS, [(document(page("<table><tr><td>a<td>b</table>")), "html")])
    with pytest.raises(UsageError):
        lesson.add(number, values)
    assert lesson.steps == 0


def test_the_terminal_teaches_resumes_and_saves(tmp_path):
    for number, (text, _) in enumerate(PAGES):
        (tmp_path / f"{number}.html").write_text(text, "utf-8")
    output, rows = tmp_path / "models" / "towns.json", PAGES[0][1]
    argv = ["teach", str(tmp_path), "-o", str(output)]
    first = f'add town=Nowhere\nfind {rows[0][0]}\nadd town=@1 homes="{rows[0][1]}"\ndone\nquit\n'
    done = CliRunner().invoke(build("teach"), [*argv, "--fields", ",".join(FIELDS)], input=first)
    assert "'Nowhere' is not on this page" in done.output
    assert "no tuple has a value of 'jobs'" in done.output
    second = f"set 1 jobs={rows[0][2]}\nno 1\nundo\nno {len(rows) + 1}\nok\npage\ndone\n"
    done = CliRunner().invoke(build("teach"), argv, input=second)
    assert done.exit_code == 0, done.output
    assert tuples(load_wrappers(output)[0], PAGES[2][0]) == PAGES[2][1]


def product(seed):
    """A page with one record, whose maker is one row in a long table of properties."""
    data = Data(seed)
    name, maker = f"{data.choice(TOWNS)} kettle", f"{data.choice(REGIONS)} Works"
    labels = ["Colour", "Finish", "Lid", "Handle", "Maker", "Spout", "Base", "Filter", "Cord"]
    rows = [
        tr(label, maker if label == "Maker" else f"{data.choice(TOWNS)} Style") for label in labels
    ]
    return page(f"<h2>{name}</h2>{table(*rows)}"), [(name, maker)]


def test_one_click_teaches_a_property_of_an_accepted_record():
    pages = [product(seed) for seed in range(4)]
    lesson = Lesson("kettles", ("name", "maker"), [(document(text), "html") for text, _ in pages])
    lesson.add(0, {"name": Pick("//h2")})
    lesson.accept(0)
    lesson.add(0, {"name": Pick("//h2"), "maker": Pick("//tr[5]/td[2]")})
    assert [texts(lesson, number) for number in range(4)] == [rows for _, rows in pages]


def test_a_second_value_under_an_accepted_heading_teaches_a_list():
    text, rows = PAGES[0]
    lesson = Lesson("towns", ("title", "town"), [(document(text), "html")])
    lesson.add(0, {"title": Pick("//h1")})
    lesson.accept(0)
    for row in (2, 3):
        lesson.add(0, {"title": Pick("//h1"), "town": Pick(f"//tr[{row}]/td[1]")})
    assert [town for _, town in texts(lesson, 0)][: len(rows)] == [row[0] for row in rows]
