"""The number of workers changes nothing but the time, and Ctrl-C loses nothing."""

import shutil
from concurrent.futures import Future
from types import SimpleNamespace

import psutil
import pytest

import warehouse_crawler as wc
from warehouse_crawler.analysis import derived
from warehouse_crawler.core import processes
from warehouse_crawler.extraction import pool

FIGURES = "select id, value, period, series, doubt from figures"


@pytest.fixture
def files(tmp_path):
    """Editions of one table, and a file that is no data."""
    folder = tmp_path / "in"
    folder.mkdir()
    for year in range(2020, 2024):
        rows = [f"{name},{n}11.5,{n}22.5" for n, name in enumerate(("North", "South", "East"), 1)]
        lines = ["Wheat harvest,,", f"Region,{year},{year + 1}", *rows]
        (folder / f"wheat-{year}.csv").write_text("\n".join(lines))
    (folder / "picture.png").write_bytes(b"\x89PNG\r\n\x1a\n" + bytes(40))
    return folder


@pytest.fixture
def started(monkeypatch):
    """The last name of the module of each process that is started."""
    modules, start = [], processes._start

    def noting(module, *rest):
        modules.append(module.rpartition(".")[2])
        return start(module, *rest)

    monkeypatch.setattr(processes, "_start", noting)
    return modules


def test_any_number_of_workers_gives_the_same(files, tmp_path, started, monkeypatch):
    def results(workers):
        with wc.open(tmp_path / "w", create=True) as w:
            found = w.add(files, workers=workers), list(w.sql(FIGURES))
            titles = [entry.id for entry in w.tables("wheat")]
        shutil.rmtree(tmp_path / "w")
        return *found, titles, list(wc.audit(files, workers=workers))

    for name in ("a", "z"):
        (files / f"{name}.csv").write_text("Port,Year,Share (%)\nAvel,2023,4310\nIssel,2023,9770\n")
    monkeypatch.setattr(pool, "WORTH_A_WORKER", 600)
    small = results(3)
    assert all(small)
    assert started == ["child"]
    monkeypatch.setattr(pool, "WORTH_A_WORKER", 1e-6)
    monkeypatch.setattr(derived, "WORTH_A_PROCESS", 1)
    assert results(3) == small
    assert "child" in started[started.index("derived") :]


def test_ctrl_c_keeps_what_was_read(files, tmp_path, monkeypatch):
    in_order = pool.Pool.in_order

    def interrupted(self, jobs, seconds):
        yield next(in_order(self, jobs, seconds))
        stopped = Future()
        stopped.set_exception(KeyboardInterrupt())
        yield stopped, 0

    with wc.open(tmp_path / "w", create=True) as w:
        with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
            patch.setattr(pool.Pool, "in_order", interrupted)
            w.add(files)
        assert len(w.sql("select id from figures")) == 6
        assert w.add(files).extracted == 3
        assert len(w.sql("select id from figures")) == 24


@pytest.mark.parametrize(
    ("limits", "gigabytes", "workers"),
    [
        ({}, 64, 8),
        ({}, 3, 3),
        ({}, 0, 1),
        ({"cpu.max": "max 100000", "memory.max": "max"}, 64, 8),
        ({"cpu.max": "150000 100000"}, 64, 2),
        ({"memory.max": "4000000000"}, 64, 4),
    ],
)
def test_cores_are_bounded_by_memory_and_containers(
    limits, gigabytes, workers, tmp_path, monkeypatch
):
    for name, text in limits.items():
        (tmp_path / name).write_text(text + "\n")
    monkeypatch.setattr(pool, "_CONTAINER", tmp_path)
    monkeypatch.setattr(psutil.Process, "cpu_affinity", lambda _: range(8), raising=False)
    monkeypatch.setattr(
        psutil, "virtual_memory", lambda: SimpleNamespace(available=gigabytes * 1e9)
    )
    assert pool.usable_workers() == workers


def test_no_workers_is_refused(files):
    with pytest.raises(wc.UsageError, match="1 or more"):
        wc.audit(files, workers=0)
