"""One frontier and one loop."""
