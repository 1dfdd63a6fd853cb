"""``warehouse teach``: learn a wrapper from a few corrections, typed in a terminal."""

from __future__ import annotations

import shlex
from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from warehouse_crawler.api.training import LessonFile
from warehouse_crawler.cli.output import print_table
from warehouse_crawler.core.errors import UsageError
from warehouse_crawler.core.terminal import say
from warehouse_crawler.core.text import counted, shorten

if TYPE_CHECKING:
    from warehouse_crawler.wrappers.teaching import Guess, Pick

ROWS_SHOWN, PLACES_SHOWN = 20, 100  # a screen of tuples; a few screens of places
VALUE_CHARACTERS = 40  # so that several fields fit on a line
HELP = """\
add FIELD=TEXT...    these values make a tuple; quote those with spaces: item="Rye bread"
set N FIELD=TEXT...  tuple N should have these values
no N [FIELD]         tuple N is wrong, or only its FIELD is
find TEXT            number the places of a text; then write FIELD=@2 for the second
ok                   all is right on this page: go to the most doubtful one
page [N]             list the pages, or go to one
show                 print all of this page's tuples
undo                 take back the last correction
done                 save the wrapper and leave
quit                 leave; the same command resumes the lesson"""
_TOO_MANY_DIGITS = 9  # no list is that long, and int() refuses a huge text


def command(
    paths: Annotated[list[Path], typer.Argument(help="Pages or data files, or folders of them.")],
    output: Annotated[
        Path,
        typer.Option("--output", "-o", help="NAME.json: where to save the wrapper called NAME."),
    ],
    fields: Annotated[
        str | None, typer.Option(help="The fields' names, with commas. Not needed to resume.")
    ] = None,
    url_pattern: Annotated[
        str | None,
        typer.Option(help="A regular expression: read only these URLs, and expect tuples there."),
    ] = None,
) -> None:
    """Learn a wrapper from a few corrections, in the terminal."""
    names = tuple(name.strip() for name in fields.split(",")) if fields else ()
    file = LessonFile(paths, output, names, url_pattern)
    if file.resumed:
        say(f"Resuming {file.path}, after {counted(file.lesson.steps, 'correction')}.")
    _Dialogue(file).run()


