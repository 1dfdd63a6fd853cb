import os
import re
import subprocess
import sys
from urllib.parse import urljoin

import pytest

from fixtures.demo import build as demo
from tests.archive.live_site import walk
from warehouse_crawler.archive import open_mirror
from warehouse_crawler.core.markup import parse_html


@pytest.fixture(scope="module")
def site(tmp_path_factory):
    return demo.build(tmp_path_factory.mktemp("demo"))


def contents(folder):
    files = (each for each in folder.rglob("*") if each.is_file())
    return {each.relative_to(folder): each.read_bytes() for each in files}


def test_the_script_needs_only_python_and_repeats_itself(site, tmp_path):
    command = [sys.executable, "-S", demo.__file__, "copy"]
    subprocess.run(command, cwd=tmp_path, env={**os.environ, "PYTHONHASHSEED": "7"}, check=True)
    assert contents(tmp_path / "copy") == contents(site)
    for name in contents(site):
        assert (tmp_path / "copy" / name).stat().st_mtime == (site / name).stat().st_mtime


def test_every_page_and_file_is_linked_and_no_link_is_broken(site):
    mirror = open_mirror(site, demo.URL)
    pages, files = walk(mirror)
    assert len(pages) == len(list(site.rglob("*.html"))) > 300
    assert files == {demo.URL + path: content for path, content in demo.data_files().items()}
    links = {
        urljoin(url, link)
        for url in pages
        for link in re.findall('href="(.*?)"', mirror.get(url).body.decode())
    }
    assert {mirror.get(link).status for link in links} == {200}


def test_every_true_value_is_a_text_of_its_page(site):
    for pages in demo.truth().values():
        for path, tuples in pages.items():
            texts = set(parse_html((site / path / "index.html").read_bytes()).itertext())
            assert tuples and {value for row in tuples for value in row.values()} <= texts | {None}


def test_the_committed_examples_are_up_to_date(tmp_path):
    assert contents(demo.write_examples(tmp_path)) == contents(demo.HERE / "examples")
