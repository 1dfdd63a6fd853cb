"""The addresses that are notified through apprise, and the messages that each has yet to take."""

from __future__ import annotations

import logging
import re
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING
from urllib.parse import unquote

from warehouse_crawler.analysis.watches import files
from warehouse_crawler.core.errors import NotFoundError, UsageError, WarehouseError
from warehouse_crawler.core.keys import key_of
from warehouse_crawler.core.text import counted
from warehouse_crawler.core.unfold import Record
from warehouse_crawler.store.warehouse import Warehouse

if TYPE_CHECKING:
    from apprise import Apprise

KEPT_MESSAGES = 100  # for each address, while it is out of reach
MOST_FAILURES = 3  # in one delivery: an address that is down costs a timeout for each
# With these options apprise would read a file of this machine, for anyone who can use the app.
_READS_A_FILE = re.compile(r"[?&;]\s*(template|pgp\w*|\w*file)\s*=", re.IGNORECASE)


class Outbox:
    """Each address has a queue of its own, so one that is down holds up no other."""

    def __init__(self, warehouse: Warehouse) -> None:
        self._warehouse, self._path = warehouse, files.folder_of(warehouse) / "addresses.json"

    def _read(self) -> list[Record]:
        return files.read(self._path, ["addresses"])["addresses"] if self._path.exists() else []

    @contextmanager
    def _changing(self) -> Iterator[list[Record]]:
        with files.locked(self._warehouse, "outbox"):
            yield (addresses := self._read())
            if addresses != self._read():
                files.write(self._path, {"addresses": addresses})

    def is_used(self) -> bool:
        return self._path.exists()

    def addresses(self) -> list[Record]:
        """Describe each address without its URL, which is a secret."""
        return [
            {key: each[key] for key in ("id", "service")} | {"waiting": len(each["waiting"])}
            for each in self._read()
        ]

    def add(self, url: str) -> str:
        """Keep an address if it takes a first message, and return its id."""
        if _READS_A_FILE.search(unquote(url)):
            raise UsageError("an address may not name a file. Leave that option out.")
        if len(sender := _sender(url)) != 1:
            raise UsageError(
                "that is not one address for notifications. Paste the URL of a Slack, Teams or "
                "Discord webhook, or write mailtos://USER:PASSWORD@HOST."
            )
        service = str(sender[0].service_name)
        if not _send(sender, "warehouse-crawler", "You will be told here of what you watch."):
            raise WarehouseError(f"{service} did not take a first message. Check the address.")
        with self._changing() as addresses:
            if all(each["url"] != url for each in addresses):
                addresses.append({"id": key_of(url), "url": url, "service": service, "waiting": []})
        return key_of(url)

    def remove(self, id: str) -> None:
        with self._changing() as addresses:
            if not (found := [each for each in addresses if id in (each["id"], each["url"])]):
                raise NotFoundError("there is no such address. Take an id from their list.")
            addresses.remove(found[0])

    def queue(self, title: str, text: str) -> None:
        message = {"title": title, "text": text, "tries": 0}
        with self._changing() as addresses:
            for each in addresses:
                each["waiting"] = [*each["waiting"], dict(message)][-KEPT_MESSAGES:]

    def deliver(self, tell: Callable[[str], None]) -> bool:
        """Send what waits, and tell whether all was taken. What is refused is kept for later."""
        try:
            with self._changing() as addresses:
                for address in addresses:
                    _deliver(address)
        except WarehouseError as error:
            tell(f"error: nobody was notified: {error}")
            return False
        late = [each for each in addresses if each["waiting"]]
        for each in late:
            waiting = counted(len(each["waiting"]), "message")
            tell(f"error: {each['service']} did not take {waiting}. It will be asked again later.")
        return not late


def _deliver(address: Record) -> None:
    """The messages that failed least go first, so a refused one never blocks a later one."""
    failures = 0
    for message in sorted(address["waiting"], key=lambda each: each["tries"]):
        if _send(_sender(address["url"]), message["title"], message["text"]):
            address["waiting"].remove(message)
            continue
        message["tries"] += 1
        if (failures := failures + 1) == MOST_FAILURES:
            return


def _sender(url: str) -> Apprise:
    import apprise

    logging.getLogger("apprise").disabled = True  # it would log the URL
    return apprise.Apprise(url, asset=apprise.AppriseAsset(async_mode=False))


def _send(sender: Apprise, title: str, text: str) -> bool:
    # Chat services read <...> as links and @ as a mention, and crawled text must stay text.
    title, text = (re.sub("[<@]", "\\g<0>\u200b", each) for each in (title, text))
    return bool(sender.notify(text, title, body_format="text"))
