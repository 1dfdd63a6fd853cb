"""The text around a table: its title, its notes, and the footnotes that its labels point to."""

from __future__ import annotations

from collections.abc import Iterable, Sequence

from warehouse_crawler.core.relations import Note
from warehouse_crawler.formats.support.flags import standard_legend
from warehouse_crawler.language import ANY, Language
from warehouse_crawler.language.marks import note_mark, split_marks
from warehouse_crawler.language.notes import without_key
from warehouse_crawler.tables.legends import explain, legend_lines, legend_of
from warehouse_crawler.tables.setting import Setting

MAX_NOTES = 60  # every figure repeats them


class Context:
    """All that stands outside a table and speaks of it.

    Footnotes go only to the figures that bear their mark; other notes go to all.
    """

    def __init__(
        self,
        notes: Sequence[Note] = (),
        sheet: str | None = None,
        language: Language = ANY,
        setting: Setting | None = None,
    ) -> None:
        self.notes, self.sheet, self.language = list(notes), sheet, language
        self.setting = setting or Setting()
        self.footnotes: dict[str, Note] = {}
        for note in self.notes:
            if note["kind"] in ("footnote", "legend") and (mark := note_mark(note["text"])):
                self.footnotes.setdefault(mark, note)
        self.marks = frozenset(self.footnotes)
        self._claimed: set[str] = set()
        written = (without_key("notes.title_key", text, language) for text in self.texts("title"))
        titles = [split_marks(text, self.footnotes) for text in written]
        self.title_marks = {mark for _, marks in titles for mark in marks}
        self.titles = list(dict.fromkeys(text for text, _ in titles))  # from the top down
        self.title = " — ".join(self.titles) or None

    def texts(self, kind: str) -> list[str]:
        return [note["text"] for note in self.notes if note["kind"] == kind]

    def notes_for(self, marks: Iterable[str]) -> tuple[Note, ...]:
        """Return the notes of a label's marks. A mark that nothing explains is kept as it is."""
        notes = []
        for mark in dict.fromkeys(marks):
            self._claimed.add(mark)
            if mark in self.footnotes:
                notes.append(self.footnotes[mark])
            elif found := explain(mark, self.notes, self.language):
                text, place = f"{mark}: {found[0]}", found[1]["place"]
                notes.append(Note(kind="footnote", text=text, place=place))
            else:
                notes.append(Note(kind="footnote", text=f"({mark})", place=None))
        return tuple(notes)

    def shared_notes(self) -> tuple[Note, ...]:
        """Call this last, once the labels have claimed their footnotes."""
        claimed = [self.footnotes.get(mark) for mark in self._claimed - self.title_marks]
        notes = [note for note in self.notes if note not in claimed]
        if len(notes) > MAX_NOTES:
            notes = sorted(notes, key=lambda note: note["kind"] in ("note", "footnote"))[:MAX_NOTES]
        return tuple(notes)

    def legend(self, flags: Iterable[str]) -> dict[str, str]:
        """Return what each flag means: by the table's notes, the workbook's, or a standard."""
        flags = set(flags)
        found = legend_of(flags, self.notes, self.language)
        if self.sheet and (rest := flags - found.keys()):
            found |= legend_of(rest, legend_lines(self.setting.guides()), self.language)
        return standard_legend(flags) | found

    def listed_as(self) -> list[str]:
        """Return what the workbook's table of contents says beside this sheet's name."""
        name = (self.sheet or "").strip()
        rows = (row for row in self.setting.guides() if name in row) if name else ()
        return [text for text in next(iter(rows), ()) if text != name]
