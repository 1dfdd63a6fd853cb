"""Find the warehouse's own forms of a word that no language file lists."""

from __future__ import annotations

import sqlite3

SHARED = 6  # letters with which two forms of one word begin, at least
LONGEST_ENDING = 4  # letters that the longer form may add
SHORTEST_CLIPPED, CLIPPED_OFF = 3, 5  # letters left of a clipped word, and letters that it has lost
_ROOTS = "SELECT DISTINCT root FROM words WHERE root >= ? AND root < ?"


def forms_of(root: str, db: sqlite3.Connection, may_be_clipped: bool) -> frozenset[str]:
    """Return the roots that are cognates of this one, or of which it is a clipped form.

    A word that some table uses as it stands means what it says, and has no other forms.
    """
    if not root.isalpha() or len(root) < SHORTEST_CLIPPED:
        return frozenset()
    start = root[:SHARED]
    held = [each for (each,) in db.execute(_ROOTS, (start, f"{start}\U0010ffff"))]
    if root in held:
        return frozenset()
    return frozenset(
        each
        for each in held
        if each.isalpha()
        and (_are_cognate(root, each) or (may_be_clipped and _is_clipped(root, each)))
    )


def _are_cognate(a: str, b: str) -> bool:
    shared = sum(b.startswith(a[:end]) for end in range(1, len(a) + 1))
    shorter, longer = sorted((len(a) - shared, len(b) - shared))
    return shared >= SHARED and shorter <= (shared > SHARED) and longer <= LONGEST_ENDING


def _is_clipped(short: str, whole: str) -> bool:
    return whole.startswith(short) and len(whole) - len(short) >= CLIPPED_OFF
