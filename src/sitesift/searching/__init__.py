"""The index of a collection, and ranking."""
