"""What typing adds to `sitesift extract`: the whole command, with and without --raw.

    python benchmarks/typing_cost.py FOLDER...

Each folder holds saved pages of one kind. They are copied until there are 2,000. Copies repeat their values,
which flatters typing, so a generated list whose values all differ is measured too.
"""

import argparse
import shutil
import tempfile
from itertools import cycle
from pathlib import Path

from timing import SITESIFT, print_table, time_command
from web_views import page

PAGES, LEARN_FROM, REPEATS = 2000, 10, 5


def measured(name: str, pages: Path) -> list[str]:
    template = pages.with_name("template.json")
    time_command([*SITESIFT, "learn", *sorted(pages.iterdir())[:LEARN_FROM], "-o", template])
    command = [*SITESIFT, "extract", pages, "--template", template, "--format", "jsonl"]
    runs = [(time_command([*command, "--raw"]), time_command(command)) for _ in range(REPEATS)]
    raw, typed = (min(timing.seconds for timing in side) for side in zip(*runs, strict=True))
    raw_cpu, typed_cpu = (min(timing.cpu_seconds for timing in side) for side in zip(*runs, strict=True))
    return [name, f"{raw:.2f}", f"{typed:.2f}", f"{typed / raw - 1:+.0%}", f"{typed_cpu / raw_cpu - 1:+.0%}"]


def figures(folder: Path | None) -> list[str]:
    with tempfile.TemporaryDirectory() as scratch:
        pages = Path(scratch, "pages")
        pages.mkdir()
        if folder is None:
            for number in range(PAGES):
                (pages / f"{number:04}.html").write_text(page(number, PAGES), encoding="utf-8")
            return measured("generated list", pages)
        for number, source in zip(range(PAGES), cycle(sorted(folder.iterdir()))):
            shutil.copyfile(source, pages / f"{number:04}.html")
        return measured("/".join(folder.parts[-2:]), pages)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folders", nargs="*", type=Path)
    print_table(
        ["Pages", "--raw, s", "Typed, s", "Added time", "Added CPU"],
        map(figures, [*parser.parse_args().folders, None]),
    )
