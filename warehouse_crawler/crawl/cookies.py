"""Cookies, without the public suffix list."""

from __future__ import annotations

from collections.abc import Iterable
from http import HTTPStatus
from http.cookiejar import Cookie

from scrapy import Request
from scrapy.downloadermiddlewares.cookies import CookiesMiddleware
from scrapy.http import Response
from scrapy.http.cookies import CookieJar

LONGEST_COOKIE = 4096  # bytes of name and value; browsers ignore a longer one
_HEAD_REFUSED = (HTTPStatus.BAD_REQUEST, HTTPStatus.REQUEST_HEADER_FIELDS_TOO_LARGE)


class HostCookiesMiddleware(CookiesMiddleware):
    """Scrapy downloads that list at the first cookie, unseen by the budget and the address guard.

    It serves to keep a cookie from spreading over a suffix, and each host has its own jar here.
    """

    def _process_cookies(
        self, cookies: Iterable[Cookie], *, jar: CookieJar, request: Request
    ) -> None:
        for cookie in cookies:
            if len(cookie.name) + len(cookie.value or "") <= LONGEST_COOKIE:
                jar.set_cookie_if_ok(cookie, request)

    def process_response(self, request: Request, response: Response) -> Request | Response:  # type: ignore[override]
        """A host may set more cookies than it takes back, and would then refuse every request."""
        jar = self.jars[request.meta.get("cookiejar")]
        is_refused = response.status in _HEAD_REFUSED
        if is_refused and len(request.headers.get("Cookie") or b"") > LONGEST_COOKIE and len(jar):
            jar.clear()
            return request.copy()
        return super().process_response(request, response)
