"""Plans as JSON, so that a program can skip the grammar."""

from __future__ import annotations

import json
from collections.abc import Iterator
from dataclasses import MISSING, fields, is_dataclass, replace
from datetime import date
from typing import Any

from warehouse_crawler.core.errors import UsageError
from warehouse_crawler.core.text import shorten
from warehouse_crawler.language.asking.whens import whens_in
from warehouse_crawler.language.plans import Plan, When
from warehouse_crawler.language.spans import span_of

_EXAMPLE = '{"operation": "lookup", "subjects": [{"words": "births", "when": {"period": "2020"}}]}'
# The fewest and the most subjects of an operation. The others take any number.
_SUBJECTS = {
    "lookup": (1, 1), "change": (1, 2), "relative-change": (1, 2), "difference": (2, 2),
    "ratio": (2, 2), "share": (1, 2),
}  # fmt: skip


def plan_to_json(plan: Plan) -> dict[str, Any]:
    """Return a plan as the values of JSON, without the keys that have their defaults."""
    return dict(_plain(plan))


def _plain(value: Any) -> Any:
    if is_dataclass(value):
        defaults: dict[str, Any] = {
            x.name: {} if x.default is MISSING else x.default for x in fields(value)
        }
        return {k: _plain(v) for k, v in vars(value).items() if v != defaults[k]}
    return [_plain(each) for each in value] if isinstance(value, tuple) else value


def plan_from_json(text: str) -> Plan:
    """Read a plan, or raise a ``UsageError`` that names the first key at fault."""
    from pydantic import TypeAdapter, ValidationError

    try:
        plan = TypeAdapter(Plan).validate_json(text, extra="forbid")
    except ValidationError as error:
        first = error.errors()[0]
        raise _fault(".".join(map(str, first["loc"])), first["msg"]) from None
    for key, cause in _faults(plan):
        raise _fault(key, cause)
    subjects = (replace(x, when=x.when and _dated(x.when, plan.language)) for x in plan.subjects)
    return replace(plan, subjects=tuple(subjects))


def _fault(key: str, cause: str) -> UsageError:
    where = f' at "{shorten(key, 80)}"' if key else ""
    return UsageError(f"The plan cannot be read{where}: {cause}. A plan looks like {_EXAMPLE}")


def _faults(plan: Plan) -> Iterator[tuple[str, str]]:
    fewest, most = _SUBJECTS.get(plan.operation, (1, len(plan.subjects)))
    if not fewest <= len(plan.subjects) <= most:
        wanted = " or ".join(map(str, sorted({fewest, most}))) if most else "at least 1"
        yield "subjects", f"a {plan.operation} takes {wanted}, and has {len(plan.subjects)}"
    if plan.threshold is not None and not abs(plan.threshold) < float("inf"):
        yield "threshold", "it must be a finite number"


def _dated(when: When, language: str) -> When:
    """Give a period its days, from its name or its words."""
    try:
        days = [date.fromisoformat(each).isoformat() for each in (when.start, when.end) if each]
    except ValueError:
        raise _fault("when", "start and end must be dates such as 2020-04-17") from None
    if days != sorted(days) or when.back < 0:
        raise _fault("when", "it must not end before it starts, nor count back less than 0")
    if days or when.back:
        return when
    if span := span_of(when.period or ""):
        return replace(when, start=span.start.isoformat(), end=span.end.isoformat())
    name = when.period or when.text
    said = whens_in(name, language)
    if len(said) != 1:
        raise _fault("when", f"{json.dumps(shorten(name, 80))} is not one period, as 2020-Q1 is")
    return replace(said[0], edge=when.edge or said[0].edge)
