"""Find the code lists that a table holds: one, one for each of several keys, or many stacked."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import islice, pairwise

from warehouse_crawler.analysis.dictionaries import codes, names
from warehouse_crawler.analysis.dictionaries.fields import Field
from warehouse_crawler.analysis.dictionaries.table import Cells, Table
from warehouse_crawler.core.relations import Relation
from warehouse_crawler.language.periods import is_period, is_year

MAX_FIELDS = 80  # a wider table is data, not a dictionary
MAX_MEASURES = 12  # a gazetteer has a few columns of figures; a table of data has more
MAX_KEYS = 8  # columns tried as codes: each is paired with every column of labels
NARROW = 4  # columns: so narrow a table may be a list although its headers do not say so
MIN_DISTINCT_LABELS = 0.4  # for each code: with fewer, a column classes the codes
MAX_CONFLICTS = 0.15  # of the codes may have several labels, as renamed places do
MIN_WORD_SHARE = 0.6  # of labels must read as words, where no header calls them labels
MIN_CODES_PER_VARIABLE = 1.5  # on average: with fewer, the rows are not grouped at all
MIN_UNIQUE_CODES, MIN_UNIQUE_LABELS = 0.8, 0.6  # within each variable; data repeats both more
MAX_CODEBOOK_ROWS = 20_000  # searched for lists in cells: no survey has more variables
_INLINE = re.compile(
    r"(?:^|(?<=[\s;,|(]))['\"]?(-?\d{1,6}|[A-Z]{1,3}\d{0,3})['\"]? ?(?:=|:| [-–] )"
)
_MAX_CODEBOOK_MEASURES = 3  # fields of numbers beside the codes; with more, it is a table of data
_TOO_SHORT_FOR_LIST = 8  # characters: a cell needs more to hold two codes with their labels

Pairs = Iterable[tuple[str | None, str | None]]


@dataclass(frozen=True, eq=False)
class CodeList:
    """Codes with their labels, and where in a table they were found."""

    table: Table
    name: str
    entries: codes.Entries
    key: int  # the field of the codes
    label: int  # and of the labels
    aliases: tuple[str, ...] = ()  # what the table itself calls the list
    main: bool = False  # its table's first list, to which the file's and the sheet's names apply
    stacked: bool = False  # one of many in the same columns: only its name can tell it
    plain: bool = True  # False where nothing says that the second column holds labels

    @cached_property
    def subjects(self) -> list[names.Words]:
        found = [names.subject_of(alias) for alias in self.aliases]
        if self.main:
            location, relation = self.table.location, self.table.relation
            for title in (location.sheet, relation.title, self.table.noted("Code list: ")):
                own = re.sub(r"^\S+:(?=\S)|\([\d.]+\)$", "", title or "")  # AGENCY:ID(1.0)
                found += [names.subject_of(own), names.topic_of(own)]
        return [each for each in dict.fromkeys(found) if each]

    @property
    def among_figures(self) -> bool:
        """Its table has figures of its own, besides the codes and their labels."""
        return bool(self.table.measured - {self.key, self.label})

    @cached_property
    def keyed_by_periods(self) -> bool:
        sample = list(islice(self.entries.labels, 20))
        return sum(map(is_period, sample)) > len(sample) / 2

    @cached_property
    def headed_as_codes(self) -> bool:
        """Its headers say that it is a list of codes, as ``year, name`` does not."""
        key, label = (
            Field(at, self.table.relation.fields[at], ()) for at in (self.key, self.label)
        )
        codebook = key.says_value and (self.stacked or not self.among_figures)
        return key.says_code or codebook or label.says("label_only") or self.key == self.label


def may_hold_lists(relation: Relation) -> bool:
    """Judge by the headers alone, to spare reading a large table of figures whole."""
    if relation.kind == "cross" or len(relation.fields) > MAX_FIELDS:
        return False
    if not relation.measures or (len(relation.fields) == 2 and not relation.measures[0].field):
        return True
    headers = [Field(at, header, ()) for at, header in enumerate(relation.fields)]
    return len(relation.measures) <= MAX_MEASURES and any(
        h.says_label or h.says_code for h in headers
    )


def lists_in(table: Table) -> list[CodeList]:
    fields = _fields(table)
    labels = [each for each in fields if each.label_score is not None]
    if not labels:
        return []
    keys = [each for each in fields if each.may_be_codes][:MAX_KEYS]
    found: list[CodeList] = []
    for key in keys:
        by_variable = list(_by_variable(table, fields, key, labels))
        single = _single(table, key, labels, next((each for each in found if each.main), None))
        found += [*filter(None, [single]), *by_variable]
    if named := next((each for each in keys if each.says_variable or each.at == 0), None):
        found += _inline(table, named, fields)
    return [*found, *_sections(table, fields)]


def chosen_list(table: Table, key: int, label: int) -> CodeList:
    """Make the list of two fields that the user named."""
    header, pairs = (
        table.relation.fields[key],
        zip(table.cells[key], table.cells[label], strict=True),
    )
    return CodeList(table, header, codes.Entries(_mapping(pairs)[0]), key, label, (header,), True)


def list_keyed_by(table: Table, key: int) -> CodeList | None:
    """Make the list of a field that a foreign key refers to."""
    fields = _fields(table)
    labels = [each for each in fields if each.label_score is not None]
    return _single(table, fields[key], labels, None, declared=True) if fields else None


def _fields(table: Table) -> list[Field]:
    relation = table.relation
    if not table.whole or relation.kind == "cross" or len(relation.fields) > MAX_FIELDS:
        return []
    return [
        Field(at, header, table.cells[at], at in table.measured)
        for at, header in enumerate(relation.fields)
    ]


def _mapping(pairs: Pairs) -> tuple[dict[str, str], int]:
    """Map each code to its label. Leave out those that have several, and count them."""
    found: dict[str, str] = {}
    conflicting = set()
    for code, label in pairs:
        if code and label and found.setdefault(code, label) != label:
            conflicting.add(code)
    return {code: label for code, label in found.items() if code not in conflicting}, len(
        conflicting
    )


def _ranked(key: Field, labels: Sequence[Field]) -> list[tuple[float, Field]]:
    """List the likeliest columns of labels for a key, by their headers, look and position."""
    merits = [
        (
            (label.label_score or 0)
            + label.pairing(key)
            + (0.6 if label.at == key.at + 1 else 0.3 if label.at > key.at else -0.5)
            - 0.01 * abs(label.at - key.at),
            label,
        )
        for label in labels
        if label is not key
    ]
    return sorted(merits, key=lambda each: -each[0])[:5]


def _single(
    table: Table,
    key: Field,
    labels: Sequence[Field],
    first: CodeList | None,
    declared: bool = False,
) -> CodeList | None:
    """Make the list of one key. *first* is that of an earlier key of the table, if any."""
    repeats = len(key.texts) <= key.filled / 2
    # A table of data repeats its codes. So does a stack of lists repeat its variables.
    if repeats and not (key.says_variable and len(table.measured) <= 2):
        return None
    best: tuple[float, Field, dict[str, str]] | None = None
    for merit, label in _ranked(key, labels):
        if len(label.texts) < max(len(key.texts) * MIN_DISTINCT_LABELS, min(len(key.texts), 2)):
            continue
        mapping, conflicting = _mapping(zip(key.cells, label.cells, strict=True))
        if conflicting > len(key.texts) * MAX_CONFLICTS or not _explains(mapping):
            continue
        merit += 4 * len(set(mapping.values())) / len(key.texts)
        if best is None or merit > best[0]:
            best = merit, label, mapping
    if best is None:
        return None
    _, label, mapping = best
    # Names, years, amounts and a lone row are data, unless the headers say otherwise.
    unlikely = key.says_label or (key.measured and key.at > 0) or len(mapping) < 2
    if (unlikely or all(map(is_year, key.sample))) and not (key.says_code or label.says_label):
        return None
    if first and not _is_another_key(key, label):
        return None
    plain = label.says_label or label.pairing(key) > 1
    if first and first.label == label.at:
        plain = plain or first.plain
    elif not plain:
        narrow = len(table.relation.fields) <= NARROW and not table.measured - {key.at}
        likely = declared or (not first and (narrow or label.shares_a_word(key)))
        if not likely or label.word_share < MIN_WORD_SHARE:
            return None
    # After a row number, a bare `code` has as good a claim to the file's name.
    main = not first or (key.says_code and not key.subject)
    if not (key.says_code or key.says_variable or key.says_value or label.says_label):
        mapping = _with_header(mapping, key, label)
    aliases = (key.header, " ".join(label.subject)) if label.says_label else (key.header,)
    name = (main and (table.noted("Code list: ") or table.location.sheet)) or key.header
    plain = plain or len(table.relation.fields) == 2
    return CodeList(
        table, name, codes.Entries(mapping), key.at, label.at, aliases, main, False, plain
    )


def _is_another_key(key: Field, label: Field) -> bool:
    """A department's name does not label the number of its chief town, though each has one."""
    if key.says_code or key.says_variable or key.says_value or label.pairing(key) > 1:
        return True
    return label.at == key.at + 1 or sum(map(codes.is_number, key.sample)) < len(key.sample) / 2


