"""Teach a wrapper by clicks. A value is named by its element's number, and maybe a text."""

from __future__ import annotations

from functools import lru_cache
from typing import TYPE_CHECKING, Any

from warehouse_crawler.api import archived
from warehouse_crawler.api.lessons import OpenLesson
from warehouse_crawler.core.errors import UsageError
from warehouse_crawler.web.context import Call
from warehouse_crawler.web.sanitizing import NumberedPage

if TYPE_CHECKING:
    from warehouse_crawler.wrappers.teaching import Pick

Data = dict[str, Any]
PAGE_ROWS = 30  # archived pages to choose from at a time
SHOWN_GUESSES = 500  # more would slow the browser at each click
# Every click asks for its page's tree again.
_numbered = lru_cache(maxsize=8)(NumberedPage)


def archived_pages(call: Call) -> Data:
    page, pages = call.page, archived.archived_pages(call.warehouse, call.text("q"))
    found = [{"id": each.id, "url": each.url} for each in pages]
    wanted = call.text("version")
    chosen = archived.Archived.by_id(call.warehouse, wanted).version if wanted else None
    return {
        "q": call.text("q"),
        "found": found[(page - 1) * PAGE_ROWS : page * PAGE_ROWS],
        "page": page,
        "pages": -(-len(found) // PAGE_ROWS),
        "chosen": {"id": chosen.id, "url": chosen.url} if chosen else None,
        "lessons": call.services.lessons.listing(),
        "wrappers": [] if chosen else call.services.lessons.saved(),
    }


def wrapper_name(call: Call) -> Data:
    try:
        return {"free": call.services.lessons.is_free(call.text("name")), "refusal": None}
    except UsageError as refusal:
        return {"free": False, "refusal": str(refusal)}


def change_wrapper(call: Call) -> Data:
    if call.text("action") == "rename":
        call.services.lessons.rename(call.text("name"), call.text("to"))
    elif call.text("action") == "remove":
        call.services.lessons.remove(call.text("name"))
    else:
        raise UsageError("choose rename or remove.")
    return {"next": "/teach"}


def begin(call: Call) -> Data:
    fields = [name.strip() for name in call.text("fields").split(",") if name.strip()]
    begun = call.services.lessons.begin(call.text("version"), call.text("name"), fields)
    return {"id": begun.id, "next": f"/lessons/{begun.id}"}


def _page(call: Call, taught: OpenLesson) -> int:
    if (page := call.number("page")) >= len(taught.pages):
        raise UsageError(f"this lesson has {len(taught.pages)} pages.")
    return page


def lesson(call: Call) -> Data:
    with call.services.lessons.using(call.text("id")) as taught:
        return _state(call, taught, _page(call, taught))


def _state(call: Call, taught: OpenLesson, page: int) -> Data:
    guesses, tree = taught.lesson.hypothesis(page), _numbered(taught.documents[page])

    def shown(pick: Pick | None) -> Data | None:
        if pick is None:
            return None
        return {"n": tree.number_of(pick.xpath), "text": pick.text, "start": pick.start}

    return {
        "id": taught.id,
        "name": taught.lesson.name,
        "fields": taught.lesson.fields,
        "steps": taught.lesson.steps,
        "page": page,
        "url": taught.pages[page].url,
        "frame": f"/archive/{taught.pages[page].id}/page",
        "accepted": sum(map(taught.lesson.is_accepted, range(len(taught.pages)))),
        "pages": len(taught.pages),
        "count": len(guesses),
        "guesses": [
            {"values": {f: shown(p) for f, p in g.values.items()}, "confidence": g.confidence}
            for g in guesses[:SHOWN_GUESSES]
        ],
        "applied": call.services.lessons.applied(taught),
    }


def _picks(taught: OpenLesson, page: int, given: Any) -> dict[str, Pick]:
    """Read the values of one tuple. One without an element was typed, and is looked for."""
    from warehouse_crawler.wrappers.teaching import Pick

    picks, typed = {}, {}
    try:
        for name, value in (given or {}).items():
            if value and value.get("n") is not None:
                start, text = int(value.get("start") or 0), value.get("text")
                picks[name] = Pick(
                    _numbered(taught.documents[page]).xpath_of(value["n"]),
                    start,
                    None,
                    text and str(text),
                )
            elif value:
                typed[name] = str(value["text"])
    except (AttributeError, LookupError, TypeError, ValueError):
        raise UsageError('write each value as {"n": NUMBER} or {"text": TEXT}.') from None
    return picks | (taught.lesson.locate(page, typed, picks) if typed else {})


def act(call: Call) -> Data:
    with call.services.lessons.using(call.text("id")) as taught:
        page, action, lesson = _page(call, taught), call.text("action"), taught.lesson
        values, field = _picks(taught, page, call.values.get("values")), call.text("field")
        if action == "add":
            lesson.add(page, values)
        elif action == "reject":
            lesson.reject_tuple(page, values)
        elif action in ("correct", "clear") and field in values:
            pick = values.pop(field)
            if action == "correct":
                lesson.correct(page, values, field, pick)
            else:
                lesson.reject_value(page, field, pick, values)
        elif action == "undo":
            page = undone if (undone := lesson.undo()) is not None else page
        elif action == "accept":
            lesson.accept(page)
            page = following if (following := lesson.next_page()) is not None else page
        elif action == "skip":
            page = (page + 1) % len(taught.pages)
        elif action == "save":
            call.services.lessons.save_and_apply(taught)
        else:
            raise UsageError("choose add, reject, correct, clear, undo, accept, skip or save.")
        return _state(call, taught, page)
