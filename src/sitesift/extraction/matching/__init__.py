"""A learned layout, and how a page is matched against it."""
