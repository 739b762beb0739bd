"""One page: its document, text and links. Only this package knows the HTML parser."""
