"""What kind of thing a body is, and reading it within bounds, from the network or from an archive."""
