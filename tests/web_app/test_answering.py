"""Answers, verdicts and exports, as the pages give them."""

import csv
import io
import json
import shutil
import subprocess
from urllib.parse import urlencode

import lxml.html
import pytest
from playwright.sync_api import expect
from reportlab.pdfgen.canvas import Canvas

from tests.helpers import Store
from tests.search.office import FILES, publish, wheat, workbook
from tests.web_app.looking import accessible
from tests.web_app.serving import serving
from warehouse_crawler.analysis.answers.verdicts import REASONS
from warehouse_crawler.api.flat_rows import flat_rows
from warehouse_crawler.api.later_editions import MOST_FOLLOWED
from warehouse_crawler.store.warehouse import Warehouse
from warehouse_crawler.web.digits import published
from warehouse_crawler.web.pages import FRENCH

BIRTHS = ["Town", 2022, 2023], ["Old Quay", 1402, 1384], ["Crag End", 610, 692], ["+1+1", 7, 9]
WEDDINGS = ["Town", 2022, 2023], ["Old Quay", 31, 35], ["Crag End", 12, 14]
WRECKS = b"Town,Year,Wreck rate (%)\nOld Quay,2023,43100\nCrag End,2023,97700\nAvel,2023,20800\n"
WHEAT = "The North Coast harvested 412,600 tonnes of wheat in 2021."
CLAIMS = {
    "agrees": "Old Quay had 1,384 births in 2023.",
    "agrees-as-share": "60 % des libraires étaient des femmes en 2021.",
    "since-revised": WHEAT,
    "differs": "Old Quay had 2,384 births in 2023.",
    "no-number": "Nobody knows why.",
    "several-numbers": "Births were " + ", ".join(f"{n} in Old Quay" for n in range(101, 115)),
    "no-subject": "There were 1,384 murders in Old Quay in 2023.",
    "other-place": "Real GDP growth in Spain was 3.1% in 2015.",
    "other-period": "Old Quay had 1,384 births in 1990.",
    "no-period": "Old Quay had 2,384 births.",
    "other-unit": "Household spending on water was €2,305 million in 2017.",
    "ambiguous": "Old Quay had 77 weddings in 2023.",
    "doubtful": "The wreck rate in Old Quay was 9% in 2023.",
    "borderline": "Old Quay had about 1,440 births in 2023.",
}


@pytest.fixture(scope="module")
def desk(tmp_path_factory):
    folder = tmp_path_factory.mktemp("desk")
    files = FILES | {
        "https://b.example/births.xlsx": workbook("Number of births by town", *BIRTHS),
        "https://c.example/a.xlsx": workbook("Number of weddings by town", *BIRTHS[:3]),
        "https://d.example/b.xlsx": workbook("Number of weddings by town", *WEDDINGS),
        "https://e.example/wrecks.csv": WRECKS,
        "https://a.example/2022/wheat.xlsx": wheat(),
    }
    with Warehouse(folder / "warehouse", create=True) as warehouse:
        for url, body in files.items():
            publish(warehouse, url, body)
        later = wheat(north=420.9, years=(2020, 2021, 2022, 2023))
        publish(warehouse, "https://a.example/2023/wheat.xlsx", later, "2024-06-01T00:00:00Z")
    report = Canvas(str(folder / "report.pdf"))
    report.drawString(72, 720, "The lighthouse keepers asked for a second lantern in the winter.")
    report.save()
    (store := Store(folder / "warehouse"))("add", folder / "report.pdf")
    with serving(store) as served:
        yield served


def text_of(desk, path, where="//main", **query):
    response = desk.ask(f"{path}?{urlencode(query)}")
    assert response.status == 200
    found = lxml.html.fromstring(response.read().decode()).xpath(where)
    return " ".join(word for each in found for word in each.text_content().split())


@pytest.mark.parametrize("reason", REASONS)
def test_every_reason_has_its_page(desk, reason):
    assert REASONS[reason] in text_of(desk, "/check", claim=CLAIMS[reason])
    french = " ".join(FRENCH[REASONS[reason]].split())
    assert french in text_of(desk, "/check", text=CLAIMS[reason], lang="fr")


def test_a_revised_figure_is_shown_with_the_later_one(desk):
    for path, query in ("/check", {"text": WHEAT}), ("/search", {"q": "wheat North Coast 2021"}):
        shown = text_of(desk, path, "//li[.//*[@class='caution bad']]", **query)
        assert shown.startswith("412.6")
        assert "A later edition gives 420.9" in shown


def test_no_figure_of_an_earlier_edition_passes_for_current_unseen(desk):
    results = json.load(desk.ask("/api/search?q=wheat&n=50"))["results"]
    earlier = [each for each in results if each["match"]["later_edition"]]
    assert len(earlier) > MOST_FOLLOWED
    assert all(each["outdated"] for each in earlier[MOST_FOLLOWED:])
    exported = desk.ask("/export/search.csv?q=wheat&n=50&flat=1").read().decode("utf-8-sig")
    rows = csv.DictReader(io.StringIO(exported))
    assert [float(row["later_amount"]) for row in rows if row["later_amount"]] == [420_900]


def test_a_doubt_is_written_out_beside_its_figure(desk):
    assert "may have been misread" in text_of(desk, "/search", q="wreck rate in Old Quay")


