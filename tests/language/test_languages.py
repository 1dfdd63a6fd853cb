import json
import re
import shutil
import subprocess
import sys

import pytest

from warehouse_crawler.language import ANY, detect_language, language_of
from warehouse_crawler.language.labels import aggregate_of
from warehouse_crawler.language.notes import kind_of_note
from warehouse_crawler.language.periods import normalise_period
from warehouse_crawler.language.units import scale_of, unit_in
from warehouse_crawler.language.vocabulary import FOLDER, known_codes, written

# A title, a quarter, a month, a unit in millions, a total, "of which", and a source line.
SAMPLES = {
    "en": "Income of women by age|Third quarter of 2023|Sept. 2023|(£m)"
    "|Total|of which rail|Source: X",
    "fr": "Revenu des femmes selon l'âge|3e trimestre 2023|sept. 2023|en M€"
    "|Ensemble|dont rail|Source : X",
    "de": "Einkommen der Frauen nach Alter|3. Vierteljahr 2023|Sep 2023|in Mio. Euro|Insgesamt"
    "|darunter Bahn|Quelle: X",
    "es": "Renta de las mujeres según edad|III trimestre de 2023|septiembre de 2023"
    "|Millones de pesos|Ambos sexos|de los cuales tren|Fuente: X",
    "pt": "Renda das mulheres segundo a idade|3.º trimestre de 2023|set/2023|Em milhões de reais"
    "|Total|dos quais trem|Fonte: X",
    "it": "Reddito delle femmine per età|terzo trimestre 2023|set 2023|(valori in milioni di euro)"
    "|Totale|di cui treno|Fonte: X",
    "nl": "Inkomen van vrouwen naar leeftijd|2023 3e kwartaal|2023 september|mln euro|Totaal"
    "|waarvan spoor|Bron: X",
    "sv": "Inkomst för kvinnor efter ålder och län|2023K3|sep. 2023|mnkr"
    "|Samtliga|därav tåg|Källa: X",
    "da": "Indkomst for mænd og kvinder|3. kvt. 2023|2023M09|mio. kr.|I alt|heraf tog|Kilde: X",
    "pl": "Ludność według płci oraz wieku|III kwartał 2023 r.|wrzesień 2023|w mln zł|Ogółem"
    "|w tym kolej|Źródło: X",
    "ja": "男女別の所得額|2023年第3四半期|令和5年9月|（単位：百万円）|合計|うち鉄道|資料：X",
}


@pytest.mark.parametrize("code", SAMPLES)
def test_each_language_is_told_and_read(code):
    texts = SAMPLES[code].split("|")
    language = detect_language(texts)
    _, quarter, month, unit, total, part, source = texts
    assert language.codes[0] == code
    assert normalise_period(quarter, language=language) == "2023-Q3"
    assert normalise_period(month, language=language) == "2023-09"
    assert unit_in(unit, language).scale == 1e6
    assert [aggregate_of(each, language) for each in (total, part)] == ["total", "of which"]
    assert kind_of_note(source, False, language) == "source"


@pytest.mark.parametrize(
    ("code", "text", "scale"),
    [
        ("sv", "mdkr", 1e9),
        ("sv", "tkr", 1e3),
        ("de", "TEUR", 1e3),
        ("de", "Billionen Euro", 1e12),
        ("en", "billions", 1e9),
        ("fr", "Md€", 1e9),
        ("es", "miles de millones de euros", 1e9),
        ("pt", "mil toneladas", 1e3),
        ("en", "mil. dollars", 1e6),
        ("en", "thousand million", 1e9),
        ("ja", "万人", 1e4),
        ("ja", "人口千対", None),
        ("de", "je Tausend Einwohner", None),
        ("pl", "w tys. in thousands", 1e3),
        ("en", "MD", None),
        ("en", "thousands of jobs and millions of dollars", None),
    ],
)
def test_a_scale_is_read_in_the_language_of_its_document(code, text, scale):
    assert scale_of(text, language_of(code)) == scale


def test_short_words_count_only_in_their_own_language():
    assert normalise_period("Survey carried out 2020", language=language_of("en")) == "2020"
    assert normalise_period("out 2020", language=language_of("pt-BR")) == "2020-10"
    assert normalise_period("outubro 2020", language=language_of("en")) == "2020-10"


def test_arabic_months_are_read():
    assert normalise_period("أبريل 2021") == "2021-04"


def test_text_overrules_a_declared_language_and_codes_tell_none():
    french = ["Nombre de décès par âge", "Hommes et femmes", "selon les régions", "dont autres"]
    assert detect_language(french, declared="en").codes[0] == "fr"
    assert detect_language(["A1", "XK-7", "12"]) is ANY
    assert detect_language(["A1"], declared="de-CH").decimal == ","


@pytest.mark.parametrize("code", known_codes())
def test_no_file_has_a_key_that_is_not_explained(code):
    explained = "".join((FOLDER / f"{each}.toml").read_text("utf-8") for each in ("en", "ja"))
    names = [name for section in written(code).values() for name in section]
    assert [name for name in names if not re.search(rf"\b{name}\b", explained)] == []


MADE_UP = """
[language]
common = "zu|vel|ombra"
[periods]
months = ["ulna", "brisk", "tavo", "", "", "", "", "", "", "", "", ""]
[scales]
3 = "grozda"
[units]
in = "vel"
currency = "dukat"
[labels]
total = "omnix"
[notes]
source = "fontu"
"""
TABLE = """Ombra zu pesk (vel grozda dukat),,,
,,,
Lok,ulna 2023,brisk 2023,tavo 2023
Arv,10,11,12
Bex,20,21,22
Omnix,35,36,37
,,,
Fontu: Statka,,,
"""
READ = """
import json, pathlib, sys
from warehouse_crawler.language import vocabulary
vocabulary.FOLDER = pathlib.Path(sys.argv[1])
import warehouse_crawler as wc
last = list(wc.extract(sys.argv[2]).figures)[-1]
print(json.dumps([last.value, last.period, last.scale, last.aggregate, last.notes[-1].kind]))
"""


def test_a_language_is_added_with_one_file(tmp_path):
    shutil.copytree(str(FOLDER), tmp_path / "data")
    (tmp_path / "data/qaa.toml").write_text(MADE_UP)
    (tmp_path / "pesk.csv").write_text(TABLE)
    argv = [sys.executable, "-c", READ, tmp_path / "data", tmp_path / "pesk.csv"]
    printed = subprocess.run(argv, capture_output=True, check=True).stdout
    assert json.loads(printed) == [37, "2023-03", 1000, "total", "source"]
