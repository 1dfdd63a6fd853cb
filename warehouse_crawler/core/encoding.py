"""Turn bytes into text. Every reader of pages, data files, names and settings calls this."""

from __future__ import annotations

import codecs
from contextlib import suppress

from w3lib.encoding import resolve_encoding

_BYTE_ORDER_MARKS = {
    "utf-8-sig": (codecs.BOM_UTF8,),
    "utf-32": (codecs.BOM_UTF32_LE, codecs.BOM_UTF32_BE),
    "utf-16": (codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE),
}
# Beside Western Europe's, the code pages that publishers use. On a tie the first wins.
_CODE_PAGES = (
    *("cp932", "gb18030", "cp949", "cp950"),
    *("cp1250", "cp1251", "cp1253", "cp1254", "cp1255", "cp1256", "cp1257"),
)
_MAX_CHAOS = 0.5  # charset_normalizer's own limit is for prose; tables have more signs and spaces
_HEAD_START = 0.05  # of the usual code page: a few accented names are too little to tell by
_UTF_16 = ("utf_16_le", "utf_16_be")
_ZEROS_IN_UTF_16 = 1 / 16  # of its bytes, at least: even a Japanese table has digits and commas
_SOUND_PER_DAMAGED = 8  # text in a code page never passes for UTF-8 this often by chance


def encoding_of(data: bytes, declared: str | None = None, usual: str = "cp1252") -> str:
    """Name the codec: by byte-order mark, the *declared* charset, valid UTF-8, then detection."""
    for encoding, marks in _BYTE_ORDER_MARKS.items():
        if data.startswith(marks):
            return encoding
    with suppress(LookupError, ValueError):  # some codecs are not character sets
        if declared and (known := resolve_encoding(declared)):
            b"a".decode(known, "replace")
            return known
    candidates: tuple[str, ...] = (usual, *_CODE_PAGES)
    if data.rstrip(b"\0").count(0) > len(data) * _ZEROS_IN_UTF_16:
        candidates, data = _UTF_16, data[: len(data) // 2 * 2]
    else:
        text = data.decode("utf-8", "replace")
        if text.count("\ufffd") * _SOUND_PER_DAMAGED <= len(data) - len(text):
            return "utf-8"
        data = b"\n".join(line for line in data.splitlines() if not line.isascii())
    from charset_normalizer import from_bytes  # slow to load, and seldom needed

    found = from_bytes(data, cp_isolation=list(candidates), threshold=_MAX_CHAOS)
    faults = {
        name: each.chaos - each.coherence - _HEAD_START * (name == usual)
        for each in found
        for name in each.could_be_from_charset
    }
    return min(
        (name for name in candidates if name in faults), key=faults.__getitem__, default=usual
    )


def decode(data: bytes, declared: str | None = None) -> str:
    """Return the text, without its byte-order mark. A damaged byte becomes U+FFFD."""
    return data.decode(encoding_of(data, declared), "replace")
