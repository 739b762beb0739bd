"""What a browser would send for a form (WHATWG HTML, "Form submission")."""

import codecs
import re
from collections.abc import Iterable, Iterator, Mapping
from contextlib import suppress
from html import escape
from itertools import takewhile
from typing import NamedTuple
from urllib.parse import urlencode

from sitesift.models import Page
from sitesift.page.links import in_encoding
from sitesift.page.parse import Document, Element, parse
from sitesift.urls import resolve

SUBMIT_BUTTONS = "button:not([type=button], [type=reset]), input[type=submit], input[type=image]"
_CONTROLS = "input, select, textarea, button"
_URLENCODED = "application/x-www-form-urlencoded"
_BOUNDARY = b"----sitesiftFormBoundary7MA4YWxkTrZu0gW"
# ASP.NET's links submit the page's form: `javascript:__doPostBack('grid','Page$2')`.
_POSTBACK = re.compile(
    r"""(?:__doPostBack|PostBackOptions)\(\s*\\?['"]([^'"\\]*)\\?['"],\s*\\?['"]([^'"\\]*)"""
)


class Submission(NamedTuple):
    url: str
    data: bytes | None  # None for GET, whose fields are in the URL
    content_type: str = _URLENCODED


class Place(NamedTuple):
    """Where a form stands."""

    document: Document
    url: str
    base: str  # what its relative addresses start from


def controls_of(form: Element, document: Document, selector: str = _CONTROLS) -> list[Element]:
    """Those inside it, those that name it by `form=`, and those that the parser moved out of it."""
    own = set(form.select(selector)) | _moved_out(form)
    name = form.attr("id")
    return [
        control
        for control in document.select(selector)
        if (control in own if control.attr("form") is None else control.attr("form") == name)
    ]


def form_of(control: Element, document: Document) -> Element | None:
    if (name := control.attr("form")) is not None:
        return next((form for form in document.find_all("form") if form.attr("id") == name), None)
    emptied = (form for form in document.select("table form:empty") if control in _moved_out(form))
    return control.closest("form") or next(emptied, None)


def submit(
    form: Element, place: Place, values: Mapping[str, str], control: Element | None = None
) -> Submission | None:
    """With `values` in place of the form's own, as if `control` were clicked. None if it leads nowhere."""

    def setting(name: str) -> str:
        return ((control and control.attr(f"form{name}")) or form.attr(name) or "").strip()

    action = resolve(place.base, setting("action")) if setting("action") else resolve(place.url, "")
    method, enctype = setting("method").lower(), setting("enctype").lower()
    if action is None or method == "dialog":
        return None
    encoding = _encoding_of(form) or place.document.encoding
    controls = [
        each for each in controls_of(form, place.document) if each == control or not is_disabled(each)
    ]
    pairs = _entries(controls, values, control, encoding)
    if method != "post":
        return Submission(f"{action.partition('?')[0]}?{_encoded(pairs, encoding)}", None)
    if enctype == "text/plain":
        lines = "".join(f"{name}={value}\r\n" for name, value in pairs)
        return Submission(action, in_encoding(lines, encoding), enctype)
    if enctype == "multipart/form-data":
        files = {each.attr("name") for each in controls if each.matches("input[type=file]")}
        body = b"".join(_part(name, value, encoding, name in files) for name, value in pairs)
        return Submission(
            action, b"%s--%s--\r\n" % (body, _BOUNDARY), f"{enctype}; boundary={_BOUNDARY.decode()}"
        )
    return Submission(action, _encoded(pairs, encoding).encode())


def _encoded(pairs: Iterable[tuple[str, str]], encoding: str | None) -> str:
    written = [(in_encoding(name, encoding), in_encoding(value, encoding)) for name, value in pairs]
    return urlencode(written, safe="*").replace("~", "%7E")


def is_disabled(control: Element) -> bool:
    return control.matches(":disabled")


def postback(control: Element) -> tuple[str, str] | None:
    """Its target and argument."""
    found = _POSTBACK.search(f"{control.attr('href')} {control.attr('onclick')}")
    return (found[1], found[2]) if found else None


def label_of(control: Element) -> str:
    named = (control.attr(name) for name in ("value", "alt", "aria-label", "title"))
    return " ".join((control.text[:200].strip() or next(filter(None, named), "")).split())


def _moved_out(form: Element) -> set[Element]:
    """In `<table><form><tr><td><input>`, the parser closes the form at once, yet the input belongs to it."""
    if next(iter(form.children), None) is not None or not (table := form.closest("table")):
        return set()
    inside = table.select(f"form, {_CONTROLS}")
    return set(takewhile(lambda each: each.tag != "form", inside[inside.index(form) + 1 :]))


def _encoding_of(form: Element) -> str | None:
    for label in re.split(r"[\s,]+", form.attr("accept-charset") or ""):
        with suppress(LookupError):
            codecs.lookup(label)
            return parse(
                Page("", b"<p>", f"text/html; charset={label}")
            ).encoding  # as a browser reads the label
    return None


def _entries(
    controls: list[Element], values: Mapping[str, str], pressed: Element | None, encoding: str | None
) -> list[tuple[str, str]]:
    """In the order of the page. The parser knows what each kind of field sends, so it gets a form of them."""
    event = pressed and postback(pressed)
    given = {**values, **({"__EVENTTARGET": event[0], "__EVENTARGUMENT": event[1]} if event else {})}
    waiting, fields = dict(given), list[str]()
    for control in controls:
        name = control.attr("name") or ""
        if control == pressed and not event:
            fields += _hidden(_sent_by(control))
        elif name in given:
            fields += _hidden([(name, waiting.pop(name))] if name in waiting else [])
        elif control.matches("input[type=file]"):
            fields += _hidden([(name, "")])
        elif control.matches("input[type=hidden][name=_charset_ i]"):
            fields += _hidden([(name, encoding or "UTF-8")])
        else:
            fields.append(control.html)
    markup = f"<form>{''.join(fields)}{''.join(_hidden(waiting.items()))}</form>"
    (form,) = parse(Page("", markup.encode(errors="replace"), "text/html; charset=utf-8")).find_all("form")
    return [(name, re.sub(r"\r\n?|\n", "\r\n", value)) for name, value in form.form_data()]


def _hidden(pairs: Iterable[tuple[str, str]]) -> Iterator[str]:
    return (f'<input type=hidden name="{escape(name)}" value="{escape(value)}">' for name, value in pairs)


def _sent_by(button: Element) -> list[tuple[str, str]]:
    name = button.attr("name") or ""
    if button.matches("[type=image]"):
        return [(f"{name}.{axis}".removeprefix("."), "0") for axis in "xy"]
    value = button.attr("value")
    return [(name, "Submit" if value is None and button.tag == "input" else value or "")]


def _part(name: str, value: str, encoding: str | None, is_file: bool) -> bytes:
    head = b'Content-Disposition: form-data; name="%s"' % in_encoding(name, encoding).replace(b'"', b"%22")
    if is_file:
        head += b'; filename=""\r\nContent-Type: application/octet-stream'
    return b"--%s\r\n%s\r\n\r\n%s\r\n" % (_BOUNDARY, head, in_encoding(value, encoding))
