"""Find the grids that rules draw."""

from __future__ import annotations

from collections.abc import Iterator

import numpy as np

from warehouse_crawler.formats.pdf.geometry import SNAP, Box, Drawing, Rule, around

_NARROWEST = 100  # points: of a table that only rules across bound
_MAX_RULES = 3000  # each way; more is a map or a hatched chart


def frames_in(drawing: Drawing) -> list[tuple[Box, Drawing]]:
    """Return each set of rules that meet and part two columns or more, the smallest first."""
    frames = []
    for across, down in _meeting(drawing.across, drawing.down):
        box = around(
            [Box(rule.start, rule.at, rule.end, rule.at) for rule in across]
            + [Box(rule.at, rule.start, rule.at, rule.end) for rule in down]
        )
        if any(box.left + 3 * SNAP < rule.at < box.right - 3 * SNAP for rule in down):
            own = drawing.within(box.grown(1, 1))
            own.down = down
            # A rule that touches no other is an underline, unless it comes close to two.
            own.across = [r for r in own.across if r in across or _reaches(r, down)]
            frames.append((box, own))
    return sorted(frames, key=lambda frame: frame[0].width * frame[0].height)


def stacks_in(drawing: Drawing) -> list[list[Rule]]:
    """Return each series of three rules or more that have the same ends, from the top down."""
    stacks: list[list[Rule]] = []
    for rule in drawing.across[:_MAX_RULES]:
        for stack in stacks:
            if max(abs(rule.start - stack[0].start), abs(rule.end - stack[0].end)) < 2 * SNAP:
                stack.append(rule)
                break
        else:
            stacks += [[rule]] if rule.end - rule.start > _NARROWEST else []
    return [stack for stack in stacks if len(stack) > 2]


def _reaches(rule: Rule, down: list[Rule]) -> bool:
    return all(any(abs(end - each.at) < 3 * SNAP for each in down) for end in rule[1:])


def _meeting(across: list[Rule], down: list[Rule]) -> Iterator[tuple[list[Rule], list[Rule]]]:
    if not across or not down or max(len(across), len(down)) > _MAX_RULES:
        return
    (y, left, right), (x, top, bottom) = np.array(across).T[:, :, None], np.array(down).T
    reach = SNAP + 1.5
    meet = (left - reach <= x) & (x <= right + reach) & (top - reach <= y) & (y <= bottom + reach)
    waiting = meet.any(1)
    while waiting.any():
        rows = np.arange(len(across)) == waiting.argmax()
        while True:
            cols = meet[rows].any(0)
            reached = meet[:, cols].any(1)
            if (reached == rows).all():
                break
            rows = reached
        waiting &= ~rows
        yield [across[at] for at in rows.nonzero()[0]], [down[at] for at in cols.nonzero()[0]]
