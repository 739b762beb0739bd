"""One page's fault never ends a run: the page is named and counted, and the others are read."""

from collections.abc import Callable, Sequence
from typing import NamedTuple, TypeVar

from sitesift.errors import SitesiftError

T = TypeVar("T")
R = TypeVar("R")

CANNOT_BE_READ = "cannot be read"
_LONGEST_CAUSE = 120


class PageFault(NamedTuple):
    reason: str  # "cannot be read: Permission denied"


def attempt(work: Callable[[T], R], page: T) -> R | PageFault:
    """A `SitesiftError` is about the command, such as a bad selector, so it does end the run."""
    try:
        return work(page)
    except SitesiftError:
        raise
    except OSError as error:
        return PageFault(f"{CANNOT_BE_READ}: {error.strerror or error}")
    except Exception as error:  # noqa: BLE001 (pages are endlessly odd)
        cause = " ".join(f"{type(error).__name__}: {error}".split())[:_LONGEST_CAUSE]
        return PageFault(f"{CANNOT_BE_READ}: a fault in sitesift ({cause})")


def attempt_on_sample(work: Callable[[Sequence[T]], R], sample: Sequence[T]) -> R | PageFault:
    """Work that needs only some of the pages is tried on halves of them, until one lacks the bad page."""
    whole = attempt(work, sample)
    if not isinstance(whole, PageFault) or len(sample) < 3:
        return whole
    halves = (sample[::2], sample[1::2]) if len(sample) > 3 else (sample[:2], sample[1:], sample[::2])
    results = (attempt_on_sample(work, half) for half in halves)
    return next((result for result in results if not isinstance(result, PageFault)), whole)
