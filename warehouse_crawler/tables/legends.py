"""Find what the notes of a table say that a flag means."""

from __future__ import annotations

import re
from collections.abc import Iterable, Sequence

from warehouse_crawler.core.relations import Note
from warehouse_crawler.core.text import squeeze
from warehouse_crawler.language import Language
from warehouse_crawler.language.marks import note_mark
from warehouse_crawler.language.notes import without_key
from warehouse_crawler.language.numbers import is_flag
from warehouse_crawler.language.superscripts import level_text

_LONGEST_FLAG = 8  # characters
_MOST_FLAGS = 40  # a column with more distinct ones holds words, not flags
_NEXT_ENTRY = re.compile(r"(?:[;,.] | ; )(?=\S{1,6} ?[:=] )|; ")


def legend_of(flags: Iterable[str], notes: Sequence[Note], language: Language) -> dict[str, str]:
    """Return the meaning of each flag that a note explains."""
    short = sorted({f for f in flags if len(f) <= _LONGEST_FLAG}, key=lambda f: (len(f), f))
    explained = ((flag, explain(flag, notes, language)) for flag in short[:_MOST_FLAGS])
    return {flag: found[0] for flag, found in explained if found}


def legend_lines(rows: Iterable[Sequence[str]]) -> list[Note]:
    """Return the rows of an explaining sheet that may define a flag, as notes."""
    return [
        Note(kind="legend", text=" ".join(row), place=None)
        for row in rows
        if is_flag(row[0].partition(" ")[0]) or len(row[0]) == 1 or "=" in row[0] or "[" in row[0]
        if not row[0].isdigit()
    ]


def explain(flag: str, notes: Sequence[Note], language: Language) -> tuple[str, Note] | None:
    """Return a flag's meaning, and the note that gives it."""
    notes = [note for note in notes if note["kind"] != "title"]
    if not notes:
        return None
    for note in notes if flag.isdigit() else ():
        if note["kind"] in ("footnote", "legend") and note_mark(note["text"]) == flag:
            return re.sub(rf"^\W*{flag}\W*", "", level_text(note["text"])).rstrip(" ."), note
    core = flag.strip("()[]-") or flag
    spellings = {flag, core, core.replace("…", "..."), core.replace("...", "…")}
    if len(core) > 1 and core.replace(".", "").isalpha():  # nd, n.d. and ND
        sign = "(?i:" + r"\.? ?".join(core.replace(".", "")) + r"\.?)"
    else:
        sign = "|".join(map(re.escape, sorted(spellings, key=len, reverse=True)))
    sign = rf"[(\[\"“«'「]? ?(?:{sign}) ?[)\]\"”»'」]?"
    verb = language.pattern("<notes.means>").pattern
    forms = (
        rf"^{sign}(?: ?[:=]| [-–]| |(?<=\W)|(?=[A-Z][a-z])) ?(?=[^\W\d]|[(\"“])(.+)",
        rf"(?<!\S){sign} ?(?:[:=]|{verb}) ?(\w.+)",
        rf"(?<=[.;] ){sign} ([A-Z].+)",
    )
    texts = [without_key("notes.note", level_text(note["text"]), language) for note in notes]
    for form in forms:
        for text, note in zip(texts, notes, strict=True):
            if found := re.search(form, text):
                return squeeze(_NEXT_ENTRY.split(found[1])[0]).rstrip(" ."), note
    return None
