"""Where pages and URLs come from: folders, WARC files, sitemaps, feeds and OAI-PMH."""
