"""Tell how far a request names one member of a table, and what it leaves unsaid."""

from __future__ import annotations

from functools import cache
from itertools import pairwise
from typing import Literal

from warehouse_crawler.analysis.answers.binding.fits import (
    FAINT,
    INDIRECT,
    PARTLY,
    TRACE,
    Fit,
)
from warehouse_crawler.analysis.answers.binding.labels import Label
from warehouse_crawler.analysis.answers.binding.profiles import (
    HEADING,
    MEASURE,
    Member,
    Profile,
)
from warehouse_crawler.analysis.answers.binding.request import (
    MANNERS,
    NEGATIONS,
    PROPORTIONS,
    Need,
    Request,
    phrases_by_idea,
)
from warehouse_crawler.language.ideas import Term, clash, is_flow, is_light, is_qualifier
from warehouse_crawler.language.sentences import plain_in_place
from warehouse_crawler.language.vocabulary import ANY
from warehouse_crawler.language.words import plain

SHORT_MEASURE = 5  # content words. A longer one is a title, which may list several measures
SUMMARIES = frozenset({"mean", "median", "index"})
SEXES = frozenset({"male", "female"})
QUANTILES = frozenset({"quartile", "quintile", "decile", "percentile"})
ADJUSTMENTS = frozenset({"real", "adjusted"})
VARIANTS = ADJUSTMENTS | {"nominal", "unadjusted"}  # ways to express one and the same measure
PERCENTS = ("percent", "points", "rate")
SUBTITLE = "subtitle"
LISTING = r"[,;/&-]|<labels.and>|<words.or>"
ALL_ADULTS = 25  # a survey of people from this age or less, with no upper limit, is of everyone


