"""Which network addresses a destination may lead to."""

import socket
from collections.abc import Iterable
from contextlib import suppress
from ipaddress import IPv4Address, IPv6Address, ip_address, ip_network

# IPv6 ranges whose last 32 bits are an IPv4 address: mapped, compatible and NAT64.
_CARRY_IPV4 = [ip_network(each) for each in ("::ffff:0:0/96", "::/96", "64:ff9b::/96")]
_LOCAL_NAT64 = ip_network("64:ff9b:1::/48")


class PrivateAddress(Exception):
    def __init__(self) -> None:
        super().__init__(
            "it leads to a private address, which the server's operator has not allowed "
            "(PRECEDENT_PRIVATE_DESTINATIONS)"
        )


def is_allowed(address: str, private_networks: Iterable[str]) -> bool:
    """Whether an IP address is public, or lies in one of the networks that the operator allows."""
    given = ip_address(address)
    meant = _unwrapped(given)
    if any(each in ip_network(allowed) for allowed in private_networks for each in (given, meant)):
        return True
    is_local = isinstance(meant, IPv6Address) and (meant.is_site_local or meant in _LOCAL_NAT64)
    return meant.is_global and not (meant.is_multicast or meant.is_reserved or is_local)


def connect(host: str, port: int, private_networks: list[str], timeout: float) -> socket.socket:
    """Connects to the very address that was checked, so that a name cannot change in between."""
    resolved = socket.getaddrinfo(host, port, type=socket.SOCK_STREAM)
    addresses = [str(found[4][0]) for found in resolved]
    allowed = [address for address in addresses if is_allowed(address, private_networks)]
    if not allowed:
        raise PrivateAddress
    # One of each family: this machine may have no route for the first.
    first_of_family = {":" in address: address for address in reversed(allowed)}
    *preferred, last = sorted(first_of_family.values(), key=allowed.index)
    for address in preferred:
        with suppress(OSError):
            return socket.create_connection((address, port), timeout)
    return socket.create_connection((last, port), timeout)


def _unwrapped(address: IPv4Address | IPv6Address) -> IPv4Address | IPv6Address:
    if isinstance(address, IPv4Address):
        return address
    if any(address in network for network in _CARRY_IPV4):
        return IPv4Address(int(address) & 0xFFFFFFFF)
    return address.sixtofour or address
