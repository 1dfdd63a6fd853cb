"""When a site is next due. Times come in as arguments, so this module needs no clock."""

from __future__ import annotations

from dataclasses import dataclass, field, replace
from datetime import UTC, datetime, timedelta
from typing import Any
from zoneinfo import ZoneInfo, available_timezones

from cronsim import CronSim, CronSimError

from warehouse_crawler.core.clock import stamp
from warehouse_crawler.core.errors import UsageError
from warehouse_crawler.core.text import suggestion

# The wait after a failure doubles: a short outage costs little, and a dead site is left in peace.
FIRST_RETRY, LAST_RETRY = timedelta(minutes=5), timedelta(hours=6)
MAX_DOUBLINGS = 16  # far past LAST_RETRY, and far from overflowing a timedelta
MAX_HINT_LENGTH = 80  # a longer suggestion is the list of all the zones
CLOCK_ERROR = timedelta(hours=2)  # a last run this far in the future was timed by a wrong clock
_SHORTHANDS = {
    "@hourly": "0 * * * *",
    "@daily": "0 0 * * *",
    "@weekly": "0 0 * * 0",
    "@monthly": "0 0 1 * *",
    "@yearly": "0 0 1 1 *",
}


def zone_named(name: str) -> ZoneInfo:
    try:
        return ZoneInfo(name)
    except (KeyError, ValueError, OSError):
        hint = suggestion(name, available_timezones())
        hint = hint if len(hint) < MAX_HINT_LENGTH else "Write a name such as Europe/Paris."
        raise UsageError(f"{name!r} is not a time zone. {hint}") from None


@dataclass(frozen=True)
class Timetable:
    """A cron expression, and the time zone in which it is read."""

    cron: str
    timezone: str
    since: str | None = None  # no run is due before the first time that follows this moment

    def __post_init__(self) -> None:
        try:
            self.after(datetime(2000, 1, 1, tzinfo=UTC))
        except (CronSimError, StopIteration) as error:
            raise UsageError(
                f"{self.cron!r} is not a cron schedule ({str(error) or 'it never comes'}). Write "
                'minute, hour, day, month and weekday: "0 6 * * MON".'
            ) from None

    def after(self, moment: datetime) -> datetime:
        """Return the first time after *moment*. A clock change neither skips nor repeats a run."""
        local = moment.astimezone(zone_named(self.timezone))
        times = CronSim(_SHORTHANDS.get(self.cron, self.cron), local)
        # In a repeated hour, the next time on the wall can be one that has passed.
        return next(utc for each in times if (utc := each.astimezone(UTC)) > moment)


@dataclass(frozen=True)
class SiteState:
    """A site's last and next runs, as the catalogue keeps them. Times are ISO 8601 in UTC."""

    last_run: str | None = None  # when the last run that came to an end was started
    outcome: str | None = None
    message: str | None = None
    failures: int = 0  # in a row
    retry_at: str | None = None
    next_run: str | None = None
    running: bool = False
    announced: int = 0  # the last crawl that the webhook was told of
    outbox: list[dict[str, Any]] = field(default_factory=list)  # events yet to be delivered

    def planned(self, timetable: Timetable, now: datetime) -> SiteState:
        """Set the next run. However many times were missed, they give one run."""
        if timetable.since and timetable.since > (self.last_run or ""):
            first = timetable.after(datetime.fromisoformat(timetable.since))
            return replace(self, next_run=stamp(first))
        if self.last_run is None:
            return replace(self, next_run=min(self.next_run or stamp(now), stamp(now)))
        if self.last_run > stamp(now + CLOCK_ERROR):
            return replace(self, last_run=stamp(now), retry_at=None).planned(timetable, now)
        due = stamp(timetable.after(datetime.fromisoformat(self.last_run)))
        return replace(self, next_run=min(due, self.retry_at or due))

    def is_due(self, now: datetime) -> bool:
        return self.next_run is not None and self.next_run <= stamp(now)

    def ended(self, started: datetime, now: datetime, outcome: str, error: str | None) -> SiteState:
        failures = self.failures + 1 if error else 0
        wait = min(FIRST_RETRY * 2 ** min(failures - 1, MAX_DOUBLINGS), LAST_RETRY)
        return replace(
            self,
            last_run=stamp(started),
            outcome=outcome,
            message=error,
            failures=failures,
            retry_at=stamp(now + wait) if error else None,
            running=False,
        )
