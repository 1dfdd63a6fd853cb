import pytest

from tests.crawl.awkward.cases import CASES
from tests.crawl.awkward.kit import serve


@pytest.mark.parametrize("name", CASES)
def test_awkward_site(name, store, tmp_path):
    options = "--no-extract", "--budget", 500, "-s", "DOWNLOAD_TIMEOUT=1"
    with serve(name) as site:
        for _ in range(2 if name == "conditional" else 1):
            store.crawl(site.start_url, *options, status=int(name == "robots-5xx"))
    files = store.records("files", "--save", tmp_path / "saved")
    bodies = [path.read_bytes() for path in (tmp_path / "saved").iterdir()]
    assert site.log
    assert site.check_files(bodies) + site.check_log() == []
    assert set(site.case.filenames.values()) <= {file["name"] for file in files}
    if name == "conditional":
        assert sum(hit.status == 304 for hit in site.log) == 3
    if site.case.max_requests > 100:
        assert "Endless URL space" in store("status").out
