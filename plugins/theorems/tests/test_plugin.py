"""The plug-in as the product sees it."""

import ast
import io
import random
import re
from pathlib import Path

import pytest
from PIL import Image
from warehouse_theorems import Theorems

import warehouse_crawler as wc
from warehouse_crawler.extractors import Document, Problem, UnreadableError

HOME = Path(__file__).parents[1]
SCRIPT = "PROSE\nPAGE\nPROSE\n\n*Lemma 1.* _Groups are small._\n\n_Proof._ Count them.[]\n"


def extract(content):
    return list(Theorems().extract(Document(content, type="pdf")))


def test_it_imports_only_public_names():
    manual = (HOME.parents[1] / "docs" / "python.md").read_text("utf-8")
    listed = re.findall(r"^\| `(warehouse_crawler[\w.]*)`: (.*?) \|", manual, re.MULTILINE)
    public = {f"{module}.{name}" for module, names in listed for name in re.findall(r"\w+", names)}
    imported = {
        f"{node.module}.{alias.name}" if isinstance(node, ast.ImportFrom) else alias.name
        for path in (HOME / "warehouse_theorems").glob("*.py")
        for node in ast.walk(ast.parse(path.read_text("utf-8")))
        if isinstance(node, ast.Import | ast.ImportFrom)
        for alias in node.names
    }
    ours = {name for name in imported if name.startswith("warehouse_crawler")}
    assert ours
    assert ours <= public


def test_it_runs_by_its_name_only_and_its_tuples_have_a_place(paper, tmp_path):
    path = tmp_path / "groups.pdf"
    path.write_bytes(paper(SCRIPT))
    assert "theorems" not in {
        record.relation for record in wc.extract(path, on_problem=print).tuples
    }
    (record,) = wc.extract(path, extractors=["theorems"]).tuples
    assert (record.fields["proof"], record.source.page) == ("Count them.", 2)
    assert record.source.box == pytest.approx([60, 86, 179, 96], abs=3)


def test_a_file_that_cannot_be_read_says_why(paper):
    scan = io.BytesIO()
    Image.new("L", (60, 80), 200).save(scan, "PDF")
    files = {
        "scanned": scan.getvalue(),
        "encrypted": paper(SCRIPT, encrypt="secret"),
        "damaged": paper(SCRIPT)[:300],
    }
    for cause, content in files.items():
        with pytest.raises(UnreadableError, match=cause):
            extract(content)


def test_pages_that_have_lost_their_content_are_reported(paper):
    content = paper("PROSE\nPAGE\n" * 2 + SCRIPT, pageCompression=0)
    streams = re.findall(rb"(?s)\nstream\n(.*?)endstream", content)

    def problems(*pages):
        damaged = content
        for page in pages:
            damaged = damaged.replace(streams[page - 1], bytes(len(streams[page - 1])))
        return [found.message for found in extract(damaged) if isinstance(found, Problem)]

    assert problems(2) == []  # as before a chapter
    (problem,) = problems(1, 2)
    assert "missing from pages 1, 2" in problem


def test_any_order_of_lines_is_read_without_failing(paper):
    lines = [
        *SCRIPT.splitlines(), "COLUMN", "[]", "QED", "*Theorem*", "_Proof of_", "*Claim 2* (open",
        "^1 A note", "Table 1", "*2 Proof of Lemma 1*", ">>x", "A", "SHADE 3", "*References*",
    ]  # fmt: skip
    choose = random.Random(1)
    for _ in range(60):
        script = "\n".join(choose.choices(lines, k=choose.randrange(14))) + "\n"
        assert not any(isinstance(found, Problem) for found in extract(paper(script)))
