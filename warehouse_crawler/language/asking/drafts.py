"""A sentence that is being read, from which each phrase is struck once it is accounted for."""

from __future__ import annotations

import re
import unicodedata
from dataclasses import dataclass
from functools import cache

from warehouse_crawler.language.sentences import plain_in_place
from warehouse_crawler.language.vocabulary import (
    FALLBACK,
    Language,
    any_of,
    known_codes,
    language_of,
    written,
)

STRUCK = "\x00"  # in place of each letter that has been read
GAP = rf"[\s{STRUCK}]*"
_KEY = re.compile(r"(?<!\?P)<([a-z][\w.]*)>")


@cache
def spoken_codes() -> tuple[str, ...]:
    """Return the languages in which questions can be read."""
    return tuple(code for code in known_codes() if "asking" in written(code))


def code_of(language: str | Language) -> str:
    codes = (language_of(language) if isinstance(language, str) else language).codes
    return next((code for code in codes if code in spoken_codes()), FALLBACK)


def _phrases(value: str) -> list[str]:
    return [plain_in_place(each.strip()) for each in value.split("|") if each.strip()]


@cache
def numbered(code: str, key: str) -> dict[str, int]:
    """For a key of ``[asking]`` that holds a list: each phrase's place in it, from 1."""
    lines = enumerate(written(code)["asking"][key], 1)
    return {phrase: at for at, line in lines for phrase in _phrases(line)}


@cache
def pattern(code: str, template: str) -> re.Pattern[str]:
    """Compile a template in which ``<name>`` is a key of ``[asking]``, in this language alone.

    A key of another section is written ``<section.name>``. Those of ``[claims]`` too are this
    language's alone.
    """

    def phrases(found: re.Match[str]) -> str:
        section, _, name = found[1].rpartition(".")
        if section not in ("", "claims"):
            return any_of(language_of(code).phrases(found[1]))
        value = written(code)[section or "asking"].get(name, "")
        return any_of(_phrases(value if isinstance(value, str) else "|".join(value)))

    return re.compile(_KEY.sub(phrases, template))


@dataclass(frozen=True)
class Draft:
    """A text beside its plain form. Striking moves no letter, so positions stay true."""

    text: str
    plain: str
    code: str

    @classmethod
    def of(cls, text: str, language: str | Language) -> Draft:
        text = unicodedata.normalize("NFC", text)
        plain = STRUCK.join(map(plain_in_place, re.sub("[–—‑]", "-", text).split(STRUCK)))
        return cls(text, plain, code_of(language))

    def __getitem__(self, part: slice) -> Draft:
        return Draft(self.text[part], self.plain[part], self.code)

    def find(self, template: str, start: int = 0) -> re.Match[str] | None:
        return pattern(self.code, template).search(self.plain, start)

    def find_all(self, template: str) -> list[re.Match[str]]:
        return list(pattern(self.code, template).finditer(self.plain))

    def strike(self, *spans: tuple[int, int]) -> Draft:
        text, plain = self.text, self.plain
        for start, end in spans:
            if start < end:
                blank = STRUCK * (end - start)
                text, plain = (each[:start] + blank + each[end:] for each in (text, plain))
        return Draft(text, plain, self.code)

    def without(self, template: str) -> Draft:
        return self.strike(*(found.span() for found in self.find_all(template)))

    @property
    def words(self) -> str:
        """What has not been struck, without the punctuation and small words at its ends."""
        edge = rf"[\s{STRUCK}?¿!.,:;]"
        rest = self.without(rf"^(?:{edge}|(?:<article>|<auxiliary>|<of>|'s )(?!-))++")
        text = re.sub(rf"[{STRUCK}?¿]", " ", rest.text)
        return " ".join(text.split()).strip(" .,:;!").replace(" ,", ",")
