"""Keep a site from steering requests into the user's own network."""

import socket
from enum import IntEnum
from ipaddress import IPv4Address, IPv6Address, ip_address, ip_network
from typing import Any

# Known by its text, since the errors of a host with several addresses get merged into one.
REFUSAL = "a private, loopback or link-local address"
_NAT64 = ip_network("64:ff9b::/96")


class Reach(IntEnum):
    """How far inside a request may go. Each level includes those before it."""

    PUBLIC = 0
    PRIVATE = 1  # and loopback
    ANY = 2  # and link-local, where cloud machines serve their credentials


def _unwrapped(address: str) -> IPv4Address | IPv6Address:
    ip = ip_address(address.partition("%")[0])
    if isinstance(ip, IPv4Address):
        return ip
    if ip in _NAT64:
        return IPv4Address(int(ip) & 0xFFFFFFFF)
    return ip.ipv4_mapped or ip.sixtofour or ip


def reach_of(address: str) -> Reach:
    """The reach that a request needs to connect to this IP address."""
    ip = _unwrapped(address)
    if ip.is_link_local or ip.is_multicast:
        return Reach.ANY
    if ip.is_loopback or ip.is_reserved or (isinstance(ip, IPv6Address) and ip.is_site_local):
        return Reach.PRIVATE
    return Reach.PUBLIC if ip.is_global else Reach.PRIVATE


def is_loopback(host: str) -> bool:
    try:
        return _unwrapped(host).is_loopback
    except ValueError:
        return host == "localhost" or host.endswith(".localhost")


def addresses_of(host: str) -> list[str]:
    """Blocks while it asks DNS. Empty when the name does not resolve."""
    try:
        return [str(info[4][0]) for info in socket.getaddrinfo(host, None, type=socket.SOCK_STREAM)]
    except (OSError, UnicodeError):
        return []


def check(address: str, reach: Reach) -> None:
    if reach_of(address) > reach:
        raise PermissionError(REFUSAL)


def guarded_socket(reach: Reach, address_info: tuple[Any, ...]) -> socket.socket:
    """Checks the very address that is about to be connected, so a second DNS answer cannot slip past."""
    family, kind, protocol, _, address = address_info
    check(address[0], reach)
    return socket.socket(family, kind, protocol)
