"""Each figure gets the area that it is about, and no other."""

import json
import random

import pytest

from tests.tables.helpers import figures, workbook
from warehouse_crawler.tables.locating import relations as locating

STATES = {"Texas": "US-TX", "Ohio": "US-OH", "Georgia": "US-GA", "Oregon": "US-OR"}
COUNTRIES = {"France": "FR", "Italy": "IT", "Georgia": "GE", "Spain": "ES"}


def areas(found):
    return [each["area"] and each["area"]["id"] for each in found.values()]


def dimensions(found):
    return [each["dimensions"] for each in found.values()]


def listed(heading, labels, title="Harvest, 2020", **more):
    rows = [[label, 137 + 59 * at**2] for at, label in enumerate(labels)]
    return figures(workbook([[f"!{title}"], [], [f"!{heading}", "!Tonnes"], *rows]), **more)


def records(header, rows):
    lines = [f"{','.join(row)},{101.5 + 7 * at**2}" for at, row in enumerate(rows)]
    return figures("\n".join([f"{header},Value", *lines]), "csv")


@pytest.mark.parametrize("places", [STATES, COUNTRIES])
def test_a_row_label_is_the_area_and_no_dimension(places):
    found = listed("Name", places)
    assert areas(found) == list(places.values())
    assert dimensions(found) == [{}] * 4
    assert [each["labels"][0] for each in found.values()] == list(places)


def test_a_column_heading_is_the_area():
    rows = [["!Crop", *STATES], ["Wheat", 14, 52, 37, 81], ["Barley", 25, 11, 96, 43]]
    found = figures(workbook([["!Harvest, 2020"], [], *rows]))
    assert areas(found) == [*STATES.values()] * 2
    assert dimensions(found) == [{"Crop": "Wheat"}] * 4 + [{"Crop": "Barley"}] * 4


def test_a_section_gives_its_area_to_the_rows_under_it():
    rows = [["!Harvest, 2020"], [], ["!Region", "!2019", "!2020"]]
    for at, state in enumerate(STATES):
        rows += [[f"!{state}"], [">Winter Wheat", 14 + at, 52], [">Barley", 25, 11 + at]]
    found = figures(workbook(rows))
    assert areas(found) == [id for id in STATES.values() for _ in range(4)]
    assert {text for each in dimensions(found) for text in each.values()} == {
        "Winter Wheat",
        "Barley",
    }


@pytest.mark.parametrize(
    ("title", "link", "wanted"),
    [
        ("Harvest in Portugal, 2020", "", "PT"),
        ("Harvest, 2020", "Harvest in Portugal", "PT"),
        ("Harvest in Portugal and Japan, 2020", "", None),
        ("Exports to Portugal, 2020", "", None),
        ("Exports of Japan to Portugal, 2020", "", "JP"),
        ("Harvest in Portugal excluding Lisboa, 2020", "", None),
    ],
)
def test_the_words_around_a_table_give_its_area(title, link, wanted):
    assert areas(listed("Crop", ["Wheat", "Barley", "Oats"], title, link_text=link)) == [wanted] * 3


def test_a_total_is_the_whole_and_a_remainder_is_no_area():
    found = listed("Name", [*STATES, "Not stated", "Total"])
    assert areas(found)[-2:] == [None, "US"]
    assert dimensions(found)[-2:] == [{"Name": "Not stated"}, {}]


def test_the_total_of_some_countries_is_not_the_world():
    assert areas(listed("Country", [*COUNTRIES, "Total"]))[-1] is None


def test_a_place_that_is_not_known_never_stands_for_the_country():
    found = listed("District", ["Avel", "Issel", "Quoy"], "Harvest in Portugal, 2020")
    assert "PT" not in areas(found)


