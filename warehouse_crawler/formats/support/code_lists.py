"""Make the listings that describe other files: code lists, and what each column stands for."""

from __future__ import annotations

from collections.abc import Iterable, Sequence

from warehouse_crawler.core.relations import Note, Place
from warehouse_crawler.core.text import squeeze
from warehouse_crawler.formats.listing import Entry, Listing
from warehouse_crawler.formats.support.columns import well_formed


def listing(
    name: str,
    fields: tuple[str, ...],
    entries: Iterable[Entry],
    place: Place,
    title: str | None = None,
    notes: Sequence[Note] = (),
) -> Listing:
    """Make a listing whose texts have their white space squeezed."""
    tidy = ((where, list(map(_text, values))) for where, values in entries)
    return Listing(well_formed(name), fields, tidy, place, _text(title), notes)


def _text(text: str | None) -> str | None:
    return squeeze(well_formed(text or "")) or None
