"""`sitesift search`."""

from __future__ import annotations

import json
import re
import sys
import textwrap
from pathlib import Path
from typing import TYPE_CHECKING

import click

from sitesift.cli.terminal import printable, progress_display, say
from sitesift.errors import InputError
from sitesift.models import Progress
from sitesift.wording import counted

if TYPE_CHECKING:
    from sitesift.searching.results import Hit, Rank, Results

_FIELDS = ("url", "title", "score", "snippet", "highlights", "passage_url", "headings", "passage")


class _Command(click.Command):
    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        """`-word` is part of the query, so a space goes before it to keep it from being read as options."""
        return super().parse_args(ctx, [f" {arg}" if re.match(r"-(?!h$)[^-]", arg) else arg for arg in args])


@click.command("search", cls=_Command)
@click.argument("folder", metavar="DIR", type=click.Path(path_type=Path))
@click.argument("query", nargs=-1)
@click.option(
    "--limit", type=click.IntRange(min=1), default=10, show_default=True, help="Results for each query."
)
@click.option(
    "--rank",
    type=click.Choice(["default", "likelihood", "semantic"]),
    default="default",
    help="likelihood is the plain language model; semantic adds a sentence-embedding model.",
)
@click.option(
    "--model", metavar="NAME|FOLDER", help="For --rank semantic: an ONNX model on Hugging Face or on disk."
)
@click.option("--explain", is_flag=True, help="Show the parts of each score.")
@click.option(
    "--queries",
    metavar="FILE.tsv",
    type=click.Path(path_type=Path),
    help="Run a batch: on each line an id, a tab and a query.",
)
@click.option(
    "--format", "form", type=click.Choice(["text", "jsonl", "trec"]), default="text", show_default=True
)
def command(
    folder: Path,
    query: tuple[str, ...],
    limit: int,
    rank: Rank,
    model: str | None,
    explain: bool,
    queries: Path | None,
    form: str,
) -> None:
    """Search a collection.

    QUERY is plain words, or uses AND, OR, NOT, brackets, "phrases", -word, title: and site:.
    """
    from sitesift.api.search import search_many
    from sitesift.searching.query_file import read_queries

    if bool(query) == bool(queries):
        raise InputError("Give either a query or --queries FILE.tsv, as in: sitesift search DIR 'brass lamp'")
    if explain and form == "trec":
        raise InputError("TREC lines have no room for --explain. Use --format text or jsonl.")
    batch = read_queries(queries) if queries else {"1": " ".join(part.strip() for part in query)}
    with progress_display() as show:

        def on_progress(step: Progress) -> None:
            if step.stage == "Embedding" and step.done == 0:
                say(f"Embedding {step.total:,} pages. This is done once, and resumes if you stop it.")
            show(step)

        answers = search_many(
            folder,
            batch.values(),
            limit=limit,
            rank=rank,
            model=model,
            details=form != "trec",
            on_progress=on_progress,
        )
    for (name, text), results in zip(batch.items(), answers, strict=True):
        if queries and form == "text":
            click.secho(printable(f"Query {name}: {text}\n"), bold=True)
        for place, hit in enumerate(results, 1):
            if form == "trec":
                print(printable(f"{name} Q0 {hit.url.replace(' ', '%20')} {place} {hit.score:.6f} sitesift"))
            elif form == "jsonl":
                print(_as_json(name, place, hit, explain))
            else:
                click.echo(_as_text(place, hit, explain))
        sys.stdout.flush()
        _summarise(results, f"Query {name}: " if queries else None)


def _as_json(query_id: str, place: int, hit: Hit, explain: bool) -> str:
    fields: dict[str, object] = {"query_id": query_id, "rank": place}
    fields |= {name: getattr(hit, name) for name in _FIELDS}
    return json.dumps(
        fields | ({"explanation": dict(hit.explanation)} if explain else {}), ensure_ascii=False
    )


def _as_text(place: int, hit: Hit, explain: bool) -> str:
    """Highlights are bold on a terminal, and between asterisks elsewhere."""

    def highlighted(text: str) -> str:
        return click.style(text, fg="yellow", bold=True) if sys.stdout.isatty() else f"**{text}**"

    lines = [click.style(printable(hit.passage_url), fg="green")]
    if len(hit.headings) > 1:
        lines.append(printable(" > ".join(hit.headings[1:])))
    if hit.snippet:
        lines.append(
            "".join(highlighted(printable(text)) if lit else printable(text) for text, lit in hit.pieces())
        )
    if explain:
        lines += [f"{value:+8.3f}  {printable(label)}" for label, value in hit.explanation]
        lines.append(f"{hit.score:8.3f}  score")
    heading = click.style(printable(hit.title or "(no title)"), bold=True)
    return f"{place}. {heading}\n" + textwrap.indent("\n".join(lines), "   ") + "\n"


def _summarise(results: Results, batch_prefix: str | None) -> None:
    if results.note:
        say(f"{batch_prefix or ''}{results.note}")
    if results and not batch_prefix:
        say(f"{len(results):,} of {counted(results.total, 'matching page')}")
