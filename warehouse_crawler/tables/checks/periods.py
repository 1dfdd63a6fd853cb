"""Checks of the periods: every figure has one, and they follow each other regularly."""

from __future__ import annotations

from collections.abc import Iterator

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from warehouse_crawler.language.spans import MONTHS, SHORTEST_MONTH, span_of
from warehouse_crawler.tables.checks.figures import Fault, Figures

_RUN = 5  # periods: two on each side show what the one between them should be


def undated(figures: Figures) -> Iterator[Fault]:
    mask = figures.given & figures.key("period").where(lambda period: not period)
    if not mask.any():
        return
    if (mask == figures.given).all():
        yield Fault("no-period", mask, "nothing says what period the table is about", "--period")
    else:
        message = f"{figures.first(mask)} has no period, though other figures of its table do"
        yield Fault("some-undated", mask, message, "--period")


def irregular(figures: Figures) -> Iterator[Fault]:
    """Find a period that breaks a regular run, as 2041 does in 2012, 2013, 2041, 2015, 2016."""
    periods = figures.key("period")
    codes = periods.at.ravel()
    opens = np.concatenate([[True], codes[1:] != codes[:-1]])
    if opens.sum() < _RUN:
        return
    places = np.array([_place_in_time(each) for each in periods.values])[codes[opens]]
    times, kinds = (sliding_window_view(each, _RUN) for each in places.T)
    step = times[:, 1] - times[:, 0]
    off = times != times[:, :1] + step[:, None] * np.arange(_RUN)
    is_odd = (off == (np.arange(_RUN) == _RUN // 2)).all(1) & (step != 0)
    is_odd &= (kinds == kinds[:, :1]).all(1) & (kinds[:, 0] > 0)
    mask = np.pad(is_odd, _RUN // 2)[opens.cumsum() - 1].reshape(figures.shape) & figures.given
    if mask.any():
        odd = periods.values[periods.at.flat[mask.argmax()]]
        message = f"the period of {figures.first(mask)}, {odd}, breaks the run of those around it"
        yield Fault("irregular-periods", mask, message, "--period")


def _place_in_time(period: str | None) -> tuple[int, int]:
    """Return where a period starts, in months or else in days, and a number for its length."""
    span = span_of(period or "")
    if span is None:
        return 0, 0
    if span.days < SHORTEST_MONTH:
        return span.start.toordinal(), span.days
    return span.start.year * MONTHS + span.start.month, SHORTEST_MONTH + round(span.days / 30)
