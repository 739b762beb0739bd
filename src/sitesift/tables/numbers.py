"""Moved to `sitesift.cells`."""

from sitesift.cells.numbers import *  # noqa: F403
