"""Weigh the signs that a figure is, or is not, the one that a claim is about.

Each word that is found lessens the doubt, and each that is left over on either side adds to it, by
the part that it plays. The claimed number is not among the signs.
"""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Mapping, Sequence

from warehouse_crawler.analysis.answers.binding.fitting import SPECIFIC
from warehouse_crawler.analysis.answers.binding.labels import Label, label_of
from warehouse_crawler.analysis.answers.binding.matching import Match
from warehouse_crawler.analysis.answers.binding.naming import is_topic
from warehouse_crawler.analysis.answers.binding.profiles import Profile
from warehouse_crawler.analysis.answers.binding.request import Need, Request
from warehouse_crawler.analysis.answers.binding.roles import NOUNS_IN_CAPITALS
from warehouse_crawler.language.areas.names import kind_named
from warehouse_crawler.language.asking.drafts import Draft
from warehouse_crawler.language.ideas import Term, clash, ideas_of, is_class
from warehouse_crawler.language.stems import root_of
from warehouse_crawler.language.vocabulary import ANY
from warehouse_crawler.language.words import plain

# What the claim says and the table does not, by the kind of word and then by its place.
LEFT_OVER = {
    "faint": 0.25,  # a source, a class noun, a unit or a letter
    "verb": 0.25,
    "link": 0.5,  # a listed verb whose subject and object are found
    "aside": 0.5,  # it is in brackets, or it is unlisted and the table's notes have it
    "word": 0.75,  # no language file lists it
    "topic": 2.5,
    "name": 2.5,
    "modifier": 2.0,
    "phrase": 1.25,  # after a preposition, it may say where or among whom
    "head": 0.25,
    "swapped": 0.5,  # the figure has a word of its own, which may stand in its place
}
WEIGHTS = LEFT_OVER | {
    # What is found.
    "any": -0.5,
    "subject": -0.75,
    "manner": -0.5,  # a sex, an age, a unit or another qualifier
    "form": -0.25,
    "place": -0.5,
    # What the table says and the claim does not, or leaves open.
    "member": 0.25,
    "narrowing": 0.25,
    "misfit": 0.5,  # for each unit of the fit's own cost
    "unit": 0.5,
    "country": 1.5,
    "language": -1.25,  # the table is in that country's
}
MOST_SUBJECTS = 5  # words that count; a long title is still one thing
SHARED = 5  # letters with which two forms of a word begin
_UNITS = frozenset({"tonne", "hectare", "kilometre", "litre"})
_GOVERNED = "<preposition> (?:<article> ?)?$"
_OPEN_BRACKET = re.compile(r"\([^)]*$")


def doubt_of(signs: Mapping[str, float], weights: Mapping[str, float] = WEIGHTS) -> float:
    """Return the doubt, which is below zero if the figure is more likely meant than not."""
    return sum(weights.get(sign, 0) * count for sign, count in signs.items())


def is_other(request: Request, match: Match, missing: frozenset[Need]) -> bool:
    """Whether a missing word shows the figure to be another, however much else is found."""
    fit, unit = match.fit, plain(match.description.unit or "")
    if any(_is_unit(need.term) for need in missing) and ANY.has("units.measures", unit):
        return True
    held = frozenset().union(*(label.ideas for label in fit.labels)) - request.ideas
    return any(n.is_firm or n in fit.elsewhere or clash(n.idea, held) for n in missing)


