import calendar
import hashlib
import random
import re
from datetime import date, timedelta
from itertools import count

import pytest

from tests.frontier.sites import Crawler, Site, page, table

HONEST = {
    "/reports/": page("annual/"),
    "/reports/annual/": page("tables/"),
    "/reports/annual/tables/": page("totals.csv"),
}
TOTALS = "/reports/annual/tables/totals.csv"
TOPICS = ["air", "births", "crime", "debt", "energy", "farms", "gas", "health", "jobs", "land"]


def numbers(path):
    return [int(number) for number in re.findall(r"-?\d+", path.replace("-", "/", 2))]


def months(path):
    year, month = numbers(path)[:2]
    near = (f"/cal/{n // 12}/{n % 12 + 1}/" for n in (year * 12 + month - 2, year * 12 + month))
    days = (f"/cal/{year}/{month}/{day}/" for day in range(1, 29))
    return page(*near, *days, text=f"No events in {calendar.month_name[month]} {year}")


def days(path):
    day = date.fromisoformat(path[-10:])
    near = ((f"/agenda?d={day + timedelta(n)}", f"{day + timedelta(n):%A}") for n in (-7, -1, 1, 7))
    return page(*near, text=f"{day:%A %d %B %Y}: nothing planned")


def recurring(path):
    year, month = numbers(path)[-2:]
    if path.startswith("/event"):
        return page(text="Market day, on the main square")
    following = f"/diary?year={year + month // 12}&month={month % 12 + 1}"
    return page(following, f"/event/market/{year}-{month:02}", text="What is on")


def counter(path):
    n = int(path.partition("=")[2])
    return page(f"/list?offset={n - 1}", f"/list?offset={n + 1}", text=f"Empty page {n}")


def facets(joint, prefix):
    def route(path):
        chosen = [topic for topic in TOPICS if topic in path]
        more = (path + joint + prefix + topic for topic in TOPICS if topic not in chosen)
        hits = random.Random(path).sample(range(5), 2)
        return page(*more, *(f"/{n}.csv" for n in hits), text=f"Results for {' '.join(chosen)}")

    return route


TRAPS = {
    "months and days": ("/cal/2024/6/", months),
    "days": ("/agenda?d=2024-06-01", days),
    "recurring events": ("/diary?year=2024&month=6", recurring),
    "counter": ("/list?offset=0", counter),
    "facets in the query": ("/find?q=", facets("&", "f=")),
    "facets by name": ("/find?q=", facets("=1&", "")),
    "facets in the path": ("/find", facets("/", "")),
    "facets in one segment": ("/find/all", facets("+", "")),
    "growing": ("/help/", lambda path: page("help/", "contact/", "legal/", "map/")),
    "growing, named": ("/help/", lambda path: page("a/b/", "c/d/", "../e/f/", text=path)),
    "growing query": ("/in?to=", lambda path: page(f"/in?to={path}", f"/up?to={path}")),
}


@pytest.mark.parametrize("policy", ["auer", "bfs"])
@pytest.mark.parametrize("name", TRAPS)
def test_a_trap_costs_a_bounded_number_of_requests(name, policy):
    entrance, route = TRAPS[name]
    crawler = Crawler(Site(HONEST | {"/": page(entrance, "/reports/")}, route))
    assert len(crawler.run(budget=600, policy=policy)) < 280
    assert TOTALS in crawler.files
    assert crawler.frontier.traps()[0].dropped > 0


def test_a_recrawl_goes_deeper_into_a_trap_only_where_files_have_come():
    routes = {"/": page("/list?offset=0")}
    crawler = Crawler(Site(routes, counter))
    first = crawler.run(policy="bfs")
    assert sorted(crawler.run(policy="bfs")) == sorted(first) and crawler.frontier.traps()
    edge = max(number for path in first for number in numbers(path))
    for n in (edge, edge + 1):
        routes[f"/list?offset={n}"] = counter(f"={n}") + page(f"/{n}.csv")
    assert f"/{edge + 1}.csv" in crawler.run(policy="bfs")


@pytest.mark.parametrize("form", ["/{name}?s={token}", "/{token}/{name}", "/{name};v={token}"])
def test_session_ids_under_any_name(form):
    serial = count()

    def route(path):
        token = hashlib.sha256(b"%d" % next(serial)).hexdigest()[:24]
        name = next((topic for topic in TOPICS if topic in path), "home")
        links = [form.format(name=topic, token=token) for topic in TOPICS]
        return page(*links, *["/land.csv"] * (name == "land"), text=f"All about {name}")

    crawler = Crawler(Site({}, route))
    assert len(crawler.run(budget=300)) < 30
    assert crawler.files == ["/land.csv"]
    assert crawler.frontier.traps()[0].pattern.startswith("session id")


def test_tokens_that_name_content_are_all_followed():
    ids = [hashlib.sha256(b"%d" % n).hexdigest()[:24] for n in range(40)]

    def route(path):
        return page(path.replace("view", "get")) if "view" in path else table(path)

    crawler = Crawler(Site({"/": page(*(f"/view?id={each}" for each in ids))}, route))
    crawler.run(policy="bfs")
    assert len(crawler.files) == 40


def pager(last, content):
    def route(path):
        if not path.startswith("/list"):
            return page()
        n = numbers(path)[-1]
        links, text = content(n)
        return page(f"/list?page={n + 1}" if n < last else "/end.csv", *links, text=text)

    return route


@pytest.mark.parametrize(
    "route",
    [
        pager(400, lambda n: ((), f"Decree {n}a on {n}b, signed by {n}c")),
        pager(400, lambda n: ([f"/item/{n}"], "")),
        pager(400, lambda n: ((), " ".join(map(str, random.Random(n).sample(range(50), 9))))),
        pager(200, lambda n: ((), f"Page {n}")),
    ],
    ids=["new words", "new items", "new figures", "nothing new"],
)
def test_a_long_honest_run_is_no_trap(route):
    crawler = Crawler(Site({"/": page("/list?page=1")}, route))
    crawler.run()
    assert crawler.files == ["/end.csv"] and not crawler.frontier.traps()


def test_many_alike_pages_are_no_trap():
    def route(path):
        return page("details/") if "details" not in path else page(*["a.csv"] * ("/299/" in path))

    crawler = Crawler(Site({"/": page(*(f"/item/{n}/" for n in range(300)))}, route))
    crawler.run(policy="bfs")
    assert crawler.files == ["/item/299/details/a.csv"]


@pytest.mark.parametrize("policy", ["auer", "bfs", "dfs"])
def test_a_calendar_with_files_in_its_past_gives_them_all(policy):
    def route(path):
        year, month = numbers(path)
        now = year * 12 + month - 1
        near = (f"/m?year={n // 12}&month={n % 12 + 1}" for n in (now - 1, now + 1))
        return page(*near, *[f"/{now}.csv"] * (2010 <= year < 2024 and month % 6 == 0))

    crawler = Crawler(Site({"/": page("/m?year=2024&month=3")}, route))
    assert len(crawler.run(policy=policy)) < 500
    assert len(crawler.files) == 28
