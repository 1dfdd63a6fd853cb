"""What the text around a table says of its figures: title, unit, period, footnotes, legend."""

from __future__ import annotations

import re
from collections.abc import Iterable, Sequence

from warehouse_crawler.core.relations import Note
from warehouse_crawler.core.text import squeeze
from warehouse_crawler.language import ANY, Language
from warehouse_crawler.language.marks import note_mark, split_marks
from warehouse_crawler.language.notes import (
    opens_as,
    without_key,
)
from warehouse_crawler.language.periods import NO_PERIOD, Period, is_period, period_in
from warehouse_crawler.language.superscripts import level_text
from warehouse_crawler.language.units import Unit, unit_in

MAX_NOTES = 60
_LONGEST_FLAG = 8
_NEXT_ENTRY = re.compile(r"(?:[;,.] | ; )(?=\S{1,6} ?[:=] )|; ")


class Context:
    """Footnotes go only to the figures that bear their mark; other notes go to all."""

    def __init__(
        self, notes: Sequence[Note] = (), sheet: str | None = None, language: Language = ANY
    ) -> None:
        self.language = language
        self._notes = list(notes)
        self.footnotes: dict[str, Note] = {}
        for note in self._notes:
            if note["kind"] in ("footnote", "legend") and (mark := note_mark(note["text"])):
                self.footnotes.setdefault(mark, note)
        self.marks = frozenset(self.footnotes)
        self._claimed: set[str] = set()
        written = (without_key("notes.title_key", t, language) for t in self._texts("title"))
        titles = [split_marks(text, self.footnotes) for text in written]
        self._in_title = {mark for _, marks in titles for mark in marks}
        self.title = " — ".join(dict.fromkeys(text for text, _ in titles)) or None
        self.unit = self._unit()
        self.period = self._period([text for text, _ in titles], sheet)

    def _texts(self, kind: str) -> list[str]:
        return [note["text"] for note in self._notes if note["kind"] == kind]

    def _unit(self) -> Unit | None:
        stated = [
            text
            for text in self._texts("note")
            if opens_as(r"\W*<units.stated> ?:", text, self.language)
        ]
        texts = (*reversed(self._texts("unit")), *stated, *reversed(self._texts("title")))
        return next(
            filter(None, (unit_in(split_marks(text)[0], self.language) for text in texts)), None
        )

    def _period(self, titles: list[str], sheet: str | None) -> Period:
        """Source lines and release dates never date a figure."""
        stated = [
            t for t in self._texts("note") if opens_as("<periods.stated> ?:", t, self.language)
        ]
        named = [sheet] if sheet and is_period(sheet, self.language) else []
        periods = (period_in(t, "", self.language) for t in (*reversed(titles), *stated, *named))
        return next((period for period in periods if period.year), NO_PERIOD)

    def notes_for(self, marks: Iterable[str]) -> tuple[Note, ...]:
        """Return the notes of a label's marks. A mark that nothing explains is kept as it is."""
        notes = []
        for mark in dict.fromkeys(marks):
            self._claimed.add(mark)
            if mark in self.footnotes:
                notes.append(self.footnotes[mark])
            elif found := self._explain(mark):
                notes.append(
                    Note(kind="footnote", text=f"{mark}: {found[0]}", place=found[1]["place"])
                )
            else:
                notes.append(Note(kind="footnote", text=f"({mark})", place=None))
        return tuple(notes)

    def shared_notes(self) -> tuple[Note, ...]:
        """Call this last, once the labels have claimed their footnotes."""
        claimed = [self.footnotes.get(mark) for mark in self._claimed - self._in_title]
        notes = [note for note in self._notes if note not in claimed]
        if len(notes) > MAX_NOTES:  # every figure repeats them
            notes = sorted(notes, key=lambda note: note["kind"] in ("note", "footnote"))[:MAX_NOTES]
        return tuple(notes)

    def legend(self, flags: Iterable[str]) -> dict[str, str]:
        short = sorted(
            {flag for flag in flags if len(flag) <= _LONGEST_FLAG}, key=lambda f: (len(f), f)
        )
        explained = ((flag, self._explain(flag)) for flag in short[:40])
        return {flag: found[0] for flag, found in explained if found}

    def _explain(self, flag: str) -> tuple[str, Note] | None:
        notes = [note for note in self._notes if note["kind"] != "title"]
        if not notes:
            return None
        if (note := self.footnotes.get(flag)) and flag.isdigit():
            return re.sub(rf"^\W*{flag}\W*", "", level_text(note["text"])).rstrip(" ."), note
        core = flag.strip("()[]-") or flag
        spellings = {flag, core, core.replace("…", "..."), core.replace("...", "…")}
        if len(core) > 1 and core.replace(".", "").isalpha():  # nd, n.d. and ND
            sign = "(?i:" + r"\.? ?".join(core.replace(".", "")) + r"\.?)"
        else:
            sign = "|".join(map(re.escape, sorted(spellings, key=len, reverse=True)))
        sign = rf"[(\[\"“«'「]? ?(?:{sign}) ?[)\]\"”»'」]?"
        verb = self.language.pattern("<notes.means>").pattern
        forms = (
            rf"^{sign}(?: ?[:=]| [-–]| |(?<=\W)|(?=[A-Z][a-z])) ?(?=[^\W\d]|[(\"“])(.+)",
            rf"(?<!\S){sign} ?(?:[:=]|{verb}) ?(\w.+)",
            rf"(?<=[.;] ){sign} ([A-Z].+)",
        )
        for form in forms:
            for note in notes:
                if found := re.search(
                    form, without_key("notes.note", level_text(note["text"]), self.language)
                ):
                    return squeeze(_NEXT_ENTRY.split(found[1])[0]).rstrip(" ."), note
        return None
