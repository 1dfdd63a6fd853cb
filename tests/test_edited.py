"""Files as editors, shells and spreadsheets save them."""

import locale
import re
import unicodedata

import pytest

import warehouse_crawler as wc
from warehouse_crawler.analysis.series import decisions
from warehouse_crawler.core.config import default_warehouse, read_toml
from warehouse_crawler.core.documents import Document
from warehouse_crawler.core.edited import files_in, parse_toml, read_text
from warehouse_crawler.core.errors import UsageError
from warehouse_crawler.extraction.toolkit import Toolkit
from warehouse_crawler.language.claiming import read_sentence, sentences_of
from warehouse_crawler.wrappers.examples import read_examples
from warehouse_crawler.wrappers.sources import read_sources

TEXT = 'warehouse = "España"\njobs = 2\n'


@pytest.fixture(autouse=True)
def western_machine(monkeypatch):
    monkeypatch.setattr(locale, "getencoding", lambda: "UTF-8")


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-16-le", "cp1252"])
@pytest.mark.parametrize("ending", ["\n", "\r\n", "\r"])
def test_any_encoding_and_line_ending_give_the_same_text(tmp_path, encoding, ending):
    (tmp_path / "a").write_text(TEXT, encoding, newline=ending)
    assert read_text(tmp_path / "a") == TEXT


def test_ansi_is_the_code_page_of_this_machine(tmp_path, monkeypatch):
    monkeypatch.setattr(locale, "getencoding", lambda: "cp1250")
    (tmp_path / "a").write_text('warehouse = "Łódź"', "cp1250")
    assert read_toml(tmp_path / "a") == {"warehouse": "Łódź"}


def test_stray_marks_go_and_a_line_separator_stays_in_its_text(tmp_path):
    (tmp_path / "a").write_text('\ufeffreason = "a\u2028b"\n\x1a', "utf-8-sig")
    assert read_toml(tmp_path / "a") == {"reason": "a\u2028b"}


@pytest.mark.parametrize(
    ("line", "said"),
    [
        ("url = “secret”", "left double quotation mark"),
        ("url =\xa0'secret'", "no-break space"),
        (r'mirror = "C:\Users\secret"', "single quotes"),
        (r"{\rtf1 secret}", "plain text"),
        ("types = ['secret',\n", "key = value"),
    ],
)
def test_a_mistake_of_typing_is_named_with_its_line(line, said):
    with pytest.raises(UsageError, match=f"^a.toml, line 2: .*{said}") as refused:
        parse_toml(f"jobs = 2\n{line}", "a.toml")
    assert "secret" not in str(refused.value)


def test_a_misnamed_file_and_a_path_that_toml_has_changed(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (saved := tmp_path / "warehouse.toml.txt").write_text(r'warehouse = "D:\temp"')
    with pytest.raises(UsageError, match=re.escape(f"Rename {saved}")):
        read_toml(tmp_path / "warehouse.toml")
    saved.rename("warehouse.toml")
    with pytest.raises(UsageError, match=r"warehouse\.toml: warehouse: .*single quotes"):
        default_warehouse()


def test_an_ending_counts_in_any_case(tmp_path):
    for name in ("a.TOML", "b.toml", ".draft.toml", "c.toml~"):
        (tmp_path / name).touch()
    assert [path.name for path in files_in(tmp_path, ".toml")] == ["a.TOML", "b.toml"]


@pytest.mark.parametrize("text", ["", "format = 1 # décidé"])
def test_a_decision_is_added_to_a_file_in_another_encoding(tmp_path, text):
    with wc.open(tmp_path, create=True) as opened:
        (tmp_path / decisions.FILE).write_text(text, "utf-16")
        assert decisions.read(opened._store) == []
        decisions.append(opened._store, decisions.Decision("a", "b"))
        assert decisions.read(opened._store) == [("a", "b")]
    assert text in (tmp_path / decisions.FILE).read_text("utf-8")


def test_rules_that_powershell_wrote(tmp_path, monkeypatch):
    monkeypatch.syspath_prepend(tmp_path)  # and so the path is put back afterwards
    code = "class Rules:\n name, version = 'prix', 'é'\n accepts = extract = print"
    (tmp_path / "rules.py").write_text(code, "utf-16")
    (plugin,) = Toolkit(extractors=[f"{tmp_path / 'rules.py'}:Rules"]).plugins
    assert plugin.extractors[0].version == "é"


@pytest.mark.parametrize("encoding", ["cp1252", "mac-roman", "utf-16"])
def test_examples_from_a_spreadsheet(tmp_path, encoding):
    (tmp_path / "a.html").write_text("<p>")
    text = "sep=;\nitem;price;;\nCafé crème;2,50;;\nThé, vert;3;;\nPâté;7;;\n;;;\n"
    (tmp_path / "a.csv").write_text(text, encoding, newline="\r\n")
    (example,) = read_examples(tmp_path)
    assert example.fields == ("item", "price")
    assert example.rows == (("Café crème", "2,50"), ("Thé, vert", "3"), ("Pâté", "7"))


def test_json_lines_that_were_joined(tmp_path):
    (path := tmp_path / "a.jsonl").write_text('\n\ufeff{"a": 1}\r\ufeff{"a": 2}\r\n', "utf-8")
    (source,) = read_sources(Document.from_argument(path), "jsonl")
    assert list(source.root.itertext()) == ["1", "2"]
    assert [each.fields["a"] for each in wc.extract(path).tuples] == ["1", "2"]


def test_accents_that_are_stored_apart_claim_the_same():
    claim = "En 2020, la Réunion a compté 1 300 décès."
    apart = unicodedata.normalize("NFD", claim)
    assert list(sentences_of(apart)) == [claim]
    assert read_sentence(apart).parts == read_sentence(claim).parts
