"""Moved to `sitesift.cells`."""

from sitesift.cells.types import *  # noqa: F403
