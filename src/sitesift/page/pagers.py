"""How a list goes on: by links, by controls whose target is in the markup, or by means that we lack."""

import re
from collections import defaultdict
from collections.abc import Iterator, Mapping
from itertools import islice

from sitesift.lazy_pattern import lazy
from sitesift.page.forms import SUBMIT_BUTTONS, Place, label_of, postback, submit
from sitesift.page.hidden import is_hidden
from sitesift.page.links import Link
from sitesift.page.parse import Document, Element
from sitesift.pager_labels import LOAD_MORE, SHOW_MORE, is_onward
from sitesift.urls import (
    PAGE_WORDS,
    host_of,
    is_paging,
    is_session,
    paging_kind,
    parameters_of,
    path_of,
    resolve,
    split_paging,
    url_key,
    whole_list,
    with_parameter,
)

_SHORTEST_LIST, _LIST_SHARE = 5, 0.4
# The end of "1–20 of 480". Each starts with a sign or a word, which is far quicker to find than a digit.
_NUMBER = r"\d{1,3}(?:[,.\xa0]\d{3})+|\d{1,9}"
_OF_ALL = rf"\s?({_NUMBER})\s+(?:\w+ )?(?:of|von|sur|de|di|van|av|z|из)\s+(?:about )?({_NUMBER})"
_RANGES = [re.compile(sign + _OF_ALL) for sign in ("-", "–", " to ")]
_RANGE_START = re.compile(rf"(?<![\d/.-])({_NUMBER})\s?$")

_FIRST_OF_PAGES = lazy(r"(?:[Pp]age|Seite|[Pp][aá]gina) 1 (?:of|von|sur|de|di|van|/) (?:[2-9]|[1-9]\d+)")
_LONGEST_PAGER = 200  # characters
_CURRENT = "[aria-current], :is(a, li, button, span):is(.active, .current, .selected)"

_TARGETS = ("hx-get", "data-hx-get", "data-url", "data-href", "data-next-url", "data-next", "data-next-page")
_CARRIERS = ",".join(f"[{name}]" for name in (*_TARGETS, "onclick"))
# With these, htmx puts the answer at the end of a list, or asks for it on scrolling there.
_APPENDS = re.compile("outerHTML|beforeend|afterend|beforebegin|revealed|intersect")
_CONTROLS = "button, [role=button], [onclick], [type=button], [type=submit], [href^='#'], [href^=javascript]"
_GALLERIES = "[class*=carousel], [class*=slide], [class*=swiper]"
_ROWS = ("li", "tr", "article")
_FIFTH_ROW = f":is(li, tr, div, article):nth-of-type({_SHORTEST_LIST})"
_SECOND_ROW = ":is(li, tr, article):nth-of-type(2)"
_MAY_HAVE_SESSION = re.compile("[?&]s(?:id|ess)", re.IGNORECASE)
_GOES_TO = re.compile(r"""location(?:\.href\s*=|\s*=|\.(?:assign|replace)\()\s*(['"])(.*?)\1\s*(\+)?""")
_QUOTED_URL = re.compile(r"""['"]([^'"\s]*[/?][^'"\s]*)['"]""")
_NUMBER_BY_NAME = re.compile(r"""(\w+)['"]?\s*:\s*['"]?(\d+)""")


def pager_links(url: str, links: Mapping[str, str]) -> set[str]:
    """Those that lead to another part of the same list. `links` holds each URL's anchor."""
    pagers: set[str] = set()
    every = " ".join(links)
    for link, anchor in links.items() if any(sign in every for sign in ("?", *PAGE_WORDS)) else ():
        if "?" in link and host_of(link) != host_of(url) and path_of(link) != path_of(url):
            # Buttons for sharing have long queries, which are slow to take apart.
            pagers.update([link] if LOAD_MORE.match(anchor) else ())
            continue
        if not (part := split_paging(link)) and "?" not in link:
            continue
        is_numbered = part and part.number is not None and anchor in (str(part.number), str(part.number + 1))
        if (
            (part and part.whole == whole_list(url))
            or ((is_numbered or is_onward(anchor)) and path_of(link) == path_of(url))
            or LOAD_MORE.match(anchor)
        ):
            pagers.add(link)
    return pagers


def pager_controls(document: Document, base: str) -> Iterator[Link]:
    """Pagers that are not links: a `select`, an `onclick`, an `hx-get`, a `data-url` or a GET form."""
    buttons = (button for form in document.find_all("form") for button in form.select(SUBMIT_BUTTONS))
    for element in (*document.select(_CARRIERS), *document.find_all("select"), *buttons):
        label = label_of(element)
        is_more = is_onward(label) or SHOW_MORE.fullmatch(label) or _appends(element)
        for target in _targets(element, Place(document, base, base)):
            url = resolve(base, target)
            if (
                url
                and not _is_off(element)
                and (split_paging(url) or (is_more and _leads_a_list(element, label)))
            ):
                yield Link(url, "" if element.tag == "select" else label, element)


