"""Keep a crawl from being led to addresses nearer to this machine than its start."""

from __future__ import annotations

import asyncio
import ipaddress
from collections.abc import Awaitable, Callable
from typing import Any

from twisted.internet.interfaces import IResolutionReceiver
from zope.interface import implementer

Resolver = Callable[[str], Awaitable[list[str]]]
_NAT64 = ipaddress.ip_network("64:ff9b::/96")


class AddressRefusedError(Exception):
    """A request was not sent, because its address is nearer than the start URL's."""


class UnknownHostError(Exception):
    """A host name has no address."""


def zone_of(text: str) -> str:
    """Tell a public address from a private, loopback or link-local one."""
    address = ipaddress.ip_address(text)
    if isinstance(address, ipaddress.IPv6Address):  # it may only wrap an IPv4 address
        translated = ipaddress.IPv4Address(address.packed[-4:]) if address in _NAT64 else None
        address = address.ipv4_mapped or address.sixtofour or translated or address
    if address.is_loopback or address.is_unspecified:
        return "loopback"
    if address.is_link_local:
        return "link-local"
    return "public" if address.is_global and not address.is_multicast else "private"


def _zone_by_name(host: str) -> str | None:
    try:
        return zone_of(host)
    except ValueError:
        return "loopback" if host == "localhost" else None


class AddressGuard:
    """A crawl may reach public addresses, and the kinds of address that its start has.

    One that starts on loopback stays there, and looks up no other name.
    """

    def __init__(self, start_host: str, resolve: Resolver) -> None:
        self._start_host, self._resolve = start_host, resolve
        self._start_zones: set[str] = set()

    async def check(self, host: str, *, proxied: bool = False) -> None:
        if not self._start_zones:
            self._start_zones = await self._zones(self._start_host, proxied)
        confined = self._start_zones == {"loopback"}
        if confined and host != self._start_host and _zone_by_name(host) != "loopback":
            raise AddressRefusedError("a crawl that starts on this machine stays on it")
        for zone in await self._zones(host, proxied) - self._start_zones - {"public"}:
            raise AddressRefusedError(f"{host} has a {zone} address, and the start URL has not")

    async def _zones(self, host: str, proxied: bool) -> set[str]:
        if zone := _zone_by_name(host):
            return {zone}
        zones = {zone_of(address) for address in await self._resolve(host)}
        if not zones and not proxied:  # behind a proxy, names may resolve only there
            raise UnknownHostError(f"the name {host} is not found")
        return zones or {"public"}


@implementer(IResolutionReceiver)
class _Answer:
    def __init__(self) -> None:
        self.addresses: list[str] = []
        self.complete = asyncio.Event()

    def resolutionBegan(self, resolution: Any) -> None:
        pass

    def addressResolved(self, address: Any) -> None:
        self.addresses.append(address.host)

    def resolutionComplete(self) -> None:
        self.complete.set()


async def resolve_and_cache(host: str) -> list[str]:
    """Ask Scrapy's resolver. It keeps the answer, so the connection goes where we checked."""
    from twisted.internet import reactor

    answer = _Answer()
    reactor.nameResolver.resolveHostName(answer, host)
    await answer.complete.wait()
    return answer.addresses
