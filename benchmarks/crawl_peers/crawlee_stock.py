"""Crawlee's ParselCrawler at its defaults. Arguments: the start URL, and a folder for the pages."""

import asyncio
import sqlite3
import sys
from pathlib import Path

from crawlee.crawlers import ParselCrawler

start, folder = sys.argv[1:]
db = sqlite3.connect(Path(folder, "pages.sqlite"))
db.execute("CREATE TABLE pages (url TEXT, body BLOB)")


async def keep(context):
    db.execute("INSERT INTO pages VALUES (?, ?)", (context.request.url, await context.http_response.read()))
    await context.enqueue_links(strategy="same-origin")


async def main():
    await ParselCrawler(request_handler=keep, configure_logging=False).run([start])


asyncio.run(main())
db.commit()
