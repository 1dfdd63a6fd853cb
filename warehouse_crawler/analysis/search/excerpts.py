"""Choose the passage of a page that best answers a question."""

from __future__ import annotations

from warehouse_crawler.analysis.search.meanings import with_ideas
from warehouse_crawler.analysis.search.questions import Question
from warehouse_crawler.language.terms import words_of

WORDS = 40  # of an excerpt: about two lines
STEP = 10  # words between the starts of the passages that are compared
MOST_WORDS = 4000  # more than a printed page holds


def excerpt(text: str, question: Question) -> str:
    words = text.split()[:MOST_WORDS]
    passages = (" ".join(words[at : at + STEP]) for at in range(0, len(words), STEP))
    runs = [{k for each in with_ideas(words_of(p), p) for k in each.keys} for p in passages]

    def worth(run: int) -> tuple[float, int]:
        keys = set().union(*runs[run : run + WORDS // STEP])
        held = [each for each in question.terms if not keys.isdisjoint(each.forms)]
        # Of equal passages, the one that has the question's words in its second run.
        early = sum(
            not each.forms.keys().isdisjoint(k) for each in held for k in runs[run + 1 : run + 2]
        )
        return sum(each.weight or 1 for each in held), early

    start = STEP * max(range(len(runs)), key=worth, default=0)
    passage = " ".join(words[start : start + WORDS])
    return "… " * (start > 0) + passage + " …" * (start + WORDS < len(words))
