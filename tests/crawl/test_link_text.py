"""The text of a link dates a file that does not date itself, whenever it is extracted."""

import pytest

from tests.web import Reply, table


@pytest.mark.parametrize("is_later", [False, True])
def test_the_link_dates_a_file(web, store, is_later):
    web.routes["/"] = Reply(b'<html><body><a href="a.csv">People in 2019</a></body></html>')
    web.routes["/a.csv"] = table()
    store.crawl(web.url, "--extractors", "wrappers" if is_later else "tables")
    if is_later:
        assert store.column("select period from figures") == []
        store("reextract")
    assert store.column("select distinct period from figures") == ["2019"]
