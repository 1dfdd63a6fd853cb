"""A row of a table's body, as its labels show it."""

from __future__ import annotations

from dataclasses import dataclass, field

from warehouse_crawler.language.labels import is_bare_of_which
from warehouse_crawler.language.units import is_unit
from warehouse_crawler.tables.labels import Label

BOLD = 4  # in an entry's emphasis; capitals, underlining and italics move it by one
COLUMN_STEP = 100  # in an entry's level: a label further right is deeper than any indentation


@dataclass(eq=False)
class Entry:
    """A row of the body: its labels, all that tells its rank, and the rows that it stands under."""

    row: int
    has_data: bool
    after_gap: bool = False
    labels: list[Label] = field(default_factory=list)  # the row's own, left to right
    inherited: list[Label] = field(default_factory=list)  # of its groups, in columns to the left
    carried: list[Label] = field(default_factory=list)  # those of them that only a blank implies
    cases: list[Label] = field(default_factory=list)  # own labels that are not its name
    level: int = 0  # from its column and indentation
    emphasis: int = 0
    code: str = ""
    is_band: bool = False  # a heading across the figures, or centred: it outranks indentation
    parents: list[Entry] = field(default_factory=list)
    holds_same_level: bool = False  # its first child is indented no further than itself
    is_joined: bool = False  # one of its labels was typed over several cells
    doubt: str | None = None

    @property
    def name(self) -> str:
        return self.labels[0].text if self.labels else ""

    @property
    def path(self) -> list[Label]:
        path: list[Label] = []
        lines = {label.line for label in self.labels}
        for parent in self.parents:
            # Of a parent "Staff, Total", a child "Nurses, Men" takes only "Staff".
            replaced = [label for label in parent.cases if label.line in lines]
            path += (*parent.inherited, *(each for each in parent.labels if each not in replaced))
        path += (*self.inherited, *self.labels)
        return [each for each in path if not (each.aggregate and is_bare_of_which(each.text))]

    @property
    def aggregate(self) -> str | None:
        return next((label.aggregate for label in self.labels if label.aggregate), None)

    @property
    def rank(self) -> tuple[int, int]:
        return self.level, -self.emphasis

    def extends(self, parent: Entry) -> bool:
        """F.21 extends F.2."""
        return bool(parent.code) and self.code != parent.code and self.code.startswith(parent.code)

    def is_bolder_than(self, other: Entry) -> bool:
        return self.emphasis >= other.emphasis + BOLD - 1

    def is_peer_of(self, other: Entry) -> bool:
        """Whether two section rows are of one rank."""
        if self.has_data or other.has_data or self.is_band != other.is_band:
            return False
        same_place = (
            is_unit(self.name) == is_unit(other.name) if self.is_band else self.level == other.level
        )
        same_look = self.emphasis == other.emphasis and len(self.code) == len(other.code)
        return same_place and same_look and self.inherited == other.inherited
