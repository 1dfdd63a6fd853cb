"""Read one label by itself: its code, its name, and the listed places that it may be."""

from __future__ import annotations

import re
from functools import lru_cache
from typing import NamedTuple

from warehouse_crawler.language.areas.names import is_word, key_of, kind_named, split_kind
from warehouse_crawler.language.areas.spellings import abbreviations, named
from warehouse_crawler.language.marks import split_marks
from warehouse_crawler.language.vocabulary import ANY
from warehouse_crawler.language.words import UNSPACED, plain, split_words

LONGEST = 100  # characters
CODE = re.compile(r"\d{1,12}|\d[AB]\d{0,3}|[A-Z]{1,2}\d[\dA-Z]{0,8}|[A-Z]{3}[\dA-Z]{0,2}")
_CODE_FIRST = re.compile(r"(\d+|\d[AB]\d*|[A-Z]{1,4}\d[\dA-Z]*|[A-Z]{2,5}(?= ?:))[ :.–-]+(\D.*)")
_CODE_LAST = re.compile(r"(\D+?) ?[(\[<](\d{3,}|\d[AB]|[A-Z]{1,3}\d+)[)\]>]")
_MARKS = re.compile(
    r"(?:[ ,]*(?:[(\[/](?:\w{1,4} )?(?:\d\d?|[a-z])[)\]/]?|\d\d?[)/]?|\*| [a-z]\)))+$"
)
_ASIDE = re.compile(r"(.+?) ?(?:\(([^()]+)\)|(?:, | - |/)([^,/]+))")
_BROKEN = re.compile(r"(?<=\w)-\s*(?=[a-zß-ÿ]{2})")  # a word that runs over two lines
_INITIALS = re.compile(r"(?<= )(?:[A-Z]\.){2,}")  # "S.A.R.", within a name
_UNION = re.compile(r"(\D+?)[ (–_-]*(\d\d)(?!\d)(.*)")
_SHORTEST_HOLDER = 3  # characters of Japanese or Chinese, with that for its kind
_YEARS = re.compile(r"\d{4} ?[-–] ?(?:\d{4})?|[-–] ?\d{4}")  # in which a place existed
_UNIONS = {"EA": ("EZ",), "ZE": ("EZ",)}
_EARLIER_EU27 = "2007"  # the Union had 27 members from 2007 to 2013 too, but not the same


class Label(NamedTuple):
    """A label without its code and its footnote marks."""

    text: str = ""
    code: str = ""
    whole: tuple[str, ...] = ()  # the listed places that all of the text names
    name: str = ""  # the text without its kind and its holder
    kind: str = ""
    places: tuple[str, ...] = ()  # those that the name alone names
    holders: tuple[str, ...] = ()  # what "TX" may be, in "Paris, TX"
    is_abbreviation: bool = False


@lru_cache(maxsize=50_000)
def read_label(label: str, languages: tuple[str, ...]) -> Label:
    """Take a label apart. ``languages`` are those in which regions may be named."""
    if len(label) > LONGEST:
        return Label()
    text, code = split_marks(label)[0].lstrip(" .-–—·•*").rstrip(" :"), ""
    if union := _union(text):
        return Label(text, whole=(union,), name=text)
    if re.fullmatch(r"(?:[A-Z]\.){2,3}", text) and not named(text, ()):
        text = text.replace(".", "")
    if text in abbreviations():
        also = named(text, ()) if len(text) > 2 or text == "EU" else ()
        places = tuple(dict.fromkeys((*abbreviations()[text], *also)))
        return Label(text, text, places, text, is_abbreviation="-" not in text and not also)
    if CODE.fullmatch(text) and not named(text.rstrip("0123456789"), ()):
        return Label(code=text)
    if found := _CODE_FIRST.fullmatch(text):
        code, text = found.groups()
    elif found := _CODE_LAST.fullmatch(text):
        text, code = found.groups()
    if not re.search(r"\d{3}", text):
        text = _MARKS.sub("", text)
    text = _without_remarks(text, languages)
    if whole := _in_any_wording(text, languages):
        return Label(text, code, whole, *split_kind(text))
    name, kind = split_kind(text)
    places = _in_any_wording(name, languages) if kind else ()
    holders: tuple[str, ...] = ()
    if aside := _ASIDE.fullmatch(text):
        after = (aside[2] or aside[3]).strip()
        # "SK" is a kind of district in "Kiel (SK)", and Saskatchewan in "Regina, SK".
        if (aside[3] and after.isupper()) or not (places or kind_named(after)):
            is_pair = text[aside.end(1) :].lstrip()[0] == "/"  # "Belgium/Luxembourg"
            holders = abbreviations().get(after) or (() if is_pair else named(after, languages))
        if holders:
            name, kind = split_kind(aside[1])
            places = _in_any_wording(name, languages)
    elif re.match(f"[{UNSPACED}]", name):  # its region stands before it, with no space
        for end in range(_SHORTEST_HOLDER, len(name) - 1):
            region, level = split_kind(name[:end])
            if holders := named(region, languages) if level != "town" else ():
                name, places = name[end:], ()
                break
    return Label(text, code, (), name, kind, places, holders)


def _union(text: str) -> str:
    """``EU-28`` and ``Euro area (19 countries)`` are groups of their own."""
    found = _UNION.fullmatch(text)
    union = found and (_UNIONS.get(found[1]) or named(found[1], ()))
    if not found or union not in (("EU",), ("EZ",)) or ANY.has("places.without", plain(text)):
        return ""
    return f"{union[0]}{found[2]}" + f"_{_EARLIER_EU27}" * (_EARLIER_EU27 in found[3])


def _without_remarks(text: str, languages: tuple[str, ...]) -> str:
    """Drop the words that leave the territory as it is: ``Total Canada``, ``Spain (incl. …)``."""
    aside = _ASIDE.fullmatch(text)
    remark = plain(aside[2] or aside[3]) if aside else ""
    if aside and (ANY.starts("places.remarks", remark) or _YEARS.fullmatch(remark)):
        text = aside[1]
    first, _, after = text.partition(" ")
    before, _, last = text.rpartition(" ")
    for word, rest in ((first, after), (last, before)):
        if is_word("total", word) and named(rest, languages):
            return rest.strip(" ,:-–")
    return text


def _in_any_wording(text: str, languages: tuple[str, ...]) -> tuple[str, ...]:
    """Look a name up, also when it is given in two languages: ``Polska Poland``."""
    joined = _INITIALS.sub(lambda found: found[0].replace(".", ""), _BROKEN.sub("", text))
    if places := named(text, languages) or named(joined, languages):
        return places
    bare = " ".join(word for word in split_words(text) if not is_word("forms", word))
    if countries := tuple(each for each in named(bare, languages) if each.isalpha()):
        return countries  # "Turkey, Republic of"
    for gap in re.finditer(r" ?/ ?| \(| - | ", text):
        first, second = text[: gap.start()], text[gap.end() :]
        if ones := named(first, languages):
            others = named(second, languages)
            if both := tuple(each for each in ones if each in others):
                # "New York, New York" is a town in its state.
                return both if key_of(first) != key_of(second) or "/" in gap[0] else ()
    return ()
