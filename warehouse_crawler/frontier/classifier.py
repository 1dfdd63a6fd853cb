"""Expect a link to be a data file or a page, without a HEAD request.

A logistic regression that starts from what the URL and the link say, and learns from each
response on this site.
"""

from __future__ import annotations

import math
import re
from urllib.parse import unquote

from warehouse_crawler.formats.filetypes import type_in_name
from warehouse_crawler.frontier.shapes import address, without_digits
from warehouse_crawler.frontier.urls import file_name, split

MOST_WEIGHTS = 5000
_RATE = 0.8
_TYPES = r"(?:csv|tsv|xlsx?|ods|pdf|zip|json|parquet|docx?)"
_TYPE_IN_URL = re.compile(rf"[.=]{_TYPES}(?:$|[&/;])|/{_TYPES}$")
_TYPE_IN_TEXT = re.compile(rf"\b{_TYPES}\b|\d\s?[kmg]i?[bo]\b", re.IGNORECASE)
_DOWNLOAD = re.compile(
    r"download(?!s)|t[eé]l[eé]charger|descargar|getfile|attachment(?![_s])|bitstream|/export\b"
)
_STATIC_PAGE = re.compile(r"\.s?html?$", re.IGNORECASE)


class Classifier:
    def __init__(self, weights: dict[str, float]) -> None:
        self.weights = weights

    def expects_file(self, url: str, text: str, marked: bool, arm: str) -> bool:
        return self._log_odds(url, text, marked, arm) > 0

    def learn(self, url: str, text: str, marked: bool, arm: str, is_file: bool) -> bool:
        """Take in a response, and tell whether it was a surprise."""
        odds = math.exp(max(-30, min(30, self._log_odds(url, text, marked, arm))))
        error = is_file - odds / (1 + odds)
        if abs(error) < 0.2:
            return False
        for name in _features(url, arm):
            self.weights[name] = round(self.weights.pop(name, 0) + _RATE * error, 3)
        while len(self.weights) > MOST_WEIGHTS:
            del self.weights[next(iter(self.weights))]  # the longest unused
        return True

    def _log_odds(self, url: str, text: str, marked: bool, arm: str) -> float:
        guess = _first_guess(url, text, marked)
        if not self.weights:
            return guess
        return guess + sum(self.weights.get(name, 0) for name in _features(url, arm))


def _first_guess(url: str, text: str, marked: bool) -> float:
    name = file_name(url)
    if type_in_name(name):
        return 6.0
    _, _, path, query = split(url)
    written = unquote(f"{path}?{query}" if query else path).lower()
    guess = -6.0 if not query and _STATIC_PAGE.search(name) else -2.5
    guess += 4 * marked + 3 * bool(_TYPE_IN_URL.search(written))
    # Either of these alone is as often a page about a download.
    return guess + 1.5 * bool(_DOWNLOAD.search(written)) + 1.5 * bool(_TYPE_IN_TEXT.search(text))


def _features(url: str, arm: str) -> list[str]:
    """Each names the extension, so that pages and files of one folder are not confused."""
    segments, _, shape = address(url)
    name = file_name(url)
    ending = type_in_name(name) or ("html" if _STATIC_PAGE.search(name) else "")
    place = f"{ending} {split(url).host}"
    last = without_digits(segments[-1])[:40] if segments else ""
    folder = without_digits("/".join(segments[:-1]))[:80]
    return [f"{place} {shape}", f"{place} {shape} {last}", f"{place} {folder}/", place + arm[-120:]]
