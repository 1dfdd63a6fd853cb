"""Corrections in a warehouse: they last, show in provenance, and are no revisions."""

import shlex
from pathlib import Path

import pytest

import warehouse_crawler as wc
from tests.corrections.test_reading import LANDINGS
from tests.helpers import ROOT, warehouse
from tests.manual import run_page
from tests.web import Reply, page


def amounts(opened, name="fish"):
    return [each.amount for each in opened.figures() if name in each.source.url][::6]


@pytest.fixture
def opened(tmp_path):
    (tmp_path / "in").mkdir()
    for name in ("fish-2023.csv", "crabs-2023.csv"):
        (tmp_path / "in" / name).write_text(LANDINGS)
    with wc.open(tmp_path / "store", create=True) as opened:
        opened.add(tmp_path / "in")
        yield opened


def test_from_a_dry_run_to_a_withdrawal(opened, tmp_path, monkeypatch):
    old = opened.figures()[6].id
    tried = opened.correct(old, scale="thousands", columns=["B"], dry_run=True)
    assert [tried.differences[0][side]["amount"] for side in ("before", "after")] == [431, 431000]
    assert not opened.corrections()
    with pytest.raises(wc.UsageError, match="no figure of this table is meant"):
        opened.correct(old, scale=10, label="Nowhere")

    done = opened.correct(old, scale=1000, reason="the page says so")
    assert done.report.documents == 1
    assert (amounts(opened), amounts(opened, "crabs")) == ([431000], [431])
    assert (opened.trace(old).amount, opened.trace(old).current) == (431, False)
    says = f"{done.correction}: scale 1000"
    assert opened.trace(done.id).corrected == opened.figures()[6].corrected == says
    assert says in warehouse("trace", done.id, "--warehouse", opened.folder).out
    assert not opened.status().outdated

    monkeypatch.chdir(tmp_path / "in")  # another folder
    assert opened.reextract().documents == 0
    (opened.folder / "catalogue.sqlite").unlink()
    opened.repair()
    assert amounts(opened) == [431000]

    assert opened.withdraw(done.correction).documents == 1
    assert opened.figures()[6].id == old
    (opened.folder / "catalogue.sqlite").unlink()
    opened.repair()
    assert amounts(opened) == [431]


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_a_file_edited_in_notepad(opened, encoding):
    path = Path(opened.correct(opened.figures()[6].id, scale=1000).file)
    text = path.read_text().replace("\n", "\r\n")
    path.write_bytes(text.encode(encoding))
    assert opened.corrections()[0].problems == []
    path.write_bytes(text.replace("= 1000", "= 10").encode(encoding))
    assert "reextract" in opened.corrections()[0].problems[0]
    opened.reextract()
    assert amounts(opened) == [4310]
    path.write_bytes(text.replace("= 1000", "= ten").encode(encoding))
    with pytest.raises(wc.UsageError, match=rf"{path.name}, line \d"):
        opened.reextract()


def test_recrawls_keep_a_correction_and_report_only_the_publishers_changes(web, store):
    def publish(text):
        web.routes |= {"/": page("/fish.csv"), "/fish.csv": Reply(text.encode(), "text/csv")}
        store.crawl(web.url)

    def changes():
        return [(each.change, each.new.raw) for each in opened.changes()]

    publish(LANDINGS)
    with wc.open(store.folder) as opened:
        opened.correct(opened.figures()[0].id, scale=1000)
        publish(LANDINGS.replace("431", "440"))
        assert (amounts(opened), changes()) == ([440000], [("revised", "440")])
        publish(LANDINGS.replace("431", "440").replace("Port", "Harbour"))
        assert (amounts(opened), changes()) == ([440], [])
        assert opened.audit()[0].check == "correction"
        assert "does not apply" in opened.corrections()[0].problems[0]


def test_audit_ranks_tables_and_its_command_mends_the_worst(tmp_path):
    rows = "".join(
        f"Fishing,{port},{n * 37 % 11}.5,{n * 53 % 17}.5\n" for n, port in enumerate("ABCD")
    )
    (tmp_path / "in").mkdir()
    (tmp_path / "in" / "sound-2023.csv").write_text("Port,2022,2023\nAvel,431,512\nIssel,977,935\n")
    (tmp_path / "in" / "undated.csv").write_text("Trade,Port,Landings,Boats\n" + rows)
    shares = "Port,Year,Share (%)\nAvel,2023,43100\nIssel,2023,97700\nQuay,2023,20800\n"
    (tmp_path / "in" / "my shares.csv").write_text(shares)
    found = wc.audit(tmp_path / "in")
    assert [(f.check, f.figures, f.doubted) for f in found] == [
        ("large-percentage", 3, True),
        ("no-period", 8, False),
    ]
    assert [(each.check, each.tables) for each in found.summary] == [(f.check, 1) for f in found]
    for command in found[0].command.replace("UNIT", "tonnes").split(" && "):
        warehouse(*[w for w in shlex.split(command)[1:] if w != "--dry-run"], cwd=tmp_path)
    assert warehouse("audit", "--format", "jsonl", cwd=tmp_path).out == ""


def test_the_manual_does_what_it_says(tmp_path):
    assert run_page(ROOT / "docs" / "corrections.md", tmp_path)
