"""Point it at a site and get the pages that matter, a search over them, and clean named tables."""
