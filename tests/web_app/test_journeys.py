"""What a journalist does, in a real browser."""

import json
from pathlib import Path

import openpyxl
from playwright.sync_api import expect
from reportlab.platypus import SimpleDocTemplate, Table

from fixtures.demo import build
from tests.web import Reply, fill


def press(tab, name):
    tab.get_by_role("button", name=name).click()
    expect(tab.locator("[aria-busy=true]")).to_have_count(0)


def test_from_a_question_to_its_cell_and_its_export_by_keyboard(app, tab, tmp_path):
    tab.goto(app.url)
    tab.keyboard.type("ferry passengers 2023")
    tab.keyboard.press("Enter")
    first = tab.locator(".result").first
    amount = first.locator(".amount").evaluate("link => link.firstChild.data")
    with tab.expect_download() as download:
        tab.get_by_role("link", name="Excel").press("Enter")
    download.value.save_as(tmp_path / "found.xlsx")
    header = [cell.value for cell in openpyxl.load_workbook(tmp_path / "found.xlsx").active[1]]
    assert {"value", "url", "sha256", "fetched_at", "cell"} <= set(header)
    first.get_by_role("link", name="See the source").press("Enter")
    expect(tab.frame_locator("iframe").locator(".marked")).to_have_text(amount)
    assert "SHA-256" in tab.locator("#citation").input_value()


def test_a_sheets_cell_is_marked_with_its_chart_and_its_original(app, tab):
    query = "select * from figures where source.url like '%.csv' and period is not null order by id"
    for figure in app.store.sql(query):
        if json.load(app.ask(f"/api/table/{figure['id']}"))["chart"]:
            break
    tab.goto(f"{app.url}/table/{figure['id']}")
    tab.locator("svg .chosen").click()
    expect(tab.locator(".sheet .marked")).to_have_text(figure["raw"])
    with tab.expect_download() as download:
        tab.get_by_role("link", name="Original").click()
    path = figure["source"]["url"].removeprefix(build.URL)
    assert Path(download.value.path()).read_bytes() == build.data_files()[path]


def test_a_pdfs_cell_is_boxed_on_its_page(empty_app, store, tab, tmp_path):
    rows = [["Port", "2022", "2023"], ["Farrow", "410", "432"], ["Skerrow", "96", "118"]]
    ruled = Table(rows, style=[("GRID", (0, 0), (-1, -1), 0.5, "black")])
    SimpleDocTemplate(str(tmp_path / "ports.pdf")).build([ruled])
    store("add", tmp_path / "ports.pdf")
    (figure,) = store.sql("select * from figures where value = 118")
    with tab.expect_response("**/picture?*") as picture:
        tab.goto(f"{empty_app.url}/source/{figure['id']}")
    assert picture.value.body().startswith(b"\x89PNG")
    left = float(tab.locator("rect.marked").get_attribute("x"))
    assert abs(left - figure["source"]["box"][0]) <= 2.01


def test_teaching_a_cross_table_by_clicks(app, tab):
    truth = build.truth()["ferry_passengers"]
    path, tuples = next(iter(truth.items()))
    fields = ["passengers", *(name for name in tuples[0] if name != "passengers")]
    tab.goto(f"{app.url}/teach?q={path}")
    tab.get_by_role("link", name=build.URL + path).click()
    tab.get_by_label("A name for the result").fill("My ferries")
    tab.get_by_label("Its fields").fill(", ".join(fields))
    tab.get_by_role("button", name="Start teaching").click()
    expect(tab.locator("#summary")).to_contain_text("Records on this page: 0")

    page = tab.frame_locator("#page")
    for row in (tuples[0], tuples[6]):
        for field in fields:
            page.locator("body").get_by_text(row[field], exact=True).last.click()
        expect(tab.locator("[aria-busy=true]")).to_have_count(0)
    expect(tab.locator("#guesses tbody tr")).to_have_count(len(tuples))
    lit = "() => page.contentWindow.CSS.highlights.get('field-0').size"
    assert tab.evaluate(lit) == len(tuples)

    tab.get_by_role("button", name="Not a record").nth(3).click()
    expect(tab.locator("[aria-busy=true]")).to_have_count(0)
    press(tab, "Undo")
    tab.reload()
    expect(tab.locator("#guesses tbody tr")).to_have_count(len(tuples))
    press(tab, "All right here")
    expect(tab.locator("#address")).not_to_have_text(build.URL + path)
    press(tab, "Save and apply")
    expect(tab.locator("#applied")).to_contain_text("Saved, and applied")
    taught = app.store.sql(f"select {', '.join(tuples[0])} from my_ferries")
    assert sorted(taught, key=str) == sorted((t for ts in truth.values() for t in ts), key=str)
    assert (app.store.folder.parent / "models" / "my_ferries.json").exists()


