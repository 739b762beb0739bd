"""`site:` takes a host, which covers its subdomains and ports, and may go on with the start of a path."""

import re

import tantivy

from sitesift.searching.schema import schema, term_query
from sitesift.urls import resolve

_ADDRESS = re.compile(r"(?:[a-zA-Z][\w+.-]*://)?(?:\*?\.)?([^/?#]*)(.*)", re.DOTALL)


def host_terms(url: str) -> set[str]:
    """Every host that `site:` may give for this URL."""
    host = _split(url)[0]
    name = re.sub(r":\d+$", "", host)
    if not name[-1:].isalpha():  # an IP address has no parent domains
        return {host, name}
    starts = [0, *(dot.end() for dot in re.finditer(r"\.", name))]
    return {form[start:] for form in (host, name) for start in starts}


def site_query(address: str) -> tantivy.Query:
    host, path = _split(address)
    if host:  # spelled as a browser would ask for it
        host, path = _split(resolve("http://invalid/", f"//{host}{path}") or address)
    on_host = term_query("hosts", host)
    if not (path := path.rstrip("/")):
        return on_host
    literal = "".join(f"\\x{{{ord(character):x}}}" for character in path)
    try:
        under_path = tantivy.Query.regex_query(schema(), "url", f"[a-z]+://[^/]*{literal}([/?.&].*)?")
    except ValueError:  # too long for a pattern, and so a whole address if anything
        return term_query("url", address)
    return on_host.and_must_match(under_path)


def _split(address: str) -> tuple[str, str]:
    match = _ADDRESS.fullmatch(address)
    assert match
    return match[1].lower(), match[2]
