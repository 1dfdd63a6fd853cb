"""What a teacher has said about one page, and the examples that follow from it."""

from __future__ import annotations

from collections.abc import Mapping, Sequence

from warehouse_crawler.wrappers.labelled import Labelled, Value
from warehouse_crawler.wrappers.page import Page

Partial = dict[int, Value]  # a tuple's values, by field


def _agreement(first: Mapping[int, Value], second: Mapping[int, Value]) -> int:
    """Count the values that two partial tuples share; 0 if they differ in any field."""
    shared = [first[field][:2] == second[field][:2] for field in first.keys() & second.keys()]
    return len(shared) if all(shared) else 0


class Corrections:
    """The tuples, rejected values and missing values that a teacher has given for one page.

    A later correction overrides an earlier one.
    """

    def __init__(self, page: Page):
        self.page = page
        self.tuples: list[Partial] = []
        self.complete: set[int] = set()  # the fields of which every value is known
        self.wrong: set[tuple[int, Value]] = set()
        self.absent: list[tuple[Partial, int]] = []

    def apply(self, verb: str, tuples: Sequence[Partial], fields: Sequence[int]) -> None:
        if verb == "accept":
            self.tuples, self.complete, self.absent = list(tuples), set(fields), []
        elif verb == "add":
            self.add(tuples[0])
        else:
            change = {
                "reject": self.reject,
                "remove": self.remove,
                "detach": self.detach,
                "correct": self.correct,
            }[verb]
            for field in fields:
                rest = {other: value for other, value in tuples[0].items() if other != field}
                change(field, tuples[0][field], rest)

    def add(self, values: Partial) -> Partial:
        """Note that values belong together: to a known tuple, if they agree with one."""
        self.wrong -= set(values.items())
        best = max(self.tuples, key=lambda known: _agreement(known, values), default=None)
        if best is None or not _agreement(best, values):
            best = {}
            self.tuples.append(best)
            self.complete &= values.keys()
        best.update(values)
        return best

    def reject(self, field: int, value: Value, _: Partial) -> None:
        """Note that a text is never a value of a field; a tuple that had it loses it."""
        self.wrong.add((field, value))
        for known in self.tuples:
            if _agreement(known, {field: value}):
                del known[field]
        self.tuples = [known for known in self.tuples if known]

    def remove(self, field: int, value: Value, _: Partial) -> None:
        """Remove the tuple that has this seed."""
        self.tuples = [known for known in self.tuples if not _agreement(known, {field: value})]
        self.wrong.add((field, value))

    def detach(self, field: int, value: Value, rest: Partial) -> None:
        """Note that a value does not belong with the *rest* of a tuple."""
        for known in self.tuples:
            if _agreement(known, rest) and _agreement(known, {field: value}):
                del known[field]
        self.absent.append((self.add(rest), field))

    def correct(self, field: int, value: Value, rest: Partial) -> None:
        """Note that a value, and no other, belongs with the *rest* of a tuple."""
        for known in self.tuples:
            if _agreement(known, rest) == len(rest.keys() & known.keys()) > 0:
                known.pop(field, None)
        self.add({**rest, field: value})

    def has(self, field: int, value: Value) -> bool:
        return any(_agreement(known, {field: value}) for known in self.tuples)

    def is_closed(self, field: int) -> bool:
        """Whether all of a field's values are known: each accepted record has been given its own.

        Similar spans are then counter-examples. If they were left undecided, the other properties
        of a record would score as well as the one that was taught.
        """
        if field in self.complete:
            return True
        records = ({known.get(other) for known in self.tuples} - {None} for other in self.complete)
        return all(field in known for known in self.tuples) and any(
            0 < len(values) == len(self.tuples) for values in records
        )

    def labelled(self, fields: Sequence[int]) -> Labelled:
        """Return the page as an example of the given fields, numbered in their order."""
        slots = {field: slot for slot, field in enumerate(fields)}
        rows = {id(known): index for index, known in enumerate(self.tuples)}
        return Labelled(
            self.page,
            [tuple(map(known.get, fields)) for known in self.tuples],
            frozenset(slots[field] for field in fields if not self.is_closed(field)),
            frozenset((slots[field], value) for field, value in self.wrong if field in slots),
            frozenset(
                (rows[id(known)], slots[field])
                for known, field in self.absent
                if id(known) in rows and field in slots
            ),
        )
