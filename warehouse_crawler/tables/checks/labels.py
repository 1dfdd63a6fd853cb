"""Checks of the labels: they tell each figure from the others, and are no figures themselves."""

from __future__ import annotations

import re
from collections.abc import Iterator

import numpy as np

from warehouse_crawler.tables.checks.figures import Fault, Figures, groups, share_of

# A measured amount, where a label should be: decimals, and no code such as 01.11 or 1.2.3.
_AMOUNT = re.compile(r"(?:^| / )-?(?:0|[1-9]\d*)[.,]\d{3,}(?: / |$)")
_LONG_NUMBER = re.compile(r"(?:[1-9]\d{4,}|\d{1,3}(?:,\d{3})+)(?:\.\d+)?|\d+\.\d+", re.ASCII)
_ALIKE = 2  # powers of ten, between a total and its parts
_FEW_CLASSES = 3  # more numbers than this that go up are bounds or quantiles
_MOSTLY = 0.5  # of a table's figures


def duplicates(figures: Figures) -> Iterator[Fault]:
    """No two figures share their labels, period and unit, unless they agree."""
    keys = (figures.row_labels, figures.column_labels, figures.key("period"), figures.key("unit"))
    group, given, values = groups(*(key.at for key in keys)), figures.given, figures.values
    last = np.zeros(int(group.max()) + 1, np.intp)
    last[group[given]] = np.flatnonzero(given)
    twin = last[group]
    differs = given & ~np.isclose(values, values.ravel()[twin])
    if not differs.any():
        return
    mask = given & np.isin(group, group[differs])
    index = int(differs.argmax())
    pair = f"{figures.place(index)} and {figures.place(twin.ravel()[index])}"
    in_one_row = (
        share_of(differs & (figures.rows == figures.rows.ravel()[twin]), differs, group) > 0
    )
    if (across := mask & in_one_row).any():
        message = f"columns cannot be told apart: {pair} have the same labels and period"
        yield Fault("same-columns", across, message, "--header-rows")
    if (down := mask & ~in_one_row).any():
        # A list of cases, such as accidents or payments, has many rows that look alike.
        is_list = not figures.is_cross and len(figures.relation.label_fields) > 1
        message = f"rows cannot be told apart: {pair} have the same labels and period"
        yield Fault("same-records" if is_list else "same-rows", down, message, "--label-columns")


def unlabelled(figures: Figures) -> Iterator[Fault]:
    """Where the other rows or columns have labels, a figure's own row and column have one."""
    sides = (
        (figures.row_labels, "row", "--label-columns"),
        (figures.column_labels, "column", "--header-rows"),
    )
    for labels, side, remedy in sides:
        bare = figures.given & labels.where(lambda text: not text.strip(" /"))
        if bare.any() and (len(labels.values) > 1 or figures.is_cross):
            yield Fault(
                f"no-{side}-label",
                bare,
                f"the {side} of {figures.first(bare)} has no label",
                remedy,
            )


def first_row_as_header(figures: Figures) -> Iterator[Fault]:
    """If a first row of figures was taken for the header, they are like those under them."""
    labels = figures.column_labels
    written = [_LONG_NUMBER.fullmatch(text) for text in labels.values]
    if not any(written):
        return
    numbers = np.array([float(each[0].replace(",", "")) if each else np.nan for each in written])
    with np.errstate(all="ignore"):
        alike = figures.given & (np.abs(np.log10(figures.values / numbers[labels.at])) < _ALIKE)
    is_in_order = len(numbers) > _FEW_CLASSES and (np.diff(numbers[numbers >= 0]) > 0).all()
    if alike.sum() > _MOSTLY * figures.given.sum() and not is_in_order:
        message = f"the label of the column of {figures.first(alike)} looks like one of its figures"
        yield Fault("figure-as-label", figures.given, message, "--header-rows")


def amounts_as_labels(figures: Figures) -> Iterator[Fault]:
    """A row or a column of figures that was taken for labels gives labels with many decimals."""
    for labels, remedy in (
        (figures.row_labels, "--label-columns"),
        (figures.column_labels, "--header-rows"),
    ):
        if not figures.is_cross and labels is figures.row_labels:
            continue  # records have coordinates and codes with decimals
        mask = figures.given & labels.where(_AMOUNT.search)
        if mask.sum() > _MOSTLY * figures.given.sum():
            message = f"a label of {figures.first(mask)} looks like a figure"
            yield Fault("figure-as-label", mask, message, remedy)
