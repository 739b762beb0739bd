"""From extracted rows to finished tables: types, joins and changes."""
