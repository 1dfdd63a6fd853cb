"""What a font's name says of its look, and what TeX's glyphs spell."""

from __future__ import annotations

import re
import unicodedata
from functools import lru_cache

_SUBSET = re.compile(r"^[A-Z]{6}\+")
# The short forms of TeX's and URW's families: SFBX1000, NimbusRomNo9L-MediItal, LinLibertineTBI.
_BOLD = re.compile(r"(?i:^(?:cm|sf|ec)(?:ss)?(?:b[xil\d]|sx|xc)|-medi(?:ital)?$)|[a-z][TO][BZ]I?$")
_ITALIC = re.compile(r"(?i:^(?:cm|sf|ec)(?:bx|ss)?(?:ti|sl|bi|i\d)|ital|slant|obli)|[TO][BZ]?I$")
_COMBINING = "\u0300\u0301\u0302\u0303\u0304\u0306\u0307\u0308\u030a\u030b\u030c\u0327"
_ACCENTS = dict(zip("`´ˆ˜¯˘˙¨˚˝ˇ¸", _COMBINING, strict=True))
_ACCENTED = re.compile(f"([{''.join(_ACCENTS)}])([A-Za-zı])")
# A bitmap font has no names for its glyphs, so its codes are those of TeX's OT1 or T1 encoding.
_TEX_ACCENT = re.compile("[\x12\x13\x7f](?=[AEIOUaeiou\x10])\x10?")
_TEX_ACCENTS = str.maketrans("\x12\x13\x7f\x10", "`´¨i")
_LIGATURES = ("ff", "fi", "fl", "ffi", "ffl")
_TEX_CODES: dict[int, str | int] = {
    **dict(enumerate(_LIGATURES, 0x0B)),
    **dict(enumerate(_LIGATURES, 0x1B)),
    **str.maketrans("\x10\x11\x13\x14\x15\x16\x88", "“”«»–—•"),
}
# Without a map to Unicode, these fonts give their codes: a prime would be read as the digit 0.
_SYMBOL_FONTS = (
    (re.compile("CMB?SY|LMMathSymbols"), str.maketrans("06", "′\u0338")),
    (re.compile("CMEX|LMMathExtension"), str.maketrans("PXQYRZS[T\\", "∑∑∏∏∫∫⋃⋃⋂⋂")),
)
_EXTENSION = re.compile(r"(?:cm|[pt]x|eu)ex|extension", re.IGNORECASE)
_BLANKS = str.maketrans("\t\n\r", "   ")


@lru_cache(maxsize=1024)
def described(name: bytes) -> tuple[str, bool, bool]:
    """Return a font's name without its subset's tag, and whether that says bold, and italic."""
    plain = _SUBSET.sub("", name.decode("latin-1"))
    return plain, bool(_BOLD.search(plain)), bool(_ITALIC.search(plain))


def hangs(text: str, font: str) -> bool:
    """Whether a glyph has its origin at its top, as TeX's large operators and radicals do."""
    return len(text) == 1 and (text == "√" or bool(_EXTENSION.search(font)))


def spelt(text: str, font: str) -> str:
    """Name TeX's symbols, and put each accent that is a glyph of its own on the letter after it."""
    for names, symbols in _SYMBOL_FONTS:
        if names.match(font):
            return text.translate(symbols)
    if bitmap := font.startswith("#"):
        text = _TEX_ACCENT.sub(lambda found: found[0].translate(_TEX_ACCENTS), text)
    text = text.translate(_TEX_CODES if bitmap else _BLANKS)
    return _ACCENTED.sub(_composed, text)


def _composed(found: re.Match[str]) -> str:
    letter = unicodedata.normalize("NFC", found[2].replace("ı", "i") + _ACCENTS[found[1]])
    # A grave accent also opens a quotation in typewriter style, and it never stands on a consonant.
    return letter if len(letter) == 1 and letter not in "ǹǸẁẀỳỲ" else found[0]
