"""Tell the encoding of a text file that does not state it."""

from __future__ import annotations

import codecs
import re
import unicodedata
from collections.abc import Iterator

from warehouse_crawler.core.documents import Document

_MARKS = (
    (codecs.BOM_UTF32_LE, "utf-32"),
    (codecs.BOM_UTF32_BE, "utf-32"),
    (codecs.BOM_UTF8, "utf-8-sig"),
    (codecs.BOM_UTF16_LE, "utf-16"),
    (codecs.BOM_UTF16_BE, "utf-16"),
)
_CHUNK = 1 << 20
_SAMPLE = 1 << 16
_CHARSET = re.compile(r"charset\s*=\s*[\"']?([\w:.-]+)", re.IGNORECASE)
_ODD_WORD = re.compile(r"[A-Za-z]*(?:[^\x00-\x7f][A-Za-z]*)+")
_UTF8_LETTER = re.compile(rb"[\xc2-\xdf][\x80-\xbf]|[\xe0-\xef][\x80-\xbf]{2}")

# The letters that each language adds to ASCII. A right decoding keeps to one language's.
_LANGUAGES = {
    "cp1252": ("àâçéèêëîïôùûüœ", "äöüßé", "áéíóúñüàèòç", "ãõáéíóúâêôçà", "æøåäöé", "áéíóúýþæöð"),
    "cp1250": ("ąćęłńóśźż", "áčďéěíňóřšťúůýžľôä", "áéíóöőúüű", "čćđšž", "ăâîşţ"),
    "cp1254": ("çğıöşüâî\u0307",),
    "cp1257": ("ąčęėįšųūž", "āčēģīķļņšūž"),
    "iso8859-2": ("ąćęłńóśźż", "áčďéěíňóřšťúůýžľôä"),
    "cp850": ("àâçéèêëîïôùûü", "äöüßé", "áéíóúñü"),
    "mac-roman": ("àâçéèêëîïôùûüœ", "äöüßé", "áéíóúñü"),
}
_PUNCTUATION = frozenset("\xa0’‘“”„«»–—…€£°ºª§©®±×·•‰²³¹½µ´")
# The commonest characters of each script, by which its right decoding is known.
_COMMON = {
    "cp932": "年月日度人数計合県市町村区分総額率第表円国地方平成令和東京都男女別業者のにはをとー・",
    "gb18030": "年月日度人数计合县市区省总额率表元国地方北京东南西山男女别业的和产值据时间指标",
    "cp950": "年月日度人數計合縣市區總額率表元國地方北臺台東南西男女別業的和產值時間項目",
    "cp949": "년월일도인수계합시군구총액율표원국지방서울남여별업의및산전기대부자",
    "cp1251": "оеаинтсрвл",
    "koi8-r": "оеаинтсрвл",
    "cp1253": "αοιετσνηυρ",
    "cp1256": "اليمونرتةع",
    "cp1255": "יוהלארמתבש",
}


def detect_encoding(document: Document) -> str:
    """Go by byte-order mark, then UTF-16's zeros, valid UTF-8, the header, and last the letters."""
    head = document.read(_SAMPLE)
    for mark, encoding in _MARKS:
        if head.startswith(mark):
            return encoding
    even, odd = head[0::2].count(0), head[1::2].count(0)
    if max(even, odd) > len(head) / 16 and min(even, odd) < max(even, odd) / 4:
        return "utf-16-be" if even > odd else "utf-16-le"
    sample = _first_not_utf8(document)
    if sample is None:
        return "utf-8"
    if sample.decode("utf-8", "replace").count("\ufffd") < len(_UTF8_LETTER.findall(sample)) / 8:
        return "utf-8"  # with a few damaged bytes
    return _declared(document.content_type) or _guess(sample)


def _first_not_utf8(document: Document) -> bytes | None:
    """Return the lines around the first bytes that are not UTF-8, however far in they are."""
    decoder = codecs.getincrementaldecoder("utf-8")()
    with document.open() as stream:
        while chunk := stream.read(_CHUNK):
            try:
                decoder.decode(chunk)
            except UnicodeDecodeError as error:
                start = chunk.rfind(b"\n", 0, max(0, error.start - _SAMPLE // 2)) + 1
                return chunk[start : error.start + _SAMPLE]
    unfinished = decoder.getstate()[0]
    return document.read(_SAMPLE) + b" " + unfinished if unfinished else None


def _declared(content_type: str) -> str | None:
    """Servers say Latin-1 or UTF-8 of anything, so only a less usual charset is believed."""
    found = _CHARSET.search(content_type)
    try:
        name = codecs.lookup(found[1]).name if found else ""
        b"a".decode(name, "replace")
    except (LookupError, UnicodeError):
        return None
    if name.startswith(("utf", "ascii", "iso8859-1", "cp1252", "unicode", "raw", "puny")):
        return None
    return {"shift_jis": "cp932", "gb2312": "gb18030", "gbk": "gb18030"}.get(name, name)


def _guess(sample: bytes) -> str:
    score, encoding = max(_scores(sample), key=lambda scored: scored[0])
    if score >= 0.6:
        return encoding
    from charset_normalizer import from_bytes

    best = from_bytes(sample).best()
    return best.encoding if best and not best.encoding.startswith("utf") else encoding


def _scores(sample: bytes) -> Iterator[tuple[float, str]]:
    """Yield how much each decoding looks like words, from 0 to about 1; the usual come first."""
    for encoding, alphabets in _LANGUAGES.items():
        words = set(_ODD_WORD.findall(sample.decode(encoding, "replace")))
        fit: float = max(sum(_is_latin(word, letters) for word in words) for letters in alphabets)
        # Western files mix names from several languages, and are by far the commonest.
        if encoding == "cp1252":
            mixed = sum(_is_latin(word, "".join(alphabets)) for word in words)
            fit = max(fit, (fit + mixed) // 2) + 0.5
        yield fit / (len(words) + 0.5), encoding
    for encoding, common in _COMMON.items():
        words = set(_ODD_WORD.findall(sample.decode(encoding, "replace")))
        foreign = [word for word in words if not re.search("[A-Za-z]", word)]
        letters = "".join(foreign)
        usual = sum(letter in common for letter in letters) / (len(letters) + 1)
        expected = 0.5 if len(common) <= 10 else 0.12
        damaged = "".join(words).count("\ufffd") / (len(letters) + 1)
        yield min(usual / expected, 1.2) * len(foreign) / (len(words) + 0.5) - 5 * damaged, encoding


def _is_latin(word: str, letters: str) -> bool:
    odd = [each for each in word if not each.isascii() and each not in _PUNCTUATION]
    if len(odd) > 2 and len(odd) > 0.7 * len(word):
        return False
    if any(unicodedata.category(each) == "Lu" for each in odd if word[0] != each):
        return word.isupper() and all(each in letters for each in "".join(odd).lower())
    return all(each in letters for each in "".join(odd).lower())
