"""The Trinity paper's second experiment: F1 as seeded markup errors are added to every page."""

import argparse
import random
import re
import shutil
import statistics
import tempfile
from pathlib import Path

from score_tables import score_site
from timing import SITESIFT, print_table

# Tags outside scripts, styles and comments. Damage to those would swallow the page's text.
MARKUP = re.compile(
    rb"<!--.*?-->|<(script|style|title|textarea|select)\b.*?</\1>|(?P<tag></?[a-z][^>]*>)", re.I | re.S
)


def damage(tag: bytes, rng: random.Random) -> bytes:
    if tag.startswith(b"</"):
        return rng.choice([b"", tag + tag, tag + b"</span>", tag.upper()])
    return rng.choice([tag + b"<b>", b"</p>" + tag, re.sub(rb'="([\w-]+)"', rb"=\1", tag), tag + b"</font>"])


def with_errors(html: bytes, count: int, seed: str) -> bytes:
    rng = random.Random(seed)
    tags = [match for match in MARKUP.finditer(html, max(0, html.lower().find(b"<body"))) if match["tag"]]
    for match in sorted(rng.sample(tags, min(count, len(tags))), key=lambda each: -each.start()):
        html = html[: match.start()] + damage(match[0], rng) + html[match.end() :]
    return html


def score(sites: list[Path], errors: int) -> list[str]:
    scores: dict[bool, list] = {False: [], True: []}
    for site in sites:
        with tempfile.TemporaryDirectory() as scratch:
            Path(scratch, "pages").mkdir()
            shutil.copyfile(site / "truth.jsonl", Path(scratch, "truth.jsonl"))
            for page in (site / "pages").iterdir():
                Path(scratch, "pages", page.name).write_bytes(
                    with_errors(page.read_bytes(), errors, page.name)
                )
            for paper, found in scores.items():
                found.append(score_site(Path(scratch), SITESIFT, 30, paper))
    means = (
        [getattr(s, name) for s in found if s] for found in scores.values() for name in ("f1", "precision")
    )
    return [f"{statistics.fmean(values):.3f}" for values in means]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("sites", nargs="+", type=Path, help="folders that hold pages/ and truth.jsonl")
    parser.add_argument("--errors", nargs="+", type=int, default=[0, 3, 10, 30])
    args = parser.parse_args()
    header = ["Errors added to a page", "F1", "Precision", "Paper mode F1", "Paper mode precision"]
    print_table(header, ([errors, *score(args.sites, errors)] for errors in args.errors))


if __name__ == "__main__":
    main()
