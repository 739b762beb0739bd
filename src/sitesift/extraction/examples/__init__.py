"""From one value that the user points at to a column of its like.

`spots.py` finds where the pages show the value. `ways.py` lists the ways to read each spot on every row,
with `wording.py` for a value that is part of a text. `ranking.py` orders them, and `proposing.py` chooses
the table and says which other places are as likely to be meant.
"""
