"""From the first page to a cell, and adding files."""

import json
import random
from urllib.parse import urlencode

import pytest
from playwright.sync_api import expect

import warehouse_crawler as wc
from tests.helpers import Store
from tests.web_app.looking import accessible
from tests.web_app.serving import serving
from warehouse_crawler.web import charts
from warehouse_crawler.web.guard import MOST_UPLOAD_BYTES

BYTES = {"Content_Type": "application/octet-stream"}
FILES = {
    "visits-2022.csv": "Museum visits (thousands)\n,2017,2018,2019,2021,2022\n"
    "Adults,41000,42000,43000,44000,45000\n<b>Children</b>,9100,9200,9300,9400,9500\n",
    "visits-2023.csv": "Museum visits (thousands)\n,2017,2018,2019,2021,2022,2023\n"
    "Adults,41000,42000,43000,44000,45250,46000\n<b>Children</b>,9100,9200,9300,9400,9500,9600\n",
    "rates.csv": "Vacancy rate (percent)\n,2020,2021,2022\nShops,7.5,8.1,9.4\nOffices,3,4,5\n",
}


@pytest.fixture(scope="module")
def desk(tmp_path_factory):
    folder = tmp_path_factory.mktemp("browsing")
    for name, text in FILES.items():
        (folder / name).write_text(text)
    with wc.open(folder / "warehouse", create=True) as warehouse:
        warehouse.add(*(folder / name for name in FILES))
        ids = {figure.value: figure.id for figure in warehouse.figures()}
    with serving(Store(folder / "warehouse")) as app:
        yield app, ids


def text_of(app, path, **headers):
    response = app.ask(path, **headers)
    assert response.status == 200
    return response.read().decode()


def test_from_the_first_page_to_a_series_and_its_cell_by_keyboard(desk, tab, tmp_path):
    app, _ = desk
    tab.goto(app.url)
    (tmp_path / "boats.csv").write_text("Port,2022,2023\nFarrow,410,432\nSkerrow,96,118\n")
    tab.get_by_label("Choose files").set_input_files(tmp_path / "boats.csv")
    expect(tab.get_by_role("link", name="Added. See its tables")).to_be_visible()
    accessible(tab)
    for name in ("Files", "visits-2023.csv", "Museum visits"):
        tab.get_by_role("link", name=name).first.press("Enter")
        tab.wait_for_load_state()
        accessible(tab)
    expect(tab.locator(".sheet")).to_contain_text("<b>Children</b>")
    tab.get_by_role("link", name="As tidy data").press("Enter")
    tab.locator(".facets select").first.select_option("Adults")
    tab.get_by_role("button", name="Filter").press("Enter")
    expect(tab.locator("tbody tr")).to_have_count(6)
    accessible(tab)
    tab.get_by_role("link", name="its series").first.press("Enter")
    expect(tab.locator(".plot text").first).to_have_text("41,000,000")
    expect(tab.locator("tbody tr").nth(1)).to_contain_text("earlier 45,000,000")
    assert tab.locator(".plot path").get_attribute("d").count("M") == 2  # 2020 is missing
    accessible(tab)
    tab.locator("circle.revised").click()
    expect(tab.locator(".sheet .marked")).to_have_text("45250")


def test_a_file_dropped_anywhere_on_the_page_is_added(desk, tab):
    app, _ = desk
    tab.goto(app.url)
    carried = tab.evaluate_handle(
        """text => {
            const carried = new DataTransfer();
            carried.items.add(new File([text], "lambs.csv"));
            return carried;
        }""",
        "Farm,2022,2023\nHighfold,731,764\nLowfold,208,259\n",
    )
    tab.dispatch_event("h1", "drop", {"dataTransfer": carried})
    expect(tab.get_by_role("link", name="Added. See its tables")).to_be_visible()
    assert json.load(app.ask("/api/files?q=lambs.csv"))["total"] == 1


def test_a_percentage_is_drawn_at_its_own_value(desk):
    app, ids = desk
    chart = json.load(app.ask(f"/api/table/{ids[8.1]}"))["chart"]
    assert [dot["value"] for dot in chart["dots"]] == [7.5, 8.1, 9.4]
    assert ">8,1</a>" in text_of(app, f"/series/{ids[8.1]}", Accept_Language="fr")


def test_a_figure_since_revised_says_so_on_its_table_and_its_series(desk):
    app, ids = desk
    assert "has revised" in text_of(app, f"/series/{ids[45000]}")
    assert "has revised" not in text_of(app, f"/series/{ids[45250]}")
    assert "A later table repeats" in text_of(app, f"/table/{ids[45000]}")


def test_filters_keep_only_what_they_name_and_crawled_text_stays_text(desk):
    app, ids = desk
    page = text_of(app, f"/table/{ids[9600]}?view=tidy&period=2018")
    assert (">9,200,000</a>" in page, ">9,300,000</a>" in page) == (True, False)
    assert "<b>Children" not in page
    assert "Figures: 0" in text_of(app, f"/table/{ids[9600]}?view=tidy&period=1999&page=7")
    assert app.ask(f"/table/{ids[9600]}?view=other").status == 400
    (file,) = json.load(app.ask("/api/files?site=-&q=RATES"))["files"]
    found = json.load(app.ask("/api/tables?" + urlencode({"file": file["url"]})))
    assert found["total"] == file["tables"] == 1
    assert app.ask("/?q=museum").url.endswith("/search?q=museum")


def test_an_upload_keeps_its_address_and_never_replaces_a_namesake(desk):
    app, _ = desk

    def add(query, body=b"Year,Boats\n2020,1\n2021,2\n"):
        return json.load(app.ask(f"/api/files?{query}", body, **BYTES))

    add("name=data.csv")
    add("name=data.csv", b"Year,Cars\n2020,5\n2021,6\n")
    assert json.load(app.ask("/api/files?q=/data.csv"))["total"] == 2
    assert add("name=a.csv&url=https://stats.example/a.csv")["url"] == "https://stats.example/a.csv"
    assert "stats.example" in text_of(app, "/publishers")
    assert add("name=noise.bin", bytes(range(256)))["failures"][0].startswith("noise.bin: ")
    assert not list((app.store.folder / "uploads").iterdir())


@pytest.mark.parametrize(
    ("query", "headers", "status"),
    [
        ("name=../a.csv", BYTES, 400),
        ("name=D:a.csv", BYTES, 400),
        ("name=", BYTES, 400),
        ("name=a.csv&url=file:///a.csv", BYTES, 400),
        ("name=a.csv", {"Content_Type": "multipart/form-data"}, 415),
        ("name=a.csv", BYTES | {"Origin": "null"}, 403),
        ("name=a.csv", BYTES | {"Content_Length": str(MOST_UPLOAD_BYTES + 1)}, 413),
    ],
)
def test_a_bad_upload_is_refused(desk, query, headers, status):
    assert desk[0].ask(f"/api/files?{query}", b"a,b\n1,2\n", **headers).status == status


def test_any_values_lie_within_a_short_axis():
    chance = random.Random(16)
    for _ in range(300):
        size, base = 10.0 ** chance.randint(-6, 13), chance.choice([0, 0, 50])
        values = [(base + chance.uniform(-1, 1)) * size for _ in range(chance.randint(2, 9))]
        chart = charts.line([{"x": x, "y": y, "label": x} for x, y in enumerate(values)])
        assert all(charts.TOP <= dot["y"] <= charts.BOTTOM for dot in chart["dots"])
        assert 2 <= len(chart["levels"]) <= charts.MOST_STEPS + 2
