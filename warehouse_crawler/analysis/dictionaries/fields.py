"""Tell, in a table that may be a dictionary, the columns of codes from the columns of labels."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

from warehouse_crawler.analysis.dictionaries import codes, names
from warehouse_crawler.analysis.dictionaries.table import SAMPLE, Cells
from warehouse_crawler.language.periods import is_year
from warehouse_crawler.language.vocabulary import FALLBACK

MOSTLY = 0.8  # the share of a column's cells that overrules what its header says
LONGEST_LABEL = 150  # characters: a longer text is a description
SAME_SUBJECT = 0.8  # the likeness of two headers that name one thing, as codes and as labels
_MAJORITY = 0.5  # of a field's sample: what more cells than this are like, the field is like
_LONGEST_ABBREVIATION = 3  # letters: so few, unless written as a name, are rather a code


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

    def says(self, *keys: str) -> bool:
        """Whether the header has a word that is listed under one of these keys of ``codelists``."""
        return any(names.says(key, word) for key in keys for word in self.words)

    def _says_only(self, key: str) -> bool:
        return len(self.words) == 1 and self.says(key)

    @cached_property
    def says_code(self) -> bool:
        return self.says("code", "scheme")

    @cached_property
    def says_label(self) -> bool:
        return self.says("label", "description") or self._says_only("long")

    @cached_property
    def says_variable(self) -> bool:
        return self.says("variable")

    @cached_property
    def says_value(self) -> bool:
        return self.says("value")

    @cached_property
    def subject(self) -> names.Words:
        """What the header is about, apart from saying that these are codes or labels."""
        keys = ("label", "description", "variant", "long")
        words = (w for w in names.subject_of(self.header) if not names.languages_in((w,)))
        return tuple(w for w in words if not any(names.says(key, w) for key in keys))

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
            named = self.at == 0 or self._says_only("name")
            return named and codes.look_like_codes(self.sample) and capitalised < _MAJORITY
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
        if numeric > MOSTLY and not (self.says_label and all(map(is_year, self.sample))):
            return None
        if not self.says_label and (
            lettered < _MAJORITY or (self.says("not_label") and self.at > 1)
        ):
            return None
        if _share([text.startswith(("http:", "https:")) for text in self.sample]) > _MAJORITY:
            return None
        merit = 3.0 if self.says("label") else 2.0 if self.says_label else 0.0
        merit += 2 * self.word_share - 4 * self.says("not_label") - 2 * self.says("property")
        merit -= 2 * _share([len(text) > LONGEST_LABEL for text in self.sample])
        merit -= 0.5 * _share([text.isupper() for text in self.sample])
        spoken = names.languages_in(self.words)
        return merit - 0.5 * bool(spoken - {FALLBACK}) - 0.1 * self.says("long")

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
    return letters.isalpha() and (letters.istitle() or len(letters) > _LONGEST_ABBREVIATION)
