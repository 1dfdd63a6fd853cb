"""`remove`, and the view `changes`."""

import pytest

import warehouse_crawler as wc
from tests.revisions.test_pairing import NEW, OLD
from tests.servers import new_database
from warehouse_crawler.core.errors import NotFoundError

URL = "https://example.org/jobs-2023-09.csv"
REVISED = "select old.value as a, new.value as b from changes where change = 'revised'"


def revised(opened):
    return [(row["a"], row["b"]) for row in opened.sql(REVISED)]


def urls(records):
    return {record["source"]["url"] for record in records}


@pytest.fixture
def files(tmp_path):
    paths = [tmp_path / f"jobs-2023-{month}.csv" for month in ("03", "06", "09")]
    for path, text in zip(paths, (OLD, NEW, NEW.replace("21950", "21960")), strict=True):
        path.write_text(text)
    return paths


@pytest.mark.parametrize("database", ["sqlite", "postgresql"])
def test_a_removed_edition_leaves_its_neighbours_joined(tmp_path, files, database):
    catalogue = new_database() if database == "postgresql" else ""
    with wc.open(tmp_path / "w", create=True, catalogue=catalogue) as opened:
        opened.add(*files)
        assert revised(opened) == [(21902, 21950), (21950, 21960)]
        figure = next(iter(opened.changes())).new
        assert opened.remove(files[1], files[1].as_uri()) == [files[1].as_uri()]
        assert opened.remove(files[1]) == []
        kept = {files[0].as_uri(), files[2].as_uri()}
        assert urls(opened.figures()) == urls(opened.files()) == kept
        assert revised(opened) == [(21902, 21960)]
        assert len(list(opened.changes())) == 1
        assert not opened.trace(figure.id).current
        opened.remove(files[1], undo=True)
        assert revised(opened) == [(21902, 21950), (21950, 21960)]


def test_a_removal_outlasts_a_repair_until_the_file_is_added_again(tmp_path, files):
    folder = tmp_path / "w"
    with wc.open(folder, create=True) as opened:
        opened.add(files[0], url=URL)
        words = OLD.splitlines()[1].split(",")[0]
        assert list(opened.search(words))
        with pytest.raises(NotFoundError, match=r"other\.csv"):
            opened.remove(URL, "https://example.org/other.csv")
        assert opened.remove(URL.replace("example", "EXAMPLE")) == [URL]
        assert not list(opened.search(words))
    for path in folder.glob("catalogue.sqlite*"):
        path.unlink()
    assert not wc.repair(folder).faults
    with wc.open(folder) as opened:
        assert not list(opened.figures())
        opened.add(files[0], url=URL)
        assert urls(opened.figures()) == {URL}
        assert list(opened.search(words))