class Naming:
    """Compares the members of one table with one request."""

    def __init__(self, request: Request, profile: Profile) -> None:
        self.request, self.profile = request, profile
        self._members: dict[tuple[str, str], Fit] = {}
        self._outright: dict[str, frozenset[Need]] = {}
        first = (profile.member(*pair) for each in profile.descriptions[:1] for pair in each.pairs)
        self.common = self.met(*(label for m in first if m.is_fixed for label in m.path))

    def member(self, pair: tuple[str, str]) -> Fit:
        if pair not in self._members:
            member = self.profile.member(*pair)
            self._members[pair] = Fit() if member.is_fixed else self._varying(member)
        return self._members[pair]

    def met(self, *labels: Label) -> frozenset[Need]:
        return frozenset().union(*map(self.request.met_by, labels))

    def unsaid(self, label: Label) -> list[Term]:
        acronyms = (need.acronym for need in self.request.met_by(label) if need.acronym)
        spelt = [term for acronym in acronyms for term in label.spelt_by(acronym)]
        return [term for term in label.core if not self.request.says(term) and term not in spelt]

    def _varying(self, member: Member) -> Fit:
        """A member must be named or be a total. Its headings may go unsaid."""
        request, path = self.request, member.path
        found = Fit(met=self.met(*path), labels=path)
        is_alone = not self.unsaid(path[-1]) and self._tells(path[-1])
        is_alone = is_alone and not self.profile.is_repeated(member)
        for label in path:  # a row that its own name picks out needs no word for its heading's sex
            found.add(self._qualifiers(label, SEXES if is_alone else frozenset()))
        # A mark such as "a" may look like a stop word, and is no total.
        is_mark = len(member.text) == 1 and not found.met
        if is_mark and self.profile.follows(member.dimension, frozenset(), by_area=True):
            return Fit(unnamed=(member,), labels=path)
        telling = [label for label in path if self._tells(label)]
        found.age = self._age_of(member)
        aged = {need for need in request.needs if found.age and request.is_age(need)}
        found.met |= aged
        if found.age and not (found.age == "same" and self._is_more_than_age(member)):
            telling = [label for label in telling if not label.age and label is not path[-1]]
            found.cost += FAINT * sum(bool(self.unsaid(label)) for label in telling)
            return found
        if not telling or (member.is_union and not found.met & request.content - self.common):
            is_whole = member.is_union or any(label.is_total for label in path)
            found.assumed = (member.text,) if is_whole else ()
            found.cost += 0 if is_whole or found.met else FAINT
            found.cost += TRACE * sum(len(self.unsaid(label)) for label in path)
            return found
        *headings, leaf = telling
        if not all(map(request.met_by, headings)):
            found.cost += INDIRECT if self.profile.is_repeated(member) else FAINT
        unsaid = [term for term in self.unsaid(leaf) if not term.ideas & SUMMARIES]
        naming = (request.met_by(leaf) & request.content) - self.common - self.met(*headings)
        naming = frozenset(need for need in naming - aged if need.idea not in PROPORTIONS)
        if member.ages and request.ages and not found.age:
            found.unnamed = (member,)
        elif self._is_straddled(leaf, member):
            found.against += (member.text,)
        elif all(any(place.is_at(leaf, term) for place in request.places) for term in unsaid):
            # Every word for "Oil and gas / Oil" names its heading or the table too.
            own, above = request.met_by(leaf), path[: path.index(leaf)]
            found.cost += INDIRECT * bool(own and above and own <= self.met(*above) | self.common)
        elif member.is_union:
            found.cost += FAINT
        elif naming and not any(term.key.isdigit() for term in unsaid if _has_number(naming)):
            found.cost += PARTLY + TRACE * len(unsaid)
            for term in self._narrowing(leaf, unsaid):
                if term.key in self.profile.shared(member.dimension):
                    found.setting += (term.text,)
                elif self._sets_apart(term, leaf):
                    found.gaps += (term.text,)
            found.is_partly = True
        elif path[-1].is_total or (leaf.opens_total and request.met_by(leaf) & request.content):
            # "Sex / Total" is a total. "Couples / Total" and "Total sheep and lambs" are less so.
            found.cost += PARTLY
            found.assumed = (member.text,)
        else:
            found.unnamed = (member,)
        return found

    def is_in_line(self, member: Member) -> bool:
        """Whether a member is one of several alike, and neither their whole nor a summary."""
        leaf = member.path[-1]
        if member.is_fixed or member.is_union or leaf.is_total or leaf.opens_total:
            return False
        is_said = bool(self.request.met_by(leaf)) and not self.unsaid(leaf)
        is_manner = bool(leaf.ideas) and not self._tells(leaf)
        return not (is_said or is_manner or self._qualifiers(leaf, SEXES | QUANTILES).against)

    def _is_more_than_age(self, member: Member) -> bool:
        """Whether its ages leave a choice, as between "Adults who rent" and "Adults who own"."""
        leaf = member.path[-1]
        if not leaf.age or leaf.opens_total:
            return False
        rest = [
            term for term in self.unsaid(leaf) if not leaf.age.start <= term.start < leaf.age.end
        ]
        return any(self._is_own(term, member) for term in rest) and self.profile.shares_ages(member)

    def _is_straddled(self, leaf: Label, member: Member) -> bool:
        """Whether words lie in different alternatives: "day pupils" in "day or boarding pupils"."""
        unsaid = self.unsaid(leaf)
        return any(
            ANY.has("words.or", plain(leaf.text[a.end : b.start]))
            and any(a.end <= term.start < b.start for term in unsaid)
            and self._is_own(a, member)
            and self._is_own(b, member)
            for a, b in pairwise(term for term in leaf.core if term not in unsaid)
        )

    def _is_own(self, term: Term, member: Member) -> bool:
        """Whether a word is a topic of one member, and not of the whole table."""
        common = self.profile.title.stems | self.profile.shared(member.dimension)
        return is_topical(term) and term.ideas != {"population"} and term.key not in common

    def _tells(self, label: Label) -> bool:
        """Whether a label says which figures these are, and not just how they are expressed."""
        kinds = PROPORTIONS | SUMMARIES | VARIANTS
        terms = (term for term in label.core if term not in label.statuses)
        says_more = any(not term.ideas or not term.ideas <= kinds for term in terms)
        return says_more and not label.is_total and not ANY.equals("labels.yes", plain(label.text))

    def _narrowing(self, label: Label, unsaid: list[Term]) -> tuple[Term, ...]:
        """Return an unsaid word that leads to a said one: "violent" crime, "interest" on debt."""
        for a, b in pairwise(label.core):
            link = label.text[a.end : b.start].strip()
            is_listed = ANY.pattern(LISTING).search(plain(link))
            narrows = any(map(is_topic, a.ideas)) if a.ideas else not link and a.text[-1].isalpha()
            if a.ideas == {"population"} and b.text.islower() and not link:
                continue  # those who are counted, and then what is said of them
            if a in unsaid and self.request.asks(b) and narrows and not is_listed:
                return (a,)
        return ()

    def _sets_apart(self, term: Term, label: Label) -> bool:
        """An unknown word does not if the title has it, or it is inside a name or what was said."""
        if term.ideas or term == label.core[0]:
            return bool(term.ideas) or term.key not in self.profile.title.stems
        before = label.core[label.core.index(term) - 1]
        is_inside = self.request.says(before) and label.text[before.end : term.start].isspace()
        is_in_name = all(each.text[0].isupper() for each in label.core)
        return not (is_inside or is_in_name or term.key in self.profile.title.stems)

    def named(self, name: str) -> frozenset[Need]:
        """Return the needs that some member of a dimension stands for outright."""
        if name not in self._outright:
            members = (self.profile.member(name, text) for text in self.profile.members(name))
            leaves = (member.path[-1] for member in members if not member.is_fixed)
            said = (leaf for leaf in leaves if self.request.met_by(leaf) and not self.unsaid(leaf))
            self._outright[name] = self.met(*said) & self.request.content
        return self._outright[name]

    def constant(self, member: Member, own: frozenset[Need], is_money: bool) -> Fit:
        """What holds for the whole table narrows it too: a table of suicides is not of deaths."""
        request = self.request
        found = Fit(met=self.met(*member.path), labels=member.path, age=self._age_of(member))
        is_needed = bool(found.met & request.content - own)
        for label in member.path:
            qualified = self._qualifiers(label, self._listed_apart(label))
            if len(label.core) > SHORT_MEASURE:
                qualified.gaps, qualified.against = qualified.against[:1], ()
            found.add(qualified)
            unsaid = [] if label.is_total else self.unsaid(label)
            unsaid = [
                t for t in unsaid if not any(m.start <= t.start < m.end for m in label.places)
            ]
            unsaid = [term for term in unsaid if not self.profile.varies_by(term)]
            found.cost += TRACE * len(unsaid)
            said = request.ideas | {"population"}  # of sheep, it is just their number
            topics = [t for t in unsaid if any(map(is_topic, t.ideas - said))]
            if member.dimension not in (MEASURE, HEADING, SUBTITLE):
                is_touched = found.age or request.met_by(label) & request.content
                found.setting += () if is_touched else tuple(term.text for term in unsaid[:1])
            elif not is_needed:  # murders are not arrests for murder
                flows = is_money or any(map(is_flow, label.ideas & request.ideas))
                topics = [t for t in topics if any(map(_is_one_event, t.ideas)) and not flows]
            # The "fatally" injured are not the injured, however much else fits.
            joined = ((a, b) for a, b in pairwise(label.core) if b.start == a.end + 1)
            turned = (a for a, b in joined if a in unsaid and request.asks(b) and clash(a, b))
            found.against += tuple(term.text for term in turned)
            for term in self._narrowing(label, unsaid) if is_needed else ():
                if term.ideas:
                    found.gaps = found.gaps or (term.text,)
                else:  # an unknown word only yields to a table that lacks it
                    found.cost += PARTLY
                    found.assumed += (f'the table\'s "{term.text}"',)
            words = tuple(term.text for term in topics[:1])
            if is_needed and member.dimension in (MEASURE, HEADING, SUBTITLE):
                found.setting += words
            else:
                found.gaps = found.gaps or words
        ages = member.ages
        if ages and not found.age and (ages.low > ALL_ADULTS or (ages.high or 99) < 2 * ALL_ADULTS):
            found.gaps = found.gaps or (member.text,)
        return found

    def _qualifiers(self, label: Label, harmless: frozenset[str] = frozenset()) -> Fit:
        """Find what changes the figure and was not asked for."""
        request, found = self.request, Fit()
        unsaid = {i: t.text for t in label.terms if not request.says(t) for i in t.ideas}
        unsaid = {i: text for i, text in unsaid.items() if i not in request.ideas}
        if label.ideas >= SEXES or not request.ideas & SEXES:
            harmless = SEXES if label.ideas >= SEXES else harmless
            unsaid = {i: text for i, text in unsaid.items() if i not in harmless}
        for idea, text in unsaid.items():
            if idea in PROPORTIONS | NEGATIONS | VARIANTS or not is_qualifier(idea):
                continue
            if idea in SUMMARIES and not self._wants_total() and not request.ideas & SUMMARIES:
                found.cost, found.is_partly = found.cost + INDIRECT, True
            else:
                found.against += (text,)
        if len(label.core) <= 2 * SHORT_MEASURE:
            said = (t for t in label.negated if request.says(t) and not t.ideas & MANNERS)
            found.against += tuple(f"not {t.text}" for t in said if not request.negates(t))
        return found

    def _listed_apart(self, label: Label) -> frozenset[str]:
        """Return the ideas of the other measures in a heading: "Cars and mean speed", for cars."""
        joint = ANY.pattern(" <labels.and> ").search(plain_in_place(label.text))
        if not joint or len(self.profile.members(MEASURE)) < 2:
            return frozenset()
        first = [term for term in label.core if term.end <= joint.start()]
        rest = [term for term in label.core if term.start >= joint.end()]
        is_first = any(map(self.request.asks, first)) and not any(map(self.request.asks, rest))
        return frozenset(idea for term in rest if is_first for idea in term.ideas)

    def _wants_total(self) -> bool:
        is_counted = any(is_flow(need.idea) for need in self.request.content)
        return is_counted and self.request.unit_kind not in PERCENTS

    def _age_of(self, member: Member) -> Literal["", "same", "part"]:
        asked, held = self.request.ages or self.request.usual_ages, member.ages
        if not asked or not held:
            return ""
        return "same" if asked == held else "part" if asked.holds(held) else ""


def is_topic(idea: str) -> bool:
    return not (is_qualifier(idea) or is_light(idea) or idea in MANNERS)


def is_topical(term: Term) -> bool:
    """Whether a word may say what is measured, as any unlisted one may."""
    return any(map(is_topic, term.ideas)) if term.ideas else term.text[0].isalpha()


@cache
def _is_one_event(idea: str) -> bool:
    """Whether an idea is one of several events counted alike, as arrests and convictions are."""
    return is_flow(idea) and any(clash(idea, other) for other in phrases_by_idea())


def _has_number(needs: frozenset[Need]) -> bool:
    return any(need.term.key.isdigit() for need in needs)
