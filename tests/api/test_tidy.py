"""Tidy data: in SQL, in files, and from wrappers."""

import csv
import io
import json
import random
import zipfile
from dataclasses import replace
from datetime import date

import pyarrow.parquet as pq
import pytest
from openpyxl import load_workbook

import warehouse_crawler as wc
from tests.helpers import MODELS, ROOT
from warehouse_crawler.core.writers import write_csv
from warehouse_crawler.language.units import without_scale
from warehouse_crawler.wrappers import load_wrappers
from warehouse_crawler.wrappers.model import Roles

EXAMPLES = ROOT / "fixtures" / "demo" / "examples"
FILES = {
    "sales.csv": 'year,product,"Flag",Sales (thousands of euros)\n'
    + "".join(
        f"{year},{product},{colour},{value}\n"
        for year in (2021, 2022)
        for product, colour, value in (
            ("Pears", "green banner", 9),
            ("Plums;=2+2", "blue banner", 10.5),
            ("Total", "any banner", 19.5),
        )
    ),
    "visits.csv": "period,visits\n2022-Q1,1\n2022-Q2,2\n2022-Q3,3\n2022-Q4,4\n2022,10\n2021,7\n",
    "calls.csv": "port,year,ships\nAVL,2021,35\nLRK,2021,46\nAVL,2022,37\nLRK,2022,48\n",
    "ports.csv": "code,label\nAVL,Avel\nLRK,Rock\n",
    "farms.csv": "State,year,farms\nUnited States,2021,900\nTexas,2021,500\nOhio,2021,400\n"
    "United States,2020,800\n",
    "people.csv": "state,year,people\nOH,2021,4000\nTX,2021,2500\nUT,2021,1500\n",
    "a/twin.csv": "year,cats\n2021,15\n2022,16\n",
    "b/twin.csv": "year,dogs\n2021,25\n2022,26\n",
}


@pytest.fixture(scope="module")
def w(tmp_path_factory):
    folder = tmp_path_factory.mktemp("tidy")
    for name, text in FILES.items():
        (folder / "files" / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / "files" / name).write_text(text)
    models = folder / "models"
    models.mkdir()
    roles = Roles(("passengers",), ("port",), ("year", "quarter"))
    (ferries,) = load_wrappers(MODELS / "ferry_passengers.json")
    replace(ferries, name="ferries", roles=roles).save(models / "ferries.json")
    (models / "population.json").write_bytes((MODELS / "population.json").read_bytes())
    pages = [*EXAMPLES.glob("ferry_passengers/*.html"), *EXAMPLES.glob("population/*.html")]
    with wc.open(folder / "warehouse", create=True) as opened:
        opened.add(folder / "files", *pages, wrappers=models)
        yield opened


def test_a_row_is_a_figure_whose_amount_is_in_its_unit(w):
    rows = w.export(table="sales")
    assert list(rows[0])[:4] == ["measure", "product", "Flag (2)", "area"]
    first = rows[0]
    assert (first.product, first.amount, first.unit, first.period) == (
        "Pears",
        9000,
        "euros",
        "2021",
    )
    assert (first.period_end, first.source["cell"]) == (date(2021, 12, 31), "D2")
    assert [row.aggregate for row in rows] == [None, None, "total"] * 2
    assert w.export(table=rows[4].id) == rows


def test_chosen_figures_come_in_order_from_several_tables(w):
    ids = [w.figures("visits")[1].id, w.figures("sales")[0].id]
    assert [(row.amount, row.product) for row in w.export(ids=ids)] == [(2, None), (9000, "Pears")]
    with pytest.raises(wc.NotFoundError, match="not the id of a figure"):
        w.export(ids=[f"{ids[0]}7"])


def test_a_coded_dimension_has_its_labels_beside_it(w):
    rows = w.export(table="calls")
    assert [(row.port, row.port_label) for row in rows] == [("AVL", "Avel"), ("LRK", "Rock")] * 2


def test_an_id_exports_its_own_edition(tmp_path):
    file = tmp_path / "cats.csv"
    with wc.open(tmp_path / "w", create=True) as w:
        file.write_text(FILES["a/twin.csv"])
        w.add(file)
        old = w.figures()[0].id
        file.write_text(FILES["a/twin.csv"].replace("16", "17"))
        w.add(file)
        assert [row.amount for row in w.export(table=old)] == [15, 16]
        assert [row.amount for row in w.export(table="cats")] == [15, 17]
        with pytest.raises(wc.NotFoundError, match="--as-of"):
            w.sql(f"from tidy('{old}')")


def test_tables_join_on_area_and_period(w):
    rows = w.sql(
        "select a.area.id, b.amount / a.amount as each from tidy('farms') a join tidy('people') b "
        "on a.area.id = b.area.id and a.period = b.period order by 1"
    )
    assert rows == [{"id": "US-OH", "each": 10}, {"id": "US-TX", "each": 5}]


