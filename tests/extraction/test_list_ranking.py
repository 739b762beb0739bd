"""Whichever list the model puts first, one that plainly has the true records takes its place."""

import pytest

from sitesift.extraction.choosing.list_ranking import rank_lists, with_the_true_records
from sitesift.extraction.choosing.sample import SamplePage
from sitesift.models import Page
from sitesift.page.parse import parse
from tests.made_up import framed, prose

DIALOG = '<div class="box"><h5>Are you sure?</h5><form><button>Yes</button><button>No</button></form></div>'


def post(number):
    return (
        f'<div class="post"><div class="part"><h5><a class="who" href="/u/{number}">{prose(number, 2)}</a></h5>'
        f'<time class="when">2024-03-{number % 28 + 1:02}</time></div>'
        f'<div class="part"><p class="words">{prose(number, 30)}</p></div></div>'
    )


def replacement(selector, beside=""):
    samples = []
    for thread in range(4):
        posts = "".join(post(10 * thread + place) for place in range(3 + thread))
        page = Page(f"https://forum.example/{thread}", framed(f"<div>{posts}</div>{beside}", "Talk").encode())
        samples.append(SamplePage.of(page, parse(page)))
    ranked = rank_lists(samples)
    best = next(each for each in ranked if each.listing.finder.selector == selector)
    truer = with_the_true_records(best.listing, [each for each in ranked if each is not best])
    return truer and {record.attr("class") for record in truer.listing.records}


@pytest.mark.parametrize(("selector", "beside"), [("h5", DIALOG), ("div.part", "")])
def test_posts_replace_a_list_that_adds_a_dialog_or_cuts_each_in_two(selector, beside):
    assert replacement(selector, beside) == {"post"}


@pytest.mark.parametrize("beside", [DIALOG, f"<div>{'<br>'.join(prose(n, 9) for n in range(6))}</div>"])
def test_the_posts_themselves_stay(beside):
    assert replacement("div.post", beside) is None
