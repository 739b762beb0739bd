"""JavaScript's object literals, rewritten as JSON."""

import re

STRING = re.compile(r""""((?:[^"\\]|\\.)*+)"|'((?:[^'\\]|\\.)*+)'""", re.DOTALL)
_SCRIPT_ONLY_ESCAPE = re.compile(r'\\x([0-9a-fA-F]{2})|\\.|"', re.DOTALL)
_TOKEN = re.compile(
    rf"{STRING.pattern}|(?P<key>[\w$]++)(?=\s*:)|(?P<word>[\w$]++|![01])|(?P<comma>,(?=\s*[\]}}]))", re.DOTALL
)
_WORDS = {"undefined": "null", "!0": "true", "!1": "false"}


def json_string(literal: re.Match[str]) -> str:
    """A match of `STRING`, in JSON's quotes and escapes."""
    return f'"{_SCRIPT_ONLY_ESCAPE.sub(_json_escape, literal[1] or literal[2] or "")}"'


def as_json(script: str) -> str:
    """Bare keys, single quotes and trailing commas are mended. Code stays, and so fails to decode."""
    return _TOKEN.sub(_json_token, script)


def _json_token(token: re.Match[str]) -> str:
    if token["key"]:
        return f'"{token[0]}"'
    if token["word"]:
        return _WORDS.get(token[0], token[0])
    return "" if token["comma"] else json_string(token)


def _json_escape(match: re.Match[str]) -> str:
    return f"\\u00{match[1]}" if match[1] else {"\\'": "'", '"': '\\"'}.get(match[0], match[0])