def _explains(mapping: dict[str, str]) -> bool:
    return any(code != label for code, label in mapping.items())


def _with_header(mapping: dict[str, str], key: Field, label: Field) -> dict[str, str]:
    """A list without a header has had its first entry taken for one."""
    lettered = len(label.header) == 1  # the stand-in for no header
    shapes = {_shape(text) for text in key.sample}
    if lettered or _shape(key.header) not in shapes:
        return mapping
    return {key.header: label.header} | mapping


def _shape(code: str) -> str:
    return re.sub(r"\d", "9", re.sub("[a-z]", "a", re.sub("[A-Z]", "A", code)))


def _filled_down(cells: Cells) -> list[str | None]:
    last = None
    return [last := text or last for text in cells]


def _by_variable(
    table: Table, fields: Sequence[Field], key: Field, labels: Sequence[Field]
) -> Iterator[CodeList]:
    """Yield the lists of a table whose rows say: this variable, this code, this label."""
    labels = [
        each for each in labels if each.says_label or each.says_value or len(fields) <= NARROW
    ]
    if len(table.measured - {key.at}) > _MAX_CODEBOOK_MEASURES or not labels:
        return
    groups = [each for each in fields if each is not key and _may_group(each, key)]
    groups.sort(key=lambda each: (not each.says_variable, not each.may_be_codes, -each.at))
    for group in groups[:3]:
        rows: dict[str, list[int]] = {}
        for row, name in enumerate(_filled_down(group.cells)):
            if name and key.cells[row]:
                rows.setdefault(name, []).append(row)
        count = sum(map(len, rows.values()))
        if not rows or count < MIN_CODES_PER_VARIABLE * len(rows):
            continue
        if _variety(key.cells, rows) < MIN_UNIQUE_CODES * count:
            continue
        ranked = [each for _, each in _ranked(key, labels) if each is not group]
        least = MIN_UNIQUE_LABELS * count
        label = next((each for each in ranked if _variety(each.cells, rows) >= least), None)
        if label is None or _variety(label.cells, rows) <= len(rows):  # it names the group
            continue
        for name, own in rows.items():
            mapping, _ = _mapping((key.cells[row], label.cells[row]) for row in own)
            if _explains(mapping):
                entries = codes.Entries(mapping)
                yield CodeList(table, name, entries, key.at, label.at, (name,), stacked=True)


