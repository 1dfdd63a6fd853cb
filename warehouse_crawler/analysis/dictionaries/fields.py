"""Tell, in a table that may be a dictionary, the columns of codes from the columns of labels."""

from __future__ import annotations

import re
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

from warehouse_crawler.analysis.dictionaries import codes, names
from warehouse_crawler.analysis.dictionaries.table import SAMPLE, Cells

_CODE = re.compile(r"\w+code|\w+\dcd|iso\w{0,5}|alpha\d?|fips|m49|geoid")
_LABEL = re.compile(
    r"\w*(?:labels?|names?|title|naam|bezeichnung|namn|navn)|lbl|lib|libelles?|lib[a-z]{3}|intitule"
    r"|nom|nome|nombre|nm|titre|titel|titulo|text|texte|txt|meaning|signification|etiqueta|display"
    r"|denominazione|denominacion|nazwa|nazev|nimi|\w+\dnm|wording|caption|名称|名前"
)
_DESCRIPTION = re.compile(
    r"\w*(?:description|desc)|descr|descripcion|descrizione|descricao|definitions?|omschrijving"
    r"|beschreibung|beskrivelse|explanation"
)
_NO_LABEL = re.compile(
    r"\w*notes?|comments?|remarks?|sources?|url|uri|link|parent|broader|format|abbr\w*|symbol"
    r"|universe|date|updated?|order|sort|length|width"
)
_PROPERTY = re.compile(r"status|level|type|units?|group|currency|capital")
_VARIABLE = re.compile(
    r"var|vars|variables?|varname|fields?|columns?|col|colonne|champ|dimensions?|codelist|list"
    r"|attribute|concept|question|element|item|indicator|series|campo|merkmal"
)
_VALUE = re.compile(r"values?|valeurs?|val|mod|modalites?|modality|codevalue|valor|wert|category")
_VARIANT = frozenset(("long", "short", "full", "official", "pref", "preferred", "table"))
MOSTLY = 0.8  # the share of a column's cells that overrules what its header says
LONGEST_LABEL = 150  # characters: a longer text is a description
SAME_SUBJECT = 0.8  # the likeness of two headers that name one thing, as codes and as labels


@dataclass(frozen=True, eq=False)
class Field:
    """A column of a possible dictionary, with what its header and cells say it holds."""

    at: int
    header: str
    cells: Cells
    measured: bool = False

    @cached_property
    def texts(self) -> list[str]:
        return [text for text in dict.fromkeys(self.cells) if text]

    @cached_property
    def filled(self) -> int:
        return len(self.cells) - self.cells.count(None)

    @cached_property
    def sample(self) -> list[str]:
        return self.texts[:: len(self.texts) // SAMPLE + 1]

    @cached_property
    def words(self) -> names.Words:
        return names.words_of(self.header)

    def _says(self, pattern: re.Pattern[str]) -> bool:
        return any(map(pattern.fullmatch, self.words))

    @cached_property
    def says_code(self) -> bool:
        return self._says(_CODE) or not names.CODE_WORDS.isdisjoint(self.words)

    @cached_property
    def says_label(self) -> bool:
        return self._says(_LABEL) or self._says(_DESCRIPTION) or self.words == ("long",)

    @cached_property
    def says_variable(self) -> bool:
        return self._says(_VARIABLE)

    @cached_property
    def says_value(self) -> bool:
        return self._says(_VALUE)

    @cached_property
    def subject(self) -> names.Words:
        """What the header is about, apart from saying that these are codes or labels."""
        words = names.without(names.subject_of(self.header), [*_VARIANT, *names.LANGUAGES])
        return tuple(w for w in words if not _LABEL.fullmatch(w) and not _DESCRIPTION.fullmatch(w))

    @cached_property
    def word_share(self) -> float:
        """The share of texts that read as words."""
        return _share([_reads_as_words(text) for text in self.sample])

    @cached_property
    def may_be_codes(self) -> bool:
        if not self.texts or max(map(len, self.sample)) > 2 * codes.MAX_LENGTH:
            return False
        if self.says_code:
            return True
        if self.measured and codes.are_amounts(self.sample) and self.at > 0:
            return False
        if self.says_label and not self.says_variable:  # `name` may name variables, though
            capitalised = _share([text.istitle() and text.isalpha() for text in self.sample])
            named = self.at == 0 or self.words == ("name",)
            return named and codes.look_like_codes(self.sample) and capitalised < 0.5
        spaced = not codes.look_like_codes(self.sample)
        if self.says_variable and self.at == 0:
            return True
        return not spaced and (self.at == 0 or not codes.are_fractions(self.sample))

    @cached_property
    def label_score(self) -> float | None:
        """How much this looks like labels, whatever the codes; None if it cannot be."""
        if not self.texts or (self.measured and not self.says_label):
            return None
        if self.says_code and not self.says_label and self.word_share < MOSTLY:
            return None
        lettered = _share([any(map(str.isalpha, text)) for text in self.sample])
        numeric = _share([codes.is_number(text) for text in self.sample])
        # The title of a period is a year; `nombre` and `n_names`, though, may be counts.
        if numeric > MOSTLY and not (self.says_label and all(map(codes.is_year, self.sample))):
            return None
        if not self.says_label and (lettered < 0.5 or (self._says(_NO_LABEL) and self.at > 1)):
            return None
        if _share([text.startswith(("http:", "https:")) for text in self.sample]) > 0.5:
            return None
        merit = 3.0 if self._says(_LABEL) else 2.0 if self.says_label else 0.0
        merit += 2 * self.word_share - 4 * self._says(_NO_LABEL) - 2 * self._says(_PROPERTY)
        merit -= 2 * _share([len(text) > LONGEST_LABEL for text in self.sample])
        merit -= 0.5 * _share([text.isupper() for text in self.sample])
        spoken = names.LANGUAGES.intersection(self.words)
        return merit - 0.5 * bool(spoken - names.ENGLISH) - 0.1 * ("long" in self.words)

    def pairing(self, code: Field) -> float:
        """How well the headers pair: ``Area`` with ``Area Code``, ``LIB_MOD`` with ``COD_MOD``."""
        if self.subject and names.likeness(code.subject, self.subject) >= SAME_SUBJECT:
            return 2.0 if self.says_label else 4.0 if code.says_code else 0.0
        if not self.subject:
            return 1.0 if self.says_label else 0.0
        if self.says_value and code.says_value:
            return 2.0
        if self.shares_a_word(code):
            return 0.5
        return -1.0 if code.subject else 0.0

    def shares_a_word(self, other: Field) -> bool:
        return any(len(word) > 2 and word in other.subject for word in self.subject)


def _share(tests: Sequence[bool]) -> float:
    return sum(tests) / len(tests) if tests else 0.0


def _reads_as_words(text: str) -> bool:
    if " " in text or not text.isascii():
        return any(map(str.isalpha, text))
    letters = text.replace("-", "").replace("'", "")
    return letters.isalpha() and (letters.istitle() or len(letters) > 3)
