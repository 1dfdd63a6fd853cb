"""Run the examples of a page of the manual, in order, as its reader would.

- In a ``console`` block, a line that starts with ``$`` is a command, and ``teach>`` gives its
  input. The other lines must be in its output, in that order. In them, ``...`` stands for any
  text, and ``ID`` for an id, which later commands then get in place of ``ID``.
- A command that ends with ``&`` is a server. The port of the page is replaced by a free one.
- Any other block is saved as a file, if the line before it is a path in backticks and a colon.
"""

import io
import os
import re
import shlex
import socket
import subprocess
import sys
from contextlib import ExitStack
from unittest.mock import patch

from tests.helpers import BIN, ROOT, wait_for, warehouse

PORT = "8123"
_BLOCK = re.compile(r"^(?:`([^`\n]+)`:\n\n)?```(\w*)\n(.*?)^```$", re.MULTILINE | re.DOTALL)
_PROMPT = "teach> "


def run_page(page, folder):
    """Run a page in *folder*, which stands for the checkout. Return the commands that were run."""
    (folder / "fixtures").symlink_to(ROOT / "fixtures")
    with ExitStack() as servers:
        shell = _Shell(folder, servers)
        text = page.read_text(encoding="utf-8").replace(PORT, str(shell.port))
        for name, language, block in _BLOCK.findall(text):
            if language == "console":
                for example in re.split(r"^\$ ", block.replace("\\\n", ""), flags=re.MULTILINE)[1:]:
                    shell.try_example(*example.splitlines())
            elif name:
                (shell.folder / name).write_text(block, encoding="utf-8")
    return shell.history


class _Shell:
    def __init__(self, folder, servers):
        self.folder, self.servers, self.history, self.id = folder, servers, [], "ID"
        self.environment = os.environ | {"PATH": f"{BIN}{os.pathsep}{os.environ['PATH']}"}
        with socket.create_server(("127.0.0.1", 0)) as free:
            self.port = free.getsockname()[1]

    def try_example(self, command, *lines):
        typed = [line.removeprefix(_PROMPT) for line in lines if line.startswith(_PROMPT)]
        self.history.append(command)
        output = self.run(re.sub(r"\bID\b", self.id, command), "\n".join([*typed, ""]))
        remaining = (" ".join(line.removeprefix(_PROMPT).split()) for line in output.splitlines())
        for line in lines:
            if line.strip() not in ("", "...") and not line.startswith(_PROMPT):
                pattern = re.escape(" ".join(line.split())).replace(r"\.\.\.", ".*")
                pattern = re.sub(r"\bID\b", r"(?P<id>[\\w.-]+)", pattern)
                found = next(
                    filter(None, (re.fullmatch(pattern, each) for each in remaining)), None
                )
                assert found, f"`{command}` does not print {line!r}, but:\n{output}"
                self.id = found.groupdict().get("id", self.id)

    def run(self, command, typed):
        program, *arguments = shlex.split(command)
        if program == "cd":
            self.folder = self.folder / arguments[0]
            return ""
        if program == "warehouse":
            with patch.object(sys, "stdin", io.StringIO(typed)):
                done = warehouse(*arguments, cwd=self.folder)
            return done.out + done.err
        options = {"cwd": self.folder, "env": self.environment, "stderr": subprocess.STDOUT}
        if command.endswith("&"):
            argv = [program, *arguments[:-1]]
            server = subprocess.Popen(argv, stdout=subprocess.DEVNULL, **options)
            self.servers.enter_context(server)
            self.servers.callback(server.terminate)
            wait_for(self.is_listening)
            return ""
        return subprocess.check_output(command, shell=True, text=True, **options)

    def is_listening(self):
        with socket.socket() as probe:
            return probe.connect_ex(("127.0.0.1", self.port)) == 0
