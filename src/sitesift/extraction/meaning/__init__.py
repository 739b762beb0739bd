"""What each value is to its row. A column's name and its match with a field both come from here."""
