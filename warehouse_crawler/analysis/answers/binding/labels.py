"""Cut a heading, a member or a title into the terms that a subject's words are bound to."""

from __future__ import annotations

import re
from datetime import datetime
from functools import cached_property, lru_cache
from itertools import pairwise

from warehouse_crawler.language.ages import find_age
from warehouse_crawler.language.areas import Mention, areas_in
from warehouse_crawler.language.ideas import Term, ideas_in, is_total
from warehouse_crawler.language.lexicon import key_of
from warehouse_crawler.language.periods import is_period, is_year
from warehouse_crawler.language.stems import root_of
from warehouse_crawler.language.vocabulary import ANY
from warehouse_crawler.language.words import plain

STEP = " / "  # between a heading and what stands under it
LONGEST_LABEL = 300  # characters; the rest is a note
LONGEST_CODE = 3  # capital letters
_WORD = re.compile(r"[^\W_]+")
_CODE = re.compile(r"[A-Z]+[\d._][A-Z\d._]+")
_BROKEN = re.compile(r"[^\W\d_]+(?:-\s?[^\W\d_A-Z]+)+")  # perhaps at the end of a line
ACRONYM = re.compile(r"\b[A-Z]{3,}\b|(?<=\()[A-Z]{2}(?=\))")  # two bare letters may be any code
# An entry's number before its name, and the scale after it: "4.- Theft", "Visitors in 1000".
_NUMBERING = re.compile(
    r"^[A-Z]?\d{1,3}(?:\.\d+)*(?:\.-|[.:)-] ) ?(?=[^\W\d])|(?<=\b[ie]n )1 ?000$"
)
_ASIDE = re.compile(r"\([^()]*\)")


def words_in(text: str) -> frozenset[str]:
    return frozenset(map(key_of, _WORD.findall(text.lower())))


def _marks_year(word: str) -> bool:
    return len(word) == 2 and word.isupper() and is_period(f"{word} 2000")


class Label:
    """One heading, member or title."""

    def __init__(self, text: str) -> None:
        self.text = text
        self.age = find_age(text)
        self.terms = [term for term in ideas_in(text) if term.weight != "stop"]
        self.ideas = frozenset(idea for term in self.terms for idea in term.ideas)
        self.words = words_in(text)
        self.stems = frozenset(map(root_of, self.words)) | {term.key for term in self.terms}
        mended = ("".join(_WORD.findall(word)) for word in _BROKEN.findall(text))
        self.stems |= {term.key for word in mended for term in ideas_in(word)}
        self.acronyms = frozenset(map(str.lower, ACRONYM.findall(text)))
        self.unlisted = frozenset(term.key for term in self.terms if not term.ideas)
        self.is_total = is_total(text)
        is_blank = bool(_CODE.fullmatch(text)) or is_period(text)
        content = (t for t in self.terms if t.weight == "content" and not is_year(t.text))
        marks = [range(*found.span()) for found in _NUMBERING.finditer(text)]
        self.content = [t for t in content if not (is_blank or any(t.start in m for m in marks))]
        self.years = set(filter(is_year, self.words))
        for mark, year in pairwise(self.terms):  # "FY 19"
            if len(year.text) == 2 and year.text.isdecimal() and _marks_year(mark.text):
                self.years.add(str(datetime.strptime(year.text, "%y").year))
                self.content = [term for term in self.content if term not in (mark, year)]

    @cached_property
    def core(self) -> list[Term]:
        """The content that is not in brackets, if there is any."""
        asides = [range(*found.span()) for found in _ASIDE.finditer(self.text)]
        return [t for t in self.content if not any(t.start in a for a in asides)] or self.content

    @cached_property
    def head(self) -> Term | None:
        """The first word, if it governs the rest: the "depth" of poverty."""
        link = self.text[self.core[0].end : self.core[1].start] if self.core[1:] else ""
        return self.core[0] if ANY.has("asking.of", plain(link)) else None

    @cached_property
    def statuses(self) -> list[Term]:
        """The words that say how final a figure is."""
        return [term for term in self.terms if ANY.equals("editions.status", plain(term.text))]

    @cached_property
    def provisional(self) -> list[Term]:
        return [term for term in self.statuses if ANY.equals("editions.early", plain(term.text))]

    @property
    def is_code(self) -> bool:
        """Whether it is a number, a mark or some initials, and has no word."""
        words = _WORD.findall(self.text)
        return all(
            not w.isalpha() or (len(w) <= LONGEST_CODE and w.isupper()) or not w[1:] for w in words
        )

    @property
    def opens_total(self) -> bool:
        """Whether it is the total of something, as "Total pigs" is."""
        return bool(self.terms) and "total" in self.terms[0].ideas and "other" not in self.ideas

    @cached_property
    def places(self) -> list[Mention]:
        return areas_in(self.text, ANY)

    def spelt_by(self, acronym: str) -> list[Term]:
        """Return the terms whose initials an acronym is made of."""
        at = "".join(letter for letter, _ in self._initials).find(acronym)
        return [term for _, term in self._initials[at : at + len(acronym)]] if at >= 0 else []

    @cached_property
    def _initials(self) -> list[tuple[str, Term]]:
        words = ((word, term) for term in self.terms for word in _WORD.findall(term.text))
        return [(w[0].lower(), t) for w, t in words if any(e.weight != "stop" for e in ideas_in(w))]

    @cached_property
    def negated(self) -> list[Term]:
        """What the label leaves out: the word after "not", and all that follows "excluding"."""
        found = [b for a, b in pairwise(self.terms) if a.ideas == {"not"}]
        for a, b in pairwise(self.terms):  # "never a victim of theft"
            is_word = a in found and self.text[a.start - 1].isspace()
            found += [b] * (is_word and ANY.equals("asking.of", self.text[a.end : b.start].strip()))
        starts = [term.end for term in self.terms if "excluding" in term.ideas]
        return found + [term for term in self.content if starts and term.start >= starts[0]]

    @cached_property
    def denied(self) -> list[Term]:
        """All that a "not" may reach in a sentence: the rest of its clause."""
        ends = [term.end for term in self.terms if term.ideas == {"not"}]
        reach = (range(end, end + len(re.split("[,;]", self.text[end:])[0])) for end in ends)
        return self.negated + [t for span in reach for t in self.terms if t.start in span]


@lru_cache(maxsize=100_000)
def label_of(text: str) -> Label:
    return Label(text[:LONGEST_LABEL].strip())
