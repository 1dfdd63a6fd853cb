"""Teach a wrapper by clicks. A value is named by its element's number, and maybe a text."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any
from urllib.parse import unquote

import sqlalchemy as sa

from warehouse_crawler.core.errors import UsageError
from warehouse_crawler.core.text import fold
from warehouse_crawler.store import schema, versions
from warehouse_crawler.store.parts import select_current
from warehouse_crawler.web.desk import Asked
from warehouse_crawler.web.lessons import Course

if TYPE_CHECKING:
    from warehouse_crawler.wrappers.teaching import Pick

Data = dict[str, Any]
PAGE_ROWS = 30
SHOWN_GUESSES = 500


def archived_pages(asked: Asked) -> Data:
    words, page = fold(asked.text("q")).split(), asked.number("page", 1) or 1
    found = [
        {"id": each.id, "url": each.url}
        for each in versions.pages(asked.warehouse)
        if all(word in fold(unquote(each.url)) for word in words)
    ]
    chosen = asked.text("version") and versions.by_id(asked.warehouse, asked.text("version"))
    return {
        "q": asked.text("q"),
        "found": found[(page - 1) * PAGE_ROWS : page * PAGE_ROWS],
        "page": page,
        "pages": -(-len(found) // PAGE_ROWS),
        "chosen": {"id": chosen.id, "url": chosen.url} if chosen else None,
        "lessons": asked.desk.lessons.listing(),
    }


def begin(asked: Asked) -> Data:
    first = versions.by_id(asked.warehouse, asked.text("version"))
    if first.role != "page":
        raise UsageError("choose a page. For data files, use `warehouse teach`.")
    fields = [name.strip() for name in asked.text("fields").split(",") if name.strip()]
    name = "_".join(fold(asked.text("name")).split())
    begun = asked.desk.lessons.begin(first, name, fields)
    return {"id": begun.id, "next": f"/lessons/{begun.id}"}


def _page(asked: Asked, taught: Course) -> int:
    if (page := asked.number("page")) >= len(taught.pages):
        raise UsageError(f"this lesson has {len(taught.pages)} pages.")
    return page


def lesson(asked: Asked) -> Data:
    with asked.desk.lessons.using(asked.text("id")) as taught:
        return _state(asked, taught, _page(asked, taught))


def _state(asked: Asked, taught: Course, page: int) -> Data:
    guesses, tree = taught.lesson.hypothesis(page), taught.tree(page)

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
        "applied": _applied(asked, taught),
    }


def _applied(asked: Asked, taught: Course) -> Data | None:
    if (job := asked.desk.lessons.applying.get(taught.id)) is None:
        return None
    if not job.done() or job.exception():
        return {"done": job.done(), "error": str(job.exception()) if job.done() else None}
    parts = (
        select_current(None, schema.parts.c.name == taught.lesson.name).order_by(None).subquery()
    )
    totals = sa.select(sa.func.count(), sa.func.sum(parts.c.tuples))
    pages, tuples = asked.warehouse.catalogue.rows(totals)[0]
    return {"done": True, "error": None, "pages": pages, "tuples": int(tuples or 0)}


def _picks(taught: Course, page: int, given: Any) -> dict[str, Pick]:
    """Read the values of one tuple. One without an element was typed, and is looked for."""
    from warehouse_crawler.wrappers.teaching import Pick

    picks, typed = {}, {}
    try:
        for name, value in (given or {}).items():
            if value and value.get("n") is not None:
                start, text = int(value.get("start") or 0), value.get("text")
                picks[name] = Pick(
                    taught.tree(page).xpath_of(value["n"]), start, None, text and str(text)
                )
            elif value:
                typed[name] = str(value["text"])
    except (AttributeError, LookupError, TypeError, ValueError):
        raise UsageError('write each value as {"n": NUMBER} or {"text": TEXT}.') from None
    return picks | (taught.lesson.locate(page, typed, picks) if typed else {})


def act(asked: Asked) -> Data:
    with asked.desk.lessons.using(asked.text("id")) as taught:
        page, action, lesson = _page(asked, taught), asked.text("action"), taught.lesson
        values, field = _picks(taught, page, asked.values.get("values")), asked.text("field")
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
            asked.desk.lessons.save_and_apply(taught)
        else:
            raise UsageError("choose add, reject, correct, clear, undo, accept, skip or save.")
        return _state(asked, taught, page)
