"""Tell how well one description of a figure fits a request, and what stands against it."""

from __future__ import annotations

from collections.abc import Sequence
from functools import cached_property
from itertools import pairwise

from warehouse_crawler.analysis.answers.binding.fits import (
    FAINT,
    INDIRECT,
    MOST_FROM_MEMBER,
    PARTLY,
    TRACE,
    WITHOUT_SLACK,
    Fit,
)
from warehouse_crawler.analysis.answers.binding.labels import STEP, label_of
from warehouse_crawler.analysis.answers.binding.naming import (
    ADJUSTMENTS,
    LISTING,
    PERCENTS,
    SHORT_MEASURE,
    SUBTITLE,
    VARIANTS,
    Naming,
    is_topic,
    is_topical,
)
from warehouse_crawler.analysis.answers.binding.profiles import (
    HEADING,
    MEASURE,
    Description,
    Member,
    Profile,
)
from warehouse_crawler.analysis.answers.binding.request import (
    PROPORTIONS,
    Need,
    Request,
)
from warehouse_crawler.language.ideas import Term
from warehouse_crawler.language.vocabulary import ANY
from warehouse_crawler.language.words import plain

# What a dimension is called when the table gives it no name.
UNNAMED = (MEASURE, HEADING, SUBTITLE, "row", "column")
_PARTING = rf"{LISTING}|[—:.()\d]"
SPECIFIC = 2  # topical words; a subject with fewer may mean far more than a table holds


