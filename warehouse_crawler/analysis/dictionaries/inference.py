"""Weigh the evidence that a list decodes a column, and choose among the lists that might."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, replace
from functools import cached_property

from warehouse_crawler.analysis.dictionaries import codes, names
from warehouse_crawler.analysis.dictionaries.lists import CodeList
from warehouse_crawler.analysis.dictionaries.locations import Nearness
from warehouse_crawler.analysis.dictionaries.table import NAMES, SAMPLE, Column, Table
from warehouse_crawler.core.text import counted
from warehouse_crawler.language.vocabulary import FALLBACK

MARGIN = 0.4  # of score: lists that are closer than this must agree
# Shares of a column's codes that a list holds. Lists omit totals and retired codes, so none is 1.
FEW, HALF, MOST, NEARLY_ALL = 0.3, 0.5, 0.75, 0.9
SITE_COVERAGE = 0.8  # a list that is not nearby, or has a vague name, must hold this share
SITE_NAME_COVERAGE = 0.7  # of column names, of which some are no codes
AMOUNT_COVERAGE = 0.95  # of a column read as figures: a range of numbers holds many by chance
# Surprisal in bits. Each step is needed where there is less other evidence, or more lists to try.
SLIGHT, TELLING, DISTINCTIVE, RARE, UNIQUE = 2, 6, 12, 30, codes.MAX_SURPRISAL
DISK_SURPRISAL = 40  # with the very name: the folders of one disk hold any publisher's lists
LONG_LIST = 31  # codes: the days of a month are the longest list that tables share by chance
SAME_ROWS = 0.8  # of sampled rows must carry the list's label, for the table to repeat them
MAX_DISPUTED = 0.2  # of the codes: two lists that differ on no more are editions of one
SIMILAR_FILES = 0.5  # of their words, which the names of two files of one publication share
_NEARNESS_SCORE = dict(zip(Nearness, (0, 0, 1, 2.5, 3, 4), strict=True))


@dataclass(frozen=True)
class Match:
    """A column's link to the list that decodes it, with the evidence."""

    column: Column
    listed: CodeList
    codes: Mapping[str, str]
    kind: str  # as store.links.Link has it
    confidence: float
    evidence: tuple[str, ...]
    echoed: bool = False


