"""The collection's record, in SQLite."""
