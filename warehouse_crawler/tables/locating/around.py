"""The area that a table is about as a whole, by its title, its sheet or the link to its file."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from functools import partial
from urllib.parse import unquote, urlsplit

from warehouse_crawler.core.documents import Document
from warehouse_crawler.core.relations import Relation
from warehouse_crawler.language import ANY, Language
from warehouse_crawler.language.areas import Area, Mention, area_of, areas_in, contains, resolve
from warehouse_crawler.language.areas.gazetteer import (
    country_of,
    country_of_host,
    regions_of,
    sole_country,
)
from warehouse_crawler.language.areas.labels import read_label
from warehouse_crawler.language.areas.lines import RUN, level_of
from warehouse_crawler.language.areas.mentions import local_name
from warehouse_crawler.language.areas.names import (
    KINDS,
    LEVEL,
    heads_seats,
    is_vague,
    is_word,
    key_of,
    kinds_in,
    slug_of,
)
from warehouse_crawler.language.areas.spellings import usual_words
from warehouse_crawler.language.dimensions import split_breakdown
from warehouse_crawler.language.units import is_unit
from warehouse_crawler.language.words import name_words, plain

_LINES = " — "  # between the lines of a title
_SEATS = rf"(?:(?:{LEVEL}) )?<places.seats>(?:(?: (?!<places.and>)<places.links>)* (?:{LEVEL}))?"
_NATION = r"(?:<labels.total> )?<locating.nation>(?: <labels.total>)?"
_PARTS = re.compile(r"[,;:()\d]| [-–] ")
_NEXT_WORD = re.compile(r" ?[^\s,;()]*")


class Around:
    """What the words around a table say of where its figures are."""

    def __init__(
        self,
        relation: Relation,
        document: Document,
        language: Language,
        sheets: Callable[[], Sequence[str]],
    ) -> None:
        self.language = language
        address = urlsplit(document.url)
        self.host = (address.hostname or "").removeprefix("www.")
        *folders, file = unquote(address.path).split("/")
        # On disk, a file's folder stands for its publisher. Each year may have a folder.
        worded = [slug for each in folders if (slug := slug_of(re.sub(r"\d", " ", each)))]
        self.publisher = self.host or "".join(worded[-1:])
        lines = (relation.title or "").split(_LINES)
        self.breakdown = " ".join(filter(None, (split_breakdown(t, language)[1] for t in lines)))
        self.has_flows = language.has("locating.flows", plain(relation.title or ""))
        self.title = relation.title or ""
        self.has_seats, self.has_towns = self._towns_in([*lines, relation.sheet or ""])
        scopes = [note["text"] for note in relation.notes if note["kind"] == "scope"]
        # A sheet of a country's workbook may be about one region, so the two are read together.
        sheet = self._alone(relation.sheet or "") or self._among(relation.sheet or "", sheets)
        town = self._town([*lines, relation.sheet or ""])
        named = [town] if town else [*self._named(lines), *([sheet] if sheet else [])]
        named = named or self._named(scopes) or self._named([document.link_text])
        named = named or self._named([relation.sheet or ""])
        named = named or [area for text in lines if (area := self._foreign(text))]
        self.area = _innermost(named)
        if not named and any(map(self._says_nation, (*lines, relation.sheet or ""))):
            self.area = area_of(country_of_host(self.host) or sole_country(language))
        self.is_slight = bool(town) or not (named or self.area)
        if not (named or self.area):
            self.area = self._of_file(name_words(relation.member or document.name or file))

    def is_unheld(self, area: Area, is_attested: bool = True) -> bool:
        """Whether only a folder holds a place, and too little says that it is one."""
        is_told = is_attested and self.publisher and not is_vague(area.name)
        return area.id.startswith("~") and not (self.host or is_told)

    def _towns_in(self, texts: Sequence[str]) -> tuple[bool, bool]:
        """Return whether the texts say that rows are chief towns, and whether towns of any sort.

        The last text is the name of the sheet.
        """
        worded = [name_words(each) for each in texts if not heads_seats(each)]
        rest = [ANY.pattern(_SEATS).sub("", each) for each in worded]
        if any(kinds_in(each) & {"county", "region"} for each in rest):
            return False, False  # "Provinces and their capitals"
        parts = [part for each in (self.breakdown, *texts) for part in _PARTS.split(each)]
        alone = (each for each in (parts[0], texts[-1]) if not is_vague(each))  # not "Capital"
        has_seats = rest != worded or any(map(heads_seats, alone))
        return has_seats, any(self.is_level(each) and "town" in kinds_in(each) for each in parts)

    def _among(self, sheet: str, sheets: Callable[[], Sequence[str]]) -> Area | None:
        """Return a sheet's region, if the sheets name half of a country's regions or more."""
        if not read_label(sheet, self.language.codes).whole or sheet not in (names := sheets()):
            return None
        areas = resolve(names, language=self.language)
        own = areas[names.index(sheet)]
        peers = regions_of(country_of(own.id)) if own else ()
        if not own or own.id not in peers:
            return None
        named = Counter(level_of(each.id) for each in set(areas) if each and each.id in peers)
        level, count = named.most_common(1)[0]  # a capital may be a level of its own
        there = sum(level_of(each) == level for each in peers)
        return own if count >= max(RUN, there / 2) else None  # fewer may be chief towns

    def _foreign(self, text: str) -> Area | None:
        """Return the region that a text is, with its country's word for one or under its domain."""
        words, home = {*key_of(text).split()}, country_of_host(self.host)
        codes = () if is_vague(text) or len(text) < len("Name") else read_label(text, ()).whole
        shown = [c for c in codes if "-" in c and (c[:2] == home or words & usual_words(c[:2]))]
        return area_of(shown[0]) if len(shown) == 1 else None

    def _town(self, texts: Sequence[str]) -> Area | None:
        """Return the one town or county that the texts name with its kind: "City of Dallas"."""
        parts = [p for t in texts for p in _PARTS.split(split_breakdown(t, self.language)[0])]
        found = {each.text: each for part in parts if (each := local_name(part, self.language))}
        if len(found) != 1 or self.has_flows:
            return None
        ((text, label),) = found.items()
        others = self._named(each.replace(text, "") for each in texts)
        holder = _innermost(others) if others else _innermost(self._named([label.name]))
        if others and not holder:
            return None
        within = (holder.id if others else country_of(holder.id)) if holder else None
        read = partial(resolve, language=self.language, publisher=self.publisher)
        (area,) = read([text], heading=label.kind, within=within)
        return None if not area or self.is_unheld(area) else area

    def _of_file(self, words: str) -> Area | None:
        """Return the place in a file's name, unless that is of flows, or of the place's parts."""
        has = self.language.has
        if self.has_flows or has("locating.flows", words) or has("locating.small", words):
            return None
        if self.language.pattern(LEVEL).search(words):
            return None
        area = _innermost(self._named([words]))
        return area if area and area.kind != "group" else None

    def _says_nation(self, text: str) -> bool:
        """Whether a part of a text is only a word for the whole country: "Harvest, nationwide".

        A domain alone tells nothing, since regions and towns publish under their country's.
        """
        nation = self.language.pattern(_NATION)
        return any(nation.fullmatch(name_words(part)) for part in _PARTS.split(text))

    def are_small(self, heading: str, labels: Sequence[str]) -> bool:
        """Whether a line is one of places that get no id, such as precincts."""
        words = name_words(heading)
        if self.language.has("locating.small", words):
            return not self.language.has("places.classes", words)
        worded = sum(self.language.has("locating.small", name_words(each)) for each in labels)
        return 2 * worded > len(labels)

    def is_level(self, text: str) -> bool:
        """Whether a text only says what kind of place is meant: "Counties"."""
        return self.language.pattern(LEVEL).fullmatch(name_words(text)) is not None

    def is_local(self, text: str) -> bool:
        """Whether a text only says that parts of a country are meant. "State" may mean more."""
        kinds = KINDS[:2] if is_word("in_names", text) else KINDS
        return self.is_level(text) and not kinds_in(text).isdisjoint(kinds)

    def has_parts_in(self, labels: Iterable[str]) -> bool:
        """Whether labels name parts of the table's area among other words: "Deaths in Wales"."""
        named = {m.areas[0].id for text in labels for m in areas_in(text, self.language)}
        return bool(self.area and sum(contains(self.area.id, id) for id in named) > 1)

    def _alone(self, text: str) -> Area | None:
        """Return the area that a text names, if it is no mere code and says nothing else."""
        if not any(map(str.islower, text)) and len(text) < len("Name"):
            return None
        return resolve([text], language=self.language)[0]

    def _named(self, texts: Iterable[str]) -> list[Area | None]:
        """Return an item for each place that the texts are about; None for an ambiguous name."""
        mentions = [(t, m) for t in texts for m in areas_in(t, self.language) if not m.adjective]
        found = [pair for pair in mentions if not self._is_aside(*pair)]
        aside = [pair[1].areas[0] for pair in mentions if pair not in found]
        if any(contains(m.areas[0].id, each.id) for _, m in found for each in aside):
            return [None]  # "France without Mayotte"
        sure = [each.areas[0] for _, each in found if len(each.areas) == 1]
        return [
            next(
                (a for a in each.areas if any(a == b or contains(b.id, a.id) for b in sure)),
                None,
            )
            or self._alone(text[each.start : each.end])
            for text, each in found
        ]

    def _is_aside(self, text: str, mention: Mention) -> bool:
        """Whether a place names a currency, an office or the end of a flow, or is left out."""
        before, language = plain(text[: mention.start]), self.language
        after = _NEXT_WORD.match(text, mention.end)
        return bool(
            (after and after[0].strip() and is_unit(text[mention.start : after.end()], language))
            or (after and language.has("locating.offices", plain(after[0])))
            or language.pattern(r"<locating.aside>(?: \w{1,3})?\W*$").search(before)
            or (self.has_flows and language.pattern(r"<locating.ends>(?: the)?$").search(before))
        )


def _innermost(areas: Sequence[Area | None]) -> Area | None:
    """Return the area that lies in all the others. A list of places side by side has none."""
    known = [each for each in areas if each]
    inner = (a for a in known if all(a == b or contains(b.id, a.id) for b in known))
    return next(inner, None) if len(known) == len(areas) else None
