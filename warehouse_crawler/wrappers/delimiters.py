"""Learn the delimiters of a value in a longer text, such as ``68`` in ``male 68/female 70``."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import lru_cache
from itertools import islice

from warehouse_crawler.language.text_shapes import CURRENCY_PADDING, TOKEN, TOKEN_KINDS

MOST_MATCHES = 200  # of a delimiter in one text, to bound the work on a long one
FIRST_SAMPLES = 150  # on which each rule is tried, to bound the time of training
LAST_SAMPLES = 50  # and these from the end, where the whole texts are
LONGEST_MARK = 4  # tokens; a longer delimiter would fit only the examples
MOST_MARKS = 4  # alternatives for one delimiter; more are varying text
COUNTS = (0, -1, 1, -2, 2, -3, *range(3, 16))  # which match to take, those nearest to an end first
MOST_SKIPPED = 5  # occurrences of a mark before the one that delimits
CONTEXT_LENGTH = 60  # characters beside a value, which hold more tokens than the longest mark


Sample = tuple[str, int, int]  # a text, and where the value starts and ends in it


@dataclass(frozen=True)
class Delimiter:
    """The rule that finds one end of a value.

    ``whole``: the text's own end. ``strip``: past one of *marks*, if the text has it there.
    ``first``, ``last``: at that occurrence of one of *marks*, skipping *count* others.
    ``figure``: at the end of the number that starts the value; with none, as ``first``.
    A name in ``TOKEN_KINDS``: at match number *count*, from the end if negative.
    """

    rule: str = "whole"
    marks: tuple[str, ...] = ()
    count: int = 0
    required: bool = False  # without the mark there is no value

    def __post_init__(self) -> None:
        if self.rule not in ("whole", "strip", "first", "last", "figure", *TOKEN_KINDS):
            raise ValueError(f"unknown rule {self.rule!r}")

    def start(self, text: str) -> int | None:
        if self.rule == "whole":
            return 0
        if self.rule == "strip":
            if all(not mark.strip(CURRENCY_PADDING) for mark in self.marks):
                return len(text) - len(text.lstrip(CURRENCY_PADDING))
            return max((len(mark) for mark in self.marks if text.startswith(mark)), default=0)
        found = self._locate(text, 0)
        if found is None:
            return None if self.required else 0
        return found[0] if self.rule in TOKEN_KINDS else found[1]

    def end(self, text: str, start: int) -> int:
        if self.rule == "whole":
            return len(text)
        if self.rule == "strip":
            ends = (len(text) - len(mark) for mark in self.marks if text.endswith(mark))
            return min(ends, default=len(text))
        if self.rule == "figure" and (figure := TOKEN_KINDS["number"].match(text, start)):
            return figure.end()
        found = self._locate(text, start if self.rule in TOKEN_KINDS else start + 1)
        if found is None:
            return len(text)
        return found[1] if self.rule in TOKEN_KINDS else found[0]

    def _locate(self, text: str, offset: int) -> tuple[int, int] | None:
        if not self.marks and self.rule not in TOKEN_KINDS:
            return None
        pattern = TOKEN_KINDS.get(self.rule) or _any_of(self.marks)
        matches = [match.span() for match in islice(pattern.finditer(text, offset), MOST_MATCHES)]
        index = -1 - self.count if self.rule == "last" else self.count
        return matches[index] if -len(matches) <= index < len(matches) else None


@dataclass(frozen=True)
class Delimiters:
    """The left and right rules that take a field's value out of its span's text."""

    left: Delimiter = Delimiter()
    right: Delimiter = Delimiter()

    @property
    def is_whole(self) -> bool:
        return self.left.rule == self.right.rule == "whole"

    def apply(self, text: str) -> tuple[int, int]:
        """Return where the value starts and ends; the two are equal if there is none."""
        start = self.left.start(text)
        if start is None:
            return 0, 0
        start = _past_spaces(text, start)
        return start, start + len(text[start : self.right.end(text, start)].rstrip())


@lru_cache(maxsize=1_000)
def _any_of(marks: tuple[str, ...]) -> re.Pattern[str]:
    """Match whole words: ``male`` is not in ``female``."""
    start, end = r"(?<![^\W\d_])", r"(?![^\W\d_])"
    return re.compile(
        "|".join(start * m[:1].isalpha() + re.escape(m) + end * m[-1:].isalpha() for m in marks)
    )


def _past_spaces(text: str, offset: int) -> int:
    return offset + (text[offset : offset + 1] == " ")


def learn_delimiters(samples: Sequence[Sample]) -> tuple[Delimiters, float]:
    """Return the simplest delimiters that fit the most samples, and the share that they fit."""
    distinct = list(dict.fromkeys(samples))
    distinct.sort(key=lambda sample: sample[1:] == (0, len(sample[0])))  # parts before whole texts
    tried = distinct[:FIRST_SAMPLES] + distinct[FIRST_SAMPLES:][-LAST_SAMPLES:]

    def starts_right(delimiter: Delimiter, sample: Sample) -> bool:
        start = delimiter.start(sample[0])
        return start is not None and _past_spaces(sample[0], start) == sample[1]

    def ends_right(delimiter: Delimiter, sample: Sample) -> bool:
        return len(sample[0][: delimiter.end(sample[0], sample[1])].rstrip()) == sample[2]

    before = [text[:start] for text, start, _ in tried]
    after = [text[end:] for text, _, end in tried]
    both = Delimiters(
        _best(_proposals(before, left=True), tried, starts_right),
        _best(_proposals(after, left=False), tried, ends_right),
    )
    return both, sum(both.apply(sample[0]) == sample[1:] for sample in samples) / len(samples)


def _best(
    delimiters: Iterator[Delimiter],
    samples: Sequence[Sample],
    fits: Callable[[Delimiter, Sample], bool],
) -> Delimiter:
    best, most = Delimiter(), -1
    for delimiter in delimiters:
        count = sum(fits(delimiter, sample) for sample in samples)
        if count > most:
            best, most = delimiter, count
        if count == len(samples):
            break
    return best


def _proposals(contexts: Sequence[str], left: bool) -> Iterator[Delimiter]:
    """Propose rules from the text beside the values, those that generalise best first."""
    yield Delimiter()
    present = [context for context in contexts if context]
    always = len(present) == len(contexts)
    whole = tuple(sorted(set(present)))
    if left and all(not context.strip(CURRENCY_PADDING) for context in whole):
        yield Delimiter("strip", whole)
    marks = [_marks(present, size, left) for size in range(1, LONGEST_MARK + 1)]
    shared: list[tuple[str, ...]] = [each for each in marks if len(each) == 1 and each[0].strip()]
    if left:
        shared.sort(key=lambda each: not _is_label(each[0]))
    elif not any(context[1:2].isdigit() for context in present):
        # A figure ends where its digits do, whatever follows on another page.
        yield Delimiter("figure", shared[0] if shared else ())
    for each in shared:
        required = left and always and _is_label(each[0])
        yield Delimiter("first", each, required=required)
        yield Delimiter("last", each, required=required)
    if not left:
        yield Delimiter(
            "first", tuple(f" {sign}{digit}" for sign in ("", *"-−+$") for digit in range(10))
        )
    for count in (0, -1):
        yield Delimiter("number", count=count)
    several: list[tuple[str, ...]] = [
        each for each in marks if 1 < len(each) <= MOST_MARKS and all(map(str.strip, each))
    ]
    for each in several:
        yield from (Delimiter("first", each), Delimiter("last", each))
    if len(whole) <= MOST_MARKS and not any(map(str.isdigit, "".join(whole))):
        yield Delimiter("strip", whole)
    for count in COUNTS:
        if 0 < count <= MOST_SKIPPED:
            for each in shared:
                yield from (Delimiter("first", each, count), Delimiter("last", each, count))
        for name in TOKEN_KINDS:
            yield Delimiter(name, count=count)


def _is_label(mark: str) -> bool:
    """``female `` and ``Price: `` name what follows; in ``billion (`` only the bracket counts."""
    return mark.rstrip(" :=")[-1:].isalpha()


def _marks(contexts: Sequence[str], size: int, left: bool) -> tuple[str, ...]:
    """Return the distinct runs of *size* tokens that touch the values, unless figures vary."""
    runs: Counter[str] = Counter()
    for context in contexts:
        tokens = TOKEN.findall(context[-CONTEXT_LENGTH:] if left else context[:CONTEXT_LENGTH])
        runs["".join(tokens[-size:] if left else tokens[:size])] += 1
    if any(character.isdigit() for run in runs for character in run):
        return ()
    return tuple(sorted(runs))