@dataclass(frozen=True, eq=False)
class Candidate:
    """One list weighed as the dictionary of one column."""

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
        return self.table.location.nearness(self.listed.table.location)

    @property
    def nearness(self) -> Nearness:
        return self._near[0]

    @cached_property
    def name_overlap(self) -> float:
        return names.name_overlap(self.table.location.topic, self.listed.table.location.topic)

    @cached_property
    def surprisal(self) -> float:
        bits = self.listed.entries.surprisal(self.codes)
        # Two long lists that are nearly the same list say more than their codes do one by one.
        whole = len(self.codes) > LONG_LIST and len(self.codes) >= NEARLY_ALL * len(
            self.listed.entries
        )
        return bits * 2 if whole else bits

    @cached_property
    def likeness(self) -> float:
        subjects = list(self.listed.subjects)
        location, own = self.listed.table.location, self.table.location
        if self.listed.main and location.path != own.path:
            words = names.subject_of(location.file_name)
            subjects += [location.topic, names.without(location.topic, own.topic)]
            subjects += [words[:-1], words[1:]]  # `data_type.csv`, `ce.datatype`
        subject = self.column.subject
        best = max((names.likeness(subject, each) for each in subjects), default=0.0)
        if self.column.name.casefold() in map(str.casefold, self.listed.aliases):
            best = max(best, 1.0 if subject or self.listed.stacked else 0.5)  # both are just `id`
        # `number of vehicles` counts what the list `vehicles` names.
        if best < 1 and self._whole and any(names.says("amount", w) for w in subject):
            return min(best, names.WITHIN - 0.1)
        return best

    @cached_property
    def _whole(self) -> bool:
        return all(map(codes.is_whole, self.codes))

    def _has_labels_in(self, fields: Iterable[int]) -> bool:
        """Tell whether another field already has the list's labels, row by row."""
        if self.column.field is None:
            return False
        if self.table.relation.kind == "cross":  # there, it is the next step of the same path
            paths = self.table.texts(self.column.field)[:SAMPLE]
            labelled = ((self.codes.get(self.column.code_in(p) or ""), p) for p in paths)
            said = [label in path.split(" / ") for label, path in labelled if label]
            return bool(said) and sum(said) >= SAME_ROWS * len(said)
        texts = self.table.cells[self.column.field][:SAMPLE]
        labels = [self.codes.get(self.column.code_in(text) or "") for text in texts]
        known = [(row, label) for row, label in enumerate(labels) if label]
        return bool(known) and any(
            sum(self.table.cells[at][row] == label for row, label in known)
            >= SAME_ROWS * len(known)
            for at in fields
            if at != self.column.field
        )

    @cached_property
    def labels_repeated(self) -> bool:
        return self._has_labels_in(set(range(len(self.table.cells))) - self.table.measured)

    def is_sound(self) -> bool:
        """Tell whether the evidence would do, if no other list had as much."""
        return self._has_evidence() and not self._only_shares_data()

    def _only_shares_data(self) -> bool:
        """Any two tables may have the same years, dates or amounts: that makes no code."""
        listed = self.listed
        amounts = self.column.measured and listed.key > 0 and listed.key in listed.table.measured
        if listed.keyed_by_periods:
            return not (listed.headed_as_codes and self.likeness >= names.CONTAINS)
        return (amounts or codes.are_fractions(self.codes)) and not listed.headed_as_codes

    def _has_evidence(self) -> bool:
        if self.coverage < FEW or self.nearness is Nearness.APART:
            return False
        if all(code == label for code, label in self.codes.items()):
            return False
        if self.column.name == NAMES:
            return self._decodes_names()
        if self.nearness is Nearness.DISK:
            return (
                self.likeness == 1
                and self.coverage >= NEARLY_ALL
                and self.surprisal >= DISK_SURPRISAL
            )
        if self.nearness is Nearness.SITE:
            named = self.likeness == 1 and (self.surprisal >= SLIGHT or self.labels_repeated)
            return self.coverage >= SITE_COVERAGE and (named or self._codes_suffice(UNIQUE))
        if self.likeness >= names.CONTAINS:
            return self.coverage >= (
                HALF if self.surprisal >= TELLING or self.likeness == 1 else MOST
            )
        if (
            self.likeness >= names.WITHIN
            and self.surprisal >= SLIGHT
            and self.coverage >= SITE_COVERAGE
        ):
            return not self.column.measured or self._codes_suffice(DISTINCTIVE)
        repeated = self.labels_repeated and not self.listed.among_figures
        return self.coverage >= MOST and (self._codes_suffice(DISTINCTIVE) or repeated)

    def _codes_suffice(self, bits: float) -> bool:
        if self.column.measured and self._whole:
            return self.coverage >= AMOUNT_COVERAGE and self.surprisal >= max(bits, RARE)
        wanted = bits * (1 if self.listed.plain else 2) * (2 if self.listed.stacked else 1)
        return self.surprisal >= min(wanted, UNIQUE)

    def _decodes_names(self) -> bool:
        if self.nearness <= Nearness.SITE:
            enough = self.nearness is Nearness.SITE and self.surprisal >= 2 * DISTINCTIVE
            return enough and self.coverage >= SITE_NAME_COVERAGE
        if self.coverage >= HALF:
            return self.surprisal >= DISTINCTIVE or (
                self.surprisal >= TELLING and self.name_overlap >= SIMILAR_FILES
            )
        return self.surprisal >= DISTINCTIVE + TELLING

    @cached_property
    def score(self) -> float:
        """Rank sound lists. Coverage and name outweigh nearness, and that the rest."""
        listed, theirs = self.listed, self.listed.table.location.languages
        spoken = self.table.location.languages or {FALLBACK}
        return (
            5 * self.coverage
            + 4 * self.likeness
            + _NEARNESS_SCORE[self.nearness]
            + 2.5 * self.name_overlap
            + 1.0 * self.labels_repeated
            + 0.3 * len(self.codes) / len(listed.entries)
            + 0.5 * listed.plain
            + 0.1 * listed.main
            - 1.5 * listed.table.measured_share
            - 0.5 * bool(theirs and not theirs & spoken)
        )

    def match(self, kind: str, *evidence: str) -> Match:
        unit = "column name" if self.column.name == NAMES else "code"
        said = [*evidence, f"holds {len(self.codes):,} of {counted(self._asked, unit)}"]
        if self.likeness >= names.WITHIN:
            said.append("has the column's name" if self.likeness == 1 else "has a similar name")
        if self.surprisal >= DISTINCTIVE:
            said.append("the codes are distinctive")
        if self.labels_repeated:
            said.append("the table has the same labels")
        if self.name_overlap >= SIMILAR_FILES and self.nearness is not Nearness.FILE:
            said.append("the files have similar names")
        confidence = self._confidence() if kind in ("inferred", "doubtful") else 1.0
        echoed = self.labels_repeated and self._has_labels_in(self.table.relation.label_fields)
        said.append(self._near[1])
        return Match(self.column, self.listed, self.codes, kind, confidence, tuple(said), echoed)

    def _confidence(self) -> float:
        """Each piece of evidence takes away a share of the doubt."""
        doubt = 0.5 * (1 - 0.7 * self.likeness) * (1 - 0.7 * min(self.surprisal / RARE, 1))
        doubt *= (1 - 0.15 * _NEARNESS_SCORE[self.nearness]) * (0.3 if self.labels_repeated else 1)
        return round(min(1 - doubt - 0.3 * (1 - self.coverage), 0.99), 2)