def next_fragment(url: str, fragment: Document) -> str | None:
    """The part after these rows, by counting on. A script does the same for a "load more" button."""
    for name, value in parameters_of(url):
        if value.isdecimal() and is_paging(name, value):
            rows = len(fragment.select("tr") or fragment.select("li") or fragment.select("body > *"))
            return with_parameter(url, name, str(int(value) + (rows if paging_kind(name) == "offset" else 1)))
    return None


def sign_of_more(document: Document) -> str | None:
    """What shows that the list goes on, on a page where no way onward was found."""
    text = document.text
    for pattern in _RANGES:
        for found in islice(pattern.finditer(text), 10):
            if start := _RANGE_START.search(text, max(found.start() - 16, 0), found.start()):
                first, last, total = (int(re.sub(r"\D", "", each)) for each in (start[1], *found.groups()))
                # "1-2 of 3 cups" is too few for a page of a list.
                if first + _SHORTEST_LIST - 1 <= last < total and (first - 1) % (last - first + 1) == 0:
                    return f'says "{" ".join((start[0] + found[0]).split())}"'
    if " 1 " in text and (pages := _FIRST_OF_PAGES.search(text)) and _stands_alone(pages[0], document):
        return f'says "{pages[0]}"'
    numbered = {}
    for control in document.select(_CONTROLS):
        label = label_of(control)
        if label.isdecimal():
            numbered[label] = control
        is_more = is_onward(label) or SHOW_MORE.fullmatch(label)
        if is_more and not _is_off(control) and _leads_a_list(control, label):
            return f'has a button "{label}"'
    is_posted = document.find_all("form") and posted_pager(document, 2, numbered=True)
    if is_posted or _is_at_first_number(numbered):
        return 'has a button "2"'
    trigger = document.select_one("[data-next-page='2']")
    return "names a next page to its scripts" if trigger is not None and not _is_off(trigger) else None


def _stands_alone(words: str, document: Document) -> bool:
    """Whether they are on a page with a list, and beside no link that might be a pager after all."""
    boxes = (each for each in document.select("div, nav, p, span, td, ul") if words in each.text)
    small = [box for box in boxes if len(box.text.strip()) < _LONGEST_PAGER]
    has_link = any(box.select_one("a[href]:not([href^='#'], [href^=javascript])") for box in small)
    return bool(small) and not has_link and document.select_one(_FIFTH_ROW) is not None


def _is_at_first_number(controls: Mapping[str, Element]) -> bool:
    """`<a href="#" onclick="go(2)">2</a>`. A pager of true links has one such at most, for the page shown."""
    if "2" not in controls or len(controls) < 2 or _is_off(controls["2"]):
        return False
    is_further = any(control.closest(_CURRENT) for label, control in controls.items() if label != "1")
    return not is_further and _leads_a_list(controls["2"], "2")


def pages_taken_for_one(links: Mapping[str, str]) -> str | None:
    """A sign of more: links that differ only in what looks like a session, `?session_id=9f2c77ab`."""
    if not _MAY_HAVE_SESSION.search(" ".join(url for url in links if "?" in url)):
        return None
    anchors, sessions = defaultdict(set), defaultdict(set)
    for url, anchor in links.items():
        if own := [pair for pair in url.partition("?")[2].split("&") if is_session(pair)]:
            anchors[url_key(url)].add(anchor)
            sessions[url_key(url)].add(own[0])
    for key, pairs in sessions.items():
        if min(len(pairs), len(anchors[key])) >= _SHORTEST_LIST:
            name = min(pairs).partition("=")[0]
            return f"links to {len(pairs):,} pages that differ only in {name}, which was taken for a session"
    return None


def posted_pager(document: Document, number: int, *, numbered: bool = False) -> Element | None:
    """The control that submits its form for the page of this number. With `numbered`, not a mere "Next"."""
    onward = None
    for control in document.select(
        "form a[href^=javascript], :is(form *, [form]):is(button, input[type=submit], input[type=image])"
    ):
        event, label = postback(control), label_of(control)
        if _is_off(control) or (control.tag == "a" and not event):
            continue
        is_paging_button = is_paging(control.attr("name") or "", control.attr("value") or "")
        if (event and (event[1] == f"Page${number}" or label == str(number))) or (
            is_paging_button and control.attr("value") == str(number)
        ):
            return control
        if not numbered and (is_onward(label) or (event and event[1] == "Page$Next")):
            onward = onward or control
    return onward


