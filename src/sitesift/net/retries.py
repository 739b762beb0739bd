"""Whether to try a failed request again, and after how long."""

import math
import time
from collections.abc import Mapping
from email.utils import mktime_tz, parsedate_tz

from sitesift.net.answer import Answer

# A host that asks for a longer wait than this is left for the next run.
MAX_WAIT = 600.0
_FIRST_BACK_OFF = 0.5
_TRIES = 4
_TRIES_BY_KIND = {"timeout": 2, "rate limit": 6}


def retry_delay(answer: Answer, tries: int) -> float | None:
    """Seconds to wait after this many tries, or None to give up."""
    problem = answer.problem
    if problem is None or not problem.may_pass or tries >= _TRIES_BY_KIND.get(problem.kind, _TRIES):
        return None
    return back_off(answer, tries)


def back_off(answer: Answer, tries: int) -> float:
    own: float = _FIRST_BACK_OFF * 2 ** (tries - 1)
    return max(own, _retry_after(answer.headers)) if answer.status in (429, 503) else own


def _retry_after(headers: Mapping[str, str]) -> float:
    """RFC 9110, 10.2.3. A date is read against the server's own clock, where it gives one."""
    value = headers.get("retry-after", "")
    try:
        seconds = float(value)
    except ValueError:
        return (http_date(value) or 0) - (http_date(headers.get("date", "")) or time.time())
    return seconds if math.isfinite(seconds) else 0.0


def http_date(text: str) -> float | None:
    try:
        return mktime_tz(parts) if (parts := parsedate_tz(text)) else None
    except (ValueError, OverflowError):
        return None
