"""The verdict on a claim, or on each sentence of a pasted article."""

from __future__ import annotations

from typing import Any

from warehouse_crawler.api.articles import checked
from warehouse_crawler.api.later_editions import mark_revised
from warehouse_crawler.web.context import Call


def check(call: Call) -> dict[str, Any]:
    claim, text = call.text("claim"), call.text("text")
    result = call.warehouse.check(claim) if claim else None
    article = [[(claim, result)]] if claim else checked(call.warehouse, text)
    verdicts = [verdict for paragraph in article for _, verdict in paragraph if verdict]
    parts = [part for verdict in verdicts for part in verdict["parts"]]
    mark_revised(call.warehouse, [each for x in parts for each in x["evidence"] + x["nearest"]])
    return {
        "claim": claim,
        "result": result,
        "text": claim or text,
        "paragraphs": [[{"text": said, "verdict": v} for said, v in each] for each in article],
    }
