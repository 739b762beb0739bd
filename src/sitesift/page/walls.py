"""Pages that stand in for the one asked for: bot challenges, consent walls and empty JavaScript shells.

A real page taken for a wall is lost, so each rule wants a page with next to nothing else on it.
"""

import re
from typing import Literal, TypeAlias

from sitesift.lazy_pattern import lazy
from sitesift.page.hidden import HIDDEN
from sitesift.page.parse import Document
from sitesift.page.text import UNSEEN, title, visible_lines

Wall: TypeAlias = Literal["challenge", "consent", "shell"]
WALL_NAMES: dict[Wall, str] = {
    "challenge": "bot challenge",
    "consent": "consent wall",
    "shell": "JavaScript shell",
}

# Characters of visible text. A page with more has content of its own.
_LONGEST_WALL = 1500
_LONGEST_FRAME = 300  # the menu and footer around an empty application
_LONGEST_BYLINE = 60  # a site's name and a link or two
_LONGEST_COUNTED = 100_000  # of any text. With more, a walk that ends early is the quicker
_UNSEEN = ",".join((*sorted(UNSEEN), HIDDEN))
# In UTF-8: spaces, the first bytes of wider ones, and every byte that starts no character.
_MAYBE_BLANK = bytes((*range(0x21), *range(0x80, 0xC3), 0xE1, 0xE2, 0xE3))

_CHALLENGE_TITLE = lazy(
    r"(?:just a moment|one moment,? please|attention required|pardon our interruption|(?:ro)?bot check"
    r"|are you (?:a )?(?:human|robot)|(?:human|bot) verification|checking your browser.*|ddos-guard"
    r"|(?:please )?verify (?:that )?you are (?:a )?human|making sure you.re not a bot)\W*(?:\|.*)?",
    re.IGNORECASE,
)
_CHALLENGE_WORDS = lazy(
    r"checking (?:your browser|if the site connection)|you(?: are|.re) (?:a human|human|not a (?:ro)?bot)"
    r"|are you a (?:ro)?bot|unusual traffic|javascript and cookies to continue|ddos protection by"
    r"|complete the (?:security check|captcha)|press (?:&|and) hold"
)
_CHALLENGE_PARTS = (
    "#challenge-form, #challenge-running, #cf-challenge-running, .cf-browser-verification, #px-captcha,"
    "#anubis_challenge, [src*='captcha-delivery.com'], iframe[src*='_Incapsula_Resource']"
)
_FIELDS = "textarea, input[type=email], input[type=password]"

_AGREE = r"accept|agree|allow|akzeptier|zustimm|einverstanden|aceptar|accett|aceit|akkoord|принять|同意"
_AGREE_WORDS = re.compile(_AGREE, re.IGNORECASE)
_PRIVACY = r"cookie|consent|privacy|before you continue|datenschutz|einwillig|confidentialit|privacidad"
_PRIVACY_WORDS = re.compile(_PRIVACY, re.IGNORECASE)
_CONSENT_WORDS = lazy(
    rf"{_PRIVACY}|{_AGREE}|reject|decline|manage|options|settings|preferences|partners|personali[sz]|ablehn",
    re.IGNORECASE,
)
_ANY_WORDS = re.compile(f"{_CHALLENGE_WORDS.pattern}|{_PRIVACY}")

_SCRIPTS = "script:not([type]), script[type*=javascript], script[type=module], script[type='']"
_MOUNTS = "#root, #app, #__next, #__nuxt, #___gatsby, #svelte, app-root, [data-reactroot], [ng-app]"
_WAITING = re.compile(
    r"\W*(?:loading\b.{0,30}|please wait\W*|.*\b(?:enable|requires?|needs?|without|turn on) javascript\b.*)",
    re.IGNORECASE,
)
_CONTENT_WITHOUT_TEXT = "a[href], area, frame, img, video, audio, meta[http-equiv=refresh i]"


def wall_kind(document: Document) -> Wall | None:
    text = document.text
    is_long = len(text) > 2 * _LONGEST_WALL
    if _has_ample_text(document, text) if is_long else _is_plainly_no_wall(document, text):
        return None
    lines = []
    length = 0
    for line in visible_lines(document):
        lines.append(line)
        length += len(line)
        if length > _LONGEST_WALL:
            return None
    if _is_challenge(document, lines):
        return "challenge"
    if _is_consent_wall(document, lines):
        return "consent"
    return "shell" if length <= _LONGEST_FRAME and _is_shell(document, lines) else None


def _has_ample_text(document: Document, text: str) -> bool:
    """Settles most long pages without a walk over their nodes: what shows is at least all less the unseen."""
    if len(text) > _LONGEST_COUNTED:
        return False
    unseen = "".join(each.text for each in document.select(_UNSEEN))
    return _least_length(text) - _least_length(unseen) > _LONGEST_WALL


def _least_length(text: str) -> int:
    return len(text.encode(errors="replace").translate(None, _MAYBE_BLANK))


def _is_plainly_no_wall(document: Document, text: str) -> bool:
    """The same for most short pages."""
    return (
        not document.select_one(f"script, {_CHALLENGE_PARTS}")
        and not _ANY_WORDS.search(" ".join(text.lower().split()))
        and not _CHALLENGE_TITLE.fullmatch(title(document))
    )


def _is_challenge(document: Document, lines: list[str]) -> bool:
    signs = len(set(_CHALLENGE_WORDS.findall(" ".join(lines).lower())))
    if _CHALLENGE_TITLE.fullmatch(title(document)):
        return signs > 0 or sum(map(len, lines)) <= _LONGEST_BYLINE or not document.select_one("a[href]")
    if document.select_one(_FIELDS):  # a contact or login form has a captcha too
        return False
    if document.select_one(_CHALLENGE_PARTS):
        return True
    return signs > 1 or (signs == 1 and bool(document.select_one("[class*=captcha], [class*=turnstile]")))


def _is_consent_wall(document: Document, lines: list[str]) -> bool:
    if not any(map(_PRIVACY_WORDS.search, lines)):
        return False
    controls = document.select("button, input[type=submit], input[type=button], a")
    if not any(
        _AGREE_WORDS.search(control.attr("value") or "") or _AGREE_WORDS.search(control.text)
        for control in controls
    ):
        return False
    # A banner lies over a page with a heading and words of its own. A wall has neither.
    own = sum(len(line) for line in lines if not _CONSENT_WORDS.search(line))
    headings = [heading.text for heading in document.select("h1") or document.select("h2, h3")]
    if not all(map(_PRIVACY_WORDS.search, headings)):
        return False
    if _PRIVACY_WORDS.search(title(document)):
        return own <= _LONGEST_FRAME
    return own <= (_LONGEST_BYLINE if headings else 0)


def _is_shell(document: Document, lines: list[str]) -> bool:
    if not document.select_one(_SCRIPTS):
        return False
    if mount := document.select_one(_MOUNTS):
        return all(map(_WAITING.fullmatch, visible_lines(mount)))
    return all(map(_WAITING.fullmatch, lines)) and not document.select_one(_CONTENT_WITHOUT_TEXT)
