"""Say what a data file or a page is worth to the person who asked for the crawl."""

from __future__ import annotations

import math
import re
from typing import Any
from urllib.parse import unquote

import numpy as np
from numpy.typing import NDArray

from warehouse_crawler.formats.filetypes import type_in_name
from warehouse_crawler.frontier.entries import Entry
from warehouse_crawler.frontier.link_table import Ledger
from warehouse_crawler.frontier.records import Strategy
from warehouse_crawler.frontier.shapes import stems
from warehouse_crawler.frontier.urls import file_name, split

OFF_SUBJECT = 0.1  # the worth of a file that has none of the words asked for
USUAL_BYTES = 100_000
BULKY_BYTES = 5_000_000  # under a byte budget, a larger file does not go ahead of pages

_STRUCTURE = {
    kind: share
    for share, kinds in {
        1.0: "csv tsv xls xlsx xlsm xlsb ods px parquet dta sav",
        0.7: "json jsonl geojson xml rdf ttl zip gz tgz tar 7z",
        0.2: "pdf",
        0.1: "doc docx odt rtf ppt pptx",
    }.items()
    for kind in kinds.split()
}
_STATED_SIZE = re.compile(r"(\d{1,4}(?:[.,]\d{1,3})?)\s?([kmg])i?[bo]\b", re.IGNORECASE)


def squashed(gain: float) -> float:
    """Map 0, 1, 10 and any more to 0, 1, 2.5 and at most 4.1, so that no jackpot rules."""
    return (1 - (1 + max(gain, 0)) ** -0.4) / (1 - 2**-0.4)


class Rewards:
    def __init__(self, strategy: Strategy, ledger: Ledger) -> None:
        self._reward, self._per_byte, self._ledger = strategy.reward, strategy.per_byte, ledger
        words = stems(strategy.about)
        # Words of two letters are mostly "of" and "de", unless there are no others.
        self._subject = [word for word in words if len(word) > 2] or words
        self._log_costs = np.zeros(0, np.float32)
        for arm in ledger.arms:
            self.note_size(arm.id)

    def expected(self, entry: Entry) -> float:
        """The worth of a link that looks like a data file, before its download."""
        return self.of_file(entry, type_in_name(file_name(entry.url)), self._expected_size(entry))

    def of_file(self, entry: Entry, file_type: str | None, size: float) -> float:
        if self._reward == "tuples":
            return 0.0
        worth = self._relevance(entry)
        if self._reward == "quality":
            worth *= _STRUCTURE.get(file_type or "", 0.5) * _amount(size / 100)
        return worth * 2 * USUAL_BYTES / (USUAL_BYTES + size) if self._per_byte else worth

    def of_extraction(self, entry: Entry, tuples: int, wrapper_tuples: int) -> float:
        """The worth of a document, once it has been read."""
        if self._reward == "tuples":
            return self._relevance(entry) * math.log2(1 + wrapper_tuples)
        if self._reward == "files" or entry.state != "file" or not entry.worth:
            return entry.worth
        if self._per_byte:  # keep the allowance for its size
            return entry.worth if tuples else entry.worth / 4
        return self._relevance(entry) * _amount(tuples) if tuples else entry.worth / 4

    def earner(self, entry: Entry) -> Entry | None:
        """The link that is rewarded for a document: that of the page where it was found."""
        return entry if self._reward == "tuples" else entry.source

    def goes_first(self, entry: Entry) -> bool:
        """Whether a data file is fetched ahead of any page; if not, it competes with them."""
        if self._reward == "tuples":
            return False
        return not self._per_byte or self._expected_size(entry) < BULKY_BYTES

    def favour(self, entry: Entry) -> float:
        """What the subject adds to the logarithm of a link's value."""
        return -math.log(OFF_SUBJECT) * self._match(entry) if self._subject else 0.0

    def note_size(self, arm_id: int) -> None:
        if self._per_byte:
            arm, missing = self._ledger.arms[arm_id], arm_id + 1 - len(self._log_costs)
            if missing > 0:
                self._log_costs = np.pad(self._log_costs, (0, missing + 256))
            self._log_costs[arm_id] = math.log((arm.bytes / USUAL_BYTES + 1) / (arm.pulls + 1))

    def log_costs(self, arms: NDArray[Any]) -> NDArray[Any] | float:
        """The logarithm of what a link of each arm costs, a usual request being 1."""
        if not len(self._log_costs):
            return 0.0
        return np.where(arms < len(self._log_costs), self._log_costs.take(arms, mode="clip"), 0)

    def _expected_size(self, entry: Entry) -> float:
        if self._reward == "files" and not self._per_byte:
            return USUAL_BYTES
        if stated := _STATED_SIZE.search(entry.text):
            return float(stated[1].replace(",", ".")) * 1000 ** " kmg".index(stated[2].lower())
        arm = self._ledger.arms[entry.arm]
        return arm.bytes / arm.pulls if arm.pulls else USUAL_BYTES

    def _relevance(self, entry: Entry) -> float:
        if not self._subject:
            return 1.0
        match = max(self._match(entry), 0.8 * self._match(entry.source) if entry.source else 0)
        return OFF_SUBJECT + (1 - OFF_SUBJECT) * match

    def _match(self, entry: Entry) -> float:
        """From 0 to 1: one word of the subject gives much, and each further word less."""
        _, _, path, query = split(entry.url)
        words = stems(f"{entry.text} {unquote(path)} {unquote(query)}")
        met = sum(any(_alike(word, wanted) for word in words) for wanted in self._subject)
        return math.sqrt(met / len(self._subject))


def _alike(word: str, other: str) -> bool:
    short, long = sorted((word, other), key=len)
    return long.startswith(short) if len(short) > 3 else long in (short, f"{short}s", f"{short}es")


def _amount(rows: float) -> float:
    """1 for a thousand rows, and a third more for each tenfold."""
    return math.log10(2 + rows) / 3
