"""The library's calls. Each command is a thin call into one of these."""