@pytest.mark.parametrize(
    ("heading", "title"),
    [
        ("Nationality", "Residents of Portugal, 2020"),
        ("Country", "Residents of Portugal by country of birth, 2020"),
        ("Country", "Exports of Portugal, 2020"),
    ],
)
def test_a_nationality_or_a_partner_is_a_dimension(heading, title):
    found = listed(heading, COUNTRIES, title)
    assert areas(found) == ["PT"] * 4
    assert dimensions(found) == [{heading: name} for name in COUNTRIES]


@pytest.mark.parametrize(
    ("header", "is_known"), [("Reporter,Country", True), ("Country,Partner", True), ("A,B", False)]
)
def test_of_two_lines_of_places_the_reporter_is_the_area(header, is_known):
    pairs = [(a, b) for a in COUNTRIES for b in COUNTRIES if a != b]
    found = records(header, pairs)
    assert areas(found) == [COUNTRIES[a] if is_known else None for a, _ in pairs]
    assert [each[header.split(",")[1]] for each in dimensions(found)] == [b for _, b in pairs]


def test_a_column_of_codes_leaves_with_its_names():
    rows = [("France", "FRA", "Wheat"), ("Italy", "ITA", "Wheat"), ("Spain", "ESP", "Oats")]
    found = records("Country,Code,Crop", rows)
    assert areas(found) == ["FR", "IT", "ES"]
    assert dimensions(found) == [{"Crop": crop} for *_, crop in rows]


def test_a_cube_is_located_by_its_labels():
    labels = {id: name for name, id in COUNTRIES.items()}
    category = {"index": list(labels), "label": labels}
    cube = {"version": "2.0", "class": "dataset", "id": ["geo"], "size": [4], "value": [1, 5, 3, 9]}
    found = figures(json.dumps(cube | {"dimension": {"geo": {"category": category}}}), "json")
    assert {each["area"]["id"] for each in found.values()} <= set(labels)
    assert not any(dimensions(found))


@pytest.mark.parametrize("seed", range(5))
def test_no_two_rows_become_one_however_they_are_batched(seed, monkeypatch):
    chance, size = random.Random(seed), 7
    names = [*STATES, "TEXAS", "Maine", "Utah", "Not stated", "Total"]
    rows = [(name, crop) for name in names for crop in ("Wheat", "Oats", "Rye")]
    chance.shuffle(rows)
    whole = records("Name,Crop", rows)
    head = locating._head

    def small(relation, batches):
        return (b.slice(at, size) for b in head(relation, batches) for at in range(0, len(b), size))

    monkeypatch.setattr(locating, "_head", small)
    found = records("Name,Crop", rows)
    assert areas(found) == areas(whole)
    assert len({str(pair) for pair in zip(areas(found), dimensions(found), strict=True)}) == len(
        rows
    )


def test_a_class_of_land_under_every_state_is_a_dimension():
    rows = [(state, kind) for state in STATES for kind in ("Coastal Plain", "Upland", "Delta")]
    found = records("State,Area", rows)
    assert areas(found) == [STATES[state] for state, _ in rows]
    assert dimensions(found) == [{"Area": kind} for _, kind in rows]


def test_towns_of_one_name_are_told_apart_by_their_states():
    rows = [("Texas", "Alba"), ("Texas", "Italy"), ("Ohio", "Dayton"), ("Maine", "Dayton")]
    rows += [("Ohio", "Akron"), ("Maine", "Bangor"), ("Maine", "Saco")]
    found = records("State,City", rows)
    assert areas(found) == [f"{(STATES | {'Maine': 'US-ME'})[a]}/{b.lower()}" for a, b in rows]
    assert not any(dimensions(found))


def test_a_town_under_a_state_is_not_its_namesake_abroad():
    rows = [("Texas", "Paris"), ("Texas", "Italy"), ("Ohio", "Dayton"), ("Maine", "Paris")]
    assert all(id is None or id.startswith("US-") for id in areas(records("State,City", rows)))


def test_a_heading_that_recurs_under_places_is_no_country():
    header = [
        ["", *(text for state in STATES for text in (state, None))],
        ["", *["Tonnes", "CV"] * 4],
    ]
    rows = [["Wheat", *range(140, 220, 11)], ["Barley", *range(20, 75, 7)]]
    merges = [f"{a}1:{b}1" for a, b in ("BC", "DE", "FG", "HI")]
    assert set(areas(figures(workbook([*header, *rows], merges)))) == set(STATES.values())