def test_an_area_is_a_total_only_beside_its_parts(w):
    assert [row.aggregate for row in w.export(table="farms")] == ["total", None, None, None]


def test_a_series_has_a_row_for_each_period(w):
    rows = w.export(series=w.figures("sales")[3].id)
    assert [(row.product, row.period) for row in rows] == [("Pears", "2021"), ("Pears", "2022")]
    with pytest.raises(wc.UsageError, match="each go alone"):
        w.export(series=rows[0].id, table="sales")


def test_sql_sums_without_counting_a_year_and_its_quarters(w):
    query = "select sum(amount) as n from tidy('visits') where aggregate is null"
    assert w.sql(query) == [{"n": 17}]


@pytest.mark.parametrize(
    ("query", "message"),
    [
        ("from tidy('twin')", "2 tables are called twin. Give an id"),
        ("from tidy('sails')", "no table .* sales"),
        ("from tidy(3)", "in quotes"),
        ("from tidy('x''; drop view figures; --')", "no table"),
    ],
)
def test_a_wrong_name_says_what_to_try(w, query, message):
    with pytest.raises(wc.WarehouseError, match=message):
        w.sql(query)


def test_each_format_holds_the_same_amounts(w, tmp_path):
    amounts = [9000, 10500, 19500] * 2
    for suffix in ("parquet", "xlsx", "zip"):
        w.export(tmp_path / f"t.{suffix}", table="sales")
    assert pq.read_table(tmp_path / "t.parquet")["amount"].to_pylist() == amounts
    head, *cells = load_workbook(tmp_path / "t.xlsx").active.values
    assert [row[head.index("amount")] for row in cells] == amounts
    with zipfile.ZipFile(tmp_path / "t.zip") as package:
        (resource,) = json.loads(package.read("datapackage.json"))["resources"]
        rows = list(csv.DictReader(io.StringIO(package.read(resource["path"]).decode())))
    types = {field["name"]: field["type"] for field in resource["schema"]["fields"]}
    assert list(types) == list(rows[0]) == list(head)
    assert (types["amount"], types["period"], types["period_end"]) == ("number", "string", "date")
    assert [float(row["amount"]) for row in rows] == amounts


def test_a_wrapper_with_roles_gives_figures_and_keeps_its_view(w):
    rows = w.sql("from tidy('ferries') where period = '2016-Q2' order by amount")
    assert [(row.measure, row.amount) for row in rows] == [
        ("passengers", 90308),
        ("passengers", 110647),
    ]
    assert "quarter" not in rows[0]
    assert rows[0].port == "Port Avel"  # a file from disk has no publisher to own such a place
    assert w.trace(rows[0].id).raw == "90,308"
    assert w.sql("select distinct typeof(passengers) as t from ferries") == [{"t": "VARCHAR"}]


def test_a_wrapper_without_roles_has_numbers_and_codes(w):
    most = w.sql("from tidy('population') order by residents desc")[0]
    assert (most.municipality, most.residents, most.code) == ("Avel Heights", 191519, "002")


def test_a_wrapper_without_roles_stays_in_format_1_and_roles_are_checked(tmp_path):
    saved = json.loads((MODELS / "population.json").read_text("utf-8"))
    (wrapper,) = load_wrappers(MODELS / "population.json")
    assert json.loads(json.dumps(wrapper.to_json())) == saved
    (tmp_path / "p.json").write_text(json.dumps(saved | {"roles": {"measures": ["people"]}}))
    with pytest.raises(wc.UsageError, match=r"p\.json: there is no field 'people'"):
        load_wrappers(tmp_path)


@pytest.mark.parametrize(
    ("unit", "plain"),
    [
        ("Thousands of Dollars", "Dollars"),
        ("milliards d'euros", "euros"),
        ("£'000", "£"),
        ("TEUR", "EUR"),
        ("100 million yen", "yen"),
        ("tonnes (in thousands)", "tonnes"),
        ("thousands", ""),
        ("deaths per 1,000", "deaths per 1,000"),
    ],
)
def test_a_unit_loses_its_scale_and_nothing_else(unit, plain):
    assert without_scale(unit) == plain


def test_a_carriage_return_splits_no_row_and_bytes_hide_no_formula():
    out = io.StringIO()
    write_csv([{"a": "x\ry", "b": b";=1;"}], out)
    assert out.getvalue() == "a,b\n\"x\ry\",b';'=1;'\n"


def test_no_cell_is_a_formula_whatever_the_separator():
    chance = random.Random(14)
    for _ in range(500):
        texts = ("".join(chance.choices(';\t\n\r" =@+a,', k=6)) for _ in range(4))
        out = io.StringIO()
        write_csv([{next(texts): next(texts), next(texts): next(texts)}], out)
        for separator in ",;\t":
            rows = csv.reader(io.StringIO(out.getvalue(), newline=""), delimiter=separator)
            cells = [cell.lstrip() for row in rows for cell in row]
            assert not [cell for cell in cells if cell.startswith(("=", "@", "+"))], out.getvalue()
