"""What Windows and macOS do in their own way, as far as Linux can imitate it."""

import errno
import mimetypes
import os
import sqlite3
import sys
import tempfile
from contextlib import closing, suppress
from pathlib import Path, PureWindowsPath
from urllib.parse import unquote, urlsplit

import pytest
from starlette.responses import FileResponse

from tests.forks import fork_children
from tests.web import Reply, table
from warehouse_crawler.archive.folder_mirror import FolderMirror
from warehouse_crawler.core import system
from warehouse_crawler.core.errors import explained
from warehouse_crawler.frontier import Link, Scope, resolve

PAGE = '<meta charset=utf-8><a href="/a.csv">Łódź</a> <a href="/b.csv">b</a>'


def like_windows():
    """Print in a code page with CRLF, and neither delete nor rename a file that is open."""

    def refuse_if_open(event, arguments):
        if event in ("os.remove", "os.rename"):
            held = set()
            for descriptor in Path("/dev/fd").iterdir():
                with suppress(OSError):
                    held.add(str(descriptor.readlink()))
            for path in held & {str(each) for each in arguments[:2]}:
                if not path.endswith(".lock"):  # filelock has other code for Windows
                    print(f"Traceback: {event} of an open file, {path}", file=sys.stderr)
                    raise PermissionError(errno.EACCES, "in use", path)

    fork_children(setattr)
    sys.addaudithook(refuse_if_open)
    sys.stdout.reconfigure(encoding="cp1252", errors="strict", newline="\r\n")
    tempfile.TemporaryFile = tempfile.NamedTemporaryFile


def test_the_main_job_keeps_to_the_rules_of_windows(web, store, tmp_path):
    deaths = "Deaths\n,2020,2021\nŁódź,10,20\nOpole,30,40\n"
    web.routes |= {
        "/": Reply(PAGE.encode()),
        "/a.csv": Reply(deaths.encode(), "text/csv"),
        "/b.csv": table(1),
    }
    store.crawl(web.url, prepare=like_windows)
    assert "Łódź" in store("search", "deaths in Łódź in 2021", prepare=like_windows).out
    two_lines = "select '−5' || chr(13) || chr(10) || 'p' as cell"
    # Read back as text, CRLF is one line end; written with a second CR, it would be two.
    assert store("sql", two_lines, "--format", "csv", prepare=like_windows).out == 'cell\n"−5\np"\n'
    (tmp_path / "out.xlsx").touch()
    store("export", "from figures", "-o", tmp_path / "out.xlsx", prepare=like_windows)
    assert (tmp_path / "out.xlsx").stat().st_size


@pytest.mark.parametrize("folder", [r"C:\My site", r"\\server\share\site"])
@pytest.mark.parametrize("href", ["/data/a.csv", "/x/../data/a.csv", "data/a.csv"])
def test_a_link_to_the_root_stays_in_a_folder_on_any_drive(folder, href):
    drive, *steps = PureWindowsPath(folder).as_posix().replace(" ", "%20").split("/")
    start = f"file:{f'///{drive}' if drive else ''}/{'/'.join(steps)}/"
    (placed,) = Scope(start).placed([Link(resolve(start, href))])
    assert placed.url == f"{start}data/a.csv"


def test_a_mirror_takes_a_drive_letter_for_the_root_of_its_site(tmp_path):
    (tmp_path / "a.csv").write_bytes(b"a,b\n1,2\n")
    answer = FolderMirror(tmp_path, None).get("file:///C:/a.csv")
    assert answer.header("Location") == (tmp_path / "a.csv").as_uri()


def test_sqlite_is_given_no_host_for_a_network_drive(tmp_path):
    shared = PureWindowsPath(r"\\server\share\100% é?#\search.sqlite")
    address = urlsplit(system.sqlite_uri(shared))
    assert (address.netloc, unquote(address.path)) == ("", str(shared))
    path = Path(f"/{tmp_path}", "100% é?#.sqlite")  # two slashes, as before a host
    with closing(sqlite3.connect(f"{system.sqlite_uri(path)}?mode=rwc", uri=True)) as database:
        database.execute("CREATE TABLE t (a)")
    assert [each.name for each in tmp_path.iterdir()] == [path.name]


def test_a_script_is_served_as_one_whatever_the_registry_says():
    mimetypes.add_type("text/plain", ".js")
    system.ignore_registered_types()
    assert FileResponse("app.js").media_type == "text/javascript"


@pytest.mark.parametrize(
    ("code", "path", "advice"),
    [
        (errno.EACCES, r"C:\figures.xlsx", "Excel"),
        (errno.ENOENT, "C:" + r"\folder" * 40, "too long"),
        (errno.ENOENT, r"C:\figures.xlsx", "Check the path"),
    ],
)
def test_a_failure_on_windows_names_its_likely_cause(monkeypatch, code, path, advice):
    monkeypatch.setattr(system, "WINDOWS", True)
    assert advice in str(explained(OSError(code, os.strerror(code), path)))
