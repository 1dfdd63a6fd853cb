"""Give up the submissions of a form that leads to no files."""

from __future__ import annotations

from warehouse_crawler.frontier.entries import Entry

# The first submissions differ in every menu, so this many without a file speak for the rest.
FIRST_TRIALS = 8
LATER_TRIALS = 100  # in a row, once the form has given a file: menus have many empty combinations


class FormTrials:
    """Counts down the submissions that each form's arm may still make without finding a file."""

    def __init__(self, left: dict[str, int]) -> None:
        self.left = left  # by the arm's id; saved as JSON

    def observe(self, entry: Entry, gave_file: bool) -> None:
        if entry.from_form and not entry.visits:
            left = self.left.get(arm := str(entry.arm), FIRST_TRIALS)
            self.left[arm] = LATER_TRIALS if gave_file else left - 1

    def gave_up(self, entry: Entry) -> bool:
        return entry.from_form and not entry.visits and self.left.get(str(entry.arm), 1) <= 0
