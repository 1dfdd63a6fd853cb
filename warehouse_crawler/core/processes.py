"""Start one of our modules in a new Python process."""

from __future__ import annotations

import os
import subprocess
import sys
from pathlib import Path
from typing import Any


def python_module(name: str, **streams: Any) -> subprocess.Popen[bytes]:
    # The child imports this very package, since a Scrapyd egg is on no other path; and with -P,
    # nothing from the current folder, which may hold downloaded files.
    home = str(Path(__file__).parents[1])
    environment = os.environ | {
        "PYTHONPATH": os.pathsep.join(filter(None, [os.environ.get("PYTHONPATH"), home])),
        "OMP_NUM_THREADS": "1",
        "OPENBLAS_NUM_THREADS": "1",
    }
    return subprocess.Popen([sys.executable, "-P", "-m", name], env=environment, **streams)
