"""Pages as a tree of their folders, with the templates in each."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from typing import NamedTuple
from urllib.parse import unquote, urlsplit

from sitesift.wording import counted

# A folder with fewer pages is usually one item's, and is counted with the folder above.
_FEWEST_PAGES = 3
# So are the smaller ones, in a folder with more than this many.
_MOST_FOLDERS = 40
_DEEPEST = 32


class Leaf(NamedTuple):
    url: str
    template: str
    authority: float


@dataclass(slots=True)
class _Folder:
    leaves: list[Leaf] = field(default_factory=list)  # at any depth
    folders: dict[str, "_Folder"] = field(default_factory=dict)


def tree_lines(leaves: Iterable[Leaf]) -> Iterator[str]:
    root = _Folder()
    for leaf in leaves:
        parts = urlsplit(leaf.url)
        folder = root
        for name in (f"{parts.scheme}://{parts.netloc}", *parts.path.split("/")[1:-1][:_DEEPEST]):
            folder = folder.folders.setdefault(f"{unquote(name)}/", _Folder())
            folder.leaves.append(leaf)
    for name, folder in sorted(root.folders.items()):
        yield from _lines(name, folder)


def _lines(name: str, folder: _Folder) -> list[str]:
    while len(folder.folders) == 1:
        [(inner_name, inner)] = folder.folders.items()
        if len(inner.leaves) < len(folder.leaves):
            break
        name, folder = name + inner_name, inner
    largest = sorted(folder.folders.items(), key=lambda item: (-len(item[1].leaves), item[0]))[:_MOST_FOLDERS]
    shown = {inner_name: inner for inner_name, inner in largest if len(inner.leaves) >= _FEWEST_PAGES}
    below = {leaf for inner in shown.values() for leaf in inner.leaves}
    templates: defaultdict[str, list[Leaf]] = defaultdict(list)
    for leaf in folder.leaves:
        if leaf not in below:
            templates[leaf.template].append(leaf)
    branches = [[_template_line(each)] for each in sorted(templates.values(), key=len, reverse=True)]
    branches += [_lines(inner_name, shown[inner_name]) for inner_name in sorted(shown)]
    lines = [f"{name}  ({counted(len(folder.leaves), 'page')})"]
    for place, (first, *rest) in enumerate(branches, 1):
        fork, stem = ("└── ", "    ") if place == len(branches) else ("├── ", "│   ")
        lines += [fork + first, *(stem + line for line in rest)]
    return lines


def _template_line(leaves: list[Leaf]) -> str:
    best = max(leaves, key=lambda leaf: leaf.authority)
    example = unquote("/" + best.url.split("/", 3)[3])
    return (
        f"{best.template}: {counted(len(leaves), 'page')}, {'such as ' if len(leaves) > 1 else ''}{example}"
    )
