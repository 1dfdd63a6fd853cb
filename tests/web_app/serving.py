import os
import re
import urllib.error
import urllib.request
from contextlib import contextmanager
from dataclasses import dataclass

from tests.helpers import Store


@dataclass
class App:
    url: str
    store: Store

    def ask(self, path, body=None, **headers):
        """Return the response, whatever its status."""
        named = {name.replace("_", "-"): value for name, value in headers.items()}
        try:
            return urllib.request.urlopen(urllib.request.Request(self.url + path, body, named))
        except urllib.error.HTTPError as refusal:
            return refusal


@contextmanager
def serving(store, **environment):
    with store.start("serve", "--port", 0, env=os.environ | environment) as server:
        try:
            yield App(re.search(r"http://\S+(?=/ )", server.stderr.readline())[0], store)
        finally:
            server.terminate()
        assert "Traceback" not in server.communicate()[1]
