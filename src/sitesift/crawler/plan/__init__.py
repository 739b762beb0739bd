"""What a crawl follows: lists, their records' own links, and whatever else proves to hold data."""
