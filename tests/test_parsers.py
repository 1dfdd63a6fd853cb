"""Damaged input gives a result or a clear error, in every parser."""

import random
from contextlib import suppress

import pytest

from tests.formats.reading import as_bytes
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