def test_labels_that_name_regions_in_passing_are_not_the_country():
    labels = ["Wheat grown in Texas", "Wheat grown in Ohio", "Wheat in store"]
    assert areas(listed("Item", labels, "Harvest in the United States, 2020")) == [None] * 3


@pytest.mark.parametrize(
    ("heading", "labels", "title"),
    [
        ("Name", ["Avel", "Issel", "Quoy"], "President of the United States"),
        ("Name", ["Avel", "Issel", "Quoy"], "United States Senator"),
        ("Precinct", ["Avel", "Issel", "Quoy"], "Votes in Ohio, 2020"),
        ("Name", ["Ward A", "Ward B", "Ward C"], "Votes in Ohio, 2020"),
        ("Name", ["Avel", "Issel", "Quoy"], "Votes in Ohio by precinct, 2020"),
    ],
)
def test_the_title_does_not_stand_for_smaller_places(heading, labels, title):
    assert areas(listed(heading, labels, title)) == [None] * 3


def test_a_canton_is_not_the_commune_of_its_name():
    names, title = ["Ambert", "Issoire", "Thiers"], "Harvest in France, 2020"
    cantons, communes = (areas(listed(heading, names, title)) for heading in ("Canton", "Commune"))
    assert len({*cantons, *communes} - {None}) == 6


def test_a_place_that_nothing_holds_has_no_area_in_a_file_from_disk():
    found = listed("Region", ["North", "South", "East"])
    assert areas(found) == [None] * 3
    assert dimensions(found)[0] == {"Region": "North"}


@pytest.mark.parametrize(
    ("title", "host", "wanted"),
    [
        ("Harvest, nationwide, 2020", "stats.example.pt", "PT"),
        ("Harvest, nationwide, 2020", "stats.example.org", None),
        ("Harvest in national parks, 2020", "stats.example.pt", None),
        ("Harvest, 2020", "town.example.pt", None),
    ],
)
def test_a_table_that_says_it_is_national_is_of_its_domain(title, host, wanted):
    found = listed("Crop", ["Wheat", "Barley", "Oats"], title, url=f"https://{host}/a.xlsx")
    assert areas(found) == [wanted] * 3


def test_directions_beside_their_country_are_its_regions():
    found = listed("Name", ["Brasil", "Norte", "Nordeste", "Sul"])
    assert areas(found) == ["BR", "BR/norte", "BR/nordeste", "BR/sul"]


def under_provinces(*capitals):
    parts = ["Alto", "Bajo", "Nuevo"]
    provinces = zip(["Sevilla", "Toledo", "Burgos"], capitals, strict=True)
    return [
        (province, name)
        for province, capital in provinces
        for name in (capital, *(f"Villa{province[:3].lower()} {each}" for each in parts))
    ]


def test_names_that_include_the_capitals_of_their_provinces_are_towns():
    found = records("Provincia,Nombre", under_provinces("Sevilla", "Toledo", "Burgos"))
    assert areas(found)[:2] == ["ES/sevilla", "ES/villasev-alto"]


@pytest.mark.parametrize("heading", ["Nombre", "Ente local"])
def test_unknown_names_under_a_province_do_not_stand_for_it(heading):
    found = records(f"Provincia,{heading}", under_provinces("Olmeda", "Pinar", "Robledo"))
    assert set(areas(found)) == {None}


def test_a_title_that_runs_on_to_a_town_gives_the_town():
    assert set(areas(listed("品目", ["米", "小麦", "大豆"], title="千葉県船橋市"))) == {
        "JP-12/船橋"
    }


def test_names_cut_short_are_regions_of_the_country_beside_them():
    found = listed("Name", ["Canada", "Que.", "Ont.", "N.B."])
    assert areas(found) == ["CA", "CA-QC", "CA-ON", "CA-NB"]
    assert areas(listed("Name", ["Canada", "Man.", "Agr.", "Serv."]))[1] is None


