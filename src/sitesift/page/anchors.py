"""Links to a place within a page."""

from urllib.parse import quote


def anchored(url: str, anchor: str) -> str:
    return f"{url.partition('#')[0]}#{quote(anchor, safe='/:@!$&*+,;=?')}" if anchor else url
