"""A Model Context Protocol server, through which an agent calls the library."""
