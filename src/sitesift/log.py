"""The `sitesift` logger. It says nothing until the program that uses the library sets up logging."""

import logging

log = logging.getLogger("sitesift")
log.addHandler(logging.NullHandler())
