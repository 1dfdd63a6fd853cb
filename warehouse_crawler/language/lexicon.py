"""Look words and phrases up among the ideas of the language files, whatever their inflection."""

from __future__ import annotations

import re
import unicodedata
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Iterator
from functools import cache, lru_cache

from warehouse_crawler.language.stems import respell, singular
from warehouse_crawler.language.vocabulary import (
    ANY,
    Language,
    known_codes,
    language_of,
    split_phrases,
    written,
)
from warehouse_crawler.language.words import plain

Ideas = frozenset[str]
Words = tuple[str, ...]
NONE: Ideas = frozenset()
FILLER = "filler"  # the idea of words that name no subject, such as "recorded"
_WORD = re.compile(r"\d+|[^\W\d_]+|[%€$£]")
_OPENING = 2  # letters, which no rule for plurals or spellings changes
_SHORTEST_BASE = 4  # letters left of a word without its ending
_SHORTEST_PART = 3  # letters of a part of a compound: Gas-preis
_SHORTEST_LOAN = 5  # letters: a shorter word of another language is likely to be a false friend
_LONGEST_COMPOUND = 50  # letters


@lru_cache(maxsize=200_000)
def key_of(word: str) -> str:
    """Return a word without its case, accents and plural."""
    return singular(respell(plain(word)))


@lru_cache(maxsize=200_000)
def _accented(word: str) -> str:
    """Drop only the plural: accents tell the French "salariés" from the English "salaries"."""
    return singular(unicodedata.normalize("NFC", word))


def _base(word: str) -> str:
    """Return a word's key as it is spelt before an ending: appli-ed, Famili-en."""
    key = key_of(word)
    return f"{key[:-1]}i" if key.endswith("y") else key


def _section(code: str) -> dict[str, str]:
    return written(code).get("ideas", {})


def entries(code: str) -> Iterator[tuple[str, Ideas]]:
    """Yield each phrase that a language lists, with the ideas that it stands for."""
    for names, phrases in written(code).get("ideas", {}).get("words", {}).items():
        ideas = frozenset(names.split())
        yield from ((phrase.strip(), ideas) for phrase in phrases.split("|"))


def _opening(word: str) -> str:
    """Return what all forms of a word begin with. Words are indexed an opening at a time."""
    return plain(word)[:_OPENING].replace("y", "i")


@cache
def _entries(code: str) -> dict[str, list[tuple[Words, Ideas]]]:
    """Return the words and the ideas of each phrase, by the opening of its first word."""
    found = defaultdict(list)
    for phrase, ideas in entries(code):
        words = tuple(_WORD.findall(phrase.lower()))
        found[_opening(words[0])].append((words, ideas))
    return dict(found)


@cache
def _unrelated(code: str) -> frozenset[str]:
    return frozenset(map(key_of, split_phrases(_section(code).get("unrelated", ""))))


@cache
def _listed_words(code: str) -> dict[str, list[str]]:
    """Return every word that a language lists anywhere, by its opening."""
    lists = [written(code).get("words", {}).get(name, "") for name in ("stop", "linking")]
    lists += [_section(code).get(name, "") for name in ("stop", "unrelated")]
    phrased = (word for each in _entries(code).values() for words, _ in each for word in words)
    found = defaultdict(list)
    for word in {*phrased, *split_phrases("|".join(lists))}:
        found[_opening(word)].append(word)
    return dict(found)


@lru_cache(maxsize=200_000)
def _speakers(word: str) -> list[str]:
    """Return the languages that list a word."""
    key, opening = key_of(word), _opening(word)
    codes = filter(_entries, known_codes())
    return [code for code in codes if key in _keys_opening(code, opening)]


@lru_cache(maxsize=20_000)
def _keys_opening(code: str, opening: str) -> frozenset[str]:
    return frozenset(map(key_of, _listed_words(code).get(opening, ())))


def likeliest_language(words: Iterable[str]) -> Language:
    """Return the one language that lists the most of these words, or else any language.

    A label is too short for `detect_language`, but its words tell "renta media" from "media".
    """
    telling = (word for word in words if len(word) > 1 and word.isalpha())
    votes = Counter(code for word in telling for code in _speakers(word)).most_common(2)
    if not votes or (len(votes) > 1 and votes[0][1] == votes[1][1]):
        return ANY
    return language_of(votes[0][0])


@cache
def _uninflected(code: str) -> Callable[[str], str]:
    """Return a function that drops an ending. A stemmer would take "important" for "import"."""
    endings = "|".join(split_phrases(_section(code).get("endings", "")))
    ending = re.compile(f"(?<=.{{{_SHORTEST_BASE}}})(?:{endings})$")
    return lru_cache(maxsize=200_000)(lambda word: ending.sub("", _base(word), count=1))


