"""Say what a data file or a page is worth to the person who asked for the crawl."""

from __future__ import annotations

import math
from typing import Any
from urllib.parse import unquote

import numpy as np
from numpy.typing import NDArray

from warehouse_crawler.formats.filetypes import type_in_name
from warehouse_crawler.frontier.entries import Entry
from warehouse_crawler.frontier.link_table import LinkTable
from warehouse_crawler.frontier.records import Strategy
from warehouse_crawler.frontier.urls import file_name, split
from warehouse_crawler.language.links import is_same_word, stated_size, stems

OFF_SUBJECT = 0.1  # the worth of a file that has none of the words asked for
USUAL_BYTES = 100_000  # the size assumed of a response until more is known
BULKY_BYTES = 5_000_000  # under a byte budget, a larger file does not go ahead of pages

COMPRESSION = 0.4  # the exponent of `compressed`; tuned with the constants of auer.py
LONGEST_PARTICLE = 2  # words of a subject that are no longer than this are mostly prepositions
UNKNOWN_STRUCTURE = 0.5  # for a file whose type is not known yet
ROW_BYTES = 100  # the usual size of a row, to guess the rows of a file not yet read
# A file that gave no tuple keeps a part of its worth, as people can still read it.
EMPTY_DIVISOR = 4
SPARE_ARMS = 256  # room added at once, so that the array of costs seldom grows
PAGE_MATCH = 0.8  # words of the subject count a little less on a file's page than on its link
USUAL_ROWS = 1000  # a file of this many rows is worth 1


# Under reward=quality, how readily each type of file gives tables.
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


def compressed(gain: float) -> float:
    """Map 0, 1 and 10 to 0, 1 and 2.5, and no gain above 4.1, so that one page cannot rule."""
    return (1 - (1 + max(gain, 0)) ** -COMPRESSION) / (1 - 2**-COMPRESSION)


class Rewards:
    """The reward function of a crawl: what each document is worth under its strategy."""

    def __init__(self, strategy: Strategy, table: LinkTable) -> None:
        self._reward, self._per_byte, self._table = strategy.reward, strategy.per_byte, table
        words = stems(strategy.about)
        self._subject = [word for word in words if len(word) > LONGEST_PARTICLE] or words
        self._log_costs = np.zeros(0, np.float32)
        for arm in table.arms:
            self.note_size(arm.id)

    def expected(self, entry: Entry) -> float:
        """The worth of a link that looks like a data file, before its download."""
        return self.of_file(entry, type_in_name(file_name(entry.url)), self._expected_size(entry))

    def of_file(self, entry: Entry, file_type: str | None, size: float) -> float:
        if self._reward == "tuples":
            return 0.0
        worth = self._relevance(entry)
        if self._reward == "quality":
            worth *= _STRUCTURE.get(file_type or "", UNKNOWN_STRUCTURE) * _amount(size / ROW_BYTES)
        return worth * 2 * USUAL_BYTES / (USUAL_BYTES + size) if self._per_byte else worth

    def of_extraction(self, entry: Entry, tuples: int, wrapper_tuples: int) -> float:
        """The worth of a document, once it has been read."""
        if self._reward == "tuples":
            return self._relevance(entry) * math.log2(1 + wrapper_tuples)
        if self._reward == "files" or entry.state != "file" or not entry.worth:
            return entry.worth
        if self._per_byte:  # keep the allowance for its size
            return entry.worth if tuples else entry.worth / EMPTY_DIVISOR
        return self._relevance(entry) * _amount(tuples) if tuples else entry.worth / EMPTY_DIVISOR

    def credited(self, entry: Entry) -> Entry | None:
        """Return the link that is rewarded for a document: that of the page where it was found."""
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
            arm, missing = self._table.arms[arm_id], arm_id + 1 - len(self._log_costs)
            if missing > 0:
                self._log_costs = np.pad(self._log_costs, (0, missing + SPARE_ARMS))
            self._log_costs[arm_id] = math.log((arm.bytes / USUAL_BYTES + 1) / (arm.pulls + 1))

    def log_costs(self, arms: NDArray[Any]) -> NDArray[Any] | float:
        """The logarithm of what a link of each arm costs, a usual request being 1."""
        if not len(self._log_costs):
            return 0.0
        return np.where(arms < len(self._log_costs), self._log_costs.take(arms, mode="clip"), 0)

    def _expected_size(self, entry: Entry) -> float:
        if self._reward == "files" and not self._per_byte:
            return USUAL_BYTES
        if (stated := stated_size(entry.text)) is not None:
            return stated
        arm = self._table.arms[entry.arm]
        return arm.bytes / arm.pulls if arm.pulls else USUAL_BYTES

    def _relevance(self, entry: Entry) -> float:
        if not self._subject:
            return 1.0
        match = max(
            self._match(entry), PAGE_MATCH * self._match(entry.source) if entry.source else 0
        )
        return OFF_SUBJECT + (1 - OFF_SUBJECT) * match

    def _match(self, entry: Entry) -> float:
        """From 0 to 1: one word of the subject gives much, and each further word less."""
        _, _, path, query = split(entry.url)
        words = stems(f"{entry.text} {unquote(path)} {unquote(query)}")
        met = sum(any(is_same_word(word, wanted) for word in words) for wanted in self._subject)
        return math.sqrt(met / len(self._subject))


def _amount(rows: float) -> float:
    """Return 1 for the usual number of rows, and a third more for each tenfold."""
    return math.log10(2 + rows) / math.log10(USUAL_ROWS)
