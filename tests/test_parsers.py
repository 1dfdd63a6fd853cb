"""Damaged input gives a result or a clear error, in every parser."""

import random
from contextlib import suppress

import pytest

from tests.formats.reading import as_bytes, read
from tests.formats.test_allowance import xlsx
from tests.formats.test_fuzz import damaged
from tests.fuzzing import TARGETS
from warehouse_crawler.core.errors import WarehouseError


@pytest.mark.filterwarnings("error::RuntimeWarning")
@pytest.mark.parametrize("name", TARGETS)
def test_damaged_seeds(name):
    target, seeds = TARGETS[name]
    chance = random.Random(name)
    target(as_bytes(seeds[0]))
    for _ in range(10):
        with suppress(WarehouseError):
            target(damaged(as_bytes(chance.choice(seeds)), chance))


@pytest.mark.filterwarnings("error::RuntimeWarning")
@pytest.mark.parametrize("type", ["csv", "json", "xlsx"])
def test_a_number_too_large_to_add_up_gives_no_value(type):
    ports = {"Avel": 1.5, "Quay": 1e308, "Issel": 1e308, "Holm": 2.5, "Wick": 3.5, "Sund": 4.5}
    rows = [("Port", "Tonnes"), *ports.items()]
    cells = "".join(f'<row><c t="str"><v>{a}</v></c><c><v>{b}</v></c></row>' for a, b in rows)
    content = {
        "csv": "\n".join(f"{a},{b}" for a, b in rows),
        "json": [{"Port": a, "Tonnes": b} for a, b in ports.items()],
        "xlsx": xlsx(cells.replace("<c><v>Tonnes", '<c t="str"><v>Tonnes')),
    }[type]
    assert read(f"a.{type}", content, type).of("value") == [1.5, None, None, 2.5, 3.5, 4.5]
