"""Read a page's forms, and list the addresses that the menus of a GET form lead to."""

from __future__ import annotations

import math
import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import chain, islice, product
from urllib.parse import unquote, urlencode

from lxml import etree

from warehouse_crawler.core.text import squeeze
from warehouse_crawler.frontier import Link, Page, resolve
from warehouse_crawler.frontier.links import dom_path, element_text
from warehouse_crawler.frontier.urls import split
from warehouse_crawler.language.links import cues_in, offers_file, says_change, stems

MAX_COMBINATIONS = 500  # submitted of one form: at a polite pace, under ten minutes
_NOT_SENT = ("reset", "button")
_CHOSEN = ("radio", "checkbox")
Pair = tuple[str, str]  # a control's name and value


@dataclass
class Form:
    """A form, as the lists of values that can be sent without typing anything."""

    element: etree._Element
    page_url: str
    action: str
    method: str
    encoding: str
    # In document order. A hidden field is a menu of one.
    menus: dict[object, list[Pair]] = field(default_factory=dict)
    buttons: list[str] = field(default_factory=list)  # their words
    has_menu: bool = False
    has_text: bool = False
    needs_text: bool = False
    has_password: bool = False

    @property
    def key(self) -> tuple[object, ...]:
        """What is the same when a site repeats the form on each page."""
        return self.action, self.method, *map(tuple, self.menus.values())

    @property
    def combinations(self) -> int:
        return math.prod(map(len, self.menus.values()))

    @property
    def offers_file(self) -> bool:
        """Whether its buttons, its address or the values of a menu speak of a download."""
        values = (value for menu in self.menus.values() for _, value in menu if value.isalpha())
        return any(map(offers_file, (*self.buttons, self._place, *values)))

    @property
    def may_change_something(self) -> bool:
        hidden = (menu[0][1] for menu in self.menus.values() if len(menu) == 1)
        return any(map(says_change, (self._place, *self.buttons, *filter(str.isalpha, hidden))))

    @property
    def is_submitted(self) -> bool:
        """A form with a text field is a search, unless it says that it gives a file."""
        if self.method != "get" or self.has_password or self.needs_text:
            return False
        if self.may_change_something:
            return False
        is_aside = "unpromising" in cues_in(stems(self._place), self._place)
        return self.offers_file or (self.has_menu and not self.has_text and not is_aside)

    @property
    def _place(self) -> str:
        """The action's path; none if it is that of the form's own page."""
        path = split(self.action).path
        return unquote(path) if path != split(self.page_url).path else ""

    def links(self) -> Iterator[Link]:
        """Yield the submissions. The first differ in every menu, so that few can judge the form."""
        menus = list(self.menus.values())
        longest = max(map(len, menus), default=1)
        spread = (tuple(menu[n % len(menu)] for menu in menus) for n in _from_both_ends(longest))
        names = sorted({re.sub(r"[\W\d]", "", menu[0][0]) for menu in menus})
        target = re.sub(r"[\W\d]", "", self._place.rstrip("/").rpartition("/")[2])
        path = f"{dom_path(self.element)} submit:{target}[{','.join(names)}]"  # its own arm
        every = islice(chain(spread, product(*menus)), 2 * MAX_COMBINATIONS)
        for pairs in islice(dict.fromkeys(every), MAX_COMBINATIONS):
            query = urlencode(pairs, encoding=self.encoding, errors="xmlcharrefreplace")
            if url := resolve(self.action, f"{self.action.partition('?')[0]}?{query}"):
                chosen = (pair[1] for pair, menu in zip(pairs, menus, strict=True) if len(menu) > 1)
                yield Link(url, path, " ".join([*self.buttons[:1], *chosen]), "form")


def _from_both_ends(count: int) -> Iterator[int]:
    """A menu of years may begin or end with some that have no file."""
    return (n // 2 if n % 2 == 0 else count - 1 - n // 2 for n in range(count))


def read_forms(page: Page) -> Iterator[Form]:
    """Yield each form; and once more for each button that sends it elsewhere."""
    for element in page.root.iter("form"):
        controls = [
            each
            for each in element.iter("input", "select", "textarea", "button")
            if each.get("disabled") is None
        ]
        buttons = [each for each in controls if _kind(each) in ("submit", "image")]
        for route in dict.fromkeys(map(_route, buttons)) or [(None, None)]:
            href, method = route[0] or element.get("action"), route[1] or element.get("method")
            action = resolve(page.base, href, page.encoding) if href else page.url
            if action:
                encoding = "utf-8" if page.encoding.startswith("utf") else page.encoding
                method = (method or "get").strip().lower()
                form = Form(element, page.url, action, method, encoding)
                own = [each for each in buttons if _route(each) == route]
                _fill(form, controls, [each for each in own if offers_file(_words(each))] or own)
                yield form


def _route(button: etree._Element) -> tuple[str | None, str | None]:
    return button.get("formaction"), button.get("formmethod")


def _kind(control: etree._Element) -> str:
    default = {"input": "text", "button": "submit"}.get(control.tag)
    return (control.get("type") or default).lower() if default else control.tag


def _words(button: etree._Element) -> str:
    return element_text(button) or button.get("value", "")


def _fill(form: Form, controls: list[etree._Element], buttons: list[etree._Element]) -> None:
    form.buttons = [_words(each) for each in buttons]
    ticked = {each.get("name") for each in controls if each.get("checked") is not None}
    boxes = [each.get("name") for each in controls if _kind(each) == "checkbox"]
    for place, control in enumerate(controls):
        kind, name, value = _kind(control), control.get("name"), control.get("value", "")
        form.has_password |= kind == "password"
        if not name or kind in _NOT_SENT:
            continue
        if kind in ("submit", "image"):
            if control in buttons and kind == "submit":
                form.menus.setdefault("button", []).append((name, value))
        elif kind == "select":
            if options := _options(control):
                form.menus[place] = [(name, option) for option in options]
                form.has_menu = True
        elif kind == "checkbox" and (name in ticked or boxes.count(name) == 1):
            # It stays as it is. One that must be ticked is a consent, which is not ours to give.
            if control.get("checked") is not None:
                form.menus[place] = [(name, value or "on")]
            else:
                form.needs_text |= control.get("required") is not None
        elif kind in _CHOSEN:
            form.menus.setdefault(f"choice {name}", []).append((name, value or "on"))
            form.has_menu = True
        else:
            form.menus[place] = [(name, value)]
            if kind != "hidden" and control.get("readonly") is None:
                form.has_text = True
                form.needs_text |= kind == "file" or (not value and "required" in control.attrib)


def _options(select: etree._Element) -> list[str]:
    """An empty value is mostly a prompt, such as "Choose a year". Addresses are links already."""
    options = (each for each in select.iter("option") if each.get("disabled") is None)
    values = (each.get("value", squeeze(each.text or "")) for each in options)
    kept = (value for value in values if value and not value.startswith(("/", "http:", "https:")))
    return list(dict.fromkeys(kept))
