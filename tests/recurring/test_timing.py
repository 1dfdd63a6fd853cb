import random
from datetime import UTC, datetime, timedelta

import pytest

from warehouse_crawler.recurring.timing import SiteState, Timetable

NIGHTLY = Timetable("30 2 * * *", "Europe/Paris")


def at(text):
    return datetime.fromisoformat(text).replace(tzinfo=UTC)


def runs(timetable, start, hours, state=None):
    """Play a scheduler that looks every minute, and return when it starts a run."""
    state, started = state or SiteState(last_run=f"{start}:00Z"), []
    for minute in range(hours * 60):
        now = at(start) + timedelta(minutes=minute)
        state = state.planned(timetable, now)
        if state.is_due(now):
            started.append(f"{now:%d %H:%M}")
            state = state.ended(now, now, "finished", None)
    return started


def test_an_hour_that_comes_twice_gives_one_run():
    assert runs(NIGHTLY, "2024-10-26T12:00", 48) == ["27 00:30", "28 01:30"]
    assert runs(NIGHTLY, "2024-10-27T01:10", 25) == ["28 01:30"]


def test_an_hour_that_never_comes_still_gives_its_run():
    assert runs(NIGHTLY, "2024-03-30T12:00", 48) == ["31 01:00", "01 00:30"]


def test_missed_runs_are_made_up_once():
    late = SiteState(last_run="2024-01-01T01:30:00Z")
    assert runs(NIGHTLY, "2024-01-20T12:00", 24, late) == ["20 12:00", "21 01:30"]


def test_a_new_site_is_due_at_once():
    assert runs(NIGHTLY, "2024-01-20T12:00", 2, SiteState()) == ["20 12:00"]


def test_a_clock_set_back_neither_repeats_a_run_nor_stops_them():
    just_run = SiteState(last_run="2024-01-20T01:30:00Z")
    assert runs(NIGHTLY, "2024-01-20T01:00", 25, just_run) == ["21 01:30"]
    years_ahead = SiteState(last_run="2031-01-01T00:00:00Z")
    assert runs(NIGHTLY, "2024-01-20T12:00", 24, years_ahead) == ["21 01:30"]


def test_failures_are_retried_further_and_further_apart():
    state, now, waits = SiteState(), at("2024-01-02T00:00"), []
    for _ in range(9):
        state = state.ended(now, now, "failed", "down").planned(Timetable("@yearly", "UTC"), now)
        waits.append((datetime.fromisoformat(state.next_run) - now).seconds // 60)
    assert waits == [5, 10, 20, 40, 80, 160, 320, 360, 360]
    assert state.ended(now, now, "finished", None).failures == 0


@pytest.mark.parametrize("zone", ["America/Santiago", "Australia/Lord_Howe", "Europe/London"])
def test_the_next_run_is_always_later_and_within_a_day(zone):
    chance = random.Random(zone)
    for _ in range(500):
        timetable = Timetable(f"{chance.randrange(60)} {chance.choice('012*')} * * *", zone)
        day = chance.choice(["03-30", "04-06", "09-07", "10-05", "10-26"])
        now = at(f"2024-{day}T00:00") + timedelta(minutes=chance.randrange(2 * 1440))
        assert timedelta() < timetable.after(now) - now <= timedelta(hours=25)
