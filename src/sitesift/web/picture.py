"""The site map as a picture: a box for each folder, a dot for each page.

It stays readable at any size because both are bounded. Small folders share a box, a dot may stand for several
pages of one colour, and each box opens as a picture of its own.
"""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from sitesift.web.atlas import ONLY_BY, Atlas, steps
from sitesift.web.treemap import Box, grid, squarify

Places = NDArray[np.intp]  # of pages, in the atlas

# Shares of the pages in view. A smaller folder gets no box of its own, and a larger one is opened up.
_SMALL, _LARGE = 0.025, 0.3
# The area that every box gets for its label and padding, and what that comes to in dots.
_LEAST_BOX, _LABEL_DOTS = 13_000, 15
_LEAST_HEIGHT = 240
# Loose pages are cut into runs of about this many, so that a few clicks lead to a dot for each.
_RUN, _MOST_RUNS = 1000, 9
_DEEPEST = 12
_DOT_RADIUS = 0.38  # of the spacing
_GAP, _PADDING, _LABEL_HEIGHT, _WIDEST_SPACING, _LETTER_WIDTH = 3, 6, 24, 30, 7.2


class Region(NamedTuple):
    label: str
    places: Places


class Dot(NamedTuple):
    place: int
    page: int  # its id
    colour: int
    x: float
    y: float
    outline: str


@dataclass(frozen=True, slots=True)
class Plot:
    region: Region
    box: Box
    label: str  # cut to fit
    dots: list[Dot]


@dataclass(frozen=True, slots=True)
class Picture:
    size: Box
    plots: list[Plot]
    pages_a_dot: int
    route: list[tuple[int, Dot]]  # the steps of the path that are in view, by their place in it


def regions(atlas: Atlas, start: int, end: int) -> list[Region]:
    """The pages in this span of the atlas, by folder, largest first."""
    return sorted(_split(atlas, start, end, end - start, 0), key=lambda region: -len(region.places))


def common_folder(atlas: Atlas, start: int, end: int) -> str:
    parts = steps(atlas.urls[start])
    depth = int(atlas.shared[start + 1 : end].min(initial=len(parts)))
    one_site = atlas.shared[1:].min(initial=2) >= 2
    return "/" + "".join(parts[2:depth]) if one_site else "".join(parts[1:depth])


def _split(atlas: Atlas, start: int, end: int, total: int, level: int) -> list[Region]:
    shared = atlas.shared[start + 1 : end]
    depth = int(shared.min(initial=len(steps(atlas.urls[start]))))
    edges = np.concatenate([[start], start + 1 + np.flatnonzero(shared == depth), [end]])
    sizes = np.diff(edges)
    roomy = sizes >= max(2, total * _SMALL)
    found = []
    for first, last in zip(edges[:-1][roomy].tolist(), edges[1:][roomy].tolist(), strict=True):
        if last - first > total * _LARGE and level < _DEEPEST:
            found += _split(atlas, first, last, total, level + 1)
        else:
            found.append(Region(common_folder(atlas, first, last), np.arange(first, last)))
    loose = start + np.flatnonzero(~np.repeat(roomy, sizes))
    folder = common_folder(atlas, start, end) or "other sites"
    runs = min(math.ceil(len(loose) / max(_RUN, total * _SMALL)), _MOST_RUNS)
    if runs == 1:
        found.append(Region(folder, loose))
    elif runs:
        for run in np.array_split(loose, runs):
            name = "".join(steps(atlas.urls[run[0]])[depth:])
            found.append(Region(f"{folder}{name[:16]}…", run))
    return found


def draw(
    atlas: Atlas,
    shown: Sequence[Region],
    colours: NDArray[np.int64],
    path: Sequence[int],
    size: Box,
    dots: int,
) -> Picture:
    """`colours` has a number for each page of the atlas, and `path` lists places in it."""
    total = sum(len(region.places) for region in shown)
    pages_a_dot = math.ceil(total / dots)
    # A small site needs less height, and then its boxes a larger share of it.
    needed = (total + _LABEL_DOTS * len(shown)) * _WIDEST_SPACING**2 / size.width
    size = size._replace(height=round(min(size.height, max(_LEAST_HEIGHT, 1.5 * needed))))
    least = _LEAST_BOX / (size.width * size.height)
    weights = [len(region.places) + total * least for region in shown]
    boxes = [box.inset(_GAP, _GAP) for box in squarify(weights, size)]
    picks = [_sample(region.places, colours, atlas, pages_a_dot, path) for region in shown]
    rooms = [box.inset(_PADDING, _LABEL_HEIGHT) for box in boxes]
    # The largest box sets the size of the dots, so that a box with few pages does not shout.
    widest = grid(len(picks[0]), rooms[0], _WIDEST_SPACING)[0]
    plots = []
    for region, box, room, places in zip(shown, boxes, rooms, picks, strict=True):
        spacing, centres = grid(len(places), room, widest)
        looks = (column[places].tolist() for column in (atlas.ids, colours, atlas.only_by))
        placed = [
            Dot(place, page, colour, x, y, outline(ONLY_BY[way], x, y, spacing * _DOT_RADIUS))
            for place, (x, y), page, colour, way in zip(places, centres, *looks, strict=True)
        ]
        letters = int((room.width - 4) / _LETTER_WIDTH) - len(f" {len(region.places):,}")
        plots.append(Plot(region, box, _shortened(region.label, letters), placed))
    by_place = {dot.place: dot for plot in plots for dot in plot.dots}
    route = [(number, by_place[place]) for number, place in enumerate(path) if place in by_place]
    return Picture(size, plots, pages_a_dot, route)


def outline(only_by: str, x: float, y: float, radius: float) -> str:
    """An SVG path: a disc, a triangle for a page found only by ascent, or a ring if only by sitemap."""
    if only_by == "ascent":
        return f"M{x:.1f} {y - radius:.1f}l{1.15 * radius:.1f} {2 * radius:.1f}h{-2.3 * radius:.1f}z"
    radii = (radius, radius * 0.55) if only_by == "sitemap" else (radius,)
    return "".join(
        f"M{x:.1f} {y - r:.1f}a{r:.1f} {r:.1f} 0 1 {turn} {0.01 - turn * 0.02:.2f} 0z"
        for turn, r in enumerate(radii)
    )


def _sample(
    places: Places, colours: NDArray[np.int64], atlas: Atlas, every: int, path: Sequence[int]
) -> list[int]:
    """Every nth page of each colour and shape, so that one odd page keeps its dot; and those on the path."""
    looks = colours[places] * len(ONLY_BY) + atlas.only_by[places]
    on_path = np.isin(places, path)
    picked: list[int] = []
    for look in np.unique(looks):
        alike = looks == look
        picked += places[alike][(np.arange(alike.sum()) % every == 0) | on_path[alike]].tolist()
    return picked


def _shortened(label: str, letters: int) -> str:
    return label if len(label) <= letters else "…" + label[len(label) - max(letters - 1, 0) :]
