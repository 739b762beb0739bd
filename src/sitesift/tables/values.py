"""Moved to `sitesift.cells`."""

from sitesift.cells.values import *  # noqa: F403
