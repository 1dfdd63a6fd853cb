"""Read a question as plans."""

from __future__ import annotations

from warehouse_crawler.language.asking.subjects import language_in, read_subject
from warehouse_crawler.language.plans import Plan


def read_question(text: str) -> list[Plan]:
    """Return the readings of a question, the likeliest first."""
    code = language_in(text)
    return [Plan("lookup", (read_subject(text, code),), code)]
