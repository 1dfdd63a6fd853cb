"""Sites made of plain functions, crawled by the real frontier."""

from datetime import UTC, datetime
from itertools import islice

from warehouse_crawler.archive import Response
from warehouse_crawler.evaluation import Snapshot, simulate
from warehouse_crawler.frontier import Frontier, Saved, Scope, Strategy

HOME = "http://stats.example"
DAY = 86_400
NOW = 20_000 * DAY


def page(*links, text="", within="ul"):
    """Each link is an href, or an href and its text."""
    pairs = ((link, "Item") if isinstance(link, str) else link for link in links)
    items = "".join(f'<li><a href="{href}">{words}</a></li>' for href, words in pairs)
    return f"<html><body><p>{text}</p><{within}>{items}</{within.split()[0]}></body></html>"


def table(name, rows=2):
    return ("area,value\n" + f"{name},1\n" * rows).encode()


def redirect(location):
    return (302, location)


class Site:
    """A str is a page, bytes are a download, None is a 404. Any `.csv` exists by default."""

    def __init__(self, routes, fallback=lambda path: None):
        self.routes, self.fallback = routes, fallback

    def get(self, url, limit=None):
        path = url.removeprefix(HOME)
        default = table(path) if path.endswith(".csv") else None
        reply = self.routes.get(path, default)
        if (
            reply is None
            and path not in self.routes
            and path not in ("/robots.txt", "/sitemap.xml")
        ):
            reply = self.fallback(path)
        status, headers, body = 200, (), b""
        if isinstance(reply, tuple):
            status, headers = reply[0], (("Location", reply[1]),)
        elif isinstance(reply, str):
            headers, body = (("Content-Type", "text/html"),), reply.encode()
        else:
            status, body = (404, b"") if reply is None else (200, reply)
        return Response(url, status, headers, body, datetime.fromtimestamp(0, UTC))


class Crawler:
    """Runs crawls of one site, keeping between them only what a catalogue would."""

    def __init__(self, site):
        self.site = site
        self.links, self.arms, self.state = {}, {}, None

    def open(self, now=NOW, scope=(), **strategy):
        saved = Saved(self.links.values(), self.arms.values(), self.state) if self.links else None
        self.scope = Scope(HOME + "/", **dict(scope))
        self.frontier = Frontier(self.scope, Strategy(**strategy), saved)
        self.frontier.begin(now)
        return self.frontier

    def save(self):
        changes = self.frontier.changes()
        self.links |= {row.id: row for row in changes.links}
        self.arms |= {row.id: row for row in changes.arms}
        self.state = changes.state or self.state

    def run(self, budget=2000, **options):
        """Return the paths requested, without robots.txt or a sitemap that is not there."""
        self.open(**options)
        steps = simulate(Snapshot(self.site, self.scope), self.frontier)
        self.steps = list(islice(filter(_is_of_interest, steps), budget))
        self.save()
        self.files = [step.url.removeprefix(HOME) for step in self.steps if step.kind == "file"]
        return [step.url.removeprefix(HOME) for step in self.steps]


def _is_of_interest(step):
    return step.kind != "robots" and (step.url[-12:], step.kind) != ("/sitemap.xml", "gone")


def crawl(routes, fallback=lambda path: None, **options):
    return Crawler(Site(routes, fallback)).run(**options)


def office(stories=200, studies=30):
    """Many stories without files, listed before a few studies with one each."""
    routes = {"/": page("/alpha/", "/omega/")}
    routes["/alpha/"] = page(*(f"/alpha/{n}" for n in range(stories)))
    routes["/omega/"] = page(*(f"/omega/{n}" for n in range(studies)), within="ol")
    routes |= {f"/alpha/{n}": page("/", text=f"story {n}") for n in range(stories)}
    return routes | {f"/omega/{n}": page("/", f"/f/{n}.csv") for n in range(studies)}
