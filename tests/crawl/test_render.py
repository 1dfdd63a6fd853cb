import shutil

import pytest

from tests.web import Reply, Web, table

pytestmark = pytest.mark.skipif(not shutil.which("chromium"), reason="needs chromium on PATH")

SHELL = Reply(b'<html><body><div id="app"></div><script src="/app.js"></script></body></html>')
SCRIPT = """
fetch("/private/list"); fetch("/log", {method: "POST"}); new Image().src = "/pixel";
new WebSocket("%s");
fetch("/api" + location.pathname).then(answer => answer.json()).then(names => {
    for (const name of names) app.insertAdjacentHTML("beforeend", `<a href="${name}">More</a>`);
});
"""


def test_links_built_by_scripts_are_found_under_the_crawls_rules_and_on_replay(
    web, store, tmp_path
):
    with Web() as bystander:
        script = SCRIPT % bystander.url.replace("http", "ws")
        web.routes |= {
            "/robots.txt": Reply(b"User-agent: *\nDisallow: /private/", "text/plain"),
            "/": SHELL,
            "/more": SHELL,
            "/app.js": Reply(script.encode(), "text/javascript"),
            "/api/": Reply(b'["more", "a.csv"]', "application/json"),
            "/api/more": Reply(b'["b.csv"]', "application/json"),
            "/a.csv": table(1),
            "/b.csv": table(2),
        }
        assert "budget is spent" in store.crawl(web.url, "--render", "--budget", 3).err
        assert len(web.log) == 3
        web.log.clear()
        store.crawl(web.url, "--render", "--no-extract")
    assert store.file_names() == ["a.csv", "b.csv"]
    guesses = [hit.path for hit in web.log if hit.status == 404]  # at the places of catalogues
    assert sorted(web.paths) == sorted([*web.routes, *guesses])
    assert len(guesses) <= 4
    assert not bystander.log

    replay = type(store)(tmp_path / "replay")
    replay("crawl", "--mirror", store.folder, "--render", "--no-extract")
    assert replay.file_names() == ["a.csv", "b.csv"]
    assert len(web.log) == len(web.routes) + len(guesses)
