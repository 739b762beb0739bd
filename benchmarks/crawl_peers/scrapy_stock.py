"""A CrawlSpider at the library's defaults. Arguments: the start URL, and a folder for the pages."""

import sqlite3
import sys
from pathlib import Path
from urllib.parse import urlsplit

from scrapy.crawler import CrawlerProcess
from scrapy.linkextractors import LinkExtractor
from scrapy.spiders import CrawlSpider, Rule

start, folder = sys.argv[1:]
db = sqlite3.connect(Path(folder, "pages.sqlite"))
db.execute("CREATE TABLE pages (url TEXT, body BLOB)")


class Stock(CrawlSpider):
    name = "stock"
    start_urls = (start,)
    rules = (Rule(LinkExtractor(allow_domains=urlsplit(start).netloc), callback="keep", follow=True),)

    def keep(self, response):
        db.execute("INSERT INTO pages VALUES (?, ?)", (response.url, response.body))


process = CrawlerProcess(
    {"LOG_LEVEL": "ERROR", "REMOTE_CONTROL_ENABLED": False, "TELNETCONSOLE_ENABLED": False}
)
process.crawl(Stock)
process.start()
db.commit()
