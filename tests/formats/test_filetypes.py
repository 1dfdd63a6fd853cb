import gzip
import io
import random
import struct
import tarfile
import zipfile
from pathlib import PurePosixPath, PureWindowsPath

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from warehouse_crawler.core.documents import Document
from warehouse_crawler.formats.filetypes import (
    DEFAULT_TYPES,
    download_name,
    is_media_name,
    is_media_type,
    sniff,
    type_in_name,
)

CSV = b"area,year,value\nNorth,2020,12\nSouth,2020,7\n"
HTML = b"<!DOCTYPE html><html><body><h1>Sorry, this file was withdrawn</h1></body></html>"
GRID = b"<table><tr><th>Area<th>2020<tr><td>North<td>12<tr><td>South<td>7</table>"
MENU = b"".join(b'<a href="/%d">Section</a>' % n for n in range(8))
SITEMAP = b'<?xml version="1.0"?><urlset><url><loc>http://a.example/</loc></url></urlset>'
EXCEL = "application/vnd.ms-excel"


def zipped(*names, mimetype=None):
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w") as archive:
        if mimetype:
            archive.writestr("mimetype", mimetype)
        for name in names:
            archive.writestr(zipfile.ZipInfo(name), "x")
    return buffer.getvalue()


def compound(*streams):
    """The header and directory of an old Office file."""
    head = b"\xd0\xcf\x11\xe0\xa1\xb1\x1a\xe1".ljust(30, b"\0") + struct.pack("<H", 9)
    entries = (name.encode("utf-16-le").ljust(128, b"\0") for name in ("Root Entry", *streams))
    return head.ljust(512, b"\0") + b"".join(entries)


def tarred():
    buffer = io.BytesIO()
    with tarfile.open(fileobj=buffer, mode="w") as archive:
        archive.addfile(tarfile.TarInfo("a.csv"))
    return buffer.getvalue()


