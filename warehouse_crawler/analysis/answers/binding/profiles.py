"""What a table says of its figures: its descriptions, its members and how they relate."""

from __future__ import annotations

import re
from collections import Counter, defaultdict
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple
from urllib.parse import unquote

import numpy as np

from warehouse_crawler.analysis.answers.binding.labels import (
    ACRONYM,
    STEP,
    Label,
    label_of,
    words_in,
)
from warehouse_crawler.analysis.catalogue.filters import site_of
from warehouse_crawler.analysis.observations import Dimensions, Observations
from warehouse_crawler.language.ages import Ages
from warehouse_crawler.language.areas import Area, contains, parents
from warehouse_crawler.language.areas.gazetteer import country_of
from warehouse_crawler.language.ideas import Term, ideas_in
from warehouse_crawler.language.terms import spaced_name

MEASURE = "\x00"  # the name of the measure, where it is treated as one more dimension
HEADING = "\x01"  # the same for the words of the title with which several measures begin
NAMELESS = "\x02"
DERIVED = frozenset({"change", "share", "margin"})  # columns that stand beside a measure
LONG_LIST = 300  # members
FEWEST_TO_TELL = 3  # members; with no more, one dimension may follow another by chance
UNTIDY = 1.1  # a few members, such as "Other", stand in several classes
MOSTLY = 0.8  # of a table's areas are of one kind, if they are a line
WHOLE = 100  # percent
MOST_NOTES = 60
MOST_IN_UNION = 12  # members; a longer list is not of a whole and its few parts


class Description(NamedTuple):
    """All that is said of a figure but its area and period."""

    pairs: Dimensions  # with the measure first
    unit: str | None
    unit_kind: str | None


@dataclass(frozen=True, eq=False)
class Member:
    """A dimension's member, or a measure."""

    dimension: str
    key: str  # as the table writes it, which may be a code for the text
    text: str
    path: tuple[Label, ...]  # its headings, then itself
    is_fixed: bool  # whether every figure of the table has it, as if it stood in the title
    is_union: bool  # "State and local", beside "State" and "Local"
    ages: Ages | None


