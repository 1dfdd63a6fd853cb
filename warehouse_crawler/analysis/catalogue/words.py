"""The words by which a table is found, and what each is worth where it stands."""

from __future__ import annotations

import json
import sqlite3
from functools import lru_cache

from warehouse_crawler.language.stems import root_of
from warehouse_crawler.language.terms import Word, synonyms_of, with_phrases, words_of

# A title says what a table is about, and a note may only mention it.
IN_TITLE, IN_MEASURE, IN_MEMBER, IN_TEXT = 1.0, 0.9, 0.7, 0.4
SYNONYM = 0.85  # how surely another word means the same
LONGEST_TEXT = 2000  # characters of one label or note; more is prose, which `search` reads


@lru_cache(maxsize=100_000)
def roots_in(text: str) -> frozenset[str]:
    """Return the roots of a text's words, and of its expressions that have synonyms."""
    words = with_phrases(words_of(text[:LONGEST_TEXT]))
    return frozenset(root_of(key) for word in words for key in (word.key, word.phrase) if key)


def tables_with(db: sqlite3.Connection, word: Word) -> dict[int, float]:
    """Return what a word, or one that means the same, is worth in each part that has it."""
    forms = {root_of(key): SYNONYM for key in synonyms_of(word)} | {root_of(word.key): 1.0}
    query = "SELECT part, max(worth * value) FROM json_each(?) CROSS JOIN words ON words.root = key"
    return dict(db.execute(f"{query} GROUP BY part", (json.dumps(forms, ensure_ascii=False),)))