FILES = [
    (CSV, "a.csv", "text/html", "csv"),
    (CSV, "A.CSV", "", "csv"),
    (CSV, "a.csv", EXCEL, "csv"),
    (CSV, "get.php", "text/html", "csv"),
    (CSV, "get", "", "csv"),
    (CSV, "get", EXCEL, "csv"),
    (CSV, "notes.txt", "text/plain", "txt"),
    (CSV.replace(b",", b"\t"), "a.xls", EXCEL, "tsv"),
    (CSV.decode().encode("utf-16"), "get", "text/html", "csv"),
    (CSV.decode().encode("utf-16-le"), "a.csv", "", "csv"),
    ("Année;Taux\r2020;1,5\r2021;2,5\r".encode("cp1252"), "get", "", "csv"),
    (b"code, label\n" + b"A01, Food processing\n" * 4, "get", "text/html", "csv"),
    (b"year,error,value\n", "a.csv", "", "csv"),
    (b"Standard error\n0.1\n0.2\n", "a.csv", "", "csv"),
    (b"code\nAB\nCD\n", "a.csv", "", "csv"),
    (b"<DATE>,<VALUE>\n2020,1\n2021,2\n", "a.csv", "text/html", "csv"),
    (b'id,text\n1,"<a href=x>a</a>"\n2,b<br>c\n', "a.csv", "text/html", "csv"),
    (b"Table 1. Births, by year\n\nyear,n\n2020,1\n2021,2\n", "a.csv", "", "csv"),
    (GRID, "a.xls", EXCEL, "xls"),
    (b"<html><body><h1>Births</h1>" + GRID, "export.aspx", EXCEL, "xls"),
    (("<html>" + GRID.decode()).encode("utf-16"), "a.xls", "", "xls"),
    (b"MIME-Version: 1.0\r\nContent-Type: multipart/related;\r\n", "a.xls", "", "xls"),
    (b'<?xml version="1.0"?><Workbook xmlns="urn:x:office:spreadsheet">', "a.xls", "", "xls"),
    (zipped("xl/workbook.xml"), "get", "text/html", "xlsx"),
    (zipped("xl/workbook.xml"), "a.xls", EXCEL, "xlsx"),
    (zipped("xl/workbook.bin"), "get", "", "xlsb"),
    (zipped("word/document.xml"), "get", "", "docx"),
    (zipped("ppt/presentation.xml"), "get", "", "pptx"),
    (zipped(mimetype="application/vnd.oasis.opendocument.spreadsheet"), "get", "", "ods"),
    (zipped("a.csv"), "get", "", "zip"),
    (b"PK\x03\x04 damaged", "a.xlsx", "", "xlsx"),
    (compound("Workbook"), "get", "", "xls"),
    (compound("WordDocument"), "get", "", "doc"),
    (compound("EncryptionInfo", "EncryptedPackage"), "a.xlsx", "", "xlsx"),
    (compound()[:8] + b"damaged", "a.doc", "", "doc"),
    (b"\x09\x04\x06\x00\x00\x00\x10\x00", "get", "", "xls"),
    (b"%PDF-1.7\n", "view.html", "text/html", "pdf"),
    (b"<br><b>Warning</b>: headers sent\n%PDF-1.4\n", "a.pdf", "", "pdf"),
    (gzip.compress(CSV), "a.csv.gz", "", "gz"),
    (b"\x1f\x8b\x08damaged", "a.tgz", "", "tgz"),
    (tarred(), "get", "", "tar"),
    (b"\x72\x02\x01\x00" + bytes(200), "a.dta", "", "dta"),
    (b'[{"year": 2020, "error": 0.3}]', "get", "text/plain", "json"),
    (b'{"message": "ok", "data": [1, 2]}', "a.json", "", "json"),
    (b'{"a": 1}\n{"a": 2}\n', "get", "", "jsonl"),
    (b'<?xml version="1.0"?><table><row>1</row></table>', "a.xml", "", "xml"),
    (b'<m:GenericData xmlns:m="urn:sdmx"></m:GenericData>', "get", "text/html", "xml"),
    (b"@prefix qb: <http://a.example/cube#> .\n", "get", "", "ttl"),
    (b"<http://a.example/s> <http://a.example/p> 1 .\n" * 9, "a.ttl", "", "ttl"),
    (b'CHARSET="ANSI";\nAXIS-VERSION="2010";\n', "get", "", "px"),
]
NOT_FILES = [
    (HTML, "", "text/html", "page"),
    (HTML, "a.xlsx", "text/html", "page"),
    (b"\n" + HTML, "a.xlsx", EXCEL, "page"),
    (HTML, "a.pdf", "application/pdf", "page"),
    (HTML, "a.xml", "text/xml", "page"),
    (HTML.decode().encode("utf-16"), "a.csv", "", "page"),
    (b"<html>" + GRID, "preview.csv", "text/html", "page"),
    (b"<html>" + GRID, "table", "text/html", "page"),
    (b"<html>" + MENU + GRID, "preview.xls", "text/html", "page"),
    (b"<table><tr><td>Logo<td>Office<tr><td>Menu<td>Not found</table>", "a.xls", EXCEL, "page"),
    (b'<?xml version="1.0"?><html xmlns="http://www.w3.org/1999/xhtml">', "a", "text/xml", "page"),
    (b"<!-- a comment --><div><a href=a>a</a></div>", "a", "", "page"),
    (b"<app-root></app-root>", "a", "text/html", "page"),
    (b"Warning: a, b\nWarning: c, d\n" + HTML, "a.php", "text/html", "page"),
    (b"Welcome", "a", "text/html", "page"),
    (b"", "a.csv", "text/csv", "other"),
    (b"File not found", "a.csv", "text/csv", "other"),
    (b"Sorry, this file has moved.", "a.csv", "text/plain", "other"),
    ("Tiedostoa ei löydy, yritä myöhemmin, kiitos.".encode(), "a.csv", "", "other"),
    (b"Error 500\n  at Export.run\n  at Server.handle\n  at Thread.run", "a.csv", "", "other"),
    (b"Access denied", "a.xlsx", EXCEL, "other"),
    (b"Access denied", "a.pdf", "application/pdf", "other"),
    (b'{"error": {"code": 404}}', "a.json", "application/json", "other"),
    (b'{"success": false, "code": 7}', "a.csv", "application/json", "other"),
    (b'<?xml version="1.0"?><Error><Code>NoSuchKey</Code></Error>', "a.xlsx", "", "other"),
    (b'<?xml version="1.0"?><rss version="2.0"></rss>', "news.xml", "text/xml", "other"),
    (b'<feed xmlns="http://www.w3.org/2005/Atom"></feed>', "news.xml", "", "other"),
    (b"User-agent: *\nDisallow: /a\n", "robots.txt", "text/plain", "other"),
    (b"var a = 1;\nvar b = 2;\n", "get", "text/plain", "other"),
    (b"One thing, then another\nA third, then a fourth\n", "README", "text/plain", "other"),
    (b"\x89PNG\r\n\x1a\n" + bytes(range(256)), "a.pdf", "", "other"),
    (gzip.compress(HTML), "a.html", "text/html", "other"),
    (SITEMAP, "a.xml", "application/xml", "sitemap"),
    (SITEMAP, "map", "text/html", "sitemap"),
    (gzip.compress(SITEMAP), "a.xml.gz", "application/gzip", "sitemap"),
    (b"https://a.example/\nhttps://a.example/b\n", "sitemap.txt", "text/plain", "sitemap"),
]