@pytest.mark.parametrize(
    ("query", "said"),
    [
        ({"q": "How many births were there in Old Quay?"}, ["1,384", "Working", "Assumed"]),
        ({"q": "How much wheat did Lakeland harvest in 2020?", "lang": "fr"}, ["120 400"]),
        ({"q": "Were there more births in Crag End than in Old Quay in 2023?"}, ["Answer No "]),
        ({"q": "births in Old Quay in 1990"}, ["No sure answer", "not for this period"]),
        ({"q": "births in Old Quay", "site": "c.example"}, ["The filters leave out"]),
    ],
)
def test_the_answer_or_why_there_is_none_stands_above_the_results(desk, query, said):
    shown = text_of(desk, "/search", "//section[contains(@class, 'answer')]", **query)
    assert [each for each in said if each not in shown] == []


def test_a_pdf_is_found_with_its_passage(desk):
    assert "a second lantern" in text_of(desk, "/search", "//blockquote", q="lighthouse keepers")


def test_a_long_article_is_marked_in_place_by_keyboard(desk, tab):
    filler = "Nobody <b>knows</b> why. " * 90
    tab.goto(f"{desk.url}/check")
    tab.keyboard.insert_text(
        f"Fewer cots\n{CLAIMS['agrees']} In 2022 the figure was 2,402.\n{filler}"
    )
    tab.keyboard.press("Control+Enter")
    expect(tab.locator(".claim.good")).to_contain_text(CLAIMS["agrees"])
    expect(tab.locator(".prose")).to_contain_text(["Fewer cots", "Old Quay", "<b>knows</b>"])
    tab.locator(".claim.bad").press("Enter")
    expect(tab.locator(".verdict:focus .amount")).to_have_text("1,402")
    accessible(tab)
    tab.get_by_role("textbox").fill(filler * 30)
    tab.get_by_role("textbox").press("Control+Enter")
    expect(tab.get_by_role("alert")).to_contain_text("Check it in parts")
    expect(tab.locator(".verdict")).to_have_count(0)
    tab.goto(f"{desk.url}/search?q=births+in+Old+Quay&period=2023")
    accessible(tab)


@pytest.mark.parametrize(
    ("raw", "value", "percent", "english", "french"),
    [
        ("1.234", 1234, None, "1,234", "1\u202f234"),
        ("-8,10", -8.1, None, "-8.10", "-8,10"),
        ("1,235", 1234.6, None, "1,235", "1\u202f235"),
        ("8.0%", 0.08, 8.0, "8.0%", "8,0%"),
        ("8.1%", 0.081, None, "8.1%", "8.1%"),
        ("<5", 5, None, "<5", "<5"),
        ("..", None, None, "..", ".."),
    ],
)
def test_a_figure_keeps_its_digits_and_takes_the_pages_marks(raw, value, percent, english, french):
    record = {"raw": raw, "value": value, "amount": percent, "unit_kind": percent and "percent"}
    assert (published(record, "en"), published(record, "fr")) == (english, french)


def test_flat_rows_lose_no_value_to_a_name_that_is_taken():
    records = [
        {"id": 1, "source": {"url": "ours"}, "fields": {"url": "theirs", "id": "x"}, "area": None},
        {"id": 2, "area": {"name": "Wales"}, "labels": ["a", "b"]},
    ]
    first, second = flat_rows(records)
    assert list(first) == list(second) == ["id", "url (2)", "id (2)", "area_name", "labels", "url"]
    assert (first["url"], first["url (2)"], second["labels"]) == ("ours", "theirs", "a | b")


def test_exports_open_in_libreoffice_with_their_fields_and_sources(desk, tmp_path):
    if not (office := shutil.which("soffice")):
        pytest.skip("needs LibreOffice on PATH")
    figure = json.load(desk.ask("/api/search?q=births+Old+Quay+2023"))["results"][0]["id"]
    query = "select id, amount, labels, dimensions from figures where title like '%births%'"
    paths = {
        "table.xlsx": f"table/{figure}.xlsx?",
        "search.xlsx": "search.xlsx?q=births+2023",
        "query.csv": f"sql.csv?{urlencode({'q': query})}",
    }
    for name, path in paths.items():
        (tmp_path / name).write_bytes(desk.ask(f"/export/{path}&flat=1").read())
    profile = f"-env:UserInstallation={(tmp_path / 'profile').as_uri()}"
    convert = [office, profile, "--headless", "--convert-to", "csv", "--outdir", "opened", *paths]
    subprocess.run(convert, cwd=tmp_path, check=True, capture_output=True)
    for name in paths:
        opened = (tmp_path / "opened" / name).with_suffix(".csv").read_text(errors="replace")
        rows = {row["cell"]: row for row in csv.DictReader(io.StringIO(opened))}
        assert (rows["C4"]["amount"], rows["C4"]["url"]) == (
            "1384",
            "https://b.example/births.xlsx",
        )
        assert rows["C6"]["labels"].lstrip("'").startswith("+1+1")
        assert not {"[", "{"} & set(opened)


def test_an_answer_leads_to_its_series_and_its_evidence(desk):
    page = lxml.html.fromstring(desk.ask("/search?q=births+in+Old+Quay+in+2023").read())
    series, bundle = page.xpath("//section[contains(@class, 'answer')]//a[@class='button']/@href")
    assert "1,402" in desk.ask(series).read().decode()
    assert desk.ask(bundle).read().startswith(b"PK")
