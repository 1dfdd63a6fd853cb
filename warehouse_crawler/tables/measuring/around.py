"""The unit that the text around a table gives to all of its figures."""

from __future__ import annotations

from warehouse_crawler.language.marks import split_marks
from warehouse_crawler.language.notes import opens_as
from warehouse_crawler.language.units import Unit, unit_in
from warehouse_crawler.tables.context import Context


def table_unit(context: Context) -> Unit | None:
    language = context.language
    stated = [t for t in context.texts("note") if opens_as(r"\W*<units.stated> ?:", t, language)]
    texts = (*reversed(context.texts("unit")), *stated, *reversed(context.titles))
    return next(filter(None, (unit_in(split_marks(text)[0], language) for text in texts)), None)
