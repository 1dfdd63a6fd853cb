import random

import pytest

from tests.dictionaries.made import found, labels, table
from warehouse_crawler.analysis.dictionaries.lists import inline_codes

SEX = {"1": "Men", "2": "Women"}
SEXES = "code,label / 1,Men / 2,Women"
SURVEY = table("a/survey.csv", "sex,rooms,value / 1,2,5.5 / 2,1,7.25")
PORTS = "code,name / AVL,Port Avel / LRK,Lantern Rock / OQY,Old Quay"


def test_only_the_name_decides_among_small_numbers():
    sheets = {"Sex": SEXES, "Tenure": "code,label / 1,Owner / 2,Tenant"}
    guide = [table("a/guide.xlsx", text, sheet) for sheet, text in sheets.items()]
    assert labels(SURVEY, *guide) == {"sex": SEX}


def test_a_count_is_not_decoded_by_the_list_of_what_it_counts():
    data = table("a/d.csv", "number_of_vehicles,main_vehicle / 1,2 / 2,1")
    listed = table("a/vehicles.csv", "code,label / 1,Bus / 2,Car")
    assert list(labels(data, listed)) == ["main_vehicle"]


@pytest.mark.parametrize("written", ["'004", "4", "4.0", "0004", '"=""004"""'])
def test_codes_are_matched_however_padded(written):
    data = table("a/d.csv", f"area,value / {written},1.5")
    listed = table("a/area.csv", "code,label / '004,Fells / '012,Dales")
    assert list(labels(data, listed)["area"].values()) == ["Fells"]


def test_zeros_that_tell_a_level_are_not_dropped():
    listed = table("a/sector.csv", "code,label / 01,Farming / 011,Crops / 02,Forestry")
    data = table("a/d.csv", "sector,value / 01,1 / 02,2 / 11,3")
    assert labels(data, listed) == {"sector": {"01": "Farming", "02": "Forestry"}}


@pytest.mark.parametrize(
    "text",
    [
        "COD_VAR,LIB_VAR,COD_MOD,LIB_MOD / sex,Sex,1,Men / sex,Sex,2,Women / x,X,1,No / x,X,2,Yes",
        "Variable,Value,Label / x,1,No / ,2,Yes / sex,1,Men / ,2,Women",
        "n,varname,codevalue,valuelabel / 7,SEX,1,Men / 7,SEX,2,Women / 8,X,1,No / 8,X,2,Yes",
        "table,field name,code/format,label / t,x,1,No / t,x,2,Yes / t,sex,1,Men / t,sex,2,Women",
        "x,Answer / 1,No / 2,Yes / Sex codes, / 1,Men / 2,Women",
        "name,value,label / x,1,No / x,2,Yes / sex,1,Men / sex,2,Women",
        "Variable,Description,Values / sex,Sex of the person,1 = Men; 2 = Women / x,Other,",
    ],
)
def test_one_file_holds_many_lists(text):
    assert labels(SURVEY, table("a/codebook.csv", text))["sex"] == SEX


@pytest.mark.parametrize(
    "text",
    [
        "Country Code,Region,Notes,TableName / AVL,North,Some words,Avel / LRK,South,More,Rock",
        "Key,Title,Description / AVL,Avel,The town of Avel / LRK,Rock,The isle of Rock",
        "Country Code,M49 Code,Country / AVL,'004,Avel / LRK,'008,Rock",
        "name,alpha-2,alpha-3,region / Avel,AV,AVL,North / Rock,LR,LRK,South",
        "id,label_fr,label_en / AVL,Avelle,Avel / LRK,Roc,Rock",
        "code,parent_name,name / AVL,North,Avel / LRK,South,Rock",
        "FID,LAD21CD,LAD21NM / 1,AVL,Avel / 2,LRK,Rock",
        "CO_COUNTRY,CO_ISO,CO_N,NO_COUNTRY,SIGLA / AVL,AV,4,Avel,A / LRK,LR,8,Rock,R",
        "AVL,Avel / LRK,Rock / OQY,Quay",
    ],
)
def test_the_column_of_labels_is_told_from_the_others(text):
    data = table("a/d.csv", "country,value / AVL,1 / LRK,2")
    assert labels(data, table("a/list.csv", text)) == {"country": {"AVL": "Avel", "LRK": "Rock"}}


def test_packed_columns_and_column_names():
    data = table("a/d.csv", '"sex,port\\time",POP01,POP02 / "1,AVL",1,2 / "2,LRK",3,4')
    names = table("a/vars.csv", "Column Name,Label / POP01,Residents / POP02,Visitors")
    decoded = labels(data, names, table("a/sex.csv", SEXES), table("a/harbours.csv", PORTS))
    assert decoded["*"] == {"POP01": "Residents", "POP02": "Visitors"}
    assert decoded["sex"] == SEX
    assert decoded["port"] == {"AVL": "Port Avel", "LRK": "Lantern Rock"}


