"""A collection's tables, from its stored pages and the user's edits. `pipeline.py` is the place to start."""
