"""Small made-up sites, as {path: HTML}."""

from random import Random

WORDS = ["amber", "birch", "cedar", "delta", "ember", "fjord", "grove", "heath", "inlet", "juniper", "kelp"]


def prose(seed, length=12):
    return " ".join(Random(seed).choices(WORDS, k=length)).capitalize() + "."


def framed(content, title="", menu=3, head=""):
    links = "".join(
        f'<li class="entry{chr(97 + n % 26)}{chr(97 + n // 26)}"><span>Section {n}</span></li>'
        for n in range(menu)
    )
    return (
        f'<!doctype html><html lang="en"><head><title>{title}</title>{head}</head><body>'
        f'<nav class="menu"><ul>{links}</ul></nav><main>{content}</main>'
        '<footer class="small">Made up for tests</footer></body></html>'
    )


def job(number, extra="", more="", **frame):
    facts = f"<tr><th>Town</th><td>Town {WORDS[number % 11]}</td></tr>"
    facts += f"<tr><th>Salary</th><td>${1000 + number}.00</td></tr>"
    return framed(
        f'<article class="job"><h1>Job {number}</h1><p class="about">{prose(number)}</p>'
        f'<table class="facts">{facts}{extra}</table>{more}</article>',
        f"Job {number}",
        **frame,
    )


def job_list(numbers, *links, posted=True, **frame):
    cards = "".join(
        f'<li class="card"><h2><a href="/jobs/{number}">Job {number}</a></h2>'
        + posted * f'<span class="posted">{number + 2} days ago</span>'
        + "</li>"
        for number in numbers
    )
    pager = "".join(f'<a href="{link}">More</a>' for link in links)
    return framed(f'<h1>Openings</h1><ul class="cards">{cards}</ul><nav>{pager}</nav>', "Openings", **frame)


def job_board(count, **options):
    return {"/": job_list(range(count), **options)} | {
        f"/jobs/{number}": job(number) for number in range(count)
    }


def recipe(number, words=""):
    return (
        f'<html><head><title>Dish {number}</title></head><body><div class="top">Cookbook</div>'
        f'<article class="recipe"><h1>Dish {number}</h1><div class="serves">Serves {number + 2}</div>'
        f'<div class="method">{words} {prose(number + 500)}</div></article></body></html>'
    )


def saved(folder, pages):
    """Write the pages as files, and return their paths."""
    folder.mkdir(parents=True, exist_ok=True)
    paths = [folder / f"{number}.html" for number in range(len(pages))]
    for path, html in zip(paths, pages, strict=True):
        path.write_text(html, "utf-8")
    return paths
