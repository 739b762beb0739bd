"""Know a notice with status 200 on a page that was never seen: "busy" in place of a list's part or an item.

Such a page has failed. It is tried again, and if it stays so the run is partial.
"""

import html
import re
from collections import Counter, defaultdict
from collections.abc import Callable
from functools import lru_cache

from sitesift.crawler.page_facts import LONGEST_BRIEF, PageFacts
from sitesift.crawler.plan.plan import Plan
from sitesift.crawler.plan.url_groups import section_of
from sitesift.crawler.stand_ins import is_notice
from sitesift.lazy_pattern import lazy
from sitesift.page.parse import parse
from sitesift.page.text import visible_lines
from sitesift.store import StoredPage
from sitesift.store.addresses import Address
from sitesift.urls import split_paging

_TROUBLE = lazy(
    r"try again (?:later|in |shortly|soon)|please (?:try again|retry)|too many (?:requests|connections)"
    r"|(?:server|site|service|system|shop|we)(?: is| are|.re)? (?:\w+ )?(?:busy|overloaded|unavailable)"
    r"|(?:down for|under|scheduled) maintenance|internal server error|something went wrong|database error"
    r"|error (?:has )?occurred|error establishing|rate limit exceeded"
    r"|später (?:erneut|noch einmal)|réessayer plus tard|inténtelo de nuevo|riprova più tardi"
    r"|повторите попытку",
    re.IGNORECASE,
)
_BARE_TROUBLE = re.compile(r"\W*(?:(?:server|busy|error|maintenance)\W*)+", re.IGNORECASE)
# Searching a body for these is far quicker than reading its lines.
_SIGNS = (b"again", b"retry", b"too many", b"busy", b"overloaded", b"unavailable", b"maintenance", b"error")
_SURER_SIGNS = (
    b"went wrong",
    b"rate limit",
    b"ter erneut",
    b"noch einmal",
    b"plus tard",
    b"de nuevo",
    b"riprova",
    "попытку".encode(),
)
_AROUND_SIGN = 60  # bytes
_TAG = re.compile(rb"<[^<>]*>")
_NOTHING_MORE = re.compile(
    r"\bno (?:more|\w+(?: \w+)? (?:found|match|yet|to show|available)|results|items|products|entries)|nothing"
    r"|\bend of|\bempty|\b0 \w+|\bkeine|\baucun|no hay|nessun|\bgeen\b|ничего",
    re.IGNORECASE,
)
_LONGEST_NOTICE = 300  # characters that it adds to the site's menus
_LEAST_LOSS = 40
_TRIES, _MOST_RETRIED = 2, 20
_WORD, _LONG_WORD = re.compile(r"\w+"), re.compile(r"[^\W\d_]{3,}")
_FEWEST_WORDS = 5


