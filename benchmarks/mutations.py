"""Random changes to a page's markup, of the kinds that sites make and of some that they should not."""

import random
import re

_START_TAG = re.compile(
    rb"<(?!html|head|body|meta|link|script|style|br|img|input|hr)([a-z][a-z\d]*)\b[^<>]*>", re.IGNORECASE
)
_INSERTS = (
    b" loose words ",
    b" $9.99 ",
    b"<span class='badge'>New</span>",
    b"<p><b>Origin:</b> Peru</p>",
    b"<span class='sale'>$1.50</span>",
    b"<sup>2</sup>",
    b"<!-- a note -->",
    b"<div>",
    b"</div>",
)


def mutated(body: bytes, chance: random.Random, changes: int = 3) -> bytes:
    for _ in range(changes):
        if not (tags := list(_START_TAG.finditer(body))):
            break
        tag = chance.choice(tags)
        start, end = tag.start(), _end_of(tag, body)
        element, before, after = body[start:end], body[:start], body[end:]
        elsewhere = chance.choice(tags).start()
        rest = before + after
        body = chance.choice(
            [
                rest,
                before + element * 2 + after,
                before + b"<div class='wrap'>" + element + b"</div>" + after,
                before + b"<!--" + element + b"-->" + after,
                rest[:elsewhere] + element + rest[elsewhere:],
                before + chance.choice(_INSERTS) + element + after,
                body[: tag.end()] + chance.choice(_INSERTS) + body[tag.end() :],
                before + element.replace(b'class="', b'class="fresh ', 1) + after,
                before + element.replace(b">", b" hidden>", 1) + after,
                before + b"<%s>" % tag[1] + body[tag.end() :],
            ]
        )
    return body


def _end_of(tag: re.Match[bytes], body: bytes) -> int:
    depth = 0
    for each in re.compile(rb"<(/?)%s\b[^<>]*>" % tag[1], re.IGNORECASE).finditer(body, tag.start()):
        depth += -1 if each[1] else 1
        if not depth:
            return each.end()
    return tag.end()
