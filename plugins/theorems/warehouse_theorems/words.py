"""The words of ``words.toml``, as patterns that match text which has been through ``folded``."""

from __future__ import annotations

import re
import tomllib
import unicodedata
from collections.abc import Iterable
from importlib.resources import files

_WORDS = files("warehouse_theorems").joinpath("words.toml")
_LANGUAGES = tomllib.loads(_WORDS.read_text("utf-8")).values()
_UNACCENTED = {code: unicodedata.normalize("NFD", chr(code))[0] for code in range(0xC0, 0x180)}


def folded(text: str) -> str:
    """Take the accents off, as capitals often do. Each character keeps its position."""
    return text.translate(_UNACCENTED)


def _any_of(words: Iterable[str]) -> str:
    longest_first = sorted(set(map(folded, words)), key=lambda word: (-len(word), word))
    return f"(?i:{'|'.join(map(re.escape, longest_first))})(?![a-z])"


def _listed(key: str) -> str:
    return _any_of(word for language in _LANGUAGES for word in language[key])


_FORMS = [pair for language in _LANGUAGES for pair in language["kinds"].items()]
HEADS = {folded(forms[0]): kind for kind, forms in _FORMS}
MENTIONS = {folded(form): kind for kind, forms in _FORMS for form in forms}

HEAD = f"(?:{_any_of(HEADS)}|{_listed('others')})"
MENTION = _any_of(MENTIONS)
QUALIFIER = _listed("qualifiers")
PROOF = _listed("proof")
PROOF_GOES_ON = _listed("proof_goes_on")
END_OF_PROOF = _listed("end_of_proof")
STEP = _listed("steps")
OPERATOR = _listed("operators")
CAPTION = _listed("captions")
SECTION = _listed("sections")
CONJUNCTION = _listed("conjunctions")
# 3, 2.10, 4a, 1', A, A.1, B2, IV.2 or 2-1
NUMBER = (
    r"(?:\d+|[IVX]+(?![A-Za-z])|[A-Z]\d*(?![A-Za-z]))(?:[.-](?:\d+|[A-Z](?![\w ])))*"
    r"(?:\.?[a-z](?![A-Za-z]))?['’′*∗]*"
)
