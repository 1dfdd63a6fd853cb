"""Tell what on a page seems to lead to data, but is closed to a crawler that only reads."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from typing import Literal, NamedTuple

from warehouse_crawler.frontier import Page
from warehouse_crawler.frontier.links import element_text
from warehouse_crawler.language.links import offers_file
from warehouse_crawler.portals.forms import Form

_CONTROLS = ("a", "button", "input", "img", "span")
_POSTS = ("postback", ".submit(", "jsfcljs")  # ASP.NET, any script, and JavaServer Faces


class Obstacle(NamedTuple):
    """Something that a person could get past, and a crawl does not."""

    kind: Literal["post", "typing", "login", "script"]
    control: str  # the words of its button or link


def obstacles_in(page: Page, forms: Sequence[Form]) -> Iterator[Obstacle]:
    for form in forms:
        label = next(iter(form.buttons), "")
        if form.has_password:
            yield Obstacle("login", label)
        elif form.is_submitted or form.may_change_something:
            continue
        elif form.method == "post" and (form.offers_file or (form.has_menu and not form.has_text)):
            yield Obstacle("post", label)
        elif form.offers_file:
            yield Obstacle("typing", label)
    controls = [(element, code) for element, _, code in page.handlers if element.tag in _CONTROLS]
    in_forms = {button for form in forms for button in form.element.iter("button")}
    controls += [(button, "") for button in page.root.iter("button") if button not in in_forms]
    for control, code in controls:
        words = element_text(control) or control.get("value", "")
        if any(mark in code.lower() for mark in _POSTS):
            if offers_file(f"{words} {code}"):
                yield Obstacle("post", words)
        elif offers_file(words) and not page.links_to_file:
            yield Obstacle("script", words)
