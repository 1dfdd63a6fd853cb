"""Weigh the evidence that a list decodes a column, and choose among the lists that might."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, replace
from functools import cached_property

from warehouse_crawler.analysis.dictionaries import codes, names
from warehouse_crawler.analysis.dictionaries.lists import CodeList
from warehouse_crawler.analysis.dictionaries.places import Nearness
from warehouse_crawler.analysis.dictionaries.table import NAMES, SAMPLE, Column, Table
from warehouse_crawler.core.text import counted, fold

MARGIN = 0.4  # of points: lists that are closer than this must agree
_NEAR_POINTS = dict(zip(Nearness, (0, 0, 1, 2.5, 3, 4), strict=True))
_AMOUNT_WORDS = names.word_set(
    "number num nb nbr n count total sum nombre rate share percent pct mean average amount"
)


@dataclass(frozen=True)
class Match:
    column: Column
    listed: CodeList
    codes: Mapping[str, str]
    kind: str  # as store.links.Link has it
    confidence: float
    evidence: tuple[str, ...]
    echoed: bool = False


@dataclass(frozen=True, eq=False)
class Candidate:
    table: Table
    column: Column
    listed: CodeList

    @cached_property
    def codes(self) -> dict[str, str]:
        return self.listed.entries.decode(self.column.forms)

    @cached_property
    def _asked(self) -> int:
        return len(self.column.codes) - len(self.column.fillers.difference(self.codes))

    @property
    def coverage(self) -> float:
        return len(self.codes) / max(self._asked, 1)

    @cached_property
    def _near(self) -> tuple[Nearness, str]:
        return self.table.place.nearness(self.listed.table.place)

    @property
    def nearness(self) -> Nearness:
        return self._near[0]

    @cached_property
    def kinship(self) -> float:
        return names.kinship(self.table.place.topic, self.listed.table.place.topic)

    @cached_property
    def surprise(self) -> float:
        bits = self.listed.entries.surprise(self.codes)
        # Two long lists that are nearly the same list say more than their codes do one by one.
        whole = len(self.codes) > 31 and len(self.codes) >= 0.9 * len(self.listed.entries)
        return bits * 2 if whole else bits

    @cached_property
    def likeness(self) -> float:
        subjects = list(self.listed.subjects)
        place, own = self.listed.table.place, self.table.place
        if self.listed.main and place.path != own.path:
            words = names.subject_of(place.file_name)
            subjects += [place.topic, names.without(place.topic, own.topic)]
            subjects += [words[:-1], words[1:]]  # `data_type.csv`, `ce.datatype`
        subject = self.column.subject
        best = max((names.likeness(subject, each) for each in subjects), default=0.0)
        if self.column.name.casefold() in map(str.casefold, self.listed.aliases):
            best = max(best, 1.0 if subject or self.listed.piled else 0.5)  # both are just `id`
        # `number of vehicles` counts what the list `vehicles` names.
        if best < 1 and self._whole and _AMOUNT_WORDS.intersection(subject):
            return min(best, 0.4)
        return best

    @cached_property
    def _whole(self) -> bool:
        return all(map(codes.is_whole, self.codes))

    def _echo(self, fields: Iterable[int]) -> bool:
        """Tell whether another field already has the list's labels, row by row."""
        if self.column.field is None:
            return False
        if self.table.relation.kind == "cross":  # there, it is the next step of the same path
            paths = self.table.texts(self.column.field)[:SAMPLE]
            labelled = ((self.codes.get(self.column.code_in(p) or ""), p) for p in paths)
            said = [label in path.split(" / ") for label, path in labelled if label]
            return bool(said) and sum(said) >= 0.8 * len(said)
        texts = self.table.cells[self.column.field][:SAMPLE]
        labels = [self.codes.get(self.column.code_in(text) or "") for text in texts]
        known = [(row, label) for row, label in enumerate(labels) if label]
        return bool(known) and any(
            sum(self.table.cells[at][row] == label for row, label in known) >= 0.8 * len(known)
            for at in fields
            if at != self.column.field
        )

    @cached_property
    def echo(self) -> bool:
        return self._echo(set(range(len(self.table.cells))) - self.table.measured)

    def is_sound(self) -> bool:
        """Tell whether the evidence would do, if no other list had as much."""
        return self._has_evidence() and not self._only_shares_data()

    def _only_shares_data(self) -> bool:
        """Any two tables may have the same years, dates or amounts: that makes no code."""
        listed = self.listed
        amounts = self.column.measured and listed.key > 0 and listed.key in listed.table.measured
        if listed.keyed_by_periods:
            return not (listed.says_so and self.likeness >= 0.7)
        return (amounts or codes.are_fractions(self.codes)) and not listed.says_so

    def _has_evidence(self) -> bool:
        if self.coverage < 0.3 or self.nearness is Nearness.APART:
            return False
        if all(code == label for code, label in self.codes.items()):
            return False
        if self.column.name == NAMES:
            return self._decodes_names()
        if self.nearness is Nearness.DISK:
            return self.likeness == 1 and self.coverage >= 0.9 and self.surprise >= 40
        if self.nearness is Nearness.SITE:
            named = self.likeness == 1 and (self.surprise >= 2 or self.echo)
            return self.coverage >= 0.8 and (named or self._codes_suffice(60))
        if self.likeness >= 0.7:
            return self.coverage >= (0.5 if self.surprise >= 6 or self.likeness == 1 else 0.75)
        if self.likeness >= 0.5 and self.surprise >= 2 and self.coverage >= 0.8:
            return not self.column.measured or self._codes_suffice(12)
        repeated = self.echo and not self.listed.among_figures
        return self.coverage >= 0.75 and (self._codes_suffice(12) or repeated)

    def _codes_suffice(self, bits: float) -> bool:
        if self.column.measured and self._whole:
            return self.coverage >= 0.95 and self.surprise >= max(bits, 30)
        wanted = bits * (1 if self.listed.plain else 2) * (2 if self.listed.piled else 1)
        return self.surprise >= min(wanted, 60)

    def _decodes_names(self) -> bool:
        if self.nearness <= Nearness.SITE:
            enough = self.nearness is Nearness.SITE and self.surprise >= 24
            return enough and self.coverage >= 0.7
        if self.coverage >= 0.5:
            return self.surprise >= 12 or (self.surprise >= 6 and self.kinship >= 0.5)
        return self.surprise >= 18

    @cached_property
    def points(self) -> float:
        listed, theirs = self.listed, self.listed.table.place.languages
        spoken = self.table.place.languages or names.ENGLISH
        return (
            5 * self.coverage
            + 4 * self.likeness
            + _NEAR_POINTS[self.nearness]
            + 2.5 * self.kinship
            + 1.0 * self.echo
            + 0.3 * len(self.codes) / len(listed.entries)
            + 0.5 * listed.plain
            + 0.1 * listed.main
            - 1.5 * listed.table.measured_share
            - 0.5 * bool(theirs and not theirs & spoken)
        )

    def match(self, kind: str, *evidence: str) -> Match:
        unit = "column name" if self.column.name == NAMES else "code"
        said = [*evidence, f"holds {len(self.codes):,} of {counted(self._asked, unit)}"]
        if self.likeness >= 0.5:
            said.append("has the column's name" if self.likeness == 1 else "has a similar name")
        if self.surprise >= 12:
            said.append("the codes are distinctive")
        if self.echo:
            said.append("the table has the same labels")
        if self.kinship >= 0.5 and self.nearness is not Nearness.FILE:
            said.append("the files have similar names")
        confidence = self._confidence() if kind in ("inferred", "doubtful") else 1.0
        echoed = self.echo and self._echo(self.table.relation.label_fields)
        said.append(self._near[1])
        return Match(self.column, self.listed, self.codes, kind, confidence, tuple(said), echoed)

    def _confidence(self) -> float:
        """Each piece of evidence takes away a share of the doubt."""
        doubt = 0.5 * (1 - 0.7 * self.likeness) * (1 - 0.7 * min(self.surprise / 30, 1))
        doubt *= (1 - 0.15 * _NEAR_POINTS[self.nearness]) * (0.3 if self.echo else 1)
        return round(min(1 - doubt - 0.3 * (1 - self.coverage), 0.99), 2)


