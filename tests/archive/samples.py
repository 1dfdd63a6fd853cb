from datetime import UTC, datetime, timedelta

from warehouse_crawler.archive import Response

SITE = "https://stats.example/"
CSV = b"area,year,value\n" + b"".join(b"North,%d,%d\n" % (n, n * n) for n in range(200))


def day(number):
    return datetime(2024, 1, 1, 9, 30, 0, 250, UTC) + timedelta(days=number)


def response(path="", body=b"<html>Home</html>", status=200, on=0, truncated=None, **headers):
    headers = {"Content_Type": "text/csv" if path.endswith(".csv") else "text/html", **headers}
    pairs = tuple((name.replace("_", "-"), value) for name, value in headers.items())
    return Response(SITE + path, status, pairs, body, day(on), truncated)
