"""Extraction and crawling on a Dask cluster. The workers run the same functions as one machine does."""
