"""Keeps other sites, and other users of this machine, from reading the page or acting through it."""

import re
from secrets import compare_digest

from starlette.datastructures import MutableHeaders
from starlette.requests import Request
from starlette.responses import PlainTextResponse, RedirectResponse, Response
from starlette.types import ASGIApp, Message, Receive, Scope, Send

# Any other name that leads here is someone's DNS pointed at this machine. Any port will do, for SSH tunnels.
_OWN_HOST = re.compile(r"(?:127\.0\.0\.1|localhost)(?::(\d+))?", re.IGNORECASE)
_HEADERS = {
    "Content-Security-Policy": (
        "default-src 'self'; base-uri 'none'; form-action 'self'; frame-ancestors 'none'"
    ),
    "Cross-Origin-Resource-Policy": "same-origin",
    "Referrer-Policy": "same-origin",
    "X-Content-Type-Options": "nosniff",
    "X-DNS-Prefetch-Control": "off",
    "Cache-Control": "no-cache",
}
_NO_TOKEN = "Open the address that sitesift serve printed, with its token. Each start makes a new one."


class Guard:
    def __init__(self, app: ASGIApp, token: str) -> None:
        self._app, self._token = app, token.encode()

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        async def send_guarded(message: Message) -> None:
            if message["type"] == "http.response.start":
                headers = MutableHeaders(scope=message)
                for name, value in _HEADERS.items():
                    headers.setdefault(name, value)
            await send(message)

        answer = self._intercept(Request(scope)) if scope["type"] == "http" else None
        await (answer or self._app)(scope, receive, send_guarded)

    def _intercept(self, request: Request) -> Response | None:
        """A refusal, or the exchange of the token for a cookie. None lets the request through."""
        if not (host := _OWN_HOST.fullmatch(request.headers.get("host", ""))):
            return PlainTextResponse("This page answers only at 127.0.0.1 or localhost.", 403)
        if request.method not in ("GET", "HEAD") and request.headers.get("origin") != f"http://{host[0]}":
            return PlainTextResponse("Changes are accepted only from this page itself.", 403)
        cookie = f"sitesift-{host[1] or 80}"  # a browser keeps one set of cookies for all of a host's ports
        if self._is_token(request.query_params.get("token", "")):
            welcome = RedirectResponse(str(request.url.remove_query_params("token")), 303)
            welcome.set_cookie(cookie, self._token.decode(), httponly=True, samesite="lax")
            return welcome
        return None if self._is_token(request.cookies.get(cookie, "")) else PlainTextResponse(_NO_TOKEN, 403)

    def _is_token(self, given: str) -> bool:
        return compare_digest(given.encode(errors="replace"), self._token)
