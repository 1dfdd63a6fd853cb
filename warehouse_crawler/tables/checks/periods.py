"""Checks of the periods: every figure has one."""

from __future__ import annotations

from collections.abc import Iterator

from warehouse_crawler.tables.checks.figures import Fault, Figures


def undated(figures: Figures) -> Iterator[Fault]:
    mask = figures.given & figures.key("period").where(lambda period: not period)
    if not mask.any():
        return
    if (mask == figures.given).all():
        yield Fault("no-period", mask, "nothing says what period the table is about", "--period")
    else:
        message = f"{figures.first(mask)} has no period, though other figures of its table do"
        yield Fault("some-undated", mask, message, "--period")
