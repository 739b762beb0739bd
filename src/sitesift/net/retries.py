"""Whether to try a failed request again, and after how long."""

import math
import time
from collections.abc import Mapping
from email.utils import mktime_tz, parsedate_tz

from sitesift.net.answer import Answer

# A host that asks for a longer wait than this is left for the next run.
MAX_WAIT = 600.0
_FIRST_BACK_OFF = 0.5
_QUOTAS = ("x-ratelimit", "x-rate-limit", "ratelimit")
_EARLIEST_MOMENT = 1e9  # a reset is given in seconds from now, or since 1970
_TRIES = 4
_TRIES_BY_KIND = {"timeout": 2, "rate limit": 6}


def retry_delay(answer: Answer, tries: int) -> float | None:
    """Seconds to wait after this many tries, or None to give up."""
    problem = answer.problem
    if problem is None or not problem.may_pass or tries >= _TRIES_BY_KIND.get(problem.kind, _TRIES):
        return None
    return back_off(answer, tries)


def is_rate_limit(status: int, headers: Mapping[str, str]) -> bool:
    """Some APIs say 403 when a quota is spent."""
    is_timed = "retry-after" in headers
    return (
        status == 429 or (status == 503 and is_timed) or (status == 403 and (is_timed or _is_spent(headers)))
    )


def pause_after(tries: int) -> float:
    return _FIRST_BACK_OFF * 2.0 ** (tries - 1)


def back_off(answer: Answer, tries: int) -> float:
    own = pause_after(tries)
    return max(own, _asked_wait(answer.headers)) if is_rate_limit(answer.status, answer.headers) else own


def _is_spent(headers: Mapping[str, str]) -> bool:
    return any(headers.get(f"{quota}-remaining") == "0" for quota in _QUOTAS)


def _asked_wait(headers: Mapping[str, str]) -> float:
    """RFC 9110, 10.2.3, or a quota's reset. A moment is read against the server's own clock, if given."""
    resets = (headers.get(f"{quota}-reset") for quota in _QUOTAS if _is_spent(headers))
    value = headers.get("retry-after") or next(filter(None, resets), "")
    now = http_date(headers.get("date", "")) or time.time()
    try:
        seconds = float(value)
    except ValueError:
        return (http_date(value) or 0) - now
    if not math.isfinite(seconds):
        return 0.0
    return seconds - now if seconds > _EARLIEST_MOMENT and "retry-after" not in headers else seconds


def http_date(text: str) -> float | None:
    try:
        return mktime_tz(parts) if (parts := parsedate_tz(text)) else None
    except (ValueError, OverflowError):
        return None
