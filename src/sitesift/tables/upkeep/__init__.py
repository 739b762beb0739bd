"""A collection's tables from one harvest to the next: what was read, what changed, what was redesigned."""
