from pathlib import Path

import pytest

PLUGIN = Path(__file__).parent / "plugin"


@pytest.fixture(autouse=True)
def installed(monkeypatch):
    """Put the sample plug-in and its metadata on the path, as installing it would."""
    monkeypatch.syspath_prepend(PLUGIN)
