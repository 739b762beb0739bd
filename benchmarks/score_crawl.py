"""Score sitesift's harvest rate on a real, labelled web graph served on loopback.

Each topic is crawled from three general articles. The budget is the number of articles
on the topic, and the harvest rate is the share of that many first requests that hit
one. Every request but robots.txt counts, so a probe that finds nothing has a cost.

With --listings the folders (/, /wp/, /wp/a/ ...) answer with an index, as many servers
do. No article links to them: only a crawler that ascends paths gets there. "orphans"
counts the fetched articles on the topic that no article links to.
"""

import argparse
import gzip
import html
import json
import shlex
import statistics
import subprocess
import tempfile
import threading
from collections import defaultdict
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from typing import Any
from urllib.parse import quote, unquote

PAGE = '<!doctype html><meta charset="utf-8"><title>{0}</title><body><h1>{0}</h1>{1}<ul>{2}</ul>'


def path_of(name: str) -> str:
    letter = name[0].lower() if name[0].isascii() and name[0].isalpha() else "0"
    return f"/wp/{letter}/{name.replace('/', '_')}.htm"


def render(title: str, text: str, links: dict[str, str]) -> bytes:
    body = "".join(f"<p>{html.escape(line)}</p>" for line in text.splitlines()[1:])
    items = "".join(f'<li><a href="{quote(to)}">{html.escape(label)}</a>' for to, label in links.items())
    return PAGE.format(html.escape(title), body, items).encode()


def render_site(articles: list[dict[str, Any]], listings: bool) -> dict[str, bytes]:
    pages = {}
    folders: dict[str, dict[str, str]] = defaultdict(dict)
    for article in articles:
        path = path_of(article["name"])
        links = {path_of(name): name.replace("_", " ") for name in article["links"]}
        pages[path] = render(article["title"], article["text"], links)
        while listings and path != "/":
            parent = path[: path.rindex("/", 0, -1) + 1]
            folders[parent][path] = path.removeprefix(parent)
            path = parent
    return pages | {path: render(f"Index of {path}", "", links) for path, links in folders.items()}


def serve(pages: dict[str, bytes], log: list[str]) -> str:
    class Handler(BaseHTTPRequestHandler):
        protocol_version = "HTTP/1.1"
        disable_nagle_algorithm = True

        def do_GET(self) -> None:
            path = unquote(self.path)
            if path != "/robots.txt":
                log.append(path)
            body = pages.get(path, b"")
            self.send_response(200 if body else 404)
            self.send_header("Content-Type", "text/html; charset=utf-8")
            self.send_header("Content-Length", str(len(body)))
            self.end_headers()
            self.wfile.write(body)

        def log_message(self, *_: object) -> None:
            pass

    ThreadingHTTPServer.request_queue_size = 128
    server = ThreadingHTTPServer(("127.0.0.1", 0), Handler)
    threading.Thread(target=server.serve_forever, daemon=True).start()
    return f"http://127.0.0.1:{server.server_port}"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--command", default="sitesift", type=shlex.split)
    parser.add_argument(
        "--flags", default="", type=shlex.split, help="for crawl: --flags='--strategy focused'"
    )
    parser.add_argument("data", type=Path, help="the folder with pages.jsonl.gz and topics.jsonl")
    parser.add_argument("--topics", type=Path, help="other topics")
    parser.add_argument("--listings", action="store_true")
    args = parser.parse_args()
    with gzip.open(args.data / "pages.jsonl.gz", "rt", encoding="utf-8") as lines:
        articles = [json.loads(line) for line in lines]
    linked = {path_of(name) for article in articles for name in article["links"]}
    log: list[str] = []
    origin = serve(render_site(articles, args.listings), log)
    rates, orphans = [], 0
    for topic in map(json.loads, (args.topics or args.data / "topics.jsonl").read_text().splitlines()):
        wanted = {
            path_of(article["name"])
            for article in articles
            if any(f"{subject}.".startswith(f"{topic['subject']}.") for subject in article["subjects"])
        }
        for start in topic["starts"]:
            log.clear()
            with tempfile.TemporaryDirectory() as scratch:
                crawl = [
                    "crawl",
                    origin + path_of(start),
                    "-o",
                    f"{scratch}/out",
                    "--topic",
                    topic["topic"],
                ]
                budget = ["--max-pages", str(len(wanted))]
                done = subprocess.run(
                    [*args.command, *crawl, *budget, *args.flags], capture_output=True, check=False
                )
            if done.returncode:
                raise SystemExit(done.stderr.decode())
            found = wanted & set(log[: len(wanted)])
            rates.append(len(found) / len(wanted))
            orphans += len(found - linked)
        print(f"{topic['topic']:28}", *(f"{rate:.2f}" for rate in rates[-len(topic["starts"]) :]))
    print(json.dumps({"harvest": round(statistics.fmean(rates), 3), "orphans": orphans}))


if __name__ == "__main__":
    main()
