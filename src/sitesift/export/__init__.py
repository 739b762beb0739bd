"""Tables as files."""

FORMATS = ("table", "jsonl", "csv", "xlsx", "parquet", "sqlite")
