"""Algorithm 3 of Gilleron et al. (2006): learn a wrapper from a few corrections.

    lesson = Lesson("prices", ["item", "price"], [(document, "html"), (other, "html")])
    lesson.add(0, {"item": Pick("//li[1]/b"), "price": Pick("//li[1]/i", text="2.40")})
    for guess in lesson.hypothesis(0):      # what the wrapper now gives on page 0
        print(guess.confidence, guess.values["price"])
    lesson.reject_tuple(0, lesson.hypothesis(0)[-1].values)
    lesson.accept(0)                        # every tuple of page 0 is now right
    page = lesson.next_page()               # the most doubtful of the others
    lesson.wrapper().save(Path("models/prices.json"))

A lesson is a list of actions, so undoing drops the last one, and saving writes the list.
Every method raises UsageError for a page, field or pick that does not exist, and then changes
nothing. A lesson is not thread-safe.
"""

from __future__ import annotations

import hashlib
from collections.abc import Mapping, Sequence
from dataclasses import asdict, dataclass, replace
from typing import Any

from warehouse_crawler.core.documents import Document
from warehouse_crawler.core.errors import UnreadableError, UsageError, WarehouseError
from warehouse_crawler.wrappers.corrections import Corrections, Partial
from warehouse_crawler.wrappers.extraction import extract
from warehouse_crawler.wrappers.induction import Learner
from warehouse_crawler.wrappers.labelled import Labelled
from warehouse_crawler.wrappers.locations import Locator, Pick
from warehouse_crawler.wrappers.model import Wrapper, check_format, check_name, check_pattern
from warehouse_crawler.wrappers.page import Page
from warehouse_crawler.wrappers.reading import Reading
from warehouse_crawler.wrappers.scored_tuples import ScoredTuple
from warehouse_crawler.wrappers.sources import MEDIUM_OF, Source, read_sources
from warehouse_crawler.wrappers.template import Fingerprint
from warehouse_crawler.wrappers.template_induction import learn_template

__all__ = ["Guess", "Lesson", "Pick"]

FORMAT = "warehouse-lesson"
FORMAT_VERSION = 1

UNLIKE_DOUBT = 0.3  # the doubt of a page of another template, so that it comes after doubtful ones


Picks = Mapping[str, Pick | None]  # by field; None, like no entry, says nothing of that field


@dataclass(frozen=True)
class Guess:
    """A tuple that the wrapper gives on a page. ``dataclasses.asdict`` makes it JSON."""

    values: dict[str, Pick | None]  # every field, each pick with its xpath, range and text
    confidence: float
    taught: tuple[str, ...]  # the fields whose value the teacher gave or accepted


@dataclass(frozen=True)
class _Action:
    verb: str  # see Corrections.apply
    page: int
    tuples: tuple[dict[str, Pick], ...]
    fields: tuple[str, ...] = ()  # those that the verb is about


class _LessonPage:
    """A page of the lesson, read when it is first needed."""

    def __init__(self, name: str, source: Source):
        self.name, self.source = name, source
        self.fingerprint = Fingerprint(source.root, source.medium)
        self._locator: Locator | None = None

    @property
    def locator(self) -> Locator:
        self._locator = self._locator or Locator(Page(self.source, Reading()))
        return self._locator