def signs_of(request: Request, match: Match, missing: frozenset[Need]) -> dict[str, float]:
    """Count the signs in the words of a claim and of a figure."""
    fit, profile = match.fit, match.profile
    signs = Counter(any=1, member=len(fit.unnamed), narrowing=len(fit.gaps), unit=fit.other_unit)
    lacking = {need.term: need for need in request.needs if need in missing}
    met = (fit.met & request.content) - missing
    found = {need.term for need in met}
    for term in found - lacking.keys():
        is_subject = not _is_unit(term) and (not term.ideas or any(map(is_topic, term.ideas)))
        signs["subject" if is_subject else "manner"] += 1
    signs["manner"] += bool(request.age and request.age.exact)
    phrases: list[Counter[str]] = []  # words that are left over side by side count as one
    end = -2
    for term, need in lacking.items():
        if term not in found and (form := _form_in((*fit.labels, profile.title), need)):
            signs[form] += 1
            continue
        kind = _kind(request, need, found, profile)
        place = "" if kind in ("faint", "aside", "link") else _position(request, need, met)
        own = Counter(filter(None, (kind, place)))
        phrases.append(max(own, phrases.pop(), key=doubt_of) if term.start <= end + 1 else own)
        end = term.end
        signs["swapped"] |= kind in ("word", "topic", "name") and bool(fit.is_partly or fit.unnamed)
    signs += sum(phrases, Counter())
    is_unfound = bool(lacking) and not (signs["subject"] or signs["form"])
    # One word may mean far more than a table that narrows it, unless a verb says the rest.
    is_narrowed = any(not any(map(is_class, ideas_of(word))) for word in fit.gaps)
    is_bare = signs["subject"] + signs["manner"] < SPECIFIC and is_narrowed and not signs["verb"]
    signs["topic"] += is_unfound or is_bare
    return {**signs, "subject": min(signs["subject"], MOST_SUBJECTS), "misfit": fit.cost}


def _kind(request: Request, need: Need, found: set[Term], profile: Profile) -> str:
    term, role = need.term, need.role
    if "region" in term.ideas and _follows_place(request, term):
        return "name"  # the area around a town is another place
    if role in ("setting", "class") or len(term.text) == 1 or _is_unit(term):
        return "faint"
    if kind_named(term.text) and not term.ideas:
        return "faint"
    if _OPEN_BRACKET.search(request.text, 0, term.start):
        return "aside"
    if term.ideas:
        return "link" if role == "verb" and _is_link(request, term, found) else "topic"
    if role == "verb":
        return role
    if any(need.is_in(label_of(note["text"])) for note in profile.table.relation.notes):
        return "aside"
    if term.text.istitle():
        return "name"
    has_object = any(p.start == term.end + 1 and not p.adjective for p in request.places)
    is_verb = has_object or request.language in NOUNS_IN_CAPITALS
    return "verb" if is_verb and term.text.islower() else "word"


def _is_link(request: Request, verb: Term, found: set[Term]) -> bool:
    """Homes "own" a car. With no article, the number may be the object: "solved" 30 murders."""
    gaps = (Draft.of(request.text[verb.end : each.start], request.language) for each in found)
    has_subject = any(each.end < verb.start for each in found)
    return has_subject and any(gap.find("^ <article> ?$") for gap in gaps)


def _follows_place(request: Request, term: Term) -> bool:
    return any(place.end + 1 == term.start and not place.adjective for place in request.places)


def _is_unit(term: Term) -> bool:
    return bool(term.ideas & _UNITS) or ANY.equals("units.measures", plain(term.text))


def _form_in(labels: Sequence[Label], need: Need) -> str:
    """Find another form of a word, or of a phrase's last: "depart-ures".

    A listed word has its own meaning, as "employer" has, so its other forms are only excused.
    """
    own = root_of(need.term.key.rpartition("_")[2])
    pairs = (sorted((own, stem), key=len) for label in labels for stem in label.stems)
    if not any(len(short) >= SHARED and long.startswith(short) for short, long in pairs):
        return ""
    is_written = any(need.words & label.words for label in labels)
    return "word" if need.idea and not is_written else "form"


def _position(request: Request, need: Need, met: frozenset[Need]) -> str:
    """Tell whether a word makes one phrase with a found one: "bus" fares, or school "heads"."""
    term = need.term
    if any(each.term == term for each in met):
        return "modifier"  # it is part of a compound
    follows = any(0 <= term.start - each.term.end <= 1 for each in met)
    leads = any(0 <= each.term.start - term.end <= 1 for each in met)
    if need.role == "verb":
        return "modifier" if leads and not follows and not request.links(term, met) else ""
    if request.narrows(term, met) or _follows_place(request, term):
        return "modifier"
    if not term.ideas and Draft.of(request.text[: term.start], request.language).find(_GOVERNED):
        return "phrase"
    is_verb = any(p.start == term.end + 1 for p in request.places)
    return "head" if (follows or leads) and not is_verb else ""
