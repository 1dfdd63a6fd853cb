"""Turn bytes into text. Every reader of pages, data files, names and settings calls this."""

from __future__ import annotations

import codecs
import locale
from collections.abc import Sequence
from contextlib import suppress

from w3lib.encoding import resolve_encoding

_BYTE_ORDER_MARKS = {
    "utf-8-sig": (codecs.BOM_UTF8,),
    "utf-32": (codecs.BOM_UTF32_LE, codecs.BOM_UTF32_BE),
    "utf-16": (codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE),
}
# What publishers use. With every encoding to choose from, a short file is often given a rare one.
_LATIN = ("cp1252", "cp1250", "cp1254", "cp1257", "cp850", "mac-roman", "iso8859-2")
_OTHER_SCRIPTS = (
    *("cp1251", "cp1253", "cp1255", "cp1256"),
    *("cp932", "euc-jp", "cp949", "gb18030", "big5hkscs", "utf-16-le", "utf-16-be"),
)
_FIRST_LINES = 10  # they show the language; more lines of plain ASCII would drown the others
_ZEROS_IN_UTF_16 = 1 / 16  # of its bytes, at least: even a Japanese table has digits and commas
_SOUND_PER_DAMAGED = 8  # text in a code page never passes for UTF-8 this often by chance


def encoding_of(data: bytes, declared: str | None = None, latin: Sequence[str] = _LATIN) -> str:
    """Name the codec: by byte-order mark, the *declared* charset, valid UTF-8, then detection.

    *latin* has the code pages of the Latin alphabet to choose from, the usual one first.
    """
    for encoding, marks in _BYTE_ORDER_MARKS.items():
        if data.startswith(marks):
            return encoding
    with suppress(LookupError, ValueError):  # some codecs are not character sets
        if declared and (known := resolve_encoding(declared)):
            b"a".decode(known, "replace")
            return known
    if data.rstrip(b"\0").count(0) <= len(data) * _ZEROS_IN_UTF_16:
        text = data.decode("utf-8", "replace")
        if text.count("\ufffd") * _SOUND_PER_DAMAGED <= len(data) - len(text):
            return "utf-8"
        lines = enumerate(data.splitlines())
        data = b"\n".join(line for at, line in lines if at < _FIRST_LINES or not line.isascii())
    import chardet  # slow to load, and seldom needed

    found = chardet.detect(
        data,
        compat_names=False,
        include_encodings=(*latin, *_OTHER_SCRIPTS),
        no_match_encoding=latin[0],
    )
    return found["encoding"] or latin[0]  # binary data has none


def decode(data: bytes, declared: str | None = None) -> str:
    """Return the text, without its byte-order mark. A damaged byte becomes U+FFFD."""
    return data.decode(encoding_of(data, declared), "replace")


def decode_typed(data: bytes, also: Sequence[str] = ()) -> str:
    """Decode what the user typed. Its few accents cannot tell one Latin code page from another,
    so take this machine's, or one of those that are *also* to be expected."""
    own = locale.getencoding()
    latin = [own if own in _LATIN else "cp1252", *also]
    return data.decode(encoding_of(data, latin=latin), "replace")


def decode_name(data: bytes, declared: str | None = None) -> str:
    """Decode the name of a file, which is too short to tell one Latin code page from another."""
    return data.decode(encoding_of(data, declared, latin=["cp1252"]), "replace")
