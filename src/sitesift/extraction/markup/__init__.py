"""Reading a page's markup: its parts, their marks, and the values in them."""