SELECT = """(element, text) => {
    const [node, start] = [element.firstChild, element.firstChild.data.indexOf(text)];
    getSelection().setBaseAndExtent(node, start, node, start + text.length);
}"""


def test_clicks_and_selections_reach_their_nodes_in_markup_that_a_browser_mends(
    empty_app, store, tab, tmp_path, web
):
    rows = "".join(f"<tr><td><b>Town {n}<td>Rate: {n}.5 percent</tr>" for n in range(1, 6))
    tricks = (
        f'<script>fetch("{web.url}script")</script><img src="{web.url}img" onerror="alert(1)">'
        f'<link rel=stylesheet href="{web.url}css"><iframe src="{web.url}frame"></iframe>'
        f'<meta http-equiv=refresh content="0;url={web.url}away"><p>&lt;img src={web.url}text&gt;'
    )
    (tmp_path / "odd.html").write_text(f"<html><body>{tricks}<p><table><form>{rows}</form></table>")
    store("add", tmp_path / "odd.html", "--no-extract")
    (found,) = json.load(empty_app.ask("/api/teach"))["found"]
    asked = json.dumps({"version": found["id"], "name": "rates", "fields": "town,rate"}).encode()
    begun = json.load(empty_app.ask("/api/lessons", asked, Content_Type="application/json"))
    tab.goto(empty_app.url + begun["next"])
    expect(tab.locator("#summary")).to_contain_text("Records on this page: 0")
    page = tab.frame_locator("#page")
    for n in (2, 4):
        page.get_by_text(f"Town {n}").click()
        rate = page.get_by_text(f"Rate: {n}.5")
        rate.evaluate(SELECT, f"{n}.5")
        rate.dispatch_event("mouseup")
        expect(tab.locator("[aria-busy=true]")).to_have_count(0)
    expect(tab.locator("#guesses tbody td:nth-child(2)")).to_have_text(
        [f"{n}.5" for n in range(1, 6)]
    )
    assert not web.log


def test_from_an_empty_warehouse_to_a_crawl_that_is_followed_stopped_and_scheduled(
    empty_app, tab, web, tmp_path
):
    fill(web, 100)
    web.routes["/0.csv"] = Reply(status=403)
    tab.set_viewport_size({"width": 360, "height": 700})
    tab.goto(f"{empty_app.url}/search?q=ferries&lang=fr")
    tab.get_by_role("link", name="Explorer un nouveau site").click()
    tab.get_by_label("Adresse de sa page").fill(web.url)
    tab.get_by_label("Relancer la collecte").select_option(label="Chaque lundi")
    tab.get_by_role("button", name="Ajouter et lancer").click()
    expect(tab.locator(".chart path")).to_be_attached()
    assert tab.evaluate("document.documentElement.scrollWidth") <= 360
    tab.get_by_role("button", name="Arrêter").click()
    expect(tab.get_by_role("button", name="Collecter maintenant")).to_be_visible()
    assert len(web.log) < 100
    written = (tmp_path / "warehouse.toml").read_text()
    assert 'about = "ferries"' in written
    assert 'schedule = "0 6 * * MON"' in written
    assert json.load(empty_app.ask("/api/sites"))["sites"][0]["next_run"]
