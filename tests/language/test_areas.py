import random

import pytest

from warehouse_crawler.language.areas import area_of, areas_in, contains, parents, resolve
from warehouse_crawler.language.areas.codes import schemes
from warehouse_crawler.language.areas.gazetteer import facts, is_listed, regions_of
from warehouse_crawler.language.vocabulary import ANY, language_of


def ids(labels, language="en", codes="", **context):
    found = resolve(
        labels.split("|"),
        codes=codes.split("|") if codes else (),
        language=language_of(language),
        **context,
    )
    return " ".join(area.id if area else "-" for area in found)


@pytest.mark.parametrize(
    ("labels", "language", "expected"),
    [
        ("United States|.Texas|GEORGIA8|FLORIDA6, 7|Puerto Rico", "en", "US US-TX US-GA US-FL PR"),
        ("Georgia|Korea, Rep.|TURKEY, REPUBLIC OF|Other countries", "en", "GE KR TR -"),
        ("TX|CA|GA|DE|NY|WA", "en", "US-TX US-CA US-GA US-DE US-NY US-WA"),
        ("DE|FR|EL|UK|CA|EU28", "en", "DE FR GR GB CA EU28"),
        ("DEU|FRA|WLD", "en", "DE FR 001"),
        ("EU27_2020|EU27_2007|Euro area - 19 countries (2015-2022)", "en", "EU27 EU27_2007 EZ19"),
        ("England and Wales|Wales|Great Britain|UK", "en", "GB-EAW GB-WLS GB-GBN GB"),
        ("COTES-D'ARMOR|GUYANE|Paris|France métropolitaine", "fr", "FR-22 FR-973 FR-75C FR-FX"),
        ("Madrid|Coruña, A|Alicante/Alacant|Total Nacional", "es", "ES-MD ES-C ES-A -"),
        ("POLSKA   POLAND|Dolnośląskie|Łódzkie", "pl", "PL PL-02 PL-10"),
        ("青 森|東京都|京都|全国", "ja", "JP-02 JP-13 JP-26 -"),
        ("Limburg|Drenthe|Zeeland", "nl", "NL-LI NL-DR NL-ZE"),
        ("Limburg|Antwerpen|West-Vlaanderen", "nl", "BE-VLI BE-VAN BE-VWV"),
        ("Fiji|Samoa|Tonga|Vanuatu|Soloman Islands", "en", "FJ WS TO VU SB"),
        ("Under 1|1-14|15-44|45-64|Bayern|Hessen|Bremen|65+", "de", "- - - - DE-BY DE-HE DE-HB -"),
        (
            "BE21:Prov. Antwerpen|TR71:Kirikkale|DE11:Stuttgart",
            "en",
            "BE-VAN TR/nuts:TR71 DE-BW/nuts:DE11",
        ),
        (
            "Porto Rico (PR)|Toledo (PR)|São Paulo (SP)",
            "pt",
            "BR-PR/porto-rico BR-PR/toledo BR-SP/sao-paulo",
        ),
    ],
)
def test_the_neighbours_decide_what_a_label_is(labels, language, expected):
    assert ids(labels, language) == expected


@pytest.mark.parametrize(
    "labels",
    [
        "Male|Female",
        "North|South|East|West",
        "Turkey|Beef|Pork|Lamb",
        "M|F|T",
        "NO|SI",
        "Georgia",
        "1|2|4",
        "German|French|Greek",
    ],
)
def test_what_may_be_no_place_or_two_places_has_no_area(labels):
    assert set(ids(labels).split()) == {"-"}


def test_a_heading_that_only_holds_a_word_for_a_place_makes_no_places():
    assert ids("Grants|Loans", heading="State aid") == "- -"
    assert ids("Coastal|Inland", heading="Area type") == "- -"


def test_a_town_a_county_and_a_country_of_one_name_are_different():
    towns = ids("Italy|Dallas|Texas City|Abilene", heading="City", within="US-TX")
    assert towns == "US-TX/italy US-TX/dallas US-TX/texas-city US-TX/abilene"
    counties = ids("Dallas County, TX|Baltimore city, MD|Denver County/city, CO")
    assert counties == "US-TX/dallas-county US-MD/baltimore US-CO/denver"
    assert ids("Dallas|Harris", heading="County", within="US-TX").startswith("US-TX/dallas-county")