def ranked(candidates: Iterable[Candidate]) -> list[Candidate]:
    """Sort by merit, then by address, so that the order of arrival plays no part."""

    def order(each: Candidate) -> tuple[object, ...]:
        listed, table = each.listed, each.listed.table
        where = table.place.url, table.place.path, table.relation.name
        return -round(each.points, 6), *where, listed.key, listed.name

    return sorted((each for each in candidates if each.codes), key=order)


def infer(table: Table, column: Column, lists: Iterable[CodeList]) -> Match | None:
    forms = column.forms.keys()
    sharing = (each for each in lists if not forms.isdisjoint(each.entries.forms.keys()))
    candidates = (Candidate(table, column, each) for each in sharing)
    sound = ranked(each for each in candidates if each.is_sound())
    if not sound:
        return None
    best, disputed = sound[0], set[str]()
    for rival in sound[1:]:
        if best.points - rival.points >= MARGIN:
            break
        differing = _differences(best, rival)
        if len(differing) <= 0.2 * len(best.codes):
            disputed |= differing
        elif not _says_it_otherwise(best, rival):
            where = f"{rival.listed.name} in {rival.listed.table.place.file_name}"
            match = best.match("doubtful", f"{where} fits as well, with other labels")
            return replace(match, confidence=round(match.confidence / 2, 2))
    if not disputed:
        return best.match("inferred")
    match = best.match("inferred", f"another list disputes {counted(len(disputed), 'code')}")
    return replace(match, codes={k: v for k, v in best.codes.items() if k not in disputed})


def _differences(best: Candidate, rival: Candidate) -> set[str]:
    def differ(first: str, second: str) -> bool:
        words = [set(names.words_of(fold(label))) for label in (first, second)]
        return not (words[0] <= words[1] or words[1] <= words[0])

    pairs = ((code, label, rival.codes.get(code, label)) for code, label in best.codes.items())
    return {code for code, label, other in pairs if label != other and differ(label, other)}


def _says_it_otherwise(best: Candidate, rival: Candidate) -> bool:
    """Tell whether two lists are one, in other words or another language."""
    first, second = best.listed.table.place, rival.listed.table.place
    translated = first.topic == second.topic and first.languages != second.languages
    # Column names and numbers recur with new meanings; a long run of lettered codes does not.
    lettered = best.column.name != NAMES and not all(map(codes.is_whole, best.codes))
    return translated or (lettered and min(best.surprise, rival.surprise) >= 60)
