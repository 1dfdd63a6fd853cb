import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from warehouse_crawler.core.documents import Document
from warehouse_crawler.core.encoding import decode
from warehouse_crawler.core.markup import parse_html, parse_xml
from warehouse_crawler.core.xpaths import XPaths, path_of
from warehouse_crawler.formats.support.text import detect_encoding

TEXT = "région;valeur\nIsère;1\nCôte-d'Or;2\n"


@pytest.mark.parametrize(
    "encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-16-be", "utf-32", "cp1252"]
)
def test_text_that_declares_nothing(encoding):
    assert decode(TEXT.encode(encoding)) == TEXT


def test_the_declared_charset_is_believed():
    assert decode(TEXT.encode("mac-roman"), "macintosh") == TEXT


@pytest.mark.parametrize("declared", ["nonsense", "hex", "idna", "a\0b", ""])
def test_a_name_that_is_no_charset_is_passed_over(declared):
    assert decode(TEXT.encode("cp1252"), declared) == TEXT


def test_one_damaged_byte_does_not_garble_the_rest():
    assert decode((TEXT * 4).encode() + b"\xff") == TEXT * 4 + "\ufffd"


def test_a_server_s_default_charset_does_not_garble_a_data_file():
    for content, said in ((TEXT.encode(), "iso-8859-1"), (TEXT.encode("cp1252"), "utf-8")):
        document = Document(content, content_type=f"text/csv; charset={said}")
        assert content.decode(detect_encoding(document)) == TEXT


@settings(max_examples=60, derandomize=True, deadline=None)
@given(st.binary(max_size=40))
def test_any_bytes_give_text_that_can_be_stored(data):
    assert len(decode(data).encode().decode()) <= len(data)


NAMES = st.sampled_from(["a", "b", "x:a", "y:a"])
TREES = st.recursive(
    NAMES.map("<{}/>".format),
    lambda inner: st.builds(
        lambda name, parts: f"<{name}>{''.join(parts)}</{name}>", NAMES, st.lists(inner, max_size=4)
    ),
    max_leaves=12,
)


@settings(max_examples=60, derandomize=True, deadline=None)
@given(TREES, st.booleans())
def test_an_xpath_selects_its_element_and_no_other(tree, short):
    root = parse_xml(f'<r xmlns:x="urn:x" xmlns:y="urn:y">{tree}{tree}</r>'.encode())
    paths = XPaths(short)
    for element in reversed(list(root.iter())):
        assert root.xpath(paths[element]) == root.xpath(path_of(element)) == [element]


def test_short_paths_in_a_page_with_odd_tags():
    root = parse_html(b"<div><o:p><b>1</b></o:p><it's>2</it's><p>3</p><p>4</p></div>")
    paths = XPaths(short=True)
    assert paths[root.findall(".//p")[-1]] == "/html/body/div/p[2]"
    assert all(root.xpath(paths[element]) == [element] for element in root.iter())
