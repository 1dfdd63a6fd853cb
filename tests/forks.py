"""Start processes by forking a server that has loaded the libraries and the languages.

A new Python spends a second or two on those, and most tests then need it for a few hundredths.
A fork has its own streams, environment, signals and exit status, but it is the server's child.
"""

import atexit
import gc
import importlib
import os
import pkgutil
import runpy
import signal
import socket
import subprocess
import sys
import tempfile
import threading
import traceback
from contextlib import suppress
from multiprocessing.connection import Client, Connection, wait
from multiprocessing.reduction import recv_handle, send_handle
from pathlib import Path

_ENVIRONMENT = os.environ | {"OMP_NUM_THREADS": "1", "OPENBLAS_NUM_THREADS": "1"}
# With all their modules. A crawl would load most of these as it starts or ends.
_PACKAGES = (
    "scrapy.commands",
    "scrapy.downloadermiddlewares",
    "scrapy.spidermiddlewares",
    "warehouse_crawler.analysis",
    "warehouse_crawler.crawl",
    "warehouse_crawler.formats",
    "warehouse_crawler.frontier",
    "warehouse_crawler.spiders",
)
_MODULES = (
    "scipy.sparse",
    "scrapy.cmdline",
    "scrapy.extensions.remote_control",
    "scrapy.extensions.telnet",
    "tests.helpers",
    "warehouse_crawler.pipelines",
)
# Storing these loads the words and patterns that nearly every small table needs.
_SAMPLES = (
    ("csv", "area,code,people\nNorth,001,1\nSouth,002,20\n"),
    ("csv", "Country,2020,2021\nFrance,1,2\nGeorgia,3,4\nTexas,5,6\n"),
    ("csv", "Région;Année;Nombre de décès\nBretagne;2020;1,5\nCorse;2021;2,5\n"),
    ("csv", "region,year,value\nNorth,2020,1.5\nSouth,2021,2.5\n"),
    (
        "csv",
        "Population of the regions (thousands)\n\n,2020,2021\nNorth,1,2\nSouth,3,..\nTotal,4,6\n"
        "\nSource: the office of statistics\n",
    ),
    (
        "html",
        "<html lang=en><h1>Prices, in euros</h1><table><tr><th>Area<th>May 2020<th>June 2020"
        "<tr><td>North<td>1.5<td>2<tr><td>South<td>3<td>4 p</table>",
    ),
)
_starting = threading.Lock()
_address = None


class Fork:
    """Calls *job* in a process of its own. Its methods are those of `subprocess.Popen`."""

    def __init__(self, job, streams, environment, cwd):
        """*streams* are the file descriptors of its standard input, output and error."""
        self.returncode, self._asking = None, threading.Lock()
        self._server = Client(_server_address())
        self.pid = self._server.recv()
        for stream in streams:
            send_handle(self._server, stream, self.pid)
        self._server.send((dict(environment), str(cwd)))
        self._server.send(job)

    def poll(self):
        with self._asking:
            if self.returncode is None and self._server.poll():
                self.returncode = self._server.recv()
        return self.returncode

    def wait(self, timeout=None):
        if self.poll() is None:
            self._server.poll(timeout)
        if self.poll() is None:
            raise subprocess.TimeoutExpired("a fork", timeout)
        return self.returncode

    def kill(self):
        if self.poll() is None:
            with suppress(ProcessLookupError):
                os.kill(self.pid, signal.SIGKILL)


class _Module(Fork):
    """Stands in for `python -m MODULE`, with a pipe each way."""

    def __init__(self, module, environment, log, detached):
        (its_input, ours_to_write), (ours_to_read, its_output) = os.pipe(), os.pipe()
        self.stdin, self.stdout = os.fdopen(ours_to_write, "wb"), os.fdopen(ours_to_read, "rb")
        errors = os.dup(log.fileno()) if log else os.open(os.devnull, os.O_WRONLY)
        streams = its_input, its_output, errors
        super().__init__((_run_module, module, detached), streams, environment, Path.cwd())
        for stream in streams:
            os.close(stream)


def _run_module(module, detached):
    if detached:
        os.setsid()
    fork_children(setattr)
    runpy.run_module(module, run_name="__main__")


def fork_children(set_attribute):
    """Have the product's workers, queries and scheduled crawls forked too."""
    set_attribute(importlib.import_module("warehouse_crawler.core.processes"), "_start", _Module)


def _server_address():
    global _address
    with _starting:
        if _address is None:
            folder = tempfile.TemporaryDirectory()
            with socket.socket(socket.AF_UNIX) as listener:
                listener.bind(f"{folder.name}/forks")
                listener.listen()
                server = subprocess.Popen(
                    [sys.executable, "-P", "-c", _SERVE, str(listener.fileno())],
                    stdin=subprocess.PIPE,
                    pass_fds=[listener.fileno()],
                    env=_ENVIRONMENT,
                )
                _address = listener.getsockname()
            atexit.register(folder.cleanup)
            atexit.register(server.communicate)
    return _address


_SERVE = f"""
import sys
sys.path.append({str(Path(__file__).parents[1])!r})
from tests.forks import serve
serve(int(sys.argv[1]))
"""


def _load():
    from tests.helpers import Store, warehouse

    for package in map(importlib.import_module, _PACKAGES):
        for module in pkgutil.walk_packages(package.__path__, f"{package.__name__}."):
            importlib.import_module(module.name)
    for module in _MODULES:
        importlib.import_module(module)
    with tempfile.TemporaryDirectory() as folder:
        files = [Path(folder, f"{n}.{type}") for n, (type, _) in enumerate(_SAMPLES)]
        for file, (_, text) in zip(files, _SAMPLES, strict=True):
            file.write_text(text, "utf-8")
        store = Store(Path(folder, "warehouse"))
        warehouse("extract", *files)  # in this process, which `add` leaves to a worker
        store("add", *files)
        store("search", "population of the north in 2020")
        store("ask", "What was the population of France in 2020?", status=None)


def serve(descriptor):
    """Fork for each caller, and tell it the exit status. End when standard input does."""
    global _address
    listener, callers = socket.socket(fileno=descriptor), {}
    _address = listener.getsockname()
    gc.disable()
    _load()
    gc.freeze()  # or a collection copies every page that a fork shares
    gc.enable()
    while sys.stdin not in (ready := wait([listener, sys.stdin], 0.01 if callers else None)):
        if ready:
            caller = Connection(listener.accept()[0].detach())
            if not (pid := os.fork()):
                for other in (listener, *callers.values()):
                    other.close()
                os._exit(_run(caller))
            callers[pid] = caller
        while callers and (ended := os.waitpid(-1, os.WNOHANG))[0]:
            with suppress(OSError), callers.pop(ended[0]) as caller:
                caller.send(os.waitstatus_to_exitcode(ended[1]))
    os._exit(0)


def _run(caller):
    status = 0
    try:
        caller.send(os.getpid())
        for number in range(3):
            os.dup2(stream := recv_handle(caller), number)
            os.close(stream)
        environment, cwd = caller.recv()
        os.environ.clear()
        os.environ.update(environment)
        sys.path[:0] = filter(None, environment.get("PYTHONPATH", "").split(os.pathsep))
        os.chdir(cwd)
        function, *arguments = caller.recv()
        caller.close()
        function(*arguments)
    except SystemExit as exit:
        if isinstance(status := exit.code or 0, str):
            print(status, file=sys.stderr)
            status = 1
    except BaseException:
        traceback.print_exc()
        status = 1
    for stream in (sys.stdout, sys.stderr):
        with suppress(OSError, ValueError):
            stream.flush()
    return status
