"""Names made from content, so that the same input gets the same ids in any warehouse."""

import hashlib
from pathlib import Path


def hash_of(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def key_of(*words: object) -> str:
    """Name something by what it is made of, in 80 bits."""
    return hashlib.sha256("\0".join(map(str, words)).encode(errors="replace")).hexdigest()[:20]


def subject_of(url: str, sha256: str, sheet: str) -> str:
    """Name what an extractor is applied to: a document, or one of its sheets, at a URL."""
    return key_of(url, sha256, sheet)


def extraction_key(subject: str, extractor: str, version: str) -> str:
    return key_of(subject, extractor, version)