def _may_group(group: Field, key: Field) -> bool:
    if not group.texts or (group.at > key.at and not group.says_variable):
        return False
    enough_pairs = len(group.texts) * len(key.texts) >= MIN_UNIQUE_CODES * key.filled
    return enough_pairs and not all(map(codes.is_number, group.sample))


def _variety(cells: Cells, rows: dict[str, list[int]]) -> int:
    return sum(len({cells[row] for row in own} - {None}) for own in rows.values())


def _sections(table: Table, fields: Sequence[Field]) -> Iterator[CodeList]:
    """Yield the lists that stand one under another, each after a row with only its title."""
    if not 2 <= len(fields) <= NARROW or fields[1].label_score is None:
        return
    keys, labels = fields[0].cells, fields[1].cells
    starts = [row for row, text in enumerate(keys) if text and not labels[row]]
    for start, end in pairwise([-1, *starts, len(keys)] if starts else []):
        mapping, conflicting = _mapping(
            zip(keys[start + 1 : end], labels[start + 1 : end], strict=True)
        )
        if conflicting or len(mapping) < 2 or not codes.look_like_codes(mapping):
            continue
        title = keys[start] if start >= 0 else table.relation.title
        header = keys[start + 1] if start >= 0 else fields[0].header
        # The row under a title is a header if it looks like no other code.
        alone = sum(_shape(code) == _shape(header or "") for code in mapping) <= 1
        aliases = tuple(filter(None, [title, header if alone else None]))
        if aliases:
            yield CodeList(table, aliases[0], codes.Entries(mapping), 0, 1, aliases, stacked=True)


def _inline(table: Table, variables: Field, fields: Sequence[Field]) -> Iterator[CodeList]:
    """Yield the lists that a codebook writes in one cell: ``1 = Male; 2 = Female``."""
    if len(variables.cells) > MAX_CODEBOOK_ROWS:
        return
    for field in fields:
        if field is variables or field.measured or not any(map(inline_codes, field.sample)):
            continue
        for name, text in zip(variables.cells, field.cells, strict=True):
            if (
                name
                and text
                and len(text) > _TOO_SHORT_FOR_LIST
                and (mapping := inline_codes(text))
            ):
                entries = codes.Entries(mapping)
                yield CodeList(table, name, entries, field.at, field.at, (name,), stacked=True)


def inline_codes(text: str) -> dict[str, str]:
    if "=" not in text and ":" not in text and "- " not in text and "– " not in text:
        return {}
    pieces = _INLINE.split(text)
    listed, labels = pieces[1::2], [label.strip(" ;,|'\"") for label in pieces[2::2]]
    if labels and labels[-1].count(")") > labels[-1].count("("):
        labels[-1] = labels[-1].rpartition(")")[0]
    # A label that starts with a number may be the end of a range, cut at its dash.
    ranges = "=" not in text and any(label[:1].isdigit() for label in labels)
    if len(listed) < 2 or len(set(listed)) < len(listed) or not all(labels) or ranges:
        return {}
    return dict(zip(listed, labels, strict=True))
