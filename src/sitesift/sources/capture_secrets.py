"""What must not be kept of a signed-in browser's capture: keys in addresses, and tokens in answers."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import replace
from typing import Any

from sitesift.media.body import BadBody
from sitesift.media.json_answer import JsonAnswer, plain_key
from sitesift.media.kinds import declared_kind
from sitesift.models import Page
from sitesift.url_secrets import Secrets, is_secret_name
from sitesift.urls import host_of, path_of

_SHORTEST_TOKEN = 8
_MOST_BESIDE_TOKEN = 3
_LOGIN_PATH = re.compile(
    r"\b(?:o?auth2?|authenticate|token|log_?in|sign_?in|sessions?|refresh)\b", re.IGNORECASE
)
# Beside records these may be a cursor or an id. In an answer without any, they are what was asked for.
_BARE_NAMES = re.compile(r"(?:[cx]srf)?token|secret|session(?:id|key)?|bearer|credentials?|secretaccesskey")


class CaptureSecrets:
    def __init__(self) -> None:
        self._secrets = Secrets()

    def url(self, url: str, *, is_data: bool = True) -> str:
        """A page's `?token=` is more often its id, and a data request's is more often a key."""
        return self._secrets.hide_in_url(url, ids=() if is_data else None) if url.startswith("http") else url

    def note_header(self, url: str, name: str, value: str) -> None:
        """Of a request, whose token a page may hold too."""
        token = value.rpartition(" ")[2]
        if is_secret_name(name) and len(token) >= _SHORTEST_TOKEN:
            self._secrets.add(host_of(url), name, token)

    def _is_token_answer(self, answer: JsonAnswer) -> bool:
        """Whether it is there to hand out a token. Its tokens are hidden from now on, whether or not."""
        texts = list(_texts(answer.data))
        is_for_login = bool(_LOGIN_PATH.search(path_of(answer.url))) or len(texts) <= _MOST_BESIDE_TOKEN
        is_bare = is_for_login and not answer.has_rows
        tokens = [
            (key, value)
            for key, value in texts
            if len(value) >= _SHORTEST_TOKEN
            if is_secret_name(key) or (is_bare and _BARE_NAMES.fullmatch(plain_key(key)))
        ]
        for key, value in tokens:
            self._secrets.add(host_of(answer.url), key, value)
        return is_bare and bool(tokens)

    def check(self, page: Page) -> bool:
        """Whether it is JSON with rows. Raises `BadBody` for a token answer."""
        if declared_kind(page.content_type) != "json":
            return False
        answer = JsonAnswer.read(page.url, page.body, {})
        if page.url.startswith("http") and self._is_token_answer(answer):
            raise BadBody("not a page", "it hands out a token, which is never kept")
        return answer.has_rows

    def page(self, page: Page) -> Page:
        if not page.url.startswith("http") or (kind := declared_kind(page.content_type)) == "pdf":
            return page
        url = self.url(page.url, is_data=kind == "json")
        body = self._secrets.hide_latest(self._secrets.hide(url, page.body))
        return page if (url, body) == (page.url, page.body) else replace(page, url=url, body=body)

    def headers(self, url: str, pairs: Iterable[tuple[str, str]]) -> list[tuple[str, str]]:
        if not (self._secrets and url.startswith("http")):
            return list(pairs)
        return [
            (name, self._secrets.hide(url, value.encode(errors="replace")).decode()) for name, value in pairs
        ]


def _texts(data: Any, depth: int = 0) -> Iterator[tuple[str, str]]:
    """Each key with its text, outside any list."""
    for key, value in data.items() if isinstance(data, dict) and depth < 6 else ():
        if isinstance(value, str):
            yield key, value
        else:
            yield from _texts(value, depth + 1)