def test_towns_are_not_taken_for_the_provinces_named_after_them():
    labels = "Sevilla|Toledo|Getafe|Vigo|Gijón|Elche"
    assert ids(labels, "es", heading="Territorio", within="ES").startswith("ES/sevilla ES/toledo")
    assert ids("Sevilla|Toledo|Soria", "es", heading="Territorio") == "ES-SE ES-TO ES-SO"


def test_codes_tell_the_level_and_the_holder():
    assert ids("48|6|13", heading="State FIPS") == "US-TX US-CA US-GA"
    assert ids("1|5|13", heading="County FIPS") == "- - -"
    assert ids("Ain|Aude|Rhône", "fr", "01|11|69") == "FR-01 FR-11 FR-69"
    assert ids("Guadeloupe|Île-de-France|Corse", "fr", "01|11|94") == "FR-971 FR-IDF FR-20R"
    assert ids("Males|East|Adur", codes="|E12000006|E07000223") == "- GB-E12000006 GB/adur"
    found = ids("Uppsala|Uppsala|Tierp", "sv", "03|0380|0360", heading="Län och kommun")
    assert found == "SE-C SE/uppsala SE/tierp"


def test_a_place_has_one_id_with_its_code_or_without():
    coded = ids("München|München|Kiel", "de", "09162|09184|1002", heading="Kreise")
    worded = ids("München, Landeshauptstadt|Landkreis München", "de", within="DE-BY")
    assert coded == f"{worded} DE-SH/kiel" == "DE-BY/munchen DE-BY/munchen-county DE-SH/kiel"


def test_two_towns_of_one_name_are_told_apart():
    found = ids("Bergen|Bergen", "nl", heading="Gemeente", within=["NL-NH", "NL-LI"]).split()
    assert len(set(found)) == 2


def test_a_place_that_nothing_holds_is_its_publishers_own():
    found = ids("Eastwick|Marlow|Total", heading="Town", publisher="stats.example")
    assert found == "~stats.example/eastwick ~stats.example/marlow -"


def test_what_contains_what():
    assert parents("GB-WLS") == ["GB-EAW", "GB-GBN", "GB"]
    assert contains("US", "US-TX/paris")
    assert contains("FR-FX", "FR-67")
    assert not contains("FR-FX", "FR-971")
    assert not contains("US-TX", "US-TX")
    assert area_of("GP") == area_of("FR-971")
    assert area_of("XY-1") is None


@pytest.mark.parametrize(
    ("text", "language", "expected"),
    [
        ("Deaths in England and Wales, 2020", "en", {"England and Wales": "GB-EAW"}),
        ("Georgia or New Mexico?", "en", {"Georgia": "GE US-GA", "New Mexico": "US-NM"}),
        ("Jobs in Lee County, Iowa", "en", {"Lee County, Iowa": "US-IA/lee-county"}),
        ("Kansas City, West Texas and the World Bank", "en", {}),
        ("Little Durham and Old Kent, in Great Britain", "en", {"Great Britain": "GB-GBN"}),
        ("how many died in wales", "en", {"wales": "GB-WLS"}),
        ("Sales of turkey in Spain", "en", {"Spain": "ES"}),
        ("Chômage à La Réunion", "fr", {"La Réunion": "FR-974"}),
    ],
)
def test_the_places_of_a_sentence(text, language, expected):
    found = areas_in(text, language_of(language))
    assert {text[m.start : m.end]: " ".join(a.id for a in m.areas) for m in found} == expected


def test_an_adjective_is_marked():
    (mention,) = areas_in("Greek nationals", language_of("en"))
    assert (mention.areas[0].id, mention.adjective) == ("GR", True)


def test_every_code_of_our_data_is_a_listed_place():
    codes = [code for scheme in schemes().values() for code in scheme.regions.values()]
    codes += [*facts()["spellings"], *facts()["territories"]["towns"].split()]
    codes += facts()["territories"]["same"].replace("=", " ").split()
    assert [code for code in codes if not is_listed(code)] == []


def test_any_labels_give_areas_that_can_be_looked_up():
    pieces = (
        "Texas|Paris|County|city|of|,|(|)|/|TX|EU|27|01001|DE11|E07000223|:|市|青森|Total|-|.| |"
    )
    draw = random.Random(14)
    for _ in range(300):
        labels = [" ".join(draw.choices(pieces.split("|"), k=draw.randint(0, 4))) for _ in range(4)]
        context = {
            "heading": draw.choice(["", "City", "Region", "FIPS"]),
            "within": draw.choice([None, "US-TX", "EU", "~x/y", "GB-EAW"]),
        }
        for area in filter(None, resolve(labels, language=language_of("en"), **context)):
            assert area_of(area.id).id == area.id, labels
        text = " ".join(labels)
        assert all(0 <= m.start < m.end <= len(text) for m in areas_in(text, language_of("en")))