class Fitter:
    """Compares the descriptions of one table with one request."""

    def __init__(self, request: Request, profile: Profile, tables: Sequence[Profile] = ()) -> None:
        self.request, self.profile = request, profile
        url = profile.table.part.origin.url
        self._siblings = [x for x in tables if x is not profile and x.table.part.origin.url == url]
        self.naming = Naming(request, profile)
        self._around = self.naming.met(*profile.around)
        self._constants: dict[tuple[Member, frozenset[Need], bool], Fit] = {}
        self._open: dict[Description, Fit] = {}

    def fit(self, description: Description) -> Fit:
        request, found = self.request, Fit()
        for pair in description.pairs:
            found.add(self.naming.member(pair))
        own = found.met
        # "All deaths" in a table of deaths at sea says no more than the title does.
        totals = [x for x in found.labels if x.opens_total and not self.naming.unsaid(x)]
        apart = self.naming.met(*(label for label in found.labels if label not in totals))
        for member in (self.profile.member(*pair) for pair in description.pairs):
            if member.is_fixed:
                key = member, apart, description.unit_kind == "currency"
                if key not in self._constants:
                    self._constants[key] = self.naming.constant(*key)
                found.add(self._constants[key])
        implied = [member for member in found.unnamed if self._is_implied(member, description)]
        found.implied = tuple(implied)
        found.unnamed = tuple(member for member in found.unnamed if member not in implied)
        found.assumed += tuple(member.text for member in implied if not member.path[-1].is_code)
        found.defaults = tuple(m for m in found.unnamed if self._is_default(m, description))
        self._unit(description, found)
        self._variant(found)
        names = (label_of(name) for name, _ in description.pairs if name not in UNNAMED)
        close = self.naming.met(*self.profile.names, *names)
        near = frozenset().union(*map(request.akin_to, (*found.labels, self.profile.title)))
        # A file named for poverty may hold a table of something else.
        is_other = self._has_subject and not _topics((found.met | close | near) & request.content)
        distant = (close if is_other else close | self._around) - found.met
        found.cost += FAINT * len(distant & request.content)
        found.met |= distant
        self._ages(found)
        near -= found.met
        found.cost += INDIRECT * len(near) + TRACE * (len(request.needs) - len(found.met))
        found.met |= near
        found.missing = request.content - found.met
        if not found.gaps:
            self._settle(found)
        self._govern(found)
        # What one member names outright is not left to the title by another.
        found.elsewhere = frozenset().union(*(self.naming.named(p[0]) for p in description.pairs))
        found.cost += INDIRECT * len(found.elsewhere - own - found.missing)
        named = (self.naming.member(pair).met for pair in description.pairs)
        words = sum(min(MOST_FROM_MEMBER, self._words(each)) for each in named)
        words += self._words(found.met - own) + bool(request.age and request.age.exact)
        found.slack = max(0, min(words, self._words(found.met) + 1) - WITHOUT_SLACK)
        return found

    def fit_open(self, description: Description, member: Member) -> tuple[Description, Fit]:
        """Fit what is left of a description without a member, and all that follows from it."""
        profile, name = self.profile, member.dimension
        heading = member.key.rpartition(STEP)[0]
        unasked = (
            p for p in description.pairs if not self.naming.member(p).met & self.request.content
        )
        following = [
            p
            for p in unasked
            if not profile.member(*p).is_fixed and profile.follows(p[0], frozenset([name]))
        ]
        pairs = [pair for pair in description.pairs if pair[0] != name and pair not in following]
        rest = description._replace(pairs=(*pairs, (name, heading)))
        if rest not in self._open:
            found = self.fit(rest)
            # Members under a heading that was not named are the parts of one member of the line.
            unsaid = [x for x in member.path[:-1] if not x.is_total and self.naming.unsaid(x)]
            found.cost += PARTLY * len(unsaid) + INDIRECT * bool(heading)
            found.unnamed = tuple(each for each in found.unnamed if each.dimension != name)
            found.defaults = tuple(each for each in found.defaults if each.dimension != name)
            self._open[rest] = found
        return rest, self._open[rest]

    def is_passed_over(self, description: Description) -> bool:
        """Whether it stands in a long list, and none of its entries there is asked for."""
        listed = [pair for pair in description.pairs if pair[0] in self.profile.long_lists]
        return bool(listed) and all(self.naming.member(pair).unnamed for pair in listed)

    def _settle(self, found: Fit) -> None:
        """Weigh the table's own setting. It stands against a bare subject, and is else assumed."""
        setting = found.setting or self._title_gaps
        if self._words(_topics(found.met)) < SPECIFIC:
            found.gaps = setting[:1]
        elif setting:  # a stray word of a title is too little to choose between two tables
            found.cost += PARTLY if found.setting else FAINT
            found.assumed += (f'the table\'s "{setting[0]}"',)

    @cached_property
    def _has_subject(self) -> bool:
        """Whether the table says what it measures, in its title or by a listed word."""
        title = self.profile.title if self.profile.table.relation.title else None
        return any(
            is_topical(term) and (term.ideas or label is title)
            for label in self.profile.headings
            for term in self.naming.unsaid(label)
            if not any(place.start <= term.start < place.end for place in label.places)
        )

    def _govern(self, found: Fit) -> None:
        """Weigh an unsaid word that governs the subject. Among sibling tables, it is a member."""
        term, has_siblings = self._head
        if not term or (term.ideas and term.text not in found.gaps):
            return
        if has_siblings:
            found.head, found.gaps = term.text, tuple(dict.fromkeys((*found.gaps, term.text)))
        elif term.text not in found.gaps:
            found.assumed += (f'the table\'s "{term.text}"',)

    @cached_property
    def _head(self) -> tuple[Term | None, bool]:
        """Return such a word, and whether a table of the same file differs by just that."""
        for label in self.profile.headings:
            if label.head in self.naming.unsaid(label) and self.request.asks(label.core[1]):
                own = [term.key for term in label.core]
                others = ([t.key for t in x.core] for s in self._siblings for x in s.headings)
                return label.head, any(
                    keys != own and own[1:] in (keys, keys[1:]) for keys in others
                )
        return None, False

    def _variant(self, found: Fit) -> None:
        """Prefer the plain figure to an adjusted or provisional one, and say which was taken."""
        for label in (*found.labels, self.profile.title):
            held = [t for t in label.terms if t.ideas & VARIANTS - self.request.ideas]
            if len(label.ideas & VARIANTS) == 1 and held:
                found.assumed += (held[0].text,)
                found.cost += PARTLY * bool(held[0].ideas & ADJUSTMENTS)
                break
        early = (term for label in found.labels for term in label.provisional)
        if term := next((term for term in early if not self.request.says(term)), None):
            found.cost, found.assumed = found.cost + INDIRECT, (*found.assumed, term.text)

    @cached_property
    def _title_gaps(self) -> tuple[str, ...]:
        """Return a topic that only the title ties to the subject, as in "road" deaths."""
        profile, title = self.profile, self.profile.title
        is_broken_down = len(profile.descriptions) > 1 or len(profile.table.area.values) > 1
        unsaid = self.naming.unsaid(title)
        for a, b in pairwise(title.core):
            link = plain(title.text[a.end : b.start]).strip()
            if is_broken_down and ANY.has("dimensions.by", link):
                break
            term, other = (a, b) if a in unsaid else (b, a)
            if term not in unsaid or not self.request.asks(other):
                continue
            if ANY.pattern(_PARTING).search(link):
                continue
            is_place = any(each.start <= term.start < each.end for each in title.places)
            if not is_place and any(map(is_topic, term.ideas - self.request.ideas - profile.ideas)):
                return (term.text,)
        return ()

    def _is_implied(self, member: Member, description: Description) -> bool:
        """Whether an unnamed member tells no figures apart once the rest is settled."""
        profile, name = self.profile, member.dimension
        fits = {pair[0]: self.naming.member(pair) for pair in description.pairs}
        settled = frozenset(other for other, fit in fits.items() if not fit.unnamed)
        if member.ages and self.request.ages:
            return False
        named = (pair for pair in description.pairs if pair[0] in settled)
        named = (
            pair
            for pair in named
            if (fits[pair[0]].met - self.naming.common) & self.request.content
        )
        if profile.follows(name, settled) or any(map(profile.is_one_row, named)):
            return True
        if len(profile.table.area.values) == 1 or member.ages:
            return False
        if not profile.follows(name, settled, by_area=True):
            return False
        # A name that only one area has may be a thing of its own, such as its largest town.
        return member.path[-1].is_code or profile.is_shared(member)

    def _is_default(self, member: Member, description: Description) -> bool:
        """Whether it is the area's one thing of the kind asked for, or what the table is about."""
        profile, name = self.profile, member.dimension
        if member.ages or self.naming.named(name) - self.naming.common:
            return False
        if name not in UNNAMED and self.request.met_by(label_of(name)) & self.request.content:
            settled = frozenset(
                p[0] for p in description.pairs if not self.naming.member(p).unnamed
            )
            return len(profile.table.area.values) > 1 and profile.follows(name, settled, True)
        return name in UNNAMED and profile.is_principal(member)

    def _words(self, needs: frozenset[Need]) -> int:
        if not needs:
            return 0
        return len({n.term for n in needs & self.request.content if n.idea not in PROPORTIONS})

    def _ages(self, found: Fit) -> None:
        request, titled = self.request, self.profile.title.age
        is_met = found.age or (titled and titled.ages == request.ages)
        if request.age and request.age.exact and not is_met:
            found.against += (request.text[request.age.start : request.age.end],)

    def _unit(self, description: Description, found: Fit) -> None:
        request, kind = self.request, description.unit_kind
        unit = label_of(description.unit or "")
        found.met |= request.met_by(unit) | {n for n in request.needs if n.words & unit.words}
        if any(is_topic(need.idea) for need in request.met_by(unit) & request.content):
            unsaid = (t for t in self.naming.unsaid(unit) if t.key not in self.profile.title.stems)
            found.cost += FAINT * len(list(unsaid))  # it names the measure
        short = [label for label in found.labels if len(label.core) <= SHORT_MEASURE]
        is_relative = kind in PERCENTS or (
            kind in (None, "other") and any(label.ideas & PROPORTIONS for label in (*short, unit))
        )
        found.labels += (unit,)
        if kind is None and request.unit_kind not in PERCENTS:  # only the title tells what it is
            relative = self.profile.title.ideas & {*PROPORTIONS, "per_capita"}
            found.cost += INDIRECT * bool(relative - request.ideas)
        if kind in PERCENTS:
            found.met |= {
                need for need in request.needs if need.idea in ("share", "points", "point")
            }
            rates = {need for need in request.content - found.met if need.idea == "rate"}
            found.met, found.cost = found.met | rates, found.cost + INDIRECT * len(rates)
        if request.unit_kind in PERCENTS:
            titled = any(label.ideas & PROPORTIONS for label in (*found.labels, self.profile.title))
            is_likely = kind in (None, "other") and titled and self.profile.is_small
            found.other_unit = request.is_share_of_place or not (is_relative or is_likely)
        elif request.unit_kind in ("count", "currency"):
            others = ("count", "index") if request.unit_kind == "currency" else ("index",)
            found.other_unit = is_relative or kind in others
            found.cost += INDIRECT * (kind == "currency" != request.unit_kind)
        elif is_relative and not request.ideas & {"change"}:
            found.cost += PARTLY * (1 + ("change" in unit.ideas))


def _topics(needs: frozenset[Need]) -> frozenset[Need]:
    return frozenset(need for need in needs if is_topic(need.idea) or not need.idea)
