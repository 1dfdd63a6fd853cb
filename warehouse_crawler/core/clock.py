"""Times as the warehouse writes them: ISO 8601 in UTC, to the second, so that text sorts."""

from __future__ import annotations

from datetime import UTC, date, datetime, time

from warehouse_crawler.core.errors import UsageError


def stamp(moment: datetime) -> str:
    return moment.astimezone(UTC).isoformat(timespec="seconds").replace("+00:00", "Z")


def now() -> str:
    return stamp(datetime.now(UTC))


def read_moment(text: str, day_ends: bool = True) -> str:
    """Read a time typed by the user, in UTC unless it says otherwise.

    A date alone stands for the end of that day, or for its start without *day_ends*.
    """
    try:
        if len(text) <= len("2024-06-30"):
            moment = datetime.combine(date.fromisoformat(text), time.max if day_ends else time.min)
        else:
            moment = datetime.fromisoformat(text)
    except ValueError:
        raise UsageError(
            f"{text!r} is not a date. Write 2024-06-30, or 2024-06-30T14:00:00Z."
        ) from None
    return stamp(moment if moment.tzinfo else moment.replace(tzinfo=UTC))