@pytest.mark.parametrize(
    ("labels", "expected"),
    [
        (
            "Canada|Quebec|Yukon|Toronto, Ontario|Regina, SK",
            "CA CA-QC CA-YT CA-ON/toronto CA-SK/regina",
        ),
        ("N.S.|N.B.|B.C.|Sask.|Ontario", "CA-NS CA-NB CA-BC CA-SK CA-ON"),
        ("MK01 Uusimaa|MK06 Pirkanmaa|MK19 Lapland", "FI-18 FI-11 FI-10"),
        ("Středočeský|Jihočeský kraj|Zlínský", "CZ-20 CZ-31 CZ-72"),
        ("Portugal|Norte|Alentejo|Algarve", "PT PT/norte PT/alentejo PT/algarve"),
        ("Gauteng|North West|Limpopo", "ZA-GP ZA-NW ZA-LP"),
        ("Texas (TX)|Ohio (OH)", "US-TX US-OH"),
        ("Madrid, Spain|Lyon, France|Graz, Austria", "ES/madrid FR/lyon AT/graz"),
    ],
)
def test_a_line_shows_its_own_country(labels, expected):
    assert ids(labels, heading="Geography") == expected


def test_capitals_with_the_codes_of_towns_are_not_their_provinces():
    found = ids("41091 Sevilla|45168 Toledo|42173 Soria", "es", heading="Territorio")
    assert found == "ES/sevilla ES/toledo ES/soria"


LANDER = "|".join(area_of(code).name for code in regions_of("DE") if code != "DE-TH")


@pytest.mark.parametrize(
    ("label", "is_it"),
    [
        ("Thü-ringen", True),
        ("Thüringen Unstrut", True),
        ("Thürgen", True),
        ("Thüringen Ost", False),
        ("Bund ohne Thüringen", False),
        ("Bundeswehr", False),
    ],
)
def test_the_one_region_that_a_line_lacks_may_be_written_otherwise(label, is_it):
    assert ids(f"{LANDER}|{label}", "de").endswith("DE-TH") == is_it
    assert not ids(f"{LANDER}|{label}", "de", heading="Hauptort").endswith("DE-TH")


def test_an_unknown_label_among_countries_is_no_place():
    found = ids("France|Italy|Spain|Scotland|Donors", publisher="a.example")
    assert found == "FR IT ES GB-SCT -"
    assert ids("France|Italy|Spain|Peru|Columbia").endswith("PE -")


def test_a_country_may_have_a_region_with_the_name_of_a_group():
    assert "029" not in ids("Caribe|Oriental|Pacífica|Andina", "es", heading="Región")


def test_a_county_is_named_as_it_was_published():
    found = resolve(["Lee County, IA", "Polk"], heading="County", within="US-IA", language=ANY)
    assert [each.name for each in found] == ["Lee County", "Polk"]


def test_a_short_name_among_capitals_is_no_code():
    found = ids("LENS|ARRAS|CALAIS|BETHUNE|SAINT-OMER", "fr", heading="Commune", within="FR-62")
    assert found.startswith("FR-62/lens FR-62/arras")


def test_a_name_in_two_languages_has_one_id_in_either_order():
    one, other = (
        ids(f"{name}|Elda", "es", heading="Municipio", within="ES")
        for name in ("Alcoy/Alcoi", "Alcoi/Alcoy")
    )
    assert one == other == "ES/alcoi ES/elda"


def test_a_heading_tells_the_language_that_the_text_does_not():
    found = resolve(["Abatiá (PR)", "Toledo (PR)"], heading="Município", language=ANY)
    assert [each.id for each in found] == ["BR-PR/abatia", "BR-PR/toledo"]


def test_a_label_that_goes_on_after_a_county_is_no_county():
    labels = "Knox County|Knox County Movers|Van Wert County|Van Wert Coun Movers|Knox Court House"
    assert ids(labels, heading="County", within="US-OH") == (
        "US-OH/knox-county - US-OH/van-wert-county - US-OH/knox-court-house-county"
    )


def test_a_city_state_among_counties_is_itself():
    labels = "Knox County|Sussex County|District of Columbia|Bibb County"
    within = ["US-OH", "US-DE", "US-DC", "US-AL"]
    assert ids(labels, heading="County", within=within).split()[2] == "US-DC"
