"""The structure of a table decides among cells that have the same words."""

import numpy as np
import pytest

from tests.search import office
from warehouse_crawler.analysis.search import Searcher, building, times
from warehouse_crawler.store.warehouse import Warehouse

TABLES = {
    "libraries": """Branch,Loans,Loans (%)
        Mobile library service,120,12.5
        Main library,840,87.5""",
    "orchards": """Orchard fruit,2005,2015,Change 2005 to 2015
        Apples,310,280,-30
        Pears,95,70,-25""",
    "rowers": """Rowers,Winners,Entrants
        Not a club member,11,41
        Club member,22,52""",
    "beehives": """Beehives,Ont.,Que.,N.B.
        Occupied,701,702,703
        Empty,31,32,33""",
    "breweries": """Land,Breweries
        Hessen,81
        Bayern,622
        Sachsen,79""",
    "anglers": """Anglers,Licences
        Under 25,41
        25 to 44,42
        45 to 64,43
        65 and over,44""",
    "grants": """Research grants,Awarded
        Department of Energy,17
        Department of Health,23""",
    "ferrymen": """Ferrymen,Hired (%),Hired crew
        Estuary,35.5,71
        Lake,64.5,129""",
    "kilns": """Kilns,Fired,Idle
        No glaze,61,7
        Glaze applied,62,8""",
}


@pytest.fixture(scope="module")
def searcher(tmp_path_factory):
    with Warehouse(tmp_path_factory.mktemp("ranking") / "warehouse", create=True) as warehouse:
        for name, table in TABLES.items():
            body = "\n".join(map(str.strip, table.splitlines()))
            office.publish(warehouse, f"https://a.example/{name}.csv", body.encode())
        yield Searcher(warehouse)


@pytest.mark.parametrize(
    ("question", "value"),
    [
        ("How many loans did the main library make?", 840),
        ("What proportion of loans came from the main library?", 87.5),
        ("How many loans did the MLS make?", 120),
        ("How far did pears decline between 2005 and 2015?", -25),
        ("pears in 2015", 70),
        ("club member winners who are not local", 22),
        ("winners who are not a club member", 11),
        ("occupied beehives in Quebec", 702),
        ("occupied beehives in New Brunswick", 703),
        ("breweries Bavaria", 622),
        ("Combien de breweries dans la Bavière ?", 622),
        ("licences of anglers who are seniors", 44),
        ("licences of anglers aged 24 and under", 41),
        ("research grants awarded by the DOH", 23),
        ("How many ferrymen were hired on the lake?", 129),
        ("By how many percentage points do the main library's loans lead?", 87.5),
        ("kilns fired with glaze", 62),
    ],
)
def test_the_right_cell_comes_first(searcher, question, value):
    assert searcher.search(question, 1)[0]["value"] == value


def test_a_heading_is_the_label_that_always_comes_before():
    sex, men, women, count, share = range(1, 6)
    rows = np.array([[sex, men, count], [sex, men, share], [sex, women, count]])
    headings = building._headings(6, rows, np.zeros((1, 1), int))
    assert headings[[sex, men, women, count]].tolist() == [0, sex, sex, 0]


def test_a_run_of_years_fits_by_its_overlap():
    near, far, apart = times.fits(["1981/2014"], ["1982/2014", "2010/2014", "1960/1970"])
    assert near > far > apart == 0
