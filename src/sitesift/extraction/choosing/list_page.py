"""Whether pages are there for their list, or are each about one thing.

What each page is about by itself is weighed with its best list, and with what the pages have in common.
"""

from collections import Counter
from collections.abc import Sequence

from sitesift.extraction.choosing.candidates import letters_of
from sitesift.extraction.choosing.judgements import Features, likelihoods_of
from sitesift.extraction.choosing.list_ranking import Ranked
from sitesift.extraction.choosing.sample import SamplePage
from sitesift.extraction.markup.outline import spread
from sitesift.extraction.markup.parts import strings_of
from sitesift.extraction.structure.list_finding import Listing
from sitesift.page.subject import Subject, pooled

PAGES_JUDGED = 3
# A poor list that has the same few records on every page is their layout: a head, a body and a foot.
_MOST_BLOCKS, _POOR = 3, 0.3
_FEWEST_LONE_VALUES = 3  # two records of one value each are no list
_OF_THE_LIST = """count pages_with count_spread text_share content fields alike slot_fill distinct_links link
    picture price date paragraphs page_heading beside leads_marked leads_recur values_differ mean_length grid
    tidy_text tidy_values""".split()


def subject_of_pages(pages: Sequence[SamplePage]) -> Subject:
    return pooled([page.subject for page in spread(pages, PAGES_JUDGED)])


def list_page_likelihood(best: Ranked, pages: Sequence[SamplePage]) -> float:
    if best.is_facts or (best.features["count"] < _FEWEST_LONE_VALUES and best.features["fields"] < 2):
        return 0
    its = best.features
    if len(pages) > 2 and its["count"] <= _MOST_BLOCKS and not its["count_spread"] and best.score < _POOR:
        return 0
    features = list_page_features(best.listing, best.features, pages)
    return likelihoods_of("list_page", [with_subject(features, subject_of_pages(pages), best.score)])[0]


def list_page_features(listing: Listing, of_list: Features, pages: Sequence[SamplePage]) -> Features:
    """Pages that are each about one thing differ in their titles, and in much else outside the list."""
    titles = [page.title + "".join(each.text for each in page.body.select("h1")) for page in pages]
    distinct = {_without_number(title) for title in titles}
    return (
        {name: of_list[name] for name in _OF_THE_LIST}
        | _of_the_rest(listing, pages)
        | {
            "is_alone": len(pages) == 1,
            "one_title": len(pages) > 1 and len(distinct) == 1 and distinct != {""},
            "titles_differ": (len(distinct) - 1) / max(1, len(pages) - 1),
        }
    )


def _of_the_rest(listing: Listing, pages: Sequence[SamplePage]) -> Features:
    """What the first page shows outside the list, and the last does not show."""
    if len(pages) == 1:
        return {"own_texts": 0, "own_share": 0, "own_heading": 0}
    listed = [text for record in listing.pages[0] for text in strings_of(record)]
    sections = [text for each in pages[0].body.select("h2,h3,h4") for text in each.stripped_strings]
    own = (pages[0].texts - Counter(listed)).keys() - pages[-1].texts.keys()
    length = sum(map(len, own.difference(sections)))
    heading = pages[0].body.select_one("h1") or pages[0].body.select_one("h2")
    return {
        "own_texts": len(own.difference(sections)),
        "own_share": length / (length + sum(map(len, listed)) + 1),
        "own_heading": heading is not None and not own.isdisjoint(heading.stripped_strings),
    }


def _without_number(title: str) -> str:
    """The pages of one list may be numbered."""
    return letters_of(title).strip("0123456789")


def with_subject(features: Features, subject: Subject, score: float) -> Features:
    """These come from other models, so the fit takes them from models that never saw the site."""
    return features | {"lists": subject.lists, "item": subject.item, "score": score}
