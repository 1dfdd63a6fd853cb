"""Bind a claim to the few figures that come nearest to its words, where none fits them all.

Such a figure would not do as an answer. But a claim brings a number, and if that is one of so few
figures to the last digit, it shows which was meant. The number plays no part in finding them.
"""

from __future__ import annotations

import math
from collections.abc import Sequence
from dataclasses import replace

from warehouse_crawler.analysis.answers.binding import Binder, Bound, Cell
from warehouse_crawler.analysis.answers.binding.choosing import MARGIN, Chooser
from warehouse_crawler.analysis.answers.binding.fitting import SPECIFIC
from warehouse_crawler.analysis.answers.binding.matching import Match, Matcher, Where
from warehouse_crawler.analysis.answers.binding.naming import is_topic
from warehouse_crawler.analysis.answers.binding.places import Place
from warehouse_crawler.analysis.answers.binding.profiles import MEASURE, Profile
from warehouse_crawler.analysis.answers.binding.request import Need
from warehouse_crawler.analysis.answers.signs import LEFT_OVER, doubt_of, is_other, signs_of
from warehouse_crawler.core.text import PERCENT
from warehouse_crawler.language.areas.gazetteer import country_of_host, homes_of
from warehouse_crawler.language.ideas import ideas_of
from warehouse_crawler.language.lexicon import likeliest_language
from warehouse_crawler.language.vocabulary import FALLBACK
from warehouse_crawler.language.words import split_words

FEW = 8  # figures, with their earlier editions
MOST_DOUBT = 1.0  # a figure with more is not even a rival


class _NearMatcher(Matcher):
    """Takes as a doubt what keeps a figure from being an answer, unless it shows another figure."""

    def matches(self, profile: Profile) -> list[Match]:
        """A part does not stand for a whole that is as near, unless a leftover word may name it."""
        found = super().matches(profile)
        whole = min((each.cost for each in found if each.excused < math.inf), default=math.inf)
        return [
            each
            for each in found
            if each.excused < math.inf or each.cost < whole or _has_noun(each.fit.missing)
        ]

    def judged(self, match: Match, where: Where, cell: Cell) -> Match | None:
        request, fit = self.request, match.fit
        missing = self.missing(fit, cell.area)
        if fit.against or not fit.met & request.content or is_other(request, match, missing):
            return None
        if fit.other_unit and not self._may_be_in_unit(cell):
            return None
        signs, assumed = signs_of(request, match, missing), list(match.assumed)
        signs["place"] = where.is_named or not all(each.is_country for each in where.left)
        if doubt_of(signs) > MOST_DOUBT:
            return None
        if country := self._unplaced(match, where):
            languages = _languages_of(match)
            # The country is a guess, and bears no second one about what was done there.
            if signs.get("verb") or country.ids[0] not in homes_of(languages):
                return None
            # English tells little, since any country may publish in it.
            signs |= {"country": 1, "language": FALLBACK not in languages}
            where = where._replace(left=tuple(each for each in where.left if each != country))
            signs["place"] = bool(where.left)
            assumed.append(f"{country.text}, which the table does not name")
        unfound = (need.term.text for need in request.needs if need in missing)
        assumed += (f'"{word}" is not in the table' for word in unfound)
        unsaid = (*fit.gaps, *(member.text for member in fit.unnamed))
        assumed += (f'the table\'s "{text}"' for text in unsaid)
        eased = replace(fit, missing=frozenset(), unnamed=(), gaps=(), other_unit=False)
        near = super().judged(replace(match, fit=eased, assumed=tuple(assumed)), where, cell)
        # A part that the claim does not name may well differ from the whole that it means.
        is_part = any(
            member.dimension != MEASURE or any(map(is_topic, member.path[-1].ideas - request.ideas))
            for member in fit.unnamed
        )
        is_guess = fit.other_unit and signs["subject"] < SPECIFIC
        is_guess |= bool(country) and not signs["language"]
        left_over = math.inf if is_part or is_guess else doubt_of(signs, LEFT_OVER)
        return near and replace(near, fit=fit, cost=doubt_of(signs), excused=left_over)

    def _unplaced(self, match: Match, where: Where) -> Place | None:
        """Return the claim's country, if nothing tells which country the table is about."""
        profile = match.profile
        if any(profile.table.area.values) or country_of_host(profile.site.partition(":")[0]):
            return None
        astray = self._astray(where, match, None)
        if len(astray) != 1 or not astray[0].is_country or self._home(profile):
            return None
        own = {id for place in self.request.places for id in place.ids}
        labels = (*match.fit.labels, *profile.around)
        named = (x for y in labels for x in y.places if not ideas_of(y.text[x.start : x.end]))
        return astray[0] if all(any(a.id in own for a in x.areas) for x in named) else None

    def _may_be_in_unit(self, cell: Cell) -> bool:
        """Whether the table leaves it open. The size of the number then has to tell."""
        if self.request.unit_kind == "percent":
            is_open = cell.unit_kind in (None, "other", "index") and not abs(cell.amount) > PERCENT
            return is_open and not self.request.is_share_of_place
        return cell.unit_kind not in ("percent", "points")


def _has_noun(needs: frozenset[Need]) -> bool:
    return any(need.role in ("word", "topic", "name") for need in needs)


def _languages_of(match: Match) -> tuple[str, ...]:
    texts = (label.text for label in (*match.fit.labels, *match.profile.around))
    return likeliest_language(split_words(" ".join(texts))).codes


class _NearChooser(Chooser):
    margin = 1.5

    def best(self, like: Bound | None = None, among: Sequence[Match] = ()) -> list[Match]:
        """With no period asked for, an old figure yields only to a later one that is as near."""
        tied = self.tied(like, among)[: FEW * FEW]
        is_undated = self.request.subject.when is None
        ends = [(m.cost, m.cells[-1].when.end) for m in tied if is_undated and m.cells[-1].when]
        return [
            match
            for match in tied
            if not (when := match.cells[-1].when)
            or not any(cost < match.cost + MARGIN and end > when.end for cost, end in ends)
        ][:FEW]


class NearBinder(Binder):
    """A binder whose figures have their doubt as their cost, and all that are near as rivals."""

    matcher, chooser = _NearMatcher, _NearChooser

    def __init__(self, strict: Binder) -> None:
        vars(self).update(vars(strict))  # it shares the tables that were read