class Profile:
    """A table's distinct descriptions, and the words around it."""

    def __init__(self, table: Observations, listed: str = "") -> None:
        self.table, relation = table, table.relation
        columns = table.measure, table.dimensions, table.unit, table.unit_kind
        shape = [max(1, len(each.values)) for each in columns]
        joined = np.ravel_multi_index([each.codes for each in columns], shape)
        _, firsts, self.described = np.unique(joined, return_index=True, return_inverse=True)
        heads = {each.partition(STEP)[0] for each in table.measure.values if each and STEP in each}
        titled = {head for head in heads if words_in(head) <= words_in(relation.title or "")}
        self.descriptions = [
            Description((*_measured(measure, titled), *_told_apart(pairs)), unit, kind)
            for measure, pairs, unit, kind in zip(*(c.each(firsts) for c in columns), strict=True)
        ]
        file = unquote(table.part.origin.url).rpartition("/")[2].rpartition(".")[0]
        names = relation.member, relation.sheet, relation.has_view and relation.name
        self.site = site_of(table.part.origin.url)
        self.folder = table.part.origin.url.rpartition("/")[0] + "/"
        self.title = label_of(relation.title or listed)
        self.names = [self.title, *(label_of(spaced_name(n)) for n in names if n)]
        self.around = [*self.names, label_of(listed), label_of(spaced_name(file))]
        self._follows: dict[tuple[str, frozenset[str], bool], bool] = {}
        self._principals: dict[str, set[tuple[str, ...]]] = {}
        self._shared: dict[str, frozenset[str]] = {}
        self._kinds: dict[tuple[str, Label], bool] = {}
        self._members: dict[tuple[str, str], Member] = {}
        self._siblings: dict[str, dict[str, int]] = defaultdict(lambda: defaultdict(int))
        for description in self.descriptions:
            for name, text in dict.fromkeys(description.pairs):
                self._siblings[name][text] += 1

    @classmethod
    def of(cls, table: Observations, listed: str = "") -> Profile:
        """Return a table's profile, which stays in memory for as long as its observations do."""
        kept: dict[str, Profile] = vars(table).setdefault("profiles", {})
        return kept.get(listed) or kept.setdefault(listed, cls(table, listed))

    def member(self, name: str, text: str) -> Member:
        if (name, text) not in self._members:
            said = self.table.label("" if name == MEASURE else name, text) or text
            spelt = ACRONYM.sub(self._spelt_out, said) if name in (MEASURE, "column") else said
            path = tuple(map(label_of, spelt.split(STEP)))
            is_fixed = name == HEADING or self._siblings[name].get(text) == len(self.descriptions)
            is_union, ages = self._is_union(name, text), self._ages(name, path)
            self._members[name, text] = Member(name, text, said, path, is_fixed, is_union, ages)
        return self._members[name, text]

    def follows(self, name: str, others: frozenset[str], by_area: bool = False) -> bool:
        """Whether other dimensions, and perhaps the area, leave a dimension no choice of member."""
        if (name, others, by_area) not in self._follows:
            groups: dict[tuple[str | None, ...], int] = {}
            members: dict[str | None, int] = {None: 0}
            rows = [dict(each.pairs) for each in self.descriptions]
            group = [groups.setdefault(tuple(map(r.get, others)), len(groups)) for r in rows]
            own = np.array([members.setdefault(row.get(name), len(members)) for row in rows])
            keys = np.array(group)
            if by_area:
                keys = keys[self.described] + len(groups) * self.table.area.codes.astype(int)
                own = own[self.described]
            count, pairs = len(np.unique(keys)), len(np.unique(keys * len(members) + own))
            self._follows[name, others, by_area] = (
                count > FEWEST_TO_TELL and pairs <= UNTIDY * count
            )
        return self._follows[name, others, by_area]

    def is_shared(self, member: Member) -> bool:
        """Whether several areas have a member, as they have the class that they belong to."""
        return len(self._areas[member.dimension, member.key]) > 1

    def areas_of(self, name: frozenset[str]) -> set[int]:
        """Return the areas whose own members have all the words of a proper name."""
        own = (each for each in self._areas.items() if len(each[1]) == 1) if name else ()
        return {area for (_, text), areas in own if name <= words_in(text) for area in areas}

    @cached_property
    def located(self) -> frozenset[str]:
        """The dimensions whose members each lie in one of several areas, as airports do."""
        if len(self.table.area.values) <= FEWEST_TO_TELL:
            return frozenset()
        return frozenset(
            name
            for name, texts in self._siblings.items()
            if sum(len(self._areas[name, text]) for text in texts) <= UNTIDY * len(texts)
        )

    @cached_property
    def _areas(self) -> dict[tuple[str, str], set[int]]:
        found, count = defaultdict(set), len(self.table.area.values)
        for key in np.unique(self.described * count + self.table.area.codes).tolist():
            for pair in self.descriptions[key // count].pairs:
                found[pair].add(key % count)
        return found

    @cached_property
    def long_lists(self) -> frozenset[str]:
        return frozenset(name for name, held in self._siblings.items() if len(held) > LONG_LIST)

    def is_one_row(self, pair: tuple[str, str]) -> bool:
        """Whether a member of a list has just one description."""
        siblings = self._siblings[pair[0]]
        return siblings.get(pair[1]) == 1 and len(siblings) > FEWEST_TO_TELL

    @cached_property
    def is_small(self) -> bool:
        """Whether most amounts could be percentages."""
        return bool(2 * np.count_nonzero(np.abs(self.table.amount) > WHOLE) < len(self.table))

    @cached_property
    def peers(self) -> tuple[str, frozenset[Area]]:
        """The commonest kind of area, and the areas that stand in one line with those."""
        areas = [area for area in self.table.area.values if area]
        holders = {outer for area in areas for outer in parents(area.id)}
        inner = [a for a in areas if a.id not in holders and a.kind not in ("group", "part")]
        kinds = Counter(area.kind for area in inner).most_common(1)
        if not kinds or kinds[0][1] < MOSTLY * len(inner):
            return "", frozenset()
        # An unlisted "France without Mayotte" is a total.
        wide = (a for a in inner if a.kind == "place" != kinds[0][0] and label_of(a.name).places)
        return kinds[0][0], frozenset(inner).difference(wide)

    @cached_property
    def headings(self) -> list[Label]:
        """The title, and the measure if it is that of the whole table."""
        first = (self.member(*pair) for each in self.descriptions[:1] for pair in each.pairs)
        fixed = (m for m in first if m.is_fixed and m.dimension in (MEASURE, HEADING))
        return [*(label for member in fixed for label in member.path), self.title]

    def shares_ages(self, member: Member) -> bool:
        """Whether another label of its dimension is for the same ages."""
        return len(self._aged[member.dimension, member.ages]) > 1

    @cached_property
    def _aged(self) -> dict[tuple[str, Ages | None], set[Label]]:
        found = defaultdict(set)
        for member in self.varying:
            found[member.dimension, member.ages].add(member.path[-1])
        return found

    def is_repeated(self, member: Member) -> bool:
        """Whether a member's last label stands under other headings too."""
        return self._leaves[member.dimension, member.text.rpartition(STEP)[2]] > 1

    @cached_property
    def _leaves(self) -> Counter[tuple[str, str]]:
        siblings = self._siblings.items()
        return Counter((name, t.rpartition(STEP)[2]) for name, texts in siblings for t in texts)

    @cached_property
    def ideas(self) -> frozenset[str]:
        """The ideas of all measures, dimensions and members."""
        texts = (text for name, members in self._siblings.items() for text in (name, *members))
        return frozenset().union(*(label_of(s).ideas for t in texts for s in t.split(STEP)))

    def varies_by(self, term: Term) -> bool:
        """Whether a term is the name of a dimension that has several members."""
        names = (label_of(name).content for name, held in self._siblings.items() if len(held) > 1)
        return any(name and term.meets(name[0]) for name in names)

    def members(self, name: str) -> list[str]:
        return list(self._siblings[name])

    @cached_property
    def varying(self) -> list[Member]:
        """The members of all dimensions that have several."""
        several = ((name, texts) for name, texts in self._siblings.items() if len(texts) > 1)
        return [self.member(name, text) for name, texts in several for text in texts]

    def shared(self, name: str) -> frozenset[str]:
        """Return the words that all members of a dimension have, as if they stood in the title."""
        if name not in self._shared:
            first, *others = (frozenset(self._core(name, text)) for text in self.members(name))
            self._shared[name] = first.intersection(*others)
        return self._shared[name]

    def is_principal(self, member: Member) -> bool:
        """Whether a member alone says no more than the whole table does, or is its one measure."""
        name = member.dimension
        if name not in self._principals:
            words, members = self.title.stems | self.shared(name), self.members(name)
            titled = set(filter(words.issuperset, (self._core(name, text) for text in members)))
            levels = (
                t for t in members if not any(x.ideas & DERIVED for x in self.member(name, t).path)
            )
            measures = {self._core(name, text) for text in levels if name in (MEASURE, "column")}
            self._principals[name] = measures if len(measures) == 1 else titled
        return self._principals[name] == {self._core(name, member.key)}

    def _core(self, name: str, text: str) -> tuple[str, ...]:
        return tuple(term.key for label in self.member(name, text).path for term in label.core)

    def _spelt_out(self, acronym: re.Match[str]) -> str:
        """An acronym means what its own table's title spells, whatever it means elsewhere."""
        terms = self.title.spelt_by(acronym[0].lower()) if acronym[0][2:] else []
        return self.title.text[terms[0].start : terms[-1].end] if terms else acronym[0]

    def is_headed(self, word: Label) -> bool:
        """Whether one of the dimensions has this word in its name."""
        terms = [term for name in self._siblings for term in label_of(name).content]
        return any(own.meets(term) for own in word.content for term in terms)

    def is_list_of(self, name: str, kind: Label) -> bool:
        """Whether most members have a word in their names, which then tells what they are."""
        if (name, kind) not in self._kinds:
            leaves = [self.member(name, text).path[-1] for text in self.members(name)]
            named = sum(any(a.meets(b) for a in kind.content for b in x.terms) for x in leaves)
            self._kinds[name, kind] = 2 * named > len(leaves)
        return self._kinds[name, kind]

    @cached_property
    def whole_area(self) -> Area | None:
        """The table's only area, or the one that holds most of the others."""
        areas = [area for area in self.table.area.values if area]
        if len(areas) <= 1:
            return areas[0] if areas else None
        wide = [area for area in areas if "/" not in area.id and area.kind != "county"]
        held = {area: sum(contains(area.id, other.id) for other in areas) for area in wide}
        best = max(held, key=held.__getitem__, default=None)
        return best if best and 2 * held[best] >= len(areas) else None

    @cached_property
    def noted_country(self) -> str | None:
        """The country of all places that the notes name, as in "Source: Statistics Norway"."""
        notes = (label_of(note["text"]) for note in self.table.relation.notes[:MOST_NOTES])
        named = [{country_of(area.id) for area in each.areas} for x in notes for each in x.places]
        countries = set.intersection(*named) if named else set()
        return countries.pop() if len(countries) == 1 else None

    def _is_union(self, name: str, text: str) -> bool:
        siblings = self._siblings[name]
        if not 2 < len(siblings) <= MOST_IN_UNION or STEP in text:
            return False
        own = words_in(text)
        parts = [words for words in map(words_in, siblings) if words < own]
        rest = own.difference(*parts)
        is_joined = all(term.weight == "stop" for term in ideas_in(" ".join(rest)))
        return len(parts) > 1 and is_joined and not any(map(str.isdigit, own))

    def _ages(self, name: str, path: tuple[Label, ...]) -> Ages | None:
        """Read a member's ages. Where "0-65" is followed by "65-75", it ends at 64."""
        text, found = path[-1].text, next((e.age for e in reversed(path) if e.age), None)
        if text.isdecimal() and any("age" in e.ideas for e in (label_of(name), *path[:-1])):
            return Ages(int(text), int(text))
        if not found:
            return None
        low, high = found.ages
        starts = (label_of(each).age for each in self._siblings[name])
        if high and low < high and any(each and each.ages.low == high for each in starts):
            return Ages(low, high - 1)
        return found.ages


def _measured(measure: str | None, titled: set[str]) -> Dimensions:
    head, _, rest = (measure or "").partition(STEP)
    if head in titled:
        return ((HEADING, head), (MEASURE, rest)) if rest else ((HEADING, head),)
    return ((MEASURE, measure),) if measure else ()


def _told_apart(pairs: Dimensions) -> Dimensions:
    """Name by their place the labels of the first release, whose dimensions have no names."""
    return tuple((name or NAMELESS * at, text) for at, (name, text) in enumerate(pairs, 1))
