"""List the doubtful tables, and let a person say how one is to be read."""

from __future__ import annotations

from itertools import groupby
from typing import Any

from warehouse_crawler.core.errors import UsageError
from warehouse_crawler.web.context import Call

Data = dict[str, Any]
PAGE_TABLES = 25
SHOWN_FIGURES = 40  # of a preview; the counts are of all that were compared
_TEXTS = ("range", "label_columns", "decimal", "scale", "unit", "period", "area")
_KEYS = (*_TEXTS, "header_rows", "rows", "columns", "label", "not_a_table", "reason")


def doubts(call: Call) -> Data:
    by_table = groupby(call.warehouse.audit(), lambda each: each.id or each.source.url)
    every = [list(findings) for _, findings in by_table]
    doubted = [findings for findings in every if findings[0].doubted]
    listed = every if call.text("all") else doubted
    return {
        "tables": [
            {key: findings[0][key] for key in ("id", "title", "source")}
            | {
                "findings": [
                    {key: each[key] for key in ("check", "message", "figures", "doubted")}
                    for each in findings
                ]
            }
            for findings in listed[(call.page - 1) * PAGE_TABLES : call.page * PAGE_TABLES]
        ],
        "doubted": len(doubted),
        "less_sure": len(every) - len(doubted),
        "all": bool(call.text("all")),
        "page": call.page,
        "pages": -(-len(listed) // PAGE_TABLES),
        "corrections": [
            {key: each[key] for key in ("name", "says", "reason", "saved_at", "source")}
            | {"id": each.id, "tables": len(each.applies_to), "problems": each.problems}
            for each in call.warehouse.corrections()
        ],
    }


def _said(call: Call) -> Data:
    said: Data = {key: call.text(key) for key in _KEYS if call.text(key)}
    if "header_rows" in said:
        said["header_rows"] = call.number("header_rows")
    if said.pop("not_a_table", "").lower() not in ("", "0", "false"):
        said["not_a_table"] = True
    return said


def preview(call: Call) -> Data:
    """What cannot be read as asked is shown as it stands, with the cause."""
    id, error, said = call.text("id"), None, {}
    try:
        said = {key: value for key, value in _said(call).items() if key != "reason"}
        tried = call.warehouse.correct(id, **said, dry_run=True)
    except UsageError as refusal:
        tried, error = call.warehouse.correct(id), str(refusal)
    same = ({"before": each, "after": each} for each in tried.after[:SHOWN_FIGURES])
    return {
        "id": id,
        "given": {key: call.text(key) for key in _KEYS},
        "error": error,
        "can_save": bool(said) and not error,
        "saved": bool(call.text("saved")),
        "title": next((each.title for each in (*tried.before, *tried.after)), None),
        **{key: tried[key] for key in ("source", "says", "sheet", "is_whole")},
        "counts": {key: len(tried[key]) for key in ("before", "after", "differences")},
        "figures": tried.differences[:SHOWN_FIGURES] or list(same),
        "findings": tried.findings,
    }


def _failed(failures: list[str], done: str) -> None:
    if failures:
        raise UsageError(f"{done}, but a file could not be read again: {failures[0]}")


def save(call: Call) -> Data:
    failures: list[str] = []
    saved = call.warehouse.correct(call.text("id"), **_said(call), on_failure=failures.append)
    if not saved.file:
        raise UsageError("say what is to be corrected, then save.")
    _failed(failures, "the correction was saved")
    following = f"/correct/{saved.id}?saved=1" if saved.id else "/doubts#corrections"
    return {"correction": saved.correction, "id": saved.id, "next": following}


def withdraw(call: Call) -> Data:
    failures: list[str] = []
    call.warehouse.withdraw(call.text("name"), on_failure=failures.append)
    _failed(failures, "the correction was withdrawn")
    return {"next": "/doubts"}
