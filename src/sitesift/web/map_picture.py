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

from sitesift.web.map_data import ONLY_BY, MapData, steps
from sitesift.web.treemap import Box, grid, squarify

Places = NDArray[np.intp]  # of pages, in the arrays of MapData

# Shares of the pages in view. A smaller folder gets no box of its own, and a larger one is opened up.
_SMALL, _LARGE = 0.025, 0.3
# The area that every box gets for its label and padding, and what that comes to in dots.
_LEAST_BOX, _LABEL_DOTS = 13_000, 15
_LEAST_HEIGHT = 240
# A box of nearly all the pages in view is cut into runs, so that a few clicks lead to a dot for each page.
_NEARLY_ALL, _RUN, _MOST_RUNS = 0.8, 600, 9
_DEEPEST = 12
_DOT_RADIUS = 0.38  # of the spacing
_GAP, _PADDING, _LABEL_HEIGHT, _WIDEST_SPACING, _LETTER_WIDTH = 3, 6, 24, 30, 6.8


class Region(NamedTuple):
    label: str
    places: Places
    under: int = 0  # a box of small folders opens without those of this size or more, which lie among them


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


def regions(site: MapData, start: int, end: int, under: int = 0) -> list[Region]:
    """The pages in this span of the site, by folder, largest first. See `Region.under`."""
    starts, sizes = _folders(site, start, end)
    if under > sizes.min():
        starts, sizes = starts[sizes < under], sizes[sizes < under]
    found = _boxed(site, starts, sizes, int(sizes.sum()), 0)
    return sorted(found, key=lambda region: -len(region.places))


def common_folder(site: MapData, start: int, end: int) -> str:
    parts = steps(site.urls[start])
    depth = int(site.shared[start + 1 : end].min(initial=len(parts)))
    one_site = site.shared[1:].min(initial=2) >= 2
    return "/" + "".join(parts[2:depth]) if one_site else "".join(parts[1:depth])


def _folders(site: MapData, start: int, end: int) -> tuple[Places, Places]:
    """The start and size of each folder or page that lies directly in the span's common folder."""
    shared = site.shared[start + 1 : end]
    cuts = start + 1 + np.flatnonzero(shared == (shared.min() if len(shared) else 0))
    starts = np.concatenate([[start], cuts])
    return starts, np.diff(starts, append=end)


def _boxed(site: MapData, starts: Places, sizes: Places, total: int, level: int) -> list[Region]:
    least = max(2, math.ceil(total * _SMALL))
    roomy = sizes >= least
    found = []
    for first, size in zip(starts[roomy].tolist(), sizes[roomy].tolist(), strict=True):
        if size > total * _LARGE and level < _DEEPEST:
            found += _boxed(site, *_folders(site, first, first + size), total, level + 1)
        else:
            found.append(Region(common_folder(site, first, first + size), np.arange(first, first + size)))
    if roomy.all():
        return found
    folder = common_folder(site, starts[0], starts[-1] + sizes[-1])
    counts = sizes[~roomy]
    loose = np.repeat(starts[~roomy] - (np.cumsum(counts) - counts), counts) + np.arange(counts.sum())
    if len(loose) <= max(_RUN, total * _NEARLY_ALL):
        return [*found, Region(f"{folder} (rest)" if found and len(loose) > 1 else folder, loose, least)]
    for run in np.array_split(loose, min(math.ceil(len(loose) / _RUN), _MOST_RUNS)):
        name = site.urls[run[0]].partition("//")[2].split(folder or None, 1)[-1]
        found.append(Region(f"{folder}{name[:16]}…", run, least))
    return found


def draw(
    site: MapData,
    shown: Sequence[Region],
    colours: NDArray[np.int64],
    path: Sequence[int],
    size: Box,
    dots: int,
) -> Picture:
    """`colours` has a number for each page of the site, and `path` lists places in it."""
    total = sum(len(region.places) for region in shown)
    pages_a_dot = math.ceil(total / dots)
    # A small site needs less height, and then its boxes a larger share of it.
    needed = (total + _LABEL_DOTS * len(shown)) * _WIDEST_SPACING**2 / size.width
    size = size._replace(height=round(min(size.height, max(_LEAST_HEIGHT, 1.5 * needed))))
    least = _LEAST_BOX / (size.width * size.height)
    weights = [len(region.places) + total * least for region in shown]
    boxes = [box.inset(_GAP, _GAP) for box in squarify(weights, size)]
    picks = [_sample(region.places, colours, site, pages_a_dot, path) for region in shown]
    rooms = [box.inset(_PADDING, _LABEL_HEIGHT) for box in boxes]
    # The largest box sets the size of the dots, so that a box with few pages does not shout.
    widest = grid(len(picks[0]), rooms[0], _WIDEST_SPACING)[0]
    plots = []
    for region, box, room, places in zip(shown, boxes, rooms, picks, strict=True):
        spacing, centres = grid(len(places), room, widest)
        looks = (column[places].tolist() for column in (site.ids, colours, site.only_by))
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
    places: Places, colours: NDArray[np.int64], site: MapData, every: int, path: Sequence[int]
) -> list[int]:
    """Every nth page of each colour and shape, so that one odd page keeps its dot; and those on the path."""
    looks = colours[places] * len(ONLY_BY) + site.only_by[places]
    on_path = np.isin(places, path)
    picked: list[int] = []
    for look in np.unique(looks):
        alike = looks == look
        picked += places[alike][(np.arange(alike.sum()) % every == 0) | on_path[alike]].tolist()
    return picked


def _shortened(label: str, letters: int) -> str:
    return label if len(label) <= letters else "…" + label[len(label) - max(letters - 1, 0) :]
