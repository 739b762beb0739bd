"""Which HTTP headers must never be stored or exported."""

import re
from functools import lru_cache

_SECRET = re.compile(
    r"cookie|auth(?!or\b|enticate\b)|token|[cx]srf|secret|passw|credential|sess|nonce|jwt"
    r"|(?:api|access)[-_]?key",
    re.IGNORECASE,
)


@lru_cache(maxsize=1024)
def is_secret(name: str) -> bool:
    """`Set-Cookie`, `Authorization`, `X-Auth-Token`, `X-CSRF-Token`, `X-WP-Nonce` and their like."""
    return bool(_SECRET.search(name))
