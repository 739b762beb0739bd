"""The shop's web server. Its stock and its markup can change while it runs."""

import hashlib
import threading
from dataclasses import replace
from http import HTTPStatus
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from typing import Self

from jinja2 import Environment, PackageLoader

from sitesift.demo.catalogue import catalogue

_PER_PAGE = 12
_TYPES = {"txt": "text/plain", "xml": "application/xml", "svg": "image/svg+xml"}


class Shop:
    """Serves on loopback inside a `with` block."""

    def __init__(self, port: int = 0) -> None:
        self.products = catalogue()
        self.broken: set[str] = set()  # paths that answer with an error
        self._design = "classic"
        self._templates = Environment(loader=PackageLoader("sitesift.demo", "designs"), autoescape=True)
        self._templates.filters["money"] = "£{:,.2f}".format
        self._server = _Server(self, port)
        self.port: int = self._server.server_address[1]
        self.url = f"http://127.0.0.1:{self.port}/"

    def __enter__(self) -> Self:
        threading.Thread(target=self._server.serve_forever, args=(0.01,), daemon=True).start()
        return self

    def __exit__(self, *_: object) -> None:
        self._server.shutdown()
        self._server.server_close()

    def set_price(self, sku: str, price: float) -> None:
        self.products[sku] = replace(self.products[sku], price=price)

    def remove(self, sku: str) -> None:
        del self.products[sku]

    def redesign(self) -> None:
        """Switch to other markup and other labels, which no longer show the bulb."""
        self._design = "modern"

    def render(self, path: str) -> str | None:
        products = list(self.products.values())
        lists = ["/", *(f"/page/{n}" for n in range(2, (len(products) - 1) // _PER_PAGE + 2))]
        if path in lists:
            at = lists.index(path)
            shown = products[at * _PER_PAGE :][:_PER_PAGE]
            return self._fill(f"{self._design}/list.html", products=shown, lists=lists, at=at)
        if path == "/robots.txt":
            return f"User-agent: *\nDisallow: /basket\nSitemap: {self.url}sitemap.xml\n"
        if path == "/sitemap.xml":
            return self._fill("sitemap.xml", root=self.url[:-1], paths=lists + [p.path for p in products])
        for product in products:
            if path == product.path:
                return self._fill(f"{self._design}/product.html", product=product)
            if path == f"/images/{product.sku}.svg":
                return self._fill("lamp.svg", product=product)
        return None

    def _fill(self, template: str, **values: object) -> str:
        return self._templates.get_template(template).render(values)


class _Server(ThreadingHTTPServer):
    request_queue_size = 128

    def __init__(self, shop: Shop, port: int) -> None:
        super().__init__(("127.0.0.1", port), _Handler)
        self.shop = shop

    def handle_error(self, request: object, client_address: object) -> None:
        """A visitor that hangs up is no news."""


class _Handler(BaseHTTPRequestHandler):
    server: _Server
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def do_GET(self) -> None:
        shop = self.server.shop
        if self.path in shop.broken:
            return self.send_error(HTTPStatus.INTERNAL_SERVER_ERROR)
        if (text := shop.render(self.path)) is None:
            return self.send_error(HTTPStatus.NOT_FOUND)
        body = text.encode()
        etag = f'"{hashlib.sha256(body).hexdigest()[:16]}"'
        unchanged = self.headers["If-None-Match"] == etag
        self.send_response(HTTPStatus.NOT_MODIFIED if unchanged else HTTPStatus.OK)
        self.send_header("ETag", etag)
        if unchanged:
            return self.end_headers()
        media_type = _TYPES.get(self.path.rpartition(".")[2], "text/html")
        self.send_header("Content-Type", f"{media_type}; charset=utf-8")
        self.send_header("Content-Length", str(len(body)))
        self.end_headers()
        self.wfile.write(body)
        return None

    def log_message(self, format: str, *args: object) -> None:
        """The crawler's own progress says enough."""
