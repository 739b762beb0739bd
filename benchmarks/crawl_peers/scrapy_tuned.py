"""Scrapy as an expert would set it up for speed. Arguments: the start URL, and a folder for the pages."""

import sqlite3
import sys
import zlib
from pathlib import Path
from urllib.parse import urlsplit

import scrapy
from scrapy.crawler import CrawlerProcess
from scrapy.http import HtmlResponse

start, folder = sys.argv[1:]
origin = "{}://{}/".format(*urlsplit(start))
db = sqlite3.connect(Path(folder, "pages.sqlite"))
db.execute("CREATE TABLE pages (url TEXT, body BLOB)")
seen = {start}


class Tuned(scrapy.Spider):
    name = "tuned"
    start_urls = (start,)

    def parse(self, response):
        if not isinstance(response, HtmlResponse):
            return
        db.execute("INSERT INTO pages VALUES (?, ?)", (response.url, zlib.compress(response.body, 1)))
        hrefs = response.selector.root.xpath("//a/@href", smart_strings=False)
        for href in {href.partition("#")[0] for href in hrefs}:
            url = response.urljoin(href)
            if url not in seen and url.startswith(origin):
                seen.add(url)
                yield scrapy.Request(url, dont_filter=True)


process = CrawlerProcess(
    {
        "CONCURRENT_REQUESTS": 32,
        "CONCURRENT_REQUESTS_PER_DOMAIN": 32,
        "DOWNLOAD_DELAY": 0,
        "COOKIES_ENABLED": False,
        "LOG_LEVEL": "ERROR",
        "REMOTE_CONTROL_ENABLED": False,
        "TELNETCONSOLE_ENABLED": False,
    }
)
process.crawl(Tuned)
process.start()
db.commit()
