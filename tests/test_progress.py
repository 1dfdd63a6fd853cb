"""What a long run shows, and that a short one, or one in Python, shows nothing."""

import io
import logging
import sys
import threading

import pytest

from tests.helpers import wait_for
from warehouse_crawler.core import progress, terminal


@pytest.fixture(autouse=True)
def fresh_log(monkeypatch):
    log = logging.getLogger(terminal.PROGRESS_LOG)
    monkeypatch.setattr(log, "handlers", [])
    monkeypatch.setattr(log, "propagate", True)
    level = log.level
    log.setLevel(logging.WARNING)
    yield
    log.setLevel(level)


def screen(monkeypatch, is_terminal, pause):
    stream = io.StringIO()
    stream.isatty = lambda: is_terminal
    monkeypatch.setattr(sys, "stderr", stream)
    monkeypatch.setenv("COLUMNS", "80")
    for name in ("QUIET_SECONDS", "BAR_SECONDS", "LINE_SECONDS"):
        monkeypatch.setattr(progress, name, pause)
    terminal.show_progress()
    return stream


@pytest.mark.parametrize(
    ("seconds", "left"),
    [
        (0.5, ""),
        (10, ", about 30 s left"),
        (100, ", about 5 min left"),
        (2000, ", about 1 h 40 min left"),
    ],
)
def test_the_time_left_goes_by_work_and_not_by_count(seconds, left):
    step = progress.Step("Reading", 10, "files", work=50, done=8, worked=20, _first=(0, 10))
    assert step.line(seconds) == f"Reading: 8 of 10 files{left}."


def test_a_bar_gives_way_to_the_count():
    step = progress.Step("Reading", 4, "files", work=4, done=2, worked=2)
    assert step.bar(0, 33) == "Reading [#####-----] 2 of 4 files"
    assert step.bar(0, 25) == "Reading: 2 of 4 files."


def test_a_log_gets_plain_lines_of_the_innermost_step(monkeypatch):
    stream = screen(monkeypatch, False, 0.001)
    with progress.step("Preparing"), progress.step("Reading", 2, "files"):
        wait_for(lambda: "Reading: 0 of 2 files.\n" in stream.getvalue())
    assert "\r" not in stream.getvalue()


def test_a_bar_is_wiped_before_a_message_and_at_the_end(monkeypatch):
    stream, blank = screen(monkeypatch, True, 0.001), f"\r{' ' * 79}\r"
    with progress.step("Reading", 2, "files"):
        wait_for(lambda: "Reading [---" in stream.getvalue())
        terminal.say("note")
        wait_for(lambda: "Reading [---" in stream.getvalue().partition("note")[2])
    assert f"{blank}note\n" in stream.getvalue()
    assert stream.getvalue().endswith(blank)


@pytest.mark.parametrize("is_terminal", [True, False])
def test_a_short_run_shows_nothing(monkeypatch, is_terminal):
    stream = screen(monkeypatch, is_terminal, 600)
    assert list(progress.through("ab", "Reading", "files")) == ["a", "b"]
    assert not stream.getvalue()


def test_python_is_silent_unless_asked():
    before = set(threading.enumerate())
    with progress.step("Reading", 2, "files"):
        assert set(threading.enumerate()) <= before
