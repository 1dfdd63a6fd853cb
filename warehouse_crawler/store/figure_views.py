"""Write the SQL that puts labels beside codes. labelling.py does the same in Python.

DuckDB searches a map from its start, and would copy it for every row, so each coded column costs
a join. Every figure passes through all the joins of its branch of the view: parts with many coded
columns get a branch of their own, and do not slow the others.
"""

from __future__ import annotations

from dataclasses import dataclass

FEW = 4  # coded columns


@dataclass(frozen=True)
class Branch:
    """The SQL of the `figures` view for the parts with few coded fields, or with many."""

    where: str  # which parts, by the number of their coded columns: ``slots``
    slots: int
    packed: bool  # a field of one of them packs several columns

    @property
    def _numbers(self) -> range:
        return range(1, self.slots + 1)

    def measures(self) -> str:
        """Select the branch's measures, with what each join needs in columns of its own."""
        names = ("field", "codes", *(("separator", "component") if self.packed else ()))
        spread = [f"shown[{n}].{name} AS {name}_{n}" for n in self._numbers for name in names]
        # Where each label stands in the list of the decoded codes followed by the row's values.
        order = (
            f"flatten([[f + {self.slots}] || [s.slot FOR s IN shown IF s.field = f] "
            "FOR f IN label_fields]) AS label_order"
        )
        own = "[s.slot FOR s IN shown IF s.field = field] AS own_slots"
        columns = ", ".join(["* EXCLUDE (shown)", order, own, *spread])
        return f"SELECT {columns} FROM _measures WHERE {self.where}"

    def _code(self, n: int) -> str:
        text = f'r."values"[m.field_{n}]'
        return code_in(text, f"m.separator_{n}", f"m.component_{n}") if self.packed else text

    def codes(self) -> str:
        return "".join(f", {self._code(n)} AS code_{n}" for n in self._numbers)

    def joins(self) -> str:
        return "\n".join(
            f"LEFT JOIN _codes d{n} ON d{n}.codes = c.codes_{n} AND d{n}.code = c.code_{n}"
            for n in self._numbers
        )

    def labels(self) -> str:
        plain = "coalesce(c.own_labels, _picked(c.texts, c.label_fields)) || c.labels"
        if not self.slots:
            return plain
        decoded = f"[{', '.join(f'd{n}.label' for n in self._numbers)}]"
        codes = f"[{', '.join(f'c.code_{n}' for n in self._numbers)}]"
        rest = f"c.labels, _picked({decoded}, c.own_slots)"
        return f"""CASE
            WHEN c.slots = 0 THEN {plain}
            WHEN c.own_labels IS NULL
                THEN list_concat(_picked({decoded} || c.texts, c.label_order), {rest})
            ELSE list_concat(_beside(c.own_labels, {codes}, {decoded}), {rest})
        END"""


def code_in(text: str, separator: str, component: str) -> str:
    return (
        f"CASE WHEN {separator} = '' THEN {text} "
        f"ELSE trim(split_part({text}, {separator}, {component} + 1), ' ') END"
    )
