"""What a browser would send for a form."""

import re
from collections.abc import Iterable, Mapping
from typing import NamedTuple
from urllib.parse import urlencode

from sitesift.page.links import in_encoding
from sitesift.page.parse import Element
from sitesift.urls import resolve

SUBMIT_BUTTONS = "button:not([type=button], [type=reset]), input[type=submit], input[type=image]"
# ASP.NET's links submit the page's form: `javascript:__doPostBack('grid','Page$2')`.
_POSTBACK = re.compile(
    r"""(?:__doPostBack|PostBackOptions)\(\s*\\?['"]([^'"\\]*)\\?['"],\s*\\?['"]([^'"\\]*)"""
)


class Submission(NamedTuple):
    url: str
    data: bytes | None  # None for GET, whose fields are in the URL


def submit(
    form: Element, base: str, encoding: str | None, values: Mapping[str, str], control: Element | None = None
) -> Submission | None:
    """With `values` in place of the form's own, as if `control` were clicked. None if it leads nowhere."""
    values = {**values, **(_sent_by(control) if control else {})}
    pairs = [*((name, value) for name, value in form.form_data() if name not in values), *values.items()]
    action = resolve(base, (control and control.attr("formaction")) or form.attr("action") or "")
    if action is None:
        return None
    if (form.attr("method") or "").lower() == "post":
        return Submission(action, encoded(pairs, encoding).encode())
    return Submission(f"{action.partition('?')[0]}?{encoded(pairs, encoding)}", None)


def encoded(pairs: Iterable[tuple[str, str]], encoding: str | None) -> str:
    return urlencode([(in_encoding(name, encoding), in_encoding(value, encoding)) for name, value in pairs])


def postback(control: Element) -> tuple[str, str] | None:
    """Its target and argument."""
    found = _POSTBACK.search(f"{control.attr('href')} {control.attr('onclick')}")
    return (found[1], found[2]) if found else None


def label_of(control: Element) -> str:
    named = (control.attr(name) for name in ("value", "alt", "aria-label", "title"))
    return " ".join((control.text[:200].strip() or next(filter(None, named), "")).split())


def _sent_by(control: Element) -> dict[str, str]:
    if event := postback(control):
        return {"__EVENTTARGET": event[0], "__EVENTARGUMENT": event[1]}
    if not (name := control.attr("name")):
        return {}
    if control.attr("type") == "image":
        return {f"{name}.x": "1", f"{name}.y": "1"}
    return {name: control.attr("value") or ""}
