"""The phrases of each language, and the regular expressions that find them in plain text."""

from __future__ import annotations

import re
import tomllib
from collections.abc import Callable, Iterable, Mapping
from functools import cache, cached_property
from importlib.resources import files
from typing import Any, TypeVar

from warehouse_crawler.language import cldr
from warehouse_crawler.language.words import UNSPACED, plain

FOLDER = files(__package__) / "data"
FALLBACK = "en"  # English words turn up in the files of every country
LETTER = "[a-z]"  # of plain text in the Latin script

# A word this short often means something else in another language: "mil", "set", "an", "md".
_SHORT = re.compile(r"[a-z.' ]{1,4}\.?\*?|\W+")
_KEY = re.compile(r"<(\w+\.\w+)>")
Meaning = TypeVar("Meaning")
_NEVER = "(?!)"
_STEPS = {"*": f"{LETTER}*", " ": "[- ]"}
_OPTIONAL_STOP = r"\.?"
_FROM_CLDR = (
    "periods.months",
    "periods.quarters",
    "units.currency",
    "units.measures",
    "units.durations",
    "units.percent",
    "scales.",
    "language.decimal",
)


@cache
def known_codes() -> tuple[str, ...]:
    """Return the code of every language that has a file, English first."""
    codes = [each.name.removesuffix(".toml") for each in FOLDER.iterdir()]
    return tuple(sorted(codes, key=lambda code: (code != FALLBACK, code)))


@cache
def written(code: str) -> dict[str, dict[str, Any]]:
    """Return the sections of one language's file, as they are written."""
    return tomllib.loads((FOLDER / f"{code}.toml").read_text(encoding="utf-8"))


@cache
def borrowed() -> dict[str, dict[str, dict[str, Any]]]:
    """Return the sections of each language that is read only where a document shows it."""
    return tomllib.loads((files(__package__) / "borrowed.toml").read_text(encoding="utf-8"))


@cache
def _values(code: str, key: str) -> list[Any]:
    """Return what the file and CLDR give for a key. CLDR is loaded only if it may know the key."""
    section, name = key.split(".")
    if code in known_codes():
        sources = [written(code), *([cldr.sections(code)] if key.startswith(_FROM_CLDR) else [])]
    else:
        sources = [borrowed().get(code, {}), cldr.lent(code)]
    return [each[section][name] for each in sources if name in each.get(section, ())]


@cache
def split_phrases(value: str) -> list[str]:
    return [phrase for each in value.split("|") if (phrase := plain(each))]


