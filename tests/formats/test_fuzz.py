"""Whatever the bytes, a reader gives tuples or an UnreadableError, and places stay true."""

import gzip
import os
import random

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tests.formats import samples
from tests.formats.reading import as_bytes, at_pointer, at_xpath, read, zipped
from tests.formats.test_archives import NESTED, tarred
from tests.formats.test_documents import WORD, parquet
from warehouse_crawler.core.errors import UnreadableError

ROUNDS = int(os.environ.get("WAREHOUSE_TESTS_FUZZ", "60"))
SEEDS = {
    "stat.json": samples.JSON_STAT,
    "sdmx.json": samples.SDMX_JSON,
    "records.json": samples.RECORDS,
    "records.xml": samples.XML,
    "sdmx.xml": samples.SDMX_SPECIFIC,
    "structure.xml": samples.SDMX_STRUCTURE,
    "sdmx.csv": samples.SDMX_CSV,
    "eurostat.tsv": samples.EUROSTAT,
    "a.px": samples.PX,
    "a.ttl": samples.TURTLE,
    "a.docx": WORD,
    "a.parquet": parquet({"port": ["Avel", "Quay"], "tonnes": [1.5, 2.5]}),
    "a.zip": NESTED,
    "a.tar": gzip.decompress(tarred({"a.csv": b"a,b\nx,1\n"}))[:1536],
}
PIECES = (b'"', b",", b";", b"\n", b"\t", b"-1", b"9" * 30, b"null", b"[]", b"{}", b"\xff", b"\0")


def damaged(content, chance):
    at = chance.randrange(len(content))
    end = at + chance.choice((0, 1, 1, 4, 30))
    other = chance.randrange(len(content))
    piece = chance.choice((b"", chance.choice(PIECES), content[other : other + end - at]))
    return content[:at] + piece + content[end:]


@pytest.mark.parametrize("name", SEEDS)
def test_damage_gives_tuples_or_a_clear_error(name):
    chance, outcomes = random.Random(name), set()
    for _ in range(ROUNDS):
        content = damaged(as_bytes(SEEDS[name]), chance)
        if name == "a.docx":
            content = zipped({"word/document.xml": content})
        try:
            found = read(name, content, name.rpartition(".")[2])
            assert found.relations or found.problems
            assert not any("Please report it" in each.message for each in found.problems)
            outcomes.add("read")
        except UnreadableError as error:
            assert str(error).endswith(".")
    assert "read" in outcomes


KEYS = st.sampled_from(["a", "b/c", "~", "", "0", "1", "2011", "2012", "columns", "year", "\ud800"])
NUMBERS = st.integers(-9999, 9999) | st.floats(allow_nan=False, allow_infinity=False)
JSON = st.recursive(
    st.none() | st.booleans() | NUMBERS | st.sampled_from(["", "x", "..", "12"]),
    lambda inner: st.lists(inner, max_size=4) | st.dictionaries(KEYS, inner, max_size=4),
    max_leaves=25,
)


@settings(derandomize=True, deadline=None, max_examples=ROUNDS * 2, database=None)
@given(st.lists(JSON, max_size=3) | st.dictionaries(KEYS, JSON, max_size=3))
def test_any_json_is_read_and_its_figures_are_where_they_say(content):
    for figure in read("a.json", content, "json").figures:
        if figure["value"] is not None and "?" not in figure["source"]["pointer"]:
            assert at_pointer(content, figure["source"]["pointer"]) == figure["raw"]


def element(chance, depth):
    tag = chance.choice(("a", "b", "n:c", "field"))
    names = chance.sample(("name", "value", "n:x"), chance.randrange(3))
    attributes = "".join(f' {name}="{chance.randrange(3, 99)}.5"' for name in names)
    inner = [element(chance, depth - 1) for _ in range(chance.randrange(4) if depth else 0)]
    return f"<{tag}{attributes}>{''.join(inner) or chance.random()}</{tag}>"


def test_any_xml_is_read_and_its_fields_are_where_they_say():
    chance = random.Random(1)
    for _ in range(ROUNDS):
        content = f'<root xmlns:n="urn:n">{element(chance, 3)}{element(chance, 3)}</root>'
        for text, place in read("a.xml", content, "xml").places:
            found = text and at_xpath(content, place["xpath"])
            assert getattr(found, "text", found) == text
