import re
import sys
from pathlib import Path
from types import ModuleType

from tests.formats.reading import read
from warehouse_crawler.formats import registry
from warehouse_crawler.formats.filetypes import KNOWN_TYPES

MANUAL = Path(__file__).parents[2] / "docs" / "formats.md"


def test_every_line_names_functions_that_exist_and_types_that_are_detected():
    assert registry.FORMATS.keys() - KNOWN_TYPES == {"html"}
    for format in (each for formats in registry.FORMATS.values() for each in formats):
        for name in filter(None, (format.read, format.accepts, format.grids)):
            assert callable(registry.load(name))


def test_the_format_in_the_manual_gives_figures(monkeypatch):
    module = ModuleType("warehouse_crawler.formats.markdown")
    exec(re.search(r"```python\n(.*?)```", MANUAL.read_text("utf-8"), re.S)[1], vars(module))
    monkeypatch.setitem(sys.modules, module.__name__, module)
    monkeypatch.setitem(registry.FORMATS, "md", [registry._of_grids("md", "markdown:read_grids")])
    text = "| Port | 2022 | 2023 |\n|---|---|---|\n| Brest | 1.5 | 2.5 |\n| Sète | 3.5 | 4.5 |\n"
    assert read("ports.md", text, "md").facts[-1] == ("Sète", "2023", 4.5)
