"""Compare a column's name with the names of a code list, and one file's name with another's."""

from __future__ import annotations

import re
from collections.abc import Sequence
from functools import lru_cache

from warehouse_crawler.core.text import fold

Words = tuple[str, ...]
# The least likeness when a column's name contains a list's, and when it is within the list's.
CONTAINS, WITHIN = 0.7, 0.5


def word_set(words: str) -> frozenset[str]:
    return frozenset(words.split())


CODE_WORDS = word_set(
    "code codes cod cd codigo codigos codice kod kode koodi id ids identifier identifiant key keys "
    "clave schluessel schlussel sleutel notation mnemonic"
)
# What a file or a sheet is, rather than what it is about.
KIND_WORDS = CODE_WORDS | word_set(
    "list lists liste listes lista codelist codelists cl lookup lookups lut lkp dic dict "
    "dictionary dictionaries dictionnaire diccionario datadict codebook meta metadata "
    "metadonnees varmod label labels libelles data donnees datos daten sheet feuil table tables "
    "tbl dim dimension dimensions entities nomenclature nomenclatures classification "
    "classifications mapping csv tsv txt xls xlsx ods json xml zip gz "
)
LANGUAGES = word_set("en eng english fr fra fre de deu ger es spa it nl pt")
ENGLISH = frozenset(("en", "eng", "english"))
_LINKING = word_set("of the or and at in on to by for du des la le les l d et del der")
_BREAKS = re.compile(r"(?<=[a-z])(?=[A-Z])|(?<=[A-Z])(?=[A-Z][a-z]{2})")
_R_PREFIX = re.compile(r"^X(?=\d)")  # R writes the column 1st_class as X1st_class


@lru_cache(maxsize=50_000)
def words_of(name: str) -> Words:
    spaced = _BREAKS.sub(" ", _R_PREFIX.sub("", name[:200]))
    return tuple(re.findall(r"[^\W_]+", fold(spaced)))


@lru_cache(maxsize=50_000)
def subject_of(name: str) -> Words:
    """Keep the words that say what is coded: ``region`` of ``REGION_CODE`` and of ``CL_REGION``."""
    words = [word for word in words_of(name) if word not in CODE_WORDS and word not in _LINKING]
    if words[:1] == ["cl"]:
        del words[0]
    return tuple(re.sub(r"(?<=\w{3})codes?$|(?<=\d)(?:cd|nm)$", "", word) for word in words)


def topic_of(name: str) -> Words:
    """Do as :func:`subject_of` for a file's or a sheet's name."""
    words = subject_of(name)
    return tuple(word for word in words if word not in KIND_WORDS and word not in LANGUAGES)


def singular(word: str) -> str:
    if len(word) > 4 and word.endswith("ies"):
        return word[:-3] + "y"
    return re.sub(r"(?<=\w\w[xh])es$|(?<=\wss)es$|(?<=\w\w[^s\W])s$", "", word)


def _alike(first: str, second: str) -> bool:
    short, long = sorted((first, second), key=len)
    abridged = len(short) >= 3 and short.isalpha() and long.isalpha() and long.startswith(short)
    return abridged or singular(short) == singular(long)


def _share(words: Words, others: Words) -> float:
    return sum(any(_alike(word, other) for other in others) for word in words) / len(words)


@lru_cache(maxsize=200_000)
def likeness(column: Words, listed: Words) -> float:
    """Return 1 for the same name, 0.5 to 0.95 for a name within the other, or else less."""
    if not column or not listed:
        return 0.0
    if singular("".join(column)) == singular("".join(listed)):
        return 1.0
    of_column, of_list = _share(column, listed), _share(listed, column)
    if of_list == 1:  # `sex` decodes `sex of driver`
        return CONTAINS + 0.25 * of_column
    if of_column == 1:  # but `age band` may not decode `age`
        return WITHIN + 0.25 * of_list
    return 0.25 * (of_column + of_list)


def without(words: Words, others: Sequence[str]) -> Words:
    return tuple(word for word in words if word not in others)


def name_overlap(first: Words, second: Words) -> float:
    """Tell how far two files' names agree, from 0 to 1."""
    every = {*first, *second}
    return len(set(first) & set(second)) / len(every) if every else 0.0