def test_lists_that_disagree_give_no_label():
    swapped = table("a/two.xlsx", "code,label / 1,Women / 2,Men", "sex")
    (match,) = found(SURVEY, table("a/one.xlsx", SEXES, "sex"), swapped)
    assert match.kind == "doubtful"
    assert labels(SURVEY, table("a/survey_codes.xlsx", SEXES, "sex"), swapped) == {"sex": SEX}


def test_a_translation_is_no_rival():
    french = table("a/dic/fr/sex.csv", "code,label / 1,Hommes / 2,Femmes")
    assert labels(SURVEY, french, table("a/dic/en/sex.csv", SEXES)) == {"sex": SEX}


def test_distance_asks_for_more_evidence():
    assert labels(SURVEY, table("b/sex.csv", SEXES)) == {}
    ports = table("a/d.csv", "port,value / AVL,1 / LRK,2", pages=("http://stats.example/p",))
    assert "port" in labels(ports, table("b/port.csv", PORTS))
    assert labels(ports, table("http://other.example/port.csv", PORTS)) == {}
    linked = table("http://other.example/port.csv", PORTS, pages=("http://stats.example/p",))
    assert "port" in labels(ports, linked)


def test_a_few_missing_codes_are_borne_and_many_are_not():
    listed = table("a/list.csv", "code,label / " + " / ".join(f"Z{n}X,Zone {n}" for n in range(98)))
    for used, decoded in ((101, 98), (200, 0)):
        data = table("a/d.csv", "area,value / " + " / ".join(f"Z{n}X,1" for n in range(used)))
        assert len(labels(data, listed).get("area", ())) == decoded


def test_random_amounts_are_never_taken_for_codes():
    chance = random.Random(1)
    for _ in range(40):
        top = chance.choice([12, 100, 2000])
        listed = " / ".join(f"{n},Town {n}" for n in range(1, top))
        rows = " / ".join(f"{chance.randrange(top)},{n}" for n in range(chance.randrange(2, 90)))
        data = table("a/d.csv", f"visits,row / {rows}", measures=("visits",))
        assert labels(data, table("a/towns.csv", f"code,label / {listed}")) == {}


def test_ranges_and_prose_are_not_inline_lists():
    assert inline_codes("Sex (1=Men, 2=Women)") == SEX
    assert inline_codes("ages 0 - 4, 5 - 9") == inline_codes("Note: see table 3: wages") == {}


def test_a_year_may_be_a_label_and_a_status_is_none():
    data = table("a/d.csv", "period,value / 2019JJ00,1 / 2020JJ00,2")
    listed = table("a/period.csv", "Key,Title,Status / 2019JJ00,2019,Final / 2020JJ00,2020,Final")
    assert labels(data, listed) == {"period": {"2019JJ00": "2019", "2020JJ00": "2020"}}


def test_the_years_and_amounts_of_another_table_are_no_codes():
    data = table("a/d.csv", "year,value / 2011,1.234 / 2012,5.678")
    assert labels(data, table("a/e.csv", "year,town / 2011,Avel / 2012,Rock")) == {}
    assert labels(data, table("a/f.csv", "name,value / Avel,1.234 / Rock,5.678")) == {}


@pytest.mark.parametrize(
    ("data", "other"),
    [
        (
            "port,year,value / Avel,2011,1 / Avel,2012,2",
            "code,name,year,value / AV,Avel,2011,1.5 / AV,Avel,2012,2.5 / QU,Quay,2011,3.5",
        ),
        ("year,value / 2011,1 / 2012,2", "year,name,value / 2011,Avel,1.5 / 2012,Rock,2.5"),
        ("year,value / 2011,1 / 2012,2", "year,title / 2011,The Quay / 2012,Old Rock"),
        ("day,value / 2024-03-01,1 / 2024-03-02,2", "day,name / 2024-03-01,Ann / 2024-03-02,Bo"),
        ("quarter,value / 2024Q1,1 / 2024Q2,2", "quarter,name / 2024Q1,Avel / 2024Q2,Rock"),
        ("ship,tonnes / Gull,120 / Tern,450", "name,tonnes / Avel,120 / Rock,450"),
        ("port,rank / Avel,1 / Rock,2", "n,name,value / 1,Avel,1.5 / 2,Rock,2.5"),
    ],
)
def test_what_two_tables_of_data_share_is_no_code(data, other):
    tables = {"a/d.csv": data, "a/e.csv": other}
    assert labels(*(table(*each, measures=("value", "tonnes")) for each in tables.items())) == {}


def test_a_list_that_says_so_may_have_years_for_codes():
    data = table("a/d.csv", "round,value / 2011,1 / 2021,2")
    listed = table("a/round.csv", "code,label / 2011,Tenth census / 2021,Eleventh census")
    assert labels(data, listed) == {"round": {"2011": "Tenth census", "2021": "Eleventh census"}}
