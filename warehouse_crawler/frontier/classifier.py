"""Predict whether a link is a data file or a page, to save a HEAD request."""

from __future__ import annotations

import math
import re
from urllib.parse import unquote

from warehouse_crawler.formats.filetypes import type_in_name
from warehouse_crawler.frontier.shapes import address, without_digits
from warehouse_crawler.frontier.urls import file_name, split
from warehouse_crawler.language.links import says_download, stated_size

MOST_WEIGHTS = 5000  # they are saved at each checkpoint
LEARNING_RATE = 0.8  # high, so that one or two responses can overturn the prior
# The log-odds that a link is a file, before anything is learned.
PRIOR = {
    "file extension": 6.0,
    "static page": -6.0,
    "other URL": -2.5,
    "marked as a download": 4.0,
    "type in the URL": 3.0,
    "weak cue": 1.5,  # one alone is as often a page about a download
}

MOST_LOG_ODDS = 30  # keeps the exponential finite
SURPRISE = 0.2  # a smaller error changes no weight, so most responses leave nothing to save
# Characters of a URL's last segment in a feature; features are saved, so they are short.
NAME_LENGTH = 40
FOLDER_LENGTH = 80  # of its folder
ARM_LENGTH = 120  # of the end of its arm's name

DECIMALS = 3  # of a weight, which keeps the saved state short


_TYPES = r"(?:csv|tsv|xlsx?|ods|pdf|zip|json|parquet|docx?)"
_TYPE_IN_URL = re.compile(rf"[.=]{_TYPES}(?:$|[&/;])|/{_TYPES}$")
_TYPE_IN_TEXT = re.compile(rf"\b{_TYPES}\b", re.IGNORECASE)
_STATIC_PAGE = re.compile(r"\.s?html?$", re.IGNORECASE)


class Classifier:
    """A logistic regression that tells data files from pages.

    It starts from what the URL and the link say, and learns from each response of this site.
    """

    def __init__(self, weights: dict[str, float]) -> None:
        self.weights = weights

    def expects_file(self, url: str, text: str, marked: bool, arm: str) -> bool:
        return self._log_odds(url, text, marked, arm) > 0

    def learn(self, url: str, text: str, marked: bool, arm: str, is_file: bool) -> bool:
        """Take in a response, and tell whether it was a surprise."""
        odds = math.exp(
            max(-MOST_LOG_ODDS, min(MOST_LOG_ODDS, self._log_odds(url, text, marked, arm)))
        )
        error = is_file - odds / (1 + odds)
        if abs(error) < SURPRISE:
            return False
        for name in _features(url, arm):
            weight = self.weights.pop(name, 0) + LEARNING_RATE * error
            self.weights[name] = round(weight, DECIMALS)
        while len(self.weights) > MOST_WEIGHTS:
            del self.weights[next(iter(self.weights))]  # the longest unused
        return True

    def _log_odds(self, url: str, text: str, marked: bool, arm: str) -> float:
        guess = _prior(url, text, marked)
        if not self.weights:
            return guess
        return guess + sum(self.weights.get(name, 0) for name in _features(url, arm))


def _prior(url: str, text: str, marked: bool) -> float:
    name = file_name(url)
    if type_in_name(name):
        return PRIOR["file extension"]
    _, _, path, query = split(url)
    written = unquote(f"{path}?{query}" if query else path).lower()
    guess = PRIOR["static page" if not query and _STATIC_PAGE.search(name) else "other URL"]
    guess += PRIOR["marked as a download"] * marked
    guess += PRIOR["type in the URL"] * bool(_TYPE_IN_URL.search(written))
    describes_file = bool(_TYPE_IN_TEXT.search(text)) or stated_size(text) is not None
    weak_cues = says_download(written) + describes_file
    return guess + PRIOR["weak cue"] * weak_cues


def _features(url: str, arm: str) -> list[str]:
    """Return a link's features. Each has the extension, since a folder mixes pages and files."""
    segments, _, shape = address(url)
    name = file_name(url)
    ending = type_in_name(name) or ("html" if _STATIC_PAGE.search(name) else "")
    place = f"{ending} {split(url).host}"
    last = without_digits(segments[-1])[:NAME_LENGTH] if segments else ""
    folder = without_digits("/".join(segments[:-1]))[:FOLDER_LENGTH]
    return [
        f"{place} {shape}",
        f"{place} {shape} {last}",
        f"{place} {folder}/",
        place + arm[-ARM_LENGTH:],
    ]
