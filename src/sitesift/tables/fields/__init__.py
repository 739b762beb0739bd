"""`--fields`: one table of named fields, from sites that each call them something else."""

from sitesift.tables.fields.gathering import fields_table
from sitesift.tables.fields.matching import Match, match_fields, share_held

__all__ = ["Match", "fields_table", "match_fields", "share_held"]
