"""From the values found to named, ranked tables and columns."""
