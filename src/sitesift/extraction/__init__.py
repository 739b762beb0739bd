"""Learning templates from pages, and reading rows with them."""
