"""Squarified treemaps (Bruls, Huizing and van Wijk, 2000), and grids of dots inside their boxes."""

import math
from collections.abc import Sequence
from typing import NamedTuple


class Box(NamedTuple):
    x: float
    y: float
    width: float
    height: float

    def inset(self, side: float, top: float) -> "Box":
        return Box(
            self.x + side, self.y + top, max(self.width - 2 * side, 1), max(self.height - top - side, 1)
        )


def squarify(weights: Sequence[float], box: Box) -> list[Box]:
    """A box for each weight, with its share of the area. They come out squarest with the heaviest first."""
    scale = box.width * box.height / sum(weights)
    areas = [weight * scale for weight in weights]
    boxes = []
    while areas:
        x, y, width, height = box
        side = min(width, height)
        count = 1
        while count < len(areas) and _worst(areas[: count + 1], side) <= _worst(areas[:count], side):
            count += 1
        row, areas = areas[:count], areas[count:]
        depth, along, upright = sum(row) / side, 0.0, width >= height
        for area in row:
            length = area / depth
            boxes.append(Box(x, y + along, depth, length) if upright else Box(x + along, y, length, depth))
            along += length
        box = (
            Box(x + depth, y, width - depth, height) if upright else Box(x, y + depth, width, height - depth)
        )
    return boxes


def _worst(row: Sequence[float], side: float) -> float:
    """The worst aspect ratio among these areas, laid along a side."""
    square = (sum(row) / side) ** 2
    return max(max(row) / square, square / min(row))


def grid(count: int, box: Box, widest: float) -> tuple[float, list[tuple[float, float]]]:
    """The largest spacing, up to `widest`, at which so many dots fit in the box; and their centres."""
    spacing = min(widest, math.sqrt(box.width * box.height / count))
    while int(box.width / spacing) * int(box.height / spacing) < count:
        spacing *= 0.98
    across = int(box.width / spacing)
    places = (divmod(number, across) for number in range(count))
    return spacing, [
        (box.x + (column + 0.5) * spacing, box.y + (row + 0.5) * spacing) for row, column in places
    ]
