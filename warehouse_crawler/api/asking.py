"""Ask a question, and get one answer with its working."""

from __future__ import annotations

import json
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from warehouse_crawler.api.base import Methods
from warehouse_crawler.api.records import Figure, Record
from warehouse_crawler.core.errors import UsageError


class Answer(Record):
    """An amount, a label or a truth, with its cells. With no *value*, a *reason* says why."""

    question: str | None
    value: float | str | bool | None
    unit: str | None
    operation: str
    working: str | None
    assumed: list[str]
    doubts: list[str]
    evidence: list[Figure]
    plan: Record
    reason: str | None
    explanation: str | None
    missing: list[str]
    nearest: list[Figure]
    candidates: list[Figure]


class Asking(Methods):
    """The method that commits itself to one answer."""

    def ask(
        self, question: str | None = None, *, plan: str | Mapping[str, Any] | Path | None = None
    ) -> Answer:
        """Answer a question in words, or a *plan*: JSON, a dictionary or the `Path` of a file."""
        from warehouse_crawler.analysis.answers.asking import answer, readings_of
        from warehouse_crawler.core.edited import read_text
        from warehouse_crawler.language.asking import plan_from_json

        if plan is None:
            plans = readings_of(question or "")
        elif question:
            raise UsageError("Give a question or a plan, not both.")
        elif isinstance(plan, Path):
            try:
                plans = [plan_from_json(read_text(plan))]
            except UsageError as error:
                raise UsageError(f"{plan}: {error}") from None
        else:
            plans = [plan_from_json(plan if isinstance(plan, str) else json.dumps(plan))]
        return Answer({"question": question} | answer(self._store, plans))