def ranked(candidates: Iterable[Candidate]) -> list[Candidate]:
    """Sort by merit, then by address, so that the order of arrival plays no part."""

    def order(each: Candidate) -> tuple[object, ...]:
        listed, table = each.listed, each.listed.table
        where = table.location.url, table.location.path, table.relation.name
        return -round(each.score, 6), *where, listed.key, listed.name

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
        if best.score - rival.score >= MARGIN:
            break
        differing = _differences(best, rival)
        if len(differing) <= MAX_DISPUTED * len(best.codes):
            disputed |= differing
        elif not _is_translation(best, rival):
            where = f"{rival.listed.name} in {rival.listed.table.location.file_name}"
            match = best.match("doubtful", f"{where} fits as well, with other labels")
            return replace(match, confidence=round(match.confidence / 2, 2))
    if not disputed:
        return best.match("inferred")
    match = best.match("inferred", f"another list disputes {counted(len(disputed), 'code')}")
    return replace(match, codes={k: v for k, v in best.codes.items() if k not in disputed})


def _differences(best: Candidate, rival: Candidate) -> set[str]:
    def differ(first: str, second: str) -> bool:
        words = [set(names.words_of(label.lower())) for label in (first, second)]
        return not (words[0] <= words[1] or words[1] <= words[0])

    pairs = ((code, label, rival.codes.get(code, label)) for code, label in best.codes.items())
    return {code for code, label, other in pairs if label != other and differ(label, other)}


def _is_translation(best: Candidate, rival: Candidate) -> bool:
    """Tell whether two lists are one, in other words or another language."""
    first, second = best.listed.table.location, rival.listed.table.location
    translated = first.topic == second.topic and first.languages != second.languages
    # Column names and numbers recur with new meanings; a long run of lettered codes does not.
    lettered = best.column.name != NAMES and not all(map(codes.is_whole, best.codes))
    return translated or (lettered and min(best.surprisal, rival.surprisal) >= UNIQUE)
