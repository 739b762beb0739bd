"""What to fetch next. A strategy chooses the sources of links and their score, and nothing else."""
