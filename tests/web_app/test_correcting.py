"""Doubts, corrections and saved wrappers."""

import json
from contextlib import closing

import pytest
from playwright.sync_api import expect

import warehouse_crawler as wc
from tests.helpers import Store, wait_for
from tests.web_app.looking import accessible
from tests.web_app.serving import serving
from warehouse_crawler.api.archived import archived_pages
from warehouse_crawler.api.lessons import Lessons
from warehouse_crawler.api.saved_wrappers import SavedWrappers

LANDINGS = "Port,Fish,Crabs\n<b>Avel,431,12\nIssel,97,35\nIssel,28,7\nQuay,55,61\n"


def towns(folder, count):
    for page in range(count):
        rows = (f"<li><b>Town {page}{n}</b> <i>{n}.5</i></li>" for n in range(1, 4))
        (folder / f"{page}.html").write_text(f"<html><body><ul>{''.join(rows)}</ul></body></html>")


@pytest.fixture(scope="module")
def desk(tmp_path_factory):
    folder, files = tmp_path_factory.mktemp("desk") / "warehouse", tmp_path_factory.mktemp("files")
    (files / "landings.csv").write_text(LANDINGS)
    rows = [{"port": port, "year": 2020, "tonnes": t} for port, t in [("A", 3.5), ("B", 7.5)]]
    (files / "ports.json").write_text(json.dumps(rows))
    towns(files, 2)
    with wc.open(folder, create=True) as warehouse:
        warehouse.add(files)
    with serving(Store(folder)) as served:
        yield served


def post(app, path, **body):
    return app.ask(f"/api{path}", json.dumps(body).encode(), Content_Type="application/json")


def landings(app):
    return json.load(app.ask("/api/doubts?all=1"))["tables"][0]["id"]


def test_a_table_is_corrected_by_keyboard_and_the_correction_withdrawn(desk, tab):
    tab.goto(f"{desk.url}/doubts?all=1")
    tab.get_by_role("link", name="Look and correct").first.press("Enter")
    for key in ["ArrowDown", "ArrowDown", "ArrowRight", "ArrowRight"]:
        tab.locator("td[aria-selected]").press(key)
    tab.get_by_role("button", name="The table ends here").press("Enter")
    expect(tab.locator("#effect")).to_contain_text("Figures before: 8. After: 4.")
    expect(tab.locator("[data-cell=B4]")).to_have_class("is-outside")
    tab.get_by_label("Scale").select_option(label="Thousands")
    expect(tab.locator("ins").first).to_have_text("431,000")
    accessible(tab)
    assert json.load(desk.ask("/api/doubts"))["corrections"] == []
    tab.get_by_role("button", name="Save the correction").press("Enter")
    expect(tab.locator("#saved")).to_be_visible()
    with wc.open(desk.store.folder) as warehouse:
        total = "select sum(amount) as total from figures where source.url like '%.csv'"
        assert warehouse.sql(total)[0].total == 575_000
        tab.goto(f"{desk.url}/doubts?all=1")
        accessible(tab)
        tab.get_by_role("button", name="Withdraw").press("Enter")
        expect(tab.locator("#corrections")).to_have_count(0)
        assert warehouse.sql(total)[0].total == 726


@pytest.mark.parametrize(
    "said", [{"period": "soon"}, {"header_rows": "x"}, {"range": "Z9:Z10"}, {"rows": "2"}]
)
def test_a_wrong_correction_is_explained_without_flags_and_never_saved(desk, said):
    ((key, value),) = said.items()
    page = desk.ask(f"/correct/{landings(desk)}?{key}={value}&lang=fr").read().decode()
    assert '<p class="notice bad" lang="en">' in page
    assert 'id="save" disabled' in page
    assert "--" not in page
    assert "<b>Avel" not in page
    assert post(desk, f"/correct/{landings(desk)}", **said).status == 400


def test_a_json_list_takes_a_scale_and_has_no_cells_to_click(desk):
    with wc.open(desk.store.folder) as warehouse:
        id = warehouse.sql("select id from figures where source.url like '%.json'")[0].id
    tried = json.load(desk.ask(f"/api/correct/{id}?scale=1000"))
    assert [each["after"]["amount"] for each in tried["figures"]] == [3500, 7500]
    assert tried["sheet"] is None
    assert desk.ask(f"/correct/{id}?scale=1e308").status == 200


def test_what_does_not_exist_is_not_found(desk):
    assert desk.ask(f"/correct/{'0' * 20}-1").status == 404
    assert post(desk, "/corrections/none/withdraw").status == 404
    assert post(desk, "/wrappers/none/remove").status == 404
    assert post(desk, f"/correct/{landings(desk)}").status == 400


def test_an_accepted_page_is_taken_back_and_a_name_in_use_is_warned_of(desk, tab):
    first = json.load(desk.ask("/api/teach"))["found"][0]
    lesson = json.load(post(desk, "/lessons", version=first["id"], name="rates", fields="town"))
    for town in ("Town 01", "Town 02"):
        post(desk, f"{lesson['next']}/add", values={"town": {"text": town}})
    tab.goto(desk.url + lesson["next"])
    expect(tab.locator("#summary")).to_contain_text("Records on this page: 3")
    tab.get_by_role("button", name="All right here").press("Enter")
    expect(tab.locator("#address")).not_to_have_text(first["url"])
    tab.get_by_role("button", name="Take that back").press("Enter")
    expect(tab.locator("#address")).to_have_text(first["url"])
    expect(tab.locator("#summary")).to_contain_text("Pages checked: 0 of 2")
    post(desk, f"{lesson['next']}/save")
    tab.goto(f"{desk.url}/teach")
    tab.get_by_text("Rename or remove").press("Enter")
    tab.get_by_label("New name").fill("Rates")
    expect(tab.get_by_text("This name is in use")).to_be_visible()
    accessible(tab)


def test_a_wrapper_is_applied_after_a_restart_then_renamed_and_removed(tmp_path, monkeypatch):
    (files := tmp_path / "files").mkdir()
    towns(files, 2)

    def counts():
        wait_for(lambda: not any((warehouse.folder / "lessons" / "pending").iterdir()))
        return [lessons.wrappers.progress(name).get("tuples") for name in ("rates", "towns")]

    with wc.open(tmp_path / "warehouse", create=True) as warehouse:
        warehouse.add(files, extract=False)
        with (
            monkeypatch.context() as patch,
            closing(Lessons(warehouse, lambda: tmp_path / "models")) as lessons,
        ):
            patch.setattr(SavedWrappers, "_apply", lambda self, _: self._closing.wait())
            id = lessons.begin(archived_pages(warehouse, "0.html")[0].id, "rates", ["town"]).id
            with lessons.using(id) as taught:
                for town in ("Town 01", "Town 02"):
                    taught.lesson.add(0, taught.lesson.locate(0, {"town": town}))
                lessons.save_and_apply(taught)
        with closing(Lessons(warehouse, lambda: tmp_path / "models")) as lessons:
            wait_for(lambda: counts() == [6, 0])
            lessons.rename("rates", "Towns")
            wait_for(lambda: counts() == [0, 6])
            assert [(each["name"], each["lesson"]) for each in lessons.saved()] == [("towns", id)]
            with lessons.using(id) as taught:
                assert lessons.applied(taught)["tuples"] == 6
                taught.lesson.reject_tuple(0, taught.lesson.hypothesis(0)[-1].values)
                assert lessons.applied(taught) is None
            lessons.remove("towns")
            wait_for(lambda: counts() == [0, 0])
            assert (lessons.saved(), lessons.is_free("towns")) == ([], True)
