"""Without a topic, the kinds of page take turns, so that a small budget samples them all."""

import re

from sitesift.crawler.order.base import Lead

# Past this many, a folder's entries are items rather than kinds, and are only counted.
_MOST_BRANCHES = 64
_MOST_NODES = 50_000
_DEEPEST = 8
_LAST_TURN = 10**7

_FIRST_WORD = re.compile(r"[a-zA-Z]*(?=[-_\d])|")
_VALUES = re.compile("=[^&]*")


def url_form(key: str) -> tuple[str, list[str]]:
    """What one kind's URLs always share, and the steps that may tell kinds apart within that.

    `a.org/en/blog/post-1.html?p=2` has the form `a.org 3 html p`, and the steps `en`, `blog` and `post`.
    """
    address, _, query = key.partition("?")
    host, *steps = address.split("/")
    depth = len(steps)
    name = steps.pop() or (steps.pop() if steps else "")
    ending = name.rpartition(".")[2] if "." in name[-6:] else ""
    word = _FIRST_WORD.match(name)
    steps[_DEEPEST:] = []
    steps.append(name if query else word[0] if word else "")
    return f"{host} {depth} {ending} {_VALUES.sub('', query) if query else ''}", steps


class _Node:
    __slots__ = ("branches", "count", "place")

    def __init__(self, place: int) -> None:
        self.place = place  # among its siblings, from 1
        self.count = 0
        self.branches: dict[str, _Node] = {}


class Coverage:
    def __init__(self) -> None:
        self._forms: dict[str, _Node] = {}
        self._nodes = 0

    def turn(self, lead: Lead) -> float:
        """When a new URL is due: the first of each kind at about 1, the tenth at about 10.

        It is the product of the URL's places at each step of its path. So a thousand items that each have
        a folder of their own wait in line, just as a thousand in one folder do.
        """
        form, steps = url_form(lead.key)
        node = self._forms.get(form)
        if node is None:
            if self._nodes >= _MOST_NODES:
                return _MOST_NODES
            node = self._forms[form] = self._new_node(1)
        turn = 1
        for step in steps:
            branch = node.branches.get(step)
            if branch is None:
                if node.count >= _MOST_BRANCHES or self._nodes >= _MOST_NODES:
                    break
                node.count += 1
                branch = node.branches[step] = self._new_node(node.count)
            node = branch
            turn *= node.place
        node.count += 1
        return min(turn * node.count, _LAST_TURN)

    def _new_node(self, place: int) -> _Node:
        self._nodes += 1
        return _Node(place)