class Lesson:
    """The teaching of one wrapper, over a pool of documents given with their types.

    Pages are numbered from 0 in the order of ``pages``; each sheet of a workbook is a page.
    Teach whole tuples, or one field at a time, starting with the one of which each tuple has its
    own value (the figure of a cross table, not its year).
    """

    def __init__(
        self,
        name: str,
        fields: Sequence[str],
        documents: Sequence[tuple[Document, str]],
        url_pattern: str | None = None,
    ):
        check_name(name)
        check_pattern(url_pattern)
        if not fields or not all(fields) or len(set(fields)) < len(fields):
            raise UsageError("give each field a name of its own, such as item,price.")
        if len({MEDIUM_OF.get(type) for _, type in documents}) != 1:
            raise UsageError("teach on documents of one kind: pages, XML, JSON or sheets.")
        self.name, self.fields, self.url_pattern = name, tuple(fields), url_pattern
        self._pages: list[_LessonPage] = []
        self._keys: list[str] = []
        for document, type in documents:
            self._add_document(document, type)
        self._learner = Learner(name, url_pattern, Reading())
        self._actions: list[_Action] = []
        self._wrapper: Wrapper | None = None
        self._clear_caches()

    @property
    def pages(self) -> list[str]:
        """The name, or else the URL, of each page."""
        return [sheet.name for sheet in self._pages]

    @property
    def steps(self) -> int:
        """How many actions can be undone."""
        return len(self._actions)

    def rename(self, name: str) -> None:
        check_name(name)
        self.name, self._learner = name, Learner(name, self.url_pattern, Reading())
        self._clear_caches()

    def add(self, page: int, values: Picks) -> None:
        """Say that values belong to one tuple: a whole tuple, a part of one, or a single value.

        To give a tuple of the hypothesis a missing value, pass its other values too.
        """
        self._do(_Action("add", page, (self._exact(page, values),)))

    def reject_value(self, page: int, field: str, pick: Pick, within: Picks | None = None) -> None:
        """Say that a text is no value of a field; with *within*, only that it is not that tuple's.

        The tuple is then taken to lack the field, until :meth:`add` gives it another value.
        """
        values = self._exact(page, {**(within or {}), field: pick})
        self._do(_Action("detach" if len(values) > 1 else "reject", page, (values,), (field,)))

    def correct(self, page: int, within: Picks, field: str, pick: Pick) -> None:
        """Give a tuple another value of a field, as one action."""
        values = self._exact(page, {**within, field: pick})
        self._do(_Action("correct", page, (values,), (field,)))

    def reject_tuple(self, page: int, values: Picks) -> None:
        """Say that a tuple of the hypothesis is none at all."""
        exact, wrapper = self._exact(page, values), self.wrapper()
        seeds = [wrapper.fields[chain.seed] for chain in wrapper.chains]
        fields = tuple(name for name in seeds if name in exact) or tuple(exact)[:1]
        self._do(_Action("remove", page, (exact,), fields))

    def accept(self, page: int) -> None:
        """Say that the hypothesis is right on a page, for the fields taught so far."""
        tuples = tuple(self._exact(page, guess.values) for guess in self.hypothesis(page))
        self._do(_Action("accept", page, tuples, self.wrapper().fields))

    def undo(self) -> int | None:
        """Take back the last action, and return its page; None if there is no action."""
        if not self._actions:
            return None
        self._clear_caches()
        return self._actions.pop().page

    def hypothesis(self, page: int) -> list[Guess]:
        """Return what the wrapper gives on a page, in reading order."""
        locator, corrections = self._page(page).locator, self._corrections().get(page)
        guesses = []
        for found in self._found(page):
            values = dict(zip(self._taught(), found.values, strict=True))
            picks = {
                name: locator.pick(value) if (value := values.get(field)) else None
                for field, name in enumerate(self.fields)
            }
            known = (
                f
                for f, value in values.items()
                if value and corrections and corrections.has(f, value)
            )
            guesses.append(Guess(picks, found.confidence, tuple(self.fields[f] for f in known)))
        return guesses

    def is_accepted(self, page: int) -> bool:
        corrections = self._corrections().get(page)
        return (
            corrections is not None
            and bool(corrections.complete)
            and corrections.complete >= set(self._taught())
        )

    def next_page(self) -> int | None:
        """Return the most doubtful page that is not accepted, or None if all are."""
        waiting = (page for page in range(len(self._pages)) if not self.is_accepted(page))
        return max(waiting, key=self.doubt, default=None)

    def doubt(self, page: int) -> float:
        """Return a number from 0 to 1. A page like the others that gives nothing scores 1."""
        if found := self._found(page):
            return 1 - min(each.confidence for each in found)
        if not self._taught():
            return 1.0
        return (
            1.0
            if self.wrapper().template.match(self._page(page).fingerprint).is_possible
            else UNLIKE_DOUBT
        )

    def find(self, page: int, text: str) -> list[Pick]:
        """Return the places of a typed text, in reading order."""
        locator = self._page(page).locator
        return list(map(locator.pick, locator.occurrences(text)))

    def context(self, page: int, pick: Pick) -> str:
        """Return a value in brackets, with the text on each side."""
        return self._page(page).locator.context(pick)

    def locate(
        self, page: int, texts: Mapping[str, str], near: Picks | None = None
    ) -> dict[str, Pick]:
        """Find typed values: those that lie best together, or nearest to the values *near*."""
        return self._page(page).locator.locate(texts, filter(None, (near or {}).values()))

    def wrapper(self) -> Wrapper:
        """Return the wrapper of the fields that have a value so far."""
        if self._wrapper is None:
            if not (fields := self._taught()):
                raise UsageError("nothing has been taught yet. Add a tuple first.")
            examples = [
                corrections.labelled(fields) for corrections in self._corrections().values()
            ]
            learned = self._learner.learn([self.fields[field] for field in fields], examples)
            self._wrapper = _with_template_of_hypothesis(learned, examples)
        return self._wrapper

    def to_json(self) -> dict[str, Any]:
        """Return the lesson without its documents, which it knows by their SHA-256."""
        return {
            "format": FORMAT,
            "format_version": FORMAT_VERSION,
            "name": self.name,
            "fields": list(self.fields),
            "url_pattern": self.url_pattern,
            "pages": [
                {"key": key, "name": name} for key, name in zip(self._keys, self.pages, strict=True)
            ],
            "actions": [asdict(action) for action in self._actions],
        }

    @classmethod
    def from_json(
        cls, data: Any, documents: Sequence[tuple[Document, str]], where: object = "the lesson"
    ) -> Lesson:
        """Resume. *documents* must hold those that were corrected, in any order; more may join."""
        check_format(data, FORMAT, FORMAT_VERSION, where)
        try:
            lesson = cls(data["name"], data["fields"], documents, data["url_pattern"])
            for action in data["actions"]:
                page = data["pages"][action["page"]]
                if page["key"] not in lesson._keys:
                    raise WarehouseError(
                        f"{where}: {page['name']} was taught on, but has changed or is missing. "
                        "Put it back, or start a new lesson."
                    )
                tuples = tuple({f: Pick(**p) for f, p in row.items()} for row in action["tuples"])
                number = lesson._keys.index(page["key"])
                lesson._do(_Action(action["verb"], number, tuples, tuple(action["fields"])))
            lesson._corrections()
        except (KeyError, IndexError, TypeError, ValueError, AttributeError) as error:
            raise WarehouseError(f"{where}: the lesson is damaged ({error!r}).") from None
        return lesson

    def _add_document(self, document: Document, type: str) -> None:
        name = document.name or document.url
        try:
            for source in read_sources(document, type):
                sheet = f"#sheet={source.sheet}" if source.sheet else ""
                self._pages.append(_LessonPage(name + sheet, source))
                self._keys.append(hashlib.sha256(document.read()).hexdigest() + sheet)
        except UnreadableError as error:
            raise UnreadableError(f"{name}: {error}") from None

    def _page(self, page: int) -> _LessonPage:
        if not 0 <= page < len(self._pages):
            raise UsageError(f"no such page: the lesson has {len(self._pages)}.")
        return self._pages[page]

    def _exact(self, page: int, values: Picks) -> dict[str, Pick]:
        """Check picks, and give each its range and text."""
        locator = self._page(page).locator
        if unknown := [name for name in values if name not in self.fields]:
            raise UsageError(f"no field is called {unknown[0]!r}: use {', '.join(self.fields)}.")
        if not any(values.values()):
            raise UsageError("name at least one value.")
        return {name: locator.pick(locator.value(pick)) for name, pick in values.items() if pick}

    def _do(self, action: _Action) -> None:
        self._actions.append(action)
        self._clear_caches()

    def _clear_caches(self) -> None:
        self._corrected: dict[int, Corrections] | None = None
        self._wrapper = None
        self._tuples: dict[int, list[ScoredTuple]] = {}

    def _corrections(self) -> dict[int, Corrections]:
        if self._corrected is None:
            self._corrected = {}
            for action in self._actions:
                locator = self._pages[action.page].locator
                corrections = self._corrected.setdefault(action.page, Corrections(locator.page))
                tuples: list[Partial] = [
                    {self.fields.index(name): locator.value(pick) for name, pick in row.items()}
                    for row in action.tuples
                ]
                corrections.apply(
                    action.verb, tuples, [self.fields.index(name) for name in action.fields]
                )
        return self._corrected

    def _taught(self) -> list[int]:
        tuples = (
            known for corrections in self._corrections().values() for known in corrections.tuples
        )
        return sorted(set().union(*tuples))

    def _found(self, page: int) -> list[ScoredTuple]:
        sheet = self._page(page)
        if page not in self._tuples:
            fits = self._taught() and self.wrapper().template.match(sheet.fingerprint).is_possible
            self._tuples[page] = extract(self.wrapper(), sheet.locator.page) if fits else []
        return self._tuples[page]


def _with_template_of_hypothesis(wrapper: Wrapper, examples: Sequence[Labelled]) -> Wrapper:
    """Learn the template again from the hypothesis, or untaught values would pass for labels."""
    guessed = [
        Labelled(each.page, [found.values for found in extract(wrapper, each.page)] or each.tuples)
        if each.partial and each.tuples
        else each
        for each in examples
    ]
    seeds = {chain.seed for chain in wrapper.chains}
    records = [at for at, model in enumerate(wrapper.models) if model.specific or at in seeds]
    return replace(wrapper, template=learn_template(guessed, records))
