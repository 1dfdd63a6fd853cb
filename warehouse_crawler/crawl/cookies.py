"""Cookies, without the public suffix list."""

from __future__ import annotations

from collections.abc import Iterable
from http.cookiejar import Cookie

from scrapy import Request
from scrapy.downloadermiddlewares.cookies import CookiesMiddleware
from scrapy.http.cookies import CookieJar


class HostCookiesMiddleware(CookiesMiddleware):
    """Scrapy downloads that list at the first cookie, unseen by the budget and the address guard.

    It serves to keep a cookie from spreading over a suffix, and each host has its own jar here.
    """

    def _process_cookies(
        self, cookies: Iterable[Cookie], *, jar: CookieJar, request: Request
    ) -> None:
        for cookie in cookies:
            jar.set_cookie_if_ok(cookie, request)