def test_the_word_for_the_country_is_the_total_of_its_regions():
    labels = ["País", "Antofagasta", "Coquimbo", "Atacama", "Maule"]
    found = listed("Región", labels, title="Cosecha de trigo por región, 2020")
    assert areas(found)[:2] == ["CL", "CL-AN"]


def test_a_place_among_the_words_of_a_sheets_name_is_the_last_resort():
    def name(book):
        book.active.title = "Norway timeseries"

    rows = [["Crop", "Tonnes"], ["Rye", 510], ["Oats", 1620], ["Maize", 77]]
    assert areas(figures(workbook(rows, edit=name))) == ["NO"] * 3


TOWNS = [
    ("12", "AC", "0001", "Acrelândia"),
    ("12", "AC", "0005", "Assis Brasil"),
    ("12", "AC", "0010", "Brasiléia"),
    ("17", "TO", "1820", "Porto Nacional"),
    ("17", "TO", "2100", "Palmas"),
    ("17", "TO", "0210", "Araguaína"),
    ("41", "PR", "1760", "Palmas"),
    ("41", "PR", "0480", "Cascavel"),
    ("41", "PR", "2770", "Toledo"),
    ("41", "PR", "0005", "Maringá"),
]


@pytest.mark.parametrize("header", ["UF,Código,Ente", "UF,Cod UF,Cod,Ente"])
def test_codes_that_lie_in_the_regions_beside_them_are_of_towns(header):
    split = "Cod UF" in header
    rows = [(uf, *([a, b] if split else [a + b]), name) for a, uf, b, name in TOWNS]
    found = areas(records(header, rows))
    assert found[3:7] == ["BR-TO/porto-nacional", "BR-TO/palmas", "BR-TO/araguaina", "BR-PR/palmas"]


def test_codes_that_lie_elsewhere_make_no_towns():
    rows = [(uf, f"35{code}", name) for _, uf, code, name in TOWNS]
    assert set(areas(records("UF,Código,Ente", rows))) == {None}


def test_a_column_of_kinds_tells_a_town_from_the_region_of_its_name():
    rows = [("Län", name) for name in ("Uppsala", "Kalmar", "Örebro", "Skåne")]
    rows += [("Kommun", name) for name in ("Uppsala", "Kalmar", "Tierp")]
    assert areas(records("Nivå,Namn", rows)) == [
        *("SE-C", "SE-H", "SE-T", "SE-M"),
        *("SE/uppsala", "SE/kalmar", "SE/tierp"),
    ]


def test_the_codes_of_what_lies_in_a_town_do_not_split_it():
    rows = [("Texas", "HOU", "Houston"), ("Texas", "IAH", "Houston"), ("Ohio", "DAY", "Dayton")]
    rows += [("Maine", "BGR", "Bangor")]
    assert areas(records("State,Airport,City", rows))[:2] == ["US-TX/houston"] * 2


def test_towns_are_held_by_their_own_countries():
    rows = [("France", "Lyon"), ("France", "Lille"), ("Italy", "Ivrea"), ("Spain", "Vigo")]
    assert areas(records("Country,City", rows)) == ["FR/lyon", "FR/lille", "IT/ivrea", "ES/vigo"]


@pytest.mark.parametrize(
    ("title", "wanted"),
    [
        ("Cosecha en el municipio de Sevilla en 2020", "ES/sevilla"),
        ("Harvest in the City of Dallas, Texas, 2020", "US-TX/dallas"),
        ("Cosecha por municipio de Andalucía, 2020", "ES-AN"),
        ("Harvest, city of origin, 2020", None),
    ],
)
def test_a_title_may_name_a_town(title, wanted):
    assert areas(listed("Crop", ["Wheat", "Barley", "Oats"], title)) == [wanted] * 3