def short(value):
    """Leave bytes out of a test's name: those of an archive hold the time."""
    return "bytes" if isinstance(value, bytes) else None


@pytest.mark.parametrize(("content", "name", "header", "expected"), FILES, ids=short)
def test_data_files(content, name, header, expected):
    kind = sniff(Document(content, name=name, content_type=header))
    assert (kind.role, kind.type) == ("file", expected)


@pytest.mark.parametrize(("content", "name", "header", "role"), NOT_FILES, ids=short)
def test_what_is_not_a_data_file(content, name, header, role):
    assert sniff(Document(content, name=name, content_type=header)).role == role


def test_a_download_whose_many_footnotes_have_links_is_no_page():
    rows = "Item,2019,2020,2021,2022,2023\n" + "Bread,1.2,1.3,1.5,1.6,1.9\n" * 5
    notes = '1,"See <a href=/methods>the methods</a>."\n' * 7
    text = f"Prices\nFrequency: annual\n\n{rows}\nFootnotes:\n{notes}"
    assert sniff(Document(text.encode(), name="prices.csv")).type == "csv"


def test_a_file_on_disk_is_named_by_its_url(tmp_path):
    path = tmp_path / "one column.csv"
    path.write_bytes(b"code\nAB\n")
    assert sniff(Document(path, path.as_uri())).type == "csv"


def test_any_damage_still_gives_a_verdict():
    chance = random.Random(1)
    for content, name, header, _ in (FILES + NOT_FILES) * 20:
        damaged = bytearray(content[: chance.randint(0, len(content) * 2)])
        for _ in range(chance.randint(0, 3) if damaged else 0):
            damaged[chance.randrange(len(damaged))] = chance.randrange(256)
        kind = sniff(Document(bytes(damaged), name=name, content_type=header))
        assert kind.reason and (kind.type or kind.role == "other")


def test_names_and_headers():
    assert all(type_in_name(f"a.b.{each.upper()}") == each for each in DEFAULT_TYPES)
    assert [type_in_name(name) for name in ("a.pptx", "csv", "a.html")] == ["pptx", None, None]
    assert is_media_name("Council.MP4") and not is_media_name("a.json")
    assert is_media_type("multipart/x-mixed-replace; boundary=a") and is_media_type("Video/mp4")
    assert not any(map(is_media_type, ["", "text/csv", "application/octet-stream"]))


@pytest.mark.parametrize(
    ("path", "disposition", "name"),
    [
        ("a/donn%C3%A9es.csv?v=2", "", "données.csv"),
        ("for%EAt.csv", "inline", "forêt.csv"),
        ("a.csv;jsessionid=12", "", "a.csv"),
        ("", "", "download"),
        ("get", 'attachment; filename="births; 2023.csv"; size=3', "births; 2023.csv"),
        ("get", "attachment; FileName=births 2023.csv", "births 2023.csv"),
        ("get", "attachment; filename=x.csv; filename*=UTF-8''%E2%82%AC.csv", "€.csv"),
        ("get", "attachment; filename*=iso-8859-1'fr'%E9.csv", "é.csv"),
        ("get", "attachment; filename*=nonsense''%E9.csv; filename=e.csv", "é.csv"),
        ("get", 'attachment; filename="d\xc3\xa9c\xc3\xa8s.csv"', "décès.csv"),
        ("get", 'attachment; filename="../../a.csv"', "a.csv"),
        ("get", 'attachment; filename="C:\\exports\\a.csv"', "a.csv"),
        ("get", 'attachment; filename=".."', "get"),
        ("get", "attachment; filename=NUL.csv", "_NUL.csv"),
        ("get", f"attachment; filename={'a' * 300}.csv.gz", "a" * 193 + ".csv.gz"),
    ],
    ids=short,
)
def test_download_names(path, disposition, name):
    assert download_name(f"http://a.example/{path}", disposition) == name


@settings(derandomize=True, deadline=None)
@given(st.text(), st.sampled_from(["", "filename=", "filename*=utf-8''"]), st.text())
def test_a_download_name_stays_in_its_folder(path, parameter, value):
    name = download_name(f"http://a.example/{path}", f"attachment; {parameter}{value}")
    assert PurePosixPath(name).parts == PureWindowsPath(name).parts == (name,)
    assert not name.startswith(".") and len(name.encode()) < 255
