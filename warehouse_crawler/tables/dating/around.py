"""The period that the text around a table gives to all of its figures."""

from __future__ import annotations

from warehouse_crawler.language.notes import opens_as
from warehouse_crawler.language.periods import NO_PERIOD, Period, is_period, period_in
from warehouse_crawler.tables.context import Context


def table_period(context: Context) -> Period:
    """Source lines and release dates never date a figure."""
    language, sheet = context.language, context.sheet
    stated = [t for t in context.texts("note") if opens_as("<periods.stated> ?:", t, language)]
    named = [sheet] if sheet and is_period(sheet, language) else []
    texts = (*reversed(context.titles), *stated, *named)
    periods = (period_in(text, "", language) for text in texts)
    return next((period for period in periods if period.year), NO_PERIOD)
