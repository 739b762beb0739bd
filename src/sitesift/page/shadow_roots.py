"""Shadow roots, as saved in `<template shadowrootmode>`, put in place as a browser shows them."""

import re

from turbohtml import Document

# Chromium's MHTML says `shadowmode`, and an early draft `shadowroot`. A closed root is shown all the same.
_DECLARED = re.compile(rb"""(<template\s[^<>]{0,200}?)\bshadow(?:root)?(?:mode)?=["']?(?:open|closed)["']?""")


def opened(body: bytes) -> bytes | None:
    """The markup with each shadow root in the one form that the parser gives back. None if it has none."""
    marked, count = _DECLARED.subn(rb"\1shadowrootmode=open ", body) if b"<template" in body else (body, 0)
    return marked if count else None


def flatten(document: Document) -> None:
    """Each host gets its shadow root's content for its own, with its former children in their slots."""
    waiting = document.select("*")
    for host in waiting:  # which grows
        if (root := host.shadow_root) is None:
            continue
        waiting += root.select("*")
        for style in root.select("style"):  # it holds for that root alone
            style.extract()
        for slot, nodes in [(slot, slot.assigned_nodes()) for slot in root.select("slot")]:
            if nodes:
                slot.clear()
                slot.extend(nodes)
        host.clear()
        host.extend(list(root.children))
    for element in waiting:
        if element.tag == "slot" and element.parent is not None:
            element.unwrap()
