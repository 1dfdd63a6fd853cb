"""Check pasted text, keeping each sentence in its place."""

from __future__ import annotations

from itertools import pairwise
from typing import NamedTuple

from warehouse_crawler.analysis.answers.verdicts import check_article
from warehouse_crawler.api.searching import Verdict
from warehouse_crawler.api.warehouse import Warehouse
from warehouse_crawler.core.errors import UsageError
from warehouse_crawler.formats.articles import paragraphs_in
from warehouse_crawler.language.claiming import sentences_of

LONGEST_ARTICLE = 50_000  # characters: a long feature, for which someone is waiting
FULL_LINE = 0.75  # of the longest line: one that is shorter was not ended by wrapping


class Sentence(NamedTuple):
    """A sentence of an article. One that claims no number has no verdict."""

    text: str
    verdict: Verdict | None


def checked(warehouse: Warehouse, text: str) -> list[list[Sentence]]:
    """Return each paragraph's sentences. A lone sentence gets a verdict even with no number."""
    if len(text) > LONGEST_ARTICLE:
        raise UsageError(
            f"This text is longer than {LONGEST_ARTICLE:,} characters. Check it in parts."
        )
    paragraphs = paragraphs_in(_spaced(text.encode(errors="replace").decode()))
    sentences = [list(sentences_of(each)) for each in paragraphs]
    waiting = [Verdict(each) for each in check_article(warehouse._store, paragraphs)]
    if not waiting and sum(map(len, sentences)) == 1:
        return [[Sentence(paragraphs[0], warehouse.check(paragraphs[0]))]]

    def judged(sentence: str) -> Sentence:
        is_next = waiting and waiting[0].claim == sentence
        return Sentence(sentence, waiting.pop(0) if is_next else None)

    return [list(map(judged, each)) for each in sentences]


def _spaced(text: str) -> str:
    """Put back the blank lines that copying from a word processor drops between paragraphs."""
    lines = [line.strip() for line in text.splitlines()]
    full = FULL_LINE * max(map(len, lines), default=0)
    spaced = []
    for line, following in pairwise([*lines, ""]):
        has_ended = len(line) < full or line.endswith((".", "!", "?"))
        spaced += [line, ""] if has_ended and following[:1].isupper() else [line]
    return "\n".join(spaced)
