"""Small operations on text that every reader shares."""

import unicodedata


def squeeze(text: str) -> str:
    """Make each run of white space, no-break spaces included, one space; trim the ends."""
    return " ".join(text.split())


def fold(text: str) -> str:
    """Drop case and accents, for comparing words."""
    if text.isascii():
        return text.lower()
    letters = unicodedata.normalize("NFKD", text.casefold())
    return "".join(letter for letter in letters if not unicodedata.combining(letter))


def shorten(text: str, width: int = 80) -> str:
    """Cut a text to fit in a message."""
    return text if len(text) <= width else text[: width - 1] + "…"


def counted(count: int, noun: str, plural: str = "") -> str:
    """Write ``1 page`` or ``1,200 pages``."""
    return f"{count:,} {noun if count == 1 else plural or noun + 's'}"