@pytest.mark.parametrize(
    ("file", "wanted"),
    [("harvest_portugal_2020", "PT"), ("exports_portugal", None), ("portugal_towns", None)],
)
def test_the_name_of_a_file_is_read_when_nothing_else_tells(file, wanted):
    found = listed("Crop", ["Wheat", "Barley", "Oats"], name=f"{file}.xlsx")
    assert areas(found) == [wanted] * 3


def test_on_disk_a_folder_holds_the_towns_that_nothing_else_does():
    towns = [
        start + end for start in ("East", "Mar", "Quoy") for end in ("wick", "low", "by", "ton")
    ]

    def first(path, names=towns):
        return areas(listed("Town", names, url=f"file:///{path}.xlsx"))[0]

    assert first("census/2019/a") == first("census/2020/b") == "~census/eastwick"
    assert first("police/a") == "~police/eastwick"
    assert first("police/a", towns[:3]) is None


def test_unknown_names_in_the_sections_of_regions_do_not_stand_for_them():
    rows = [["!Harvest, 2020"], [], ["!Name", "!2019", "!2020"]]
    for at, state in enumerate(STATES):
        rows.append([f"!{state}", 500 + at, 610])
        rows += [[f">{state[:3]}{end}", 14 + at, 52] for end in ("ford", "wick", "bury")]
    assert areas(figures(workbook(rows)))[:8] == ["US-TX"] * 2 + [None] * 6


def test_a_column_may_say_which_rows_of_a_mixed_line_are_regions():
    names = [
        start + end for start in ("East", "Mar", "Quoy") for end in ("wick", "low", "by", "ton")
    ]
    rows = [("Sex", "Men"), ("Sex", "Women"), *(("Region", name) for name in names)]
    text = "\n".join(f"{a},{b},{101.5 + at**2}" for at, (a, b) in enumerate(rows))
    found = figures(f"Trait,Group,Value\n{text}", "csv", url="file:///census/a.csv")
    assert areas(found)[1:4] == [None, "~census/eastwick", "~census/eastlow"]


PROVINCES = ["Torino", "Novara", "Milano", "Bergamo", "Firenze"]


@pytest.mark.parametrize(
    ("heading", "title", "wanted"),
    [
        ("Capoluogo di provincia", "Raccolto, 2020", "IT/torino"),
        ("Cap. prov.", "Raccolto, 2020", "IT/torino"),
        ("Provincial capital", "Harvest, 2020", "IT/torino"),
        ("Provincia", "Raccolto nei capoluoghi di provincia, 2020", None),
        ("Name", "Harvest by city, 2020", None),
        ("Provincia", "Raccolto nelle province e nei capoluoghi, 2020", "IT-TO"),
        ("Name", "Provincial capital spending, 2020", "IT-TO"),
        ("Name", "Harvest by capital", "IT-TO"),
        ("Name", "Number of cities, 2020", "IT-TO"),
    ],
)
def test_a_chief_town_is_not_the_province_of_its_name(heading, title, wanted):
    assert areas(listed(heading, PROVINCES, title))[0] == wanted


def test_a_column_of_capitals_beside_their_provinces_leaves_the_area_alone():
    assert (
        areas(records("Provincia,Capoluogo", zip(PROVINCES, PROVINCES, strict=True)))[0] == "IT-TO"
    )


def test_the_region_of_a_title_holds_its_towns_and_does_not_stand_for_them():
    title = "Raccolto nei capoluoghi, Lombardia"
    assert areas(listed("Capoluogo", ["Milano", "Lodi", "Como", "Pavia"], title))[0] == "IT/milano"
    assert areas(listed("Coltura", ["Avena", "Orzo"], title))[0] is None


def sheets(names, rows):
    def edit(book):
        book.active.title = names[0]
        for name in names[1:]:
            book.copy_worksheet(book.active).title = name

    return areas(figures(workbook(rows, edit=edit), sheet=names[0]))[0]


