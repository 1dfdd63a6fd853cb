import bz2
import gzip
import io
import lzma
import tarfile

import pytest

from tests.formats import samples
from tests.formats.reading import read, zipped
from warehouse_crawler.core.documents import Document
from warehouse_crawler.core.errors import UnreadableError
from warehouse_crawler.formats import archives as unpacking
from warehouse_crawler.tables.archives import open_member

CSV = b"port,tonnes\nAvel,1.5\nQuay,2.5\n"


def tarred(members):
    buffer = io.BytesIO()
    with tarfile.open(fileobj=buffer, mode="w:gz") as archive:
        for name, content in members.items():
            info = tarfile.TarInfo(name)
            if isinstance(content, str):
                info.type, info.linkname = tarfile.SYMTYPE, content
                archive.addfile(info)
            else:
                info.size = len(content)
                archive.addfile(info, io.BytesIO(content))
    return buffer.getvalue()


NESTED = zipped({"2011/a.csv": CSV, "old.tar.gz": tarred({"b.csv.gz": gzip.compress(CSV)})})


@pytest.mark.parametrize("in_memory", [1, 1 << 20])
def test_members_keep_their_paths(in_memory, monkeypatch):
    monkeypatch.setattr(unpacking, "_IN_MEMORY", in_memory)
    found = read("all.zip", NESTED)
    paths = ["2011/a.csv", "old.tar.gz/b.csv.gz/b.csv"]
    assert [(each.name, each.member) for each in found.relations] == [
        (f"all/{p}", p) for p in paths
    ]
    assert found.of("value") == [1.5, 2.5] * 2
    for path in paths:
        with open_member(Document(NESTED, name="all.zip"), path) as member:
            assert member.read() == CSV
    with pytest.raises(UnreadableError, match="no member"), open_member(Document(NESTED), "x"):
        pass


@pytest.mark.parametrize(("ending", "module"), [("gz", gzip), ("bz2", bz2), ("xz", lzma)])
def test_a_compressed_file(ending, module):
    found = read(f"a.csv.{ending}", module.compress(CSV))
    assert (found.relations[0].member, found.of("value")) == ("a.csv", [1.5, 2.5])
    cut = read(f"a.csv.{ending}", module.compress(CSV)[:-12])
    assert not cut.tuples and "cut short" in cut.problems[0].message


def test_a_bad_member_costs_only_itself():
    members = {
        "broken.json": '[{"a": 1',
        "short.json": samples.JSON_STAT | {"value": [1]},
        "cut.zip": NESTED[:50],
        "model.rar": b"Rar!\x1a\x07 and more",
        "__MACOSX/._a.csv": b"\0\5\26\7",
        "logo.png": b"\x89PNG",
        "a.csv": CSV,
    }
    found = read("all.zip", zipped(members))
    assert found.of("value") == [1.5, 2.5]
    assert [each.kind for each in found.problems] == ["unreadable"] * 3 + ["unsupported"]
    assert all(name in each.message for name, each in zip(members, found.problems, strict=False))


def test_no_path_leads_out(tmp_path):
    (tmp_path / "private.csv").write_bytes(CSV)
    members = {f"../..{tmp_path}/a.csv": CSV, "link.csv": str(tmp_path / "private.csv")}
    found = read("all.tgz", tarred(members))
    assert [each.member for each in found.relations] == [f"{str(tmp_path)[1:]}/a.csv"]
    assert not (tmp_path / "a.csv").exists()


def test_names_in_an_old_code_page():
    content = zipped({"donnXes gXnXrales.csv": CSV}).replace(b"nXes gXnX", b"n\x82es g\x82n\x82")
    assert read("a.zip", content).relations[0].member == "données générales.csv"


def test_limits(monkeypatch):
    monkeypatch.setattr(unpacking, "_ALWAYS_ALLOWED", 1000)
    monkeypatch.setattr(unpacking, "MAX_MEMBERS", 6)
    zeros = bytes(3 << 20)
    for name, content, cause in (
        ("a.zip", zipped({"a.csv": zeros}), "unpacks to more"),
        ("a.gz", gzip.compress(zeros), "unpacks to more"),
        ("a.zip", zipped({"a.zip": zipped({"a.csv": zeros})}), "unpacks to more"),
        ("a.zip", zipped({f"{at}.csv": CSV for at in range(7)}), "more than 6 members"),
    ):
        with pytest.raises(UnreadableError, match=cause):
            read(name, content)
    content = CSV
    for _ in range(5):
        content = zipped({"a.zip": content})
    assert "more than 4 deep" in read("a.zip", content).problems[0].message


def test_a_warehouse_stores_every_format(store, tmp_path):
    members = {
        "a.json": samples.JSON_STAT,
        "b.json": samples.RECORDS,
        "c.xml": samples.XML,
        "d.xml": samples.SDMX_SPECIFIC,
        "e.csv": samples.SDMX_CSV,
        "f.tsv": samples.EUROSTAT,
        "g.px": samples.PX,
        "h.ttl": samples.TURTLE,
    }
    (tmp_path / "all.zip").write_bytes(zipped(members))
    store("add", tmp_path / "all.zip")
    wanted = read("all.zip", zipped(members)).of("value", "flag", "unit", "period")
    stored = store.sql("select value, flag, unit, period from figures")
    assert sorted((tuple(each.values()) for each in stored), key=str) == sorted(wanted, key=str)