def _targets(element: Element, place: Place) -> Iterator[str]:
    base = place.base
    named = next(filter(None, map(element.attr, _TARGETS)), "")
    form = element.closest("form")
    if element.tag == "select":
        name, script = element.attr("name") or "", _GOES_TO.search(element.attr("onchange") or "")
        for option in element.select("option"):
            value = str(option.field_value)
            if script and script[3]:  # `location = '?page=' + this.value`
                yield script[2] + value
            elif "/" in value or "?" in value:
                yield value
            elif is_paging(name, value):
                sent = form and submit(form, place, {name: value})
                if not sent or sent.data is None:
                    yield sent.url if sent else with_parameter(resolve(base, named) or base, name, value)
    elif script := _GOES_TO.search(element.attr("onclick") or "") or _QUOTED_URL.search(
        element.attr("onclick") or ""
    ):
        yield script[2] if script.re is _GOES_TO else script[1]
    elif named and re.search("[/?.]", named):
        # `data-url="/more" data-page="2"`, or `hx-vals='{"page": 2}'`.
        given = [
            (name.removeprefix("data-").removeprefix("next-"), element.attr(name) or "")
            for name in element.attrs
        ]
        url = resolve(base, named) or ""
        for name, value in (*given, *_NUMBER_BY_NAME.findall(element.attr("hx-vals") or "")):
            if url and value.isdecimal() and is_paging(name, value) and not split_paging(url):
                url = with_parameter(url, name, value)
        yield url
    elif form and (is_onward(label := label_of(element)) or label.isdecimal()):
        sent = submit(form, place, {}, element)
        if sent and sent.data is None:
            yield sent.url


def _appends(control: Element) -> bool:
    """`<button hx-get="/rows/3" hx-swap="outerHTML">`, in any language. One in each row is that row's own."""
    manner = " ".join(
        control.attr(f"{data}hx-{name}") or "" for data in ("", "data-") for name in ("swap", "trigger")
    )
    target = control.attr("hx-get") or control.attr("data-hx-get") or ""
    if not (_APPENDS.search(manner) and re.search(r"[\d?]", target)):
        return False
    rows = (row for step in _steps_up(control) for row in islice(_elements_before(step), 2))
    return not any(row.select_one("[hx-get], [data-hx-get]") for row in rows)


def _steps_up(control: Element) -> list[Element]:
    return [control, *islice((each for each in control.ancestors if isinstance(each, Element)), 2)]


def _elements_before(element: Element) -> Iterator[Element]:
    return (each for each in element.previous_siblings if isinstance(each, Element))


def _leads_a_list(control: Element, label: str) -> bool:
    """Whether it belongs to the page's main list, and not to a gallery or a long paragraph."""
    if LOAD_MORE.match(label) or control.closest("[class*=pagin], [class*=pager], [hx-trigger*=revealed]"):
        return True
    if SHOW_MORE.fullmatch(label) and control.attr("hx-get") and _is_after_rows(control):
        return True
    if not (body := control.closest("body")) or control.closest(_GALLERIES):
        return False
    least = _LIST_SHARE * len(body.text)
    for step in _steps_up(control):
        siblings = list(_elements_before(step))
        # It may follow the rows themselves, as in a fragment, or the element that holds them.
        is_row = len(siblings) >= _SHORTEST_LIST and _are_rows(siblings[:_SHORTEST_LIST])
        if is_row and sum(len(each.text) for each in siblings if each.tag == siblings[0].tag) > least:
            return True
        if any(each.select_one(_FIFTH_ROW) and len(each.text) > least for each in siblings[:2]):
            return True
    return False


def _is_after_rows(control: Element) -> bool:
    """However few they are. A button that each row has is that row's own."""
    for step in _steps_up(control):
        before = list(islice(_elements_before(step), 2))
        if any(each.select_one("[hx-get]") for each in before):
            return False
        if before and ((len(before) == 2 and _are_rows(before)) or before[0].select_one(_SECOND_ROW)):
            return True
    return False


def _are_rows(elements: list[Element]) -> bool:
    """`<li>` or `<div class="card">` again and again, as against a page's sections."""
    kinds = {(each.tag, (each.attr("class") or "").partition(" ")[0]) for each in elements}
    return len(kinds) == 1 and (elements[0].tag in _ROWS or bool(elements[0].attr("class")))


def _is_off(control: Element) -> bool:
    return is_hidden(control) or bool(
        control.closest("[disabled], [aria-disabled=true], .disabled, [hidden]")
    )
