"""One small site for each thing that public-sector sites do."""

import hashlib
from urllib.parse import quote

from tests.crawl.awkward.kit import (
    CASES,
    CLOCK_SLACK,
    HTML,
    LONGEST_STREAM,
    MEGABYTE,
    NOT_FOUND,
    Case,
    Hit,
    Reply,
    Route,
    Site,
    case,
    csv_for,
    document,
    file_behind_pages,
    gzipped,
    links,
    page,
    query,
    redirect,
    stream,
    zipped,
)

__all__ = ["CASES"]

# telling data files from pages


@case
def extensionless(c: Case) -> None:
    """Downloads have no extension; names come from Content-Disposition."""
    downloads = [
        ("download.php?id=3", 'filename="births 2023.csv"', "births 2023.csv"),
        ("download.php?id=4", "filename*=UTF-8''d%C3%A9c%C3%A8s.csv", "décès.csv"),
        ("resource/7f3a/get", "filename=x.csv; filename*=UTF-8''%E2%82%AC.csv", "€.csv"),
        ("download.php?id=5", 'filename="exports/2023/tax.csv"', "tax.csv"),
    ]
    c.page("", *(relative for relative, _, _ in downloads), "download.php?id=6")
    for relative, parameters, name in downloads:
        headers = {"Content-Disposition": f"attachment; {parameters}"}
        c.filenames[c.file(relative, "application/octet-stream", headers=headers)] = name
    c.file("download.php?id=6", "application/zip", pack=zipped)


@case
def wrong_type(c: Case) -> None:
    """CSV files are labelled as HTML, binary, text, Excel or not at all."""
    types = ["text/html", "application/octet-stream", "text/plain", "application/vnd.ms-excel"]
    c.page("", *(f"table{i}.csv" for i in range(5)))
    for i, content_type in enumerate([*types, None]):
        c.file(f"table{i}.csv", content_type)


@case
def soft_error(c: Case) -> None:
    """URLs that look like files answer 200 with an HTML error or preview page."""
    c.page("", "budget.xlsx", "census.xlsx", "preview/wages.csv")
    error = document("<h1>Sorry, this document has been withdrawn</h1>").encode()
    c.not_data.append(c.add("budget.xlsx", Reply(error)))
    c.not_data.append(c.add("census.xlsx", Reply(b"\n" + error, "application/vnd.ms-excel")))
    c.not_data.append(c.add("preview/wages.csv", page(links("../raw/wages.csv"))))
    c.file("raw/wages.csv")


@case
def upper_case(c: Case) -> None:
    """Extensions are in upper case, and two paths differ only by case."""
    c.page("", "POP.CSV", "pop.csv", "Trade.Zip", "MORE.HTM")
    c.page("MORE.HTM", "JOBS.CSV?v=2")
    for relative in ["POP.CSV", "pop.csv", "JOBS.CSV?v=2"]:
        c.file(relative, "application/octet-stream")
    c.file("Trade.Zip", "application/octet-stream", pack=zipped)


@case
def gzip_encoding(c: Case) -> None:
    """Content-Encoding: gzip is applied to a .csv.gz, applied twice, or untrue."""
    encoded = {"Content-Encoding": "gzip"}
    c.page("", "plain.csv.gz", "once.csv.gz", "twice.csv.gz", "transport.csv", "untrue.csv")
    c.file("plain.csv.gz", "application/gzip", pack=gzipped)
    c.file("once.csv.gz", "application/gzip", pack=gzipped, headers=encoded)
    c.file("twice.csv.gz", "application/gzip", pack=lambda b: gzipped(gzipped(b)), headers=encoded)
    c.file("transport.csv", pack=gzipped, headers=encoded)
    c.file("untrue.csv", headers=encoded)


# finding and resolving links


