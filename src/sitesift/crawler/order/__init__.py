"""What to fetch next. A strategy chooses the sources of links and their score, and nothing else."""

STRATEGIES = ("hybrid", "focused", "path-ascending", "breadth-first")
DEFAULT_MAX_LEVEL = 3