class Notices:
    def __init__(self, plan: Plan, read: Callable[[StoredPage], PageFacts]) -> None:
        self.texts: set[int] = set()  # the hashes of those that proved to be notices
        self._plan, self._trail, self._read = plan, plan.trail, read
        self._facts = lru_cache(maxsize=16)(read)
        self._lines = lru_cache(maxsize=8)(self._read_lines)
        self._due: dict[str, list[int]] = defaultdict(list)  # URL ids, by origin
        self._usual: dict[tuple[str, object], tuple[int, int]] = {}  # the length and id of a full page
        self._tries: Counter[int] = Counter()
        self._lengths: dict[str, dict[object, list[tuple[int, int]]]] = defaultdict(lambda: defaultdict(list))

    def note_failed(self, address: Address) -> None:
        if self._tries[address.id] < _TRIES and len(self._due[address.origin]) < _MOST_RETRIED:
            self._due[address.origin].append(address.id)

    def note_new(self, address: Address, facts: PageFacts) -> None:
        if (
            facts.fingerprint.length < LONGEST_BRIEF * 4
            and address.found_by == "link"
            and not address.is_pager
        ):
            self._lengths[address.origin][section_of(address.url)].append(
                (facts.fingerprint.length, address.id)
            )

    def retries(self, origin: str) -> list[Address]:
        due = [
            each
            for each in map(self._trail.addresses.get, self._due.pop(origin, ()))
            if each.kind == "notice"
        ]
        self._tries.update(address.id for address in due)
        return due

    def tries(self, url_id: int) -> int:
        return self._tries.get(url_id, 0)

    def says_trouble(self, address: Address, facts: PageFacts) -> bool:
        """It adds only a few lines to the site's menus, which apologise and do not name what was linked."""
        if not (facts.is_brief and _may_apologise(facts.page.body)):
            return False
        lines = self._added_lines(address, facts)
        if sum(map(len, lines)) > _LONGEST_NOTICE or not (
            any(map(_TROUBLE.search, lines)) or _BARE_TROUBLE.fullmatch(" ".join(lines))
        ):
            return False
        anchor = self._trail.anchor_of(address.id)
        if not anchor:
            return len(facts.links) < 5
        own = [line for line in (*lines, *facts.heading.splitlines()) if not address.is_pager]
        return not (_names(anchor, " ".join(own)) and self._is_titled(address, anchor, lines))

    def interrupts_list(self, address: Address, facts: PageFacts) -> bool:
        """A part that was promised has none of its list's records, and is no empty page at the list's end."""
        trail = self._trail
        head = trail.heads.get(address.id)
        if (
            address.role != "pager"
            or facts.is_json
            or facts.says_missing
            or not (head and (first := self._stored(head)))
        ):
            return False
        if first.fingerprint.length - facts.fingerprint.length < _LEAST_LOSS or not is_notice(
            first, facts, is_shared=True
        ):
            return False
        lists = self._plan.site(address.url).lists
        if not lists.on(head) or self._plan.reader.known_lists(facts.page):
            return False
        added = " ".join(self._added_lines(address, facts))
        if _NOTHING_MORE.search(added):
            return False
        named = (trail.addresses.get(part).url for part in trail.parts[head])
        if any(_number(url) > _number(address.url) > 0 for url in named):
            return True
        before = trail.sources.get(address.id, head)
        was_full = len(lists.records(before)) >= len(lists.records(head))
        says_more = len(_LONG_WORD.findall(added)) >= _FEWEST_WORDS  # than "Page 3" and "Previous" do
        return was_full and facts.fingerprint.length > 0 and (says_more or _name_of(facts) != _name_of(first))

    def among_items(self, origin: str) -> list[Address]:
        """Stored pages that lack both their record's title and the parts of their route's other pages."""
        found = []
        for section, lengths in self._lengths.pop(origin, {}).items():
            lengths.sort()
            usual = max(lengths[-1 - len(lengths) // 4], self._usual.get((origin, section), (0, 0)))
            self._usual[origin, section] = usual
            for length, page_id in lengths[:_MOST_RETRIED]:
                if usual[0] - length < _LEAST_LOSS or not self._stands_in(page_id, usual[1]):
                    break
                found.append(self._trail.addresses.get(page_id))
        return found

    def _stands_in(self, page_id: int, usual_id: int) -> bool:
        anchor = self._trail.anchor_of(page_id)
        if anchor in ("", self._trail.anchor_of(usual_id)) or not (facts := self._stored(page_id)):
            return False
        if facts.is_json or facts.wall or _names(anchor, facts.heading):
            return False
        usual = self._stored(usual_id)
        if not (usual and is_notice(usual, facts, is_shared=True)):
            return False
        site, address = self._plan.site(facts.page.url), self._trail.addresses.get(page_id)
        if site.is_category(address):  # whose name is in the menu of every page
            added = " ".join(self._added_lines(address, facts))
            is_missed = bool(added) and not (_names(anchor, added) or _NOTHING_MORE.search(added))
        else:
            is_named = _names(anchor, " ".join(visible_lines(parse(facts.page))) + facts.heading)
            is_missed = not is_named and site.is_needed(address)
        if is_missed:
            self.texts.add(facts.fingerprint.text)
        return is_missed

    def _is_titled(self, address: Address, anchor: str, lines: list[str]) -> bool:
        """An issue named "Server error" is no notice. A category's heading over an apology is one."""
        site = self._plan.site(address.url)
        return bool(_TROUBLE.search(anchor)) or len(lines) > 3 or site.lists.is_wanted(address.id)

    def _added_lines(self, address: Address, facts: PageFacts) -> list[str]:
        known = self._lines(self._trail.sources.get(address.id, 0))
        return [line for line in visible_lines(parse(facts.page)) if line not in known]

    def _read_lines(self, page_id: int) -> set[str]:
        return set(visible_lines(parse(page))) if (page := self._trail.page(page_id)) else set()

    def _stored(self, page_id: int) -> PageFacts | None:
        page = self._trail.store.page(page_id)
        return self._facts(page) if page and not page.gone else None


def _may_apologise(body: bytes) -> bool:
    """From the markup around each sign. A manual says "error" on every fourth page, and parsing is slow."""
    body = body.lower()
    for sign in _SIGNS:
        at = body.find(sign)
        while at >= 0:
            own = body[body.rfind(b">", 0, at) + 1 : at + _AROUND_SIGN].partition(b"<")[0]
            around = _TAG.sub(b"", body[max(0, at - _AROUND_SIGN) : at + _AROUND_SIGN])
            if _BARE_TROUBLE.fullmatch(_plain(own)) or _TROUBLE.search(_plain(around)):
                return True
            at = body.find(sign, at + 1)
    return any(sign in body for sign in _SURER_SIGNS)


def _plain(markup: bytes) -> str:
    return " ".join(html.unescape(markup.decode(errors="replace")).split())


def _names(anchor: str, text: str) -> bool:
    words = set(_WORD.findall(anchor.lower()))
    return 2 * len(words.intersection(_WORD.findall(text.lower()))) >= len(words)


def _name_of(facts: PageFacts) -> str:
    return re.sub(r"\d+", "", facts.heading.rpartition("\n")[2])


def _number(url: str) -> int:
    return (part.number or 0) if (part := split_paging(url)) else 0