@case
def odd_hrefs(c: Case) -> None:
    """Links hold spaces, accents, line breaks and entities; some are not URLs."""
    unusable = ["javascript:void(0)", "mailto:", "tel:0", "http://[", "#top", ""]
    files = {
        "annual report.csv": "annual%20report.csv",
        "données.csv": "donn%C3%A9es.csv",
        "  padded.csv\n": "padded.csv",
        "wrap\nped.csv": "wrapped.csv",
        "get?a=1&amp;b=2": "get?a=1&b=2",
        "get?a=1&region=2": "get?a=1&region=2",
        "rate%25.csv#row=2": "rate%25.csv",
    }
    c.page("", *unusable, *files)
    for relative in files.values():
        c.file(relative)


@case
def latin1(c: Case) -> None:
    """A Latin-1 page: browsers send its paths as UTF-8 and its queries as Latin-1."""
    body = document(links("été.csv", "get?ville=Orléans", "for%EAt.csv", "moved"))
    c.add("", Reply(body.encode("latin-1"), "text/html; charset=iso-8859-1"))
    c.add("moved", redirect(c.at("marché.csv").encode().decode("latin-1")))  # raw UTF-8 bytes
    for relative in ["%C3%A9t%C3%A9.csv", "get?ville=Orl%E9ans", "for%EAt.csv", "march%C3%A9.csv"]:
        c.file(relative)


@case
def base_href(c: Case) -> None:
    """Relative links depend on <base href>, once placed after 8 kB of styles."""
    base = f'<base href="{c.at("store/")}">'
    c.page("", "pages/early.html", "pages/late.html")
    c.add("pages/early.html", page(links("early.csv"), base))
    c.add("pages/late.html", page(links("late.csv"), f"<style>{'p{margin:0}' * 750}</style>{base}"))
    c.file("store/early.csv")
    c.file("store/late.csv")


@case
def backslashes(c: Case) -> None:
    """Links use Windows separators, which browsers read as slashes."""
    c.page("", "files\\2023\\roads.csv", "sub/page.html")
    c.page("sub/page.html", "..\\files\\rail.csv")
    c.file("files/2023/roads.csv")
    c.file("files/rail.csv")


@case
def meta_refresh(c: Case) -> None:
    """Meta refresh moves a page, starts a download, or reloads a page with links."""

    def refresh(content: str) -> str:
        return f'<meta http-equiv="Refresh" content="{content}">'

    c.page("", "old.html", "wait.html", "live.html")
    c.add("old.html", page("", refresh("0; URL=new.html")))
    c.page("new.html", "moved.csv")
    c.add("wait.html", page("Your download will begin shortly.", refresh("2;url='started.csv'")))
    c.add("live.html", page(links("live.csv"), refresh("60; url=live.html")))
    for relative in ["moved.csv", "started.csv", "live.csv"]:
        c.file(relative)


@case
def frames(c: Case) -> None:
    """Content is reachable only through a frameset, an iframe and an image map."""
    frameset = '<html><frameset cols="1,4"><frame src="menu.html"><frame src="main.html">'
    c.add("", Reply(f"{frameset}</frameset></html>".encode()))
    c.add("menu.html", page('<map name="m"><area shape="default" href="map.csv"></map>'))
    c.add("main.html", page('<iframe src="inner.html"></iframe>'))
    c.page("inner.html", "inner.csv")
    c.file("map.csv")
    c.file("inner.csv")


@case
def early_end(c: Case) -> None:
    """Links come after a premature </html> left by an included template."""
    text = document(links("before.csv")) + links("after.csv") + document(links("second.csv"))
    c.add("", Reply(text.encode()))
    for relative in ["before.csv", "after.csv", "second.csv"]:
        c.file(relative)


