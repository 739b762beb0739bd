"""Proxies from `http_proxy`, `https_proxy`, `all_proxy` and `no_proxy`."""

import urllib.request

from sitesift.errors import InputError


class Proxies:
    """Reads the environment once; aiohttp's own support would read it in a thread for every request."""

    def __init__(self) -> None:
        self._settings = urllib.request.getproxies_environment()

    def for_origin(self, origin: str) -> str | None:
        scheme, _, host = origin.partition("://")
        proxy = self._settings.get(scheme) or self._settings.get("all")
        if not proxy or urllib.request.proxy_bypass_environment(host, self._settings):  # type: ignore[attr-defined]
            return None
        if "://" not in proxy:
            return f"http://{proxy}"
        if not proxy.lower().startswith(("http://", "https://")):
            raise InputError(
                f"The environment names a {proxy.partition(':')[0]} proxy, and only HTTP proxies work. "
                f"Set {scheme}_proxy to one, or add {host} to no_proxy."
            )
        return proxy
