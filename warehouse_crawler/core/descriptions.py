"""What a publisher's catalogue says of an address."""

from __future__ import annotations

from dataclasses import astuple, dataclass


@dataclass(frozen=True, slots=True)
class Description:
    """What a listing says of a file, or of another listing."""

    title: str | None = None
    licence: str | None = None
    modified: str | None = None  # as `clock.stamp` writes it
    max_cells: int | None = None  # the most that the server gives in one answer, if it says
    description: str | None = None  # of its dataset, as plain text

    def within(self, parent: Description) -> Description:
        """Fill the gaps from the description of the dataset or the folder that holds this one."""
        pairs = zip(astuple(self), astuple(parent), strict=True)
        return Description(*(own or inherited for own, inherited in pairs))