@case
def deep_nesting(c: Case) -> None:
    """Unclosed tags nest links 300 and 3000 elements deep."""
    c.page("", "300.html", "3000.html")
    for depth in (300, 3000):
        c.add(f"{depth}.html", page("<div><font>" * (depth // 2) + links(f"{depth}.csv")))
        c.file(f"{depth}.csv")


@case
def utf16(c: Case) -> None:
    """Pages are UTF-16 with a byte-order mark, one under a header saying UTF-8."""
    c.add("", Reply(document(links("first.csv", "next.html")).encode("utf-16"), "text/html"))
    c.add("next.html", Reply(document(links("second.csv")).encode("utf-16")))
    c.file("first.csv")
    c.file("second.csv")


@case
def sitemap_only(c: Case) -> None:
    """Files are listed only in a gzipped sitemap, below an index named in robots.txt."""

    def sitemap(site: Site, outer: str, inner: str, *relatives: str) -> bytes:
        entries = "".join(f"<{inner}><loc>{site.start_url}{r}</loc></{inner}>" for r in relatives)
        return f'<?xml version="1.0" encoding="UTF-8"?><{outer}>{entries}</{outer}>'.encode()

    def robots(site: Site, hit: Hit) -> Reply:
        text = f"User-agent: *\nDisallow:\nSitemap: {site.start_url}index.xml\n"
        return Reply(text.encode(), "text/plain")

    def index(site: Site, hit: Hit) -> Reply:
        return Reply(sitemap(site, "sitemapindex", "sitemap", "part.xml.gz"), "application/xml")

    def part(site: Site, hit: Hit) -> Reply:
        body = sitemap(site, "urlset", "url", "direct.csv", "orphan.html")
        return Reply(gzipped(body), "application/gzip")

    c.routes["/robots.txt"] = robots
    c.page("")
    c.add("index.xml", index)
    c.not_data.append(c.add("part.xml.gz", part))
    c.page("orphan.html", "orphan.csv")
    c.file("direct.csv")
    c.file("orphan.csv")


# redirects, cookies and other hosts


@case
def redirects(c: Case) -> None:
    """A five-step redirect chain, a redirect loop, and a redirect to a file."""
    c.page("", "hop0", "ping", "latest")
    for i, status in enumerate([301, 302, 303, 307, 308]):
        c.add(f"hop{i}", redirect(f"hop{i + 1}" if i < 4 else "end/", status))
    c.page("end/", "chain.csv")
    c.add("ping", redirect("pong"))
    c.add("pong", redirect("ping"))
    c.add("latest", redirect(c.at("files/2024.csv")))
    c.file("end/chain.csv")
    c.file("files/2024.csv")


@case
def cookie_gate(c: Case) -> None:
    """One file needs the start page's cookie; one redirects to itself to set another."""

    def gated(relative: str, cookie: str, refusal: Reply) -> None:
        granted = Reply(csv_for(c.at(relative)), "text/csv")

        def route(site: Site, hit: Hit) -> Reply:
            return granted if cookie in hit.headers.get("cookie", "") else refusal

        c.expected.append(c.add(relative, route))

    start = document(links("visitors.csv", "bounce.csv")).encode()
    c.add("", Reply(start, headers={"Set-Cookie": "visited=1; Path=/"}))
    gated("visitors.csv", "visited=1", Reply(b"Cookies are required.", status=403))
    bounce = {"Location": c.at("bounce.csv"), "Set-Cookie": "checked=1; Path=/"}
    gated("bounce.csv", "checked=1", Reply(status=302, headers=bounce))


@case
def off_site(c: Case) -> None:
    """Files sit on a second host with a slow robots.txt; its pages must not be crawled."""

    def start(site: Site, hit: Hit) -> Reply:
        other = site.partner_url + c.start
        remote = ["linked.csv", "portal/", *(f"private/{i}.csv" for i in range(5))]
        return page(links("local.csv", "mirror.csv", *(other + each for each in remote)))

    def robots(site: Site, hit: Hit) -> Reply:
        site.stopping.wait(0.3)
        return Reply(f"User-agent: *\nDisallow: {c.at('private/')}\n".encode(), "text/plain")

    c.has_partner = True
    c.add("", start)
    c.file("local.csv")
    c.add("mirror.csv", lambda site, hit: redirect(site.partner_url + c.at("mirrored.csv")))
    partner = f"partner:{c.start}"
    for path in [f"{partner}linked.csv", f"{partner}mirrored.csv"]:
        c.routes[path] = Reply(csv_for(path), "text/csv")
        c.expected.append(path)
    c.routes[f"{partner}portal/"] = page(links("news.html"))
    c.routes["partner:/robots.txt"] = robots
    c.forbidden += [f"{partner}portal/news.html", f"{partner}private/"]


# endless URL spaces


@case
def tracking_ids(c: Case) -> None:
    """Every response puts fresh jsessionid, PHPSESSID and utm values in its links."""
    file = Reply(csv_for(c.at("prices.csv")), "text/csv")

    def route(site: Site, hit: Hit) -> Reply:
        if hit.path.startswith(c.at("prices.csv")):
            return file
        token = hashlib.sha256(str(len(site.log)).encode()).hexdigest()[:32]
        hrefs = [
            f"about.jsp;jsessionid={token.upper()}.node1",
            f"news.php?PHPSESSID={token}",
            f"data.html?utm_source=menu&amp;utm_campaign={token[:8]}",
        ]
        if hit.path.startswith(c.at("data.html")):
            hrefs.append(f"prices.csv?PHPSESSID={token}")
        return page(links(*hrefs))

    c.fallback = route
    c.expected.append(c.at("prices.csv"))


@case
def calendar(c: Case) -> None:
    """An empty calendar has previous and next months for ever."""

    def route(site: Site, hit: Hit) -> Reply:
        values = query(hit)
        try:
            now = int(values["year"][0]) * 12 + int(values["month"][0]) - 1
        except (KeyError, ValueError):
            return NOT_FOUND
        near = (f"events?year={n // 12}&amp;month={n % 12 + 1}" for n in (now - 1, now + 1))
        return page(f"<h1>No events in {now % 12 + 1}/{now // 12}</h1>{links(*near)}")

    c.page("", "reports/", "events?year=2024&amp;month=6")
    file_behind_pages(c)
    c.fallback = route
    c.max_requests = 300


@case
def growing_paths(c: Case) -> None:
    """Unknown paths answer 200 with relative links, so URLs grow without end."""
    c.page("", "reports/", "help/")
    file_behind_pages(c)
    c.fallback = page(links("help/", "contact/"))
    c.max_requests = 300


@case
def facets(c: Case) -> None:
    """Twelve search filters combine, in any order, over the same two results."""

    def route(site: Site, hit: Hit) -> Reply:
        if not hit.path.startswith(c.at("search")):
            return NOT_FOUND
        chosen = query(hit).get("f", [])
        stem = "search?" + "".join(f"f={quote(value)}&amp;" for value in chosen)
        filters = (f"{stem}f=topic{i}" for i in range(12) if f"topic{i}" not in chosen)
        results = links("result1.csv", "result2.csv")
        return page(f"<main>{results}</main><aside>{links(*filters)}</aside>")

    c.page("", "reports/", "search")
    file_behind_pages(c)
    c.file("result1.csv")
    c.file("result2.csv")
    c.fallback = route
    c.max_requests = 300


# politeness


@case
def robots_rules(c: Case) -> None:
    """robots.txt has Disallow, Allow and wildcard rules and a one-second Crawl-delay."""
    private = c.at("private/")
    c.robots(
        f"Disallow: {private}", f"Allow: {private}ok.csv", "Disallow: /*?print", "Crawl-delay: 1"
    )
    c.page("", "open.csv", "private/ok.csv", "private/staff.csv", "list?print=1", "go")
    c.file("open.csv")
    c.file("private/ok.csv")
    c.add("go", redirect(f"{private}drafts.html"))
    c.forbidden += [f"{private}staff.csv", f"{private}drafts.html", c.at("list?print")]
    c.min_gap = 1.0


@case
def robots_5xx(c: Case) -> None:
    """robots.txt answers 503, which RFC 9309 says forbids the whole site."""
    c.routes["/robots.txt"] = Reply(document("Down for maintenance").encode(), status=503)
    c.page("", "table.csv")
    c.add("table.csv", Reply(csv_for(c.at("table.csv")), "text/csv"))
    c.forbidden.append(c.start)


@case
def retry_after(c: Case) -> None:
    """Files answer 429 or 503 with Retry-After until two seconds have passed."""

    def busy(relative: str, status: int) -> None:
        def route(site: Site, hit: Hit) -> Reply:
            if hit.time - site.hits(hit.path)[0].time < 2 * CLOCK_SLACK:
                return Reply(b"Please wait.", status=status, headers={"Retry-After": "2"})
            return Reply(csv_for(c.at(relative)), "text/csv")

        c.expected.append(c.add(relative, route))

    c.page("", "limited.csv", "busy.csv")
    busy("limited.csv", 429)
    busy("busy.csv", 503)


@case
def conditional(c: Case) -> None:
    """The page and its files answer 304 to ETag or Last-Modified; crawl it twice."""

    def validated(body: bytes, content_type: str, name: str, value: str) -> Route:
        condition = "if-none-match" if name == "ETag" else "if-modified-since"

        def route(site: Site, hit: Hit) -> Reply:
            if hit.headers.get(condition) == value:
                return Reply(b"", None, 304, {name: value})
            return Reply(body, content_type, 200, {name: value})

        return route

    c.add(
        "", validated(document(links("tagged.csv", "dated.csv")).encode(), HTML, "ETag", 'W/"p1"')
    )
    for relative, name, value in [
        ("tagged.csv", "ETag", '"v1"'),
        ("dated.csv", "Last-Modified", "Mon, 01 Jan 2024 00:00:00 GMT"),
    ]:
        route = validated(csv_for(c.at(relative)), "text/csv", name, value)
        c.expected.append(c.add(relative, route))


# transfers that go wrong


@case
def truncated(c: Case) -> None:
    """One file is cut short on the first try only, another on every try."""

    def route(site: Site, hit: Hit) -> Reply:
        body = csv_for(hit.path)
        if hit.path == c.at("flaky.csv") and len(site.hits(hit.path)) > 1:
            return Reply(body, "text/csv")
        return Reply([body[:40]], "text/csv", headers={"Content-Length": str(len(body))})

    c.page("", "flaky.csv", "broken.csv")
    c.expected.append(c.add("flaky.csv", route))
    c.not_data.append(c.add("broken.csv", route))


@case
def stalled(c: Case) -> None:
    """A download sends its first bytes and then nothing more."""

    def route(site: Site, hit: Hit) -> Reply:
        body = stream(site, b"area,year,value\nNorth,20", LONGEST_STREAM, count=1)
        return Reply(body, "text/csv", headers={"Content-Length": "5000"})

    c.page("", "stuck.csv", "reports/")
    c.not_data.append(c.add("stuck.csv", route))
    file_behind_pages(c)


@case
def endless(c: Case) -> None:
    """A page and a camera feed keep sending, with no Content-Length."""
    rows = b"<p>reading</p>\n" * 4000
    feed = "multipart/x-mixed-replace; boundary=frame"
    c.page("", "ticker", "camera", "reports/")
    c.add("ticker", lambda site, hit: Reply(stream(site, rows, 0.005)))
    c.add("camera", lambda site, hit: Reply(stream(site, bytes(60_000), 0.005), feed))
    c.not_data += [c.at("ticker"), c.at("camera")]
    file_behind_pages(c)
    c.max_bytes = 100 * MEGABYTE


@case
def big_videos(c: Case) -> None:
    """Two 50 MB videos: one known by its extension, one only by its headers."""

    def video(site: Site, hit: Hit) -> Reply:
        body = stream(site, bytes(100_000), 0.002, count=500)
        return Reply(body, "video/mp4", headers={"Content-Length": str(50 * MEGABYTE)})

    c.page("", "council.mp4", "watch?id=9", "minutes.csv")
    c.forbidden.append(c.add("council.mp4", video))
    c.not_data.append(c.add("watch?id=9", video))
    c.file("minutes.csv")
    c.max_bytes = 10 * MEGABYTE
