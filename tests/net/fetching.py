"""Fetch from loopback servers, under any host name."""

import asyncio
import socket
from ipaddress import ip_address

from sitesift.net.access import grant_access
from sitesift.net.fetcher import Fetcher


def fetch_all(*urls, access=None, together=False, **options):
    async def run():
        async with Fetcher(access or grant_access(urls[:1]), **options) as fetcher:
            if together:
                return await asyncio.gather(*map(fetcher.fetch, urls))
            return [await fetcher.fetch(url) for url in urls]

    return asyncio.run(run())


def fetch(url, **options):
    return fetch_all(url, **options)[0]


def in_turn(*answers):
    """A page that gives each answer once, and the last one from then on."""
    waiting = list(answers)

    def answer(request):
        now = waiting.pop(0) if len(waiting) > 1 else waiting[0]
        return now(request) if callable(now) else now

    return answer


def fake_dns(monkeypatch, names):
    """`names` maps a host to its addresses. Others are not found, and only loopback can be connected."""
    real_lookup, real_connect = socket.getaddrinfo, socket.socket.connect

    def lookup(host, port, *_, **__):
        addresses = names.get(host, [host])
        try:
            return [
                real_lookup(address, port, type=socket.SOCK_STREAM, flags=socket.AI_NUMERICHOST)[0]
                for address in addresses
            ]
        except socket.gaierror:
            raise socket.gaierror(socket.EAI_NONAME, "Name not known") from None

    def connect(self, address):
        assert ip_address(address[0]).is_loopback
        return real_connect(self, address)

    monkeypatch.setattr(socket, "getaddrinfo", lookup)
    monkeypatch.setattr(socket.socket, "connect", connect)