def test_the_name_of_a_sheet_may_say_that_rows_are_towns():
    rows = [["!Nome", "!2020"], *([name, 14 + at**2] for at, name in enumerate(PROVINCES))]
    assert [sheets([name], rows) for name in ("Province", "Comuni", "Cap prov 2")] == [
        "IT-TO",
        None,
        None,
    ]


def test_the_names_of_sheets_are_a_line_of_regions():
    rows = [["!Plodina", "!2019", "!2020"], ["Oves", 14, 52], ["Mak", 25, 11]]
    assert sheets(["Žilinský", "Košický", "Trnavský", "Nitriansky", "Obsah"], rows) == "SK-ZI"
    assert sheets(["Žilinský", "Košický", "Trnavský"], rows) is None
    counties = "Vas Zala Tolna Heves Somogy Baranya Fejér Nógrád Békés Pest"
    assert sheets(["Budapest", *counties.split()], rows) == "HU-BU"


@pytest.mark.parametrize(
    ("title", "url", "wanted"),
    [
        ("Žilinský kraj", "", "SK-ZI"),
        ("Žilinský", "http://stats.example.sk/a", "SK-ZI"),
        ("Žilinský", "", None),
    ],
)
def test_a_title_may_be_a_region_in_a_language_with_no_file(title, url, wanted):
    assert areas(listed("Plodina", ["Oves", "Mak"], title, url=url))[0] == wanted


def test_initials_in_the_name_of_a_country_may_have_stops():
    assert areas(listed("Name", [*COUNTRIES, "Macao S.A.R. of China"]))[-1] == "MO"


def test_a_lone_code_among_regions_is_no_foreign_country():
    assert areas(listed("Nom", ["Ain", "Aisne", "Allier", "Ardennes", "DOM"]))[-2:] == [
        "FR-08",
        None,
    ]
    assert areas(listed("Name", [*COUNTRIES, "DOM"]))[-1] == "DO"


@pytest.mark.parametrize(
    ("headings", "wanted"),
    [
        ("Nfld.Lab.|P.E.I.|Que.|Ont.|N.W.T.", "CA-NL CA-PE CA-QC CA-ON CA-NT"),
        (
            "Ala.|Alaska|Calif.|Fla.|Mo.|Miss.|Ohio|W.Va.",
            "US-AL US-AK US-CA US-FL US-MO US-MS US-OH US-WV",
        ),
    ],
)
def test_columns_may_be_headed_by_contracted_regions(headings, wanted):
    names = headings.split("|")
    rows = [
        [crop, *(base + at**2 for at in range(len(names)))]
        for crop, base in (("Oats", 14), ("Rye", 52))
    ]
    assert areas(figures(workbook([["!Crop", *names], *rows]))) == wanted.split() * 2


def test_columns_that_translate_each_other_are_one_line():
    rows = [
        ("NOR", "Norvège", "Norway", "Noruega"),
        ("CZE", "Rép. tch.", "Czechia", "Chequia"),
        ("ESP", "Espagne", "Spain", "España"),
        ("JPN", "Japon", "Japan", "Japón"),
        ("GRC", "Grèce", "Greece", "Grecia"),
        ("HUN", "Hongrie", "Hungary", "Magiares"),
    ]
    found = records("ISO,FR_country,EN_country,ES_country", rows)
    assert areas(found) == ["NO", "CZ", "ES", "JP", "GR", "HU"]
    assert dimensions(found) == [{}] * 6


@pytest.mark.parametrize(
    ("heading", "title", "wanted"),
    [
        ("국가", "2020년 국가별 인구 (단위: 명)", ["JP", "FR", "IN", "AT", None]),
        ("국적", "2020년 지역별 인구 (단위: 명)", [None] * 5),
        ("국가", "2020년 국가별 수출액 (단위: 원)", [None] * 5),
    ],
)
def test_countries_in_a_borrowed_language_are_areas_unless_partners(heading, title, wanted):
    labels = ["일본", "프랑스", "인도", "오스트리아", "기타"]
    assert areas(listed(heading, labels, title)) == wanted