class _Index:
    """Some phrases of one language, with each word reduced to a form.

    A form that phrases of different ideas share stands for neither.
    """

    def __init__(
        self, listed: Iterable[tuple[Words, Ideas]], form: Callable[[str], str], loose: bool = False
    ) -> None:
        self.form = form
        self.loose = loose  # then a word must have an ending: "plan" is no form of "plane"
        self.phrases: dict[Words, Ideas] = {}
        self.reach: dict[str, int] = {}  # the length of the longest phrase that a word begins
        # What looks like an ending may belong to the word: Emission, Emission-en.
        ways = (form, _base) if loose else (form,)
        for words, ideas in listed:
            for forms in {tuple(map(way, words)) for way in ways}:
                self.phrases[forms] = ideas if self.phrases.get(forms, ideas) == ideas else NONE
                self.reach[forms[0]] = max(len(forms), self.reach.get(forms[0], 0))

    def longest(self, words: Words, at: int) -> tuple[Ideas, int]:
        forms = tuple(map(self.form, words[at : at + self.reach.get(self.form(words[at]), 0)]))
        for length in range(len(forms), 0, -1):
            is_bare = self.loose and length == 1 and forms[0] == _base(words[at])
            if not is_bare and (ideas := self.phrases.get(forms[:length])):
                return ideas, length
        return NONE, 0


@lru_cache(maxsize=20_000)
def _indexes(code: str, opening: str) -> tuple[_Index, ...]:
    """Return a language's indexes for one opening, from the strictest form to the loosest."""
    listed = _entries(code).get(opening, ())
    strict = (_Index(listed, form) for form in (str, _accented, key_of))
    return (*strict, _Index(listed, _uninflected(code), loose=True))


class Lexicon:
    """The ideas of all languages, in the order in which a text of one language should try them."""

    def __init__(self, language: Language) -> None:
        listed = [code for code in known_codes() if _entries(code)]
        own = [code for code in language.codes if code in listed]
        self._own, self._others = own, [code for code in listed if code not in own]
        self._indexes = lru_cache(maxsize=5000)(self._in_order)
        self._unrelated = frozenset().union(*map(_unrelated, own or listed))
        self._written = {phrase for code in own for phrase, _ in entries(code)}
        self._joining = [code for code in own or listed if "joints" in _section(code)]

    def _in_order(self, opening: str) -> tuple[list[_Index], list[_Index]]:
        """Return the indexes of the text's own languages, and those of the others."""
        own = [index for code in self._own for index in _indexes(code, opening)]
        levels = list(zip(*(_indexes(code, opening) for code in self._others), strict=True))
        # Foreign words turn up in a text of a known language, but they are not inflected there.
        return own, [index for level in (levels[:-1] if own else levels) for index in level]

    def is_own(self, word: str) -> bool:
        """Whether the text's own language lists a word as written: "Waren", but not "waren"."""
        return word in self._written

    def longest(self, words: Words, at: int) -> tuple[Ideas, int]:
        """Return the ideas of the longest phrase at a place in lower-case words, and its length."""
        own, others = self._indexes(_opening(words[at]))
        found = [index.longest(words, at) for index in own]
        loans = (index.longest(words, at) for index in others)
        long_enough = not self._own or len(words[at]) >= _SHORTEST_LOAN
        found += [loan for loan in loans if long_enough or loan[1] > 1]
        ideas, length = max(found, key=lambda each: each[1])
        if length == 1 and _accented(words[at]) in self._unrelated:
            return NONE, 1
        return ideas, length or 1

    def compound(self, word: str) -> Ideas:
        """Return the ideas of a word made wholly of listed words: Arbeitslosen-quote."""
        if not 2 * _SHORTEST_BASE <= len(word) <= _LONGEST_COMPOUND:
            return NONE
        speakers = _speakers(word)
        codes = (code for code in self._joining if not speakers or code in speakers)
        return next(filter(None, (_parts(word, code) for code in codes)), NONE)


@lru_cache(maxsize=200_000)
def _parts(word: str, code: str) -> Ideas:
    """Split off the longest first part that leaves a rest made of listed words."""

    def alone(part: str) -> Ideas:
        indexes = _indexes(code, _opening(part))
        return next(filter(None, (index.longest((part,), 0)[0] for index in indexes)), NONE)

    joints = ["", *split_phrases(_section(code)["joints"])]
    for cut in range(len(word) - _SHORTEST_PART, _SHORTEST_PART - 1, -1):
        head, rest = word[:cut], word[cut:]
        heads = (alone(head.removesuffix(joint)) for joint in joints if head.endswith(joint))
        if (first := next(filter(None, heads), NONE)) and (
            last := alone(rest) or _parts(rest, code)
        ):
            return first | last
    return NONE


@cache
def lexicon_of(language: Language) -> Lexicon:
    """Return the lexicon for texts of a language."""
    return Lexicon(language)