class Language:
    """The language of a document, or its languages: the phrases by which its text is read.

    It knows every phrase of its own languages and of English. Of the others it knows all but the
    short words, so a document whose language was misjudged loses little. Get one from
    :func:`language_of` or ``detect_language``. A *key* is ``section.name`` in the data files.
    """

    def __init__(self, codes: tuple[str, ...], lender: str = "") -> None:
        self.lent = (lender,) if lender else ()  # a language with no file of its own
        self.codes = codes  # the likeliest first; none for a language that is not known
        self._patterns: dict[str, re.Pattern[str]] = {}
        self._phrases: dict[str, tuple[str, ...]] = {}

    def __repr__(self) -> str:
        return f"Language({'+'.join(self.codes) or 'any'})"

    @cached_property
    def own(self) -> tuple[str, ...]:
        """The codes of the languages whose short words count too."""
        others = () if self.codes or self.lent else known_codes()
        return tuple(dict.fromkeys((*self.codes, FALLBACK, *self.lent, *others)))

    def borrowing(self, lender: str) -> Language:
        """Return this language, with the words of one that has no file."""
        return _language(self.codes, lender) if lender else self

    @cached_property
    def decimal(self) -> str | None:
        """The decimal sign, if the document's languages agree on one."""
        codes = (*self.codes, *self.lent)
        signs = {sign for code in codes for sign in _values(code, "language.decimal")[:1]}
        return signs.pop() if len(signs) == 1 else None

    def values(self, key: str) -> list[Any]:
        """Return a key's values as they are written, from the document's own languages."""
        return [value for code in self.own for value in _values(code, key)]

    def phrases(self, key: str) -> tuple[str, ...]:
        """Return the plain phrases of a key, those of the document's own languages first."""
        if key not in self._phrases:
            if not any(_values(code, key) for code in known_codes()):
                raise KeyError(f"no language file has the key {key}")
            self._phrases[key] = tuple(self.keyed({key: None}))
        return self._phrases[key]

    def keyed(self, meanings: Mapping[str, Meaning]) -> dict[str, Meaning]:
        """Map the phrases of several keys to what each key means. The likeliest language wins."""
        return self._merged(
            lambda code: ((v, meaning) for k, meaning in meanings.items() for v in _values(code, k))
        )

    def numbered(self, key: str) -> dict[str, int]:
        """For a key that holds a list, such as the months: each phrase's place in it, from 1."""
        return self._merged(
            lambda code: ((v, at) for each in _values(code, key) for at, v in enumerate(each, 1))
        )

    def _merged(
        self, entries: Callable[[str], Iterable[tuple[str, Meaning]]]
    ) -> dict[str, Meaning]:
        found: dict[str, Meaning] = {}
        for code in dict.fromkeys((*self.own, *known_codes())):
            for value, meaning in entries(code):
                for phrase in split_phrases(value):
                    if code in self.own or not _SHORT.fullmatch(phrase):
                        found.setdefault(phrase, meaning)
        return found

    def pattern(self, template: str) -> re.Pattern[str]:
        """Compile a regular expression in which ``<section.name>`` stands for a key's phrases."""
        if template not in self._patterns:
            whole = _KEY.sub(lambda found: any_of(self.phrases(found[1])), template)
            self._patterns[template] = re.compile(whole)
        return self._patterns[template]

    def has(self, key: str, text: str) -> bool:
        """Whether a plain text holds one of a key's phrases, as whole words."""
        return self.pattern(f"<{key}>").search(text) is not None

    def starts(self, key: str, text: str) -> bool:
        return self.pattern(f"<{key}>").match(text) is not None

    def equals(self, key: str, text: str) -> bool:
        return self.pattern(f"<{key}>").fullmatch(text) is not None

    def sieve(self, *keys: str) -> str:
        """Return an RE2 expression, for Arrow, that is found wherever one of the phrases may be.

        It is for text that was not made plain, and is to be matched without regard to case. Only
        ASCII is plain but for its case and spaces, so any other text passes.
        """
        phrases = (each.rstrip(".") for key in keys for each in self.phrases(key))
        forms = (
            "".join(each if each.isalnum() else ".*" for each in phrase)
            for phrase in dict.fromkeys(phrases)
            if phrase.isascii()
        )
        return rf"[^\x00-\x7f]|(?:^|[^a-z])(?:{'|'.join(forms)})(?:[^a-z]|$)"


@cache
def _language(codes: tuple[str, ...], lender: str = "") -> Language:
    return Language(codes, lender)


def language_of(*tags: str | None) -> Language:
    """Return the language for tags such as ``fr-CA``. A tag without a data file is ignored."""
    codes = (re.split("[-_]", tag.strip().lower())[0] for tag in tags if tag)
    return _language(tuple(dict.fromkeys(code for code in codes if code in known_codes())))


ANY = _language(())  # for a text whose language is not known


def any_of(phrases: Iterable[str]) -> str:
    """Return a regular expression for any of these plain phrases, as whole words, longest first.

    ``*`` stands for any letters, a last ``.`` may be missing, and a space may be a hyphen. The
    phrases are arranged as a tree, which is matched in one pass however many there are.
    """
    return _any_of(tuple(phrases))


@cache
def _any_of(phrases: tuple[str, ...]) -> str:
    # A tree for each way to begin and end, since a test at each leaf would be slow to compile.
    trees: dict[tuple[str, str], dict[str, Any]] = {}
    for phrase in phrases:
        core = phrase.removesuffix(".") or phrase
        node = trees.setdefault((_edge("(?!{})", core[-1]), _edge("(?<!{})", core[0])), {})
        for character in core:
            node = node.setdefault(_STEPS.get(character) or re.escape(character), {})
        node[_OPTIONAL_STOP * (core != phrase)] = {}
    forms = [start + _branches(trees[end, start]) + end for end, start in sorted(trees)]
    return f"(?:{'|'.join(forms)})" if forms else _NEVER


def _edge(lookaround: str, character: str) -> str:
    """Return the test that a word ends at this character. Signs and Japanese need none."""
    if character.isascii():
        return lookaround.format(LETTER) if character.isalpha() or character == "*" else ""
    return lookaround.format(r"[^\W\d]") if character.isalpha() and character < UNSPACED[0] else ""


def _branches(tree: Mapping[str, Any]) -> str:
    steps = sorted(tree, key=lambda step: (not step, step in (_OPTIONAL_STOP, _STEPS["*"])))
    forms = [step + _branches(tree[step]) for step in steps]
    return f"(?:{'|'.join(forms)})" if len(forms) > 1 else "".join(forms)