class _Dialogue:
    """Reads the user's typed corrections, and shows what the lesson makes of them."""

    def __init__(self, file: LessonFile):
        self.file, self.lesson = file, file.lesson
        self.page = self.lesson.next_page() or 0
        self.found: list[Pick] = []
        self.verbs: dict[str, Callable[[list[str]], None]] = {
            "add": self.add,
            "set": self.set,
            "no": self.no,
            "find": self.find,
            "ok": self.ok,
            "page": self.turn,
            "show": lambda _: self.show(limit=None),
            "undo": self.undo,
            "help": lambda _: say(HELP),
        }

    def run(self) -> None:
        say(HELP)
        self.show()
        while True:
            try:
                verb, *words = _split(input("teach> ")) or ["show"]
                if verb == "quit":
                    break
                if verb == "done":
                    return self.finish()
                if verb not in self.verbs:
                    raise UsageError(f"there is no {verb!r}. Type help.")
                self.verbs[verb](words)
            except (EOFError, KeyboardInterrupt):
                break
            except UsageError as error:
                say(f"error: {error}")
        if self.lesson.steps:
            say(f"The lesson is kept in {self.file.path}. No wrapper was saved: that takes `done`.")

    def show(self, limit: int | None = ROWS_SHOWN) -> None:
        guesses, names = self.lesson.hypothesis(self.page), self.lesson.pages
        say(
            f"\nPage {self.page + 1} of {len(names)}, {names[self.page]}: "
            + counted(len(guesses), "tuple")
        )
        # On a long page, the doubtful tuples are those worth the reader's time.
        numbers = sorted(range(len(guesses)), key=lambda at: round(guesses[at].confidence, 1))
        print_table([_row(at, guesses[at]) for at in sorted(numbers[:limit])])
        if limit and len(guesses) > limit:
            say(f"These are the {limit} most doubtful. Type show for all.")

    def changed(self) -> None:
        self.file.keep()
        self.show()

    def add(self, words: list[str]) -> None:
        self.lesson.add(self.page, self.picks(words, near={}))
        self.changed()

    def set(self, words: list[str]) -> None:
        values = self.guess(words).values
        for field, pick in self.picks(words[1:], values).items():
            self.lesson.correct(self.page, values, field, pick)
            values = {**values, field: pick}
        self.changed()

    def no(self, words: list[str]) -> None:
        values = self.guess(words).values
        if len(words) == 1:
            self.lesson.reject_tuple(self.page, values)
        elif pick := values.get(words[1]):
            self.lesson.reject_value(self.page, words[1], pick, values)
        else:
            raise UsageError(f"tuple {words[0]} has no value of {words[1]!r}.")
        self.changed()

    def find(self, words: list[str]) -> None:
        self.found = self.lesson.find(self.page, " ".join(words))
        print_table(
            [
                {"@": number, "in": self.lesson.context(self.page, pick), "place": pick.xpath}
                for number, pick in enumerate(self.found[:PLACES_SHOWN], 1)
            ]
        )

    def ok(self, words: list[str]) -> None:
        self.lesson.accept(self.page)
        following = self.lesson.next_page()
        if following is None:
            say("Every page is accepted. Type done to save the wrapper.")
        else:
            self.page, self.found = following, []
        self.changed()

    def turn(self, words: list[str]) -> None:
        names = self.lesson.pages
        if words:
            self.page, self.found = _number(words[0], len(names), "page"), []
            return self.show()
        doubts = (
            "accepted" if self.lesson.is_accepted(at) else f"{self.lesson.doubt(at):.2f}"
            for at in range(len(names))
        )
        print_table(
            [{"page": at + 1, "name": names[at], "doubt": d} for at, d in enumerate(doubts)]
        )

    def undo(self, words: list[str]) -> None:
        if (page := self.lesson.undo()) is None:
            raise UsageError("there is nothing to undo.")
        self.page = page
        self.changed()

    def finish(self) -> None:
        wrapper = self.file.finish()
        say(f"Saved {wrapper.name}({', '.join(wrapper.fields)}) in {self.file.output}.")

    def guess(self, words: list[str]) -> Guess:
        guesses = self.lesson.hypothesis(self.page)
        return guesses[_number("".join(words[:1]), len(guesses), "tuple")]

    def picks(self, words: list[str], near: dict[str, Pick | None]) -> dict[str, Pick]:
        if not words or not all("=" in word for word in words):
            raise UsageError(f'write each value as {self.lesson.fields[0]}="its text".')
        texts = dict(word.split("=", 1) for word in words)
        chosen = {
            field: self.found[_number(text[1:], len(self.found), "place from find")]
            for field, text in texts.items()
            if text[:1] == "@" and text[1:].isdecimal()
        }
        typed = {field: text for field, text in texts.items() if field not in chosen}
        others = {field: pick for field, pick in {**near, **chosen}.items() if field not in typed}
        return {**chosen, **(self.lesson.locate(self.page, typed, others) if typed else {})}


def _split(line: str) -> list[str]:
    """Only double quotes group words, for apostrophes are common in values."""
    words = shlex.shlex(line, posix=True)
    words.whitespace_split, words.quotes, words.commenters = True, '"', ""
    try:
        return list(words)
    except ValueError:
        raise UsageError("a quote is not closed.") from None


def _number(text: str, count: int, noun: str) -> int:
    if not (text.isdecimal() and len(text) < _TOO_MANY_DIGITS and 1 <= int(text) <= count):
        raise UsageError(f"give the number of a {noun}: there are {count:,}.")
    return int(text) - 1


def _row(index: int, guess: Guess) -> dict[str, object]:
    texts = {
        name: pick and shorten(pick.text or "", VALUE_CHARACTERS)
        for name, pick in guess.values.items()
    }
    return {"#": index + 1, **texts, "(confidence)": f"{guess.confidence:.2f}"}
