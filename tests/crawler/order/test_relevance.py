import subprocess
import sys

import pytest
from hypothesis import given
from hypothesis import strategies as st

from sitesift.crawler.order.page_summary import text_summary
from sitesift.crawler.order.relevance import RELEVANT, Topic
from sitesift.errors import SitesiftError
from tests.crawler.order.subjects import BAKING, VOLCANO, article

LURE = "Volcanoes and the lava, ash and magma of a volcano that erupts. " * 6


def relevant(crawled):
    return {path for path, page in crawled.pages.items() if page.relevant}


def test_a_page_is_relevant_by_its_meaning_without_the_topics_word():
    topic = Topic("volcanoes")
    assert topic.relevance(text_summary("Etna", VOLCANO.replace("volcano", "mountain"))) >= RELEVANT
    assert topic.relevance(text_summary("Sponge", BAKING)) < RELEVANT / 2


@pytest.mark.parametrize(
    "extra",
    [
        f"<nav>{LURE}</nav>",
        f"<footer>{LURE}</footer>",
        f'<div class="site-footer">{LURE}</div>',
        f'<div style="display: none">{LURE}</div>',
        f"<script>{LURE}</script>",
        f"<p>{'volcano ' * 200}</p>",
        f"<p>{'Volcano, volcanoes, lava, magma, eruption, ' * 40}</p>",
        f"<p>{'volcanoes,lava,magma,' * 40}</p>",
        "".join(f'<a href="/{n}">Volcanoes {n}</a> ' for n in range(30)),
    ],
    ids=lambda extra: extra[:28],
)
def test_menus_footers_hidden_text_and_stuffing_do_not_make_a_page_relevant(site, crawl, extra):
    site.pages = {
        "/": article("Sponge", BAKING, {"/etna": "Next", "/tart": "Other"}, extra=extra),
        "/etna": article("Etna", VOLCANO, extra=extra),
        "/tart": article("Tart", BAKING, extra=extra),
    }
    assert relevant(crawl(topic="volcanoes")) == {"/etna"}


def test_a_footer_with_no_markup_is_known_by_its_return_on_every_page(site, crawl):
    site.pages = {
        "/": article("Etna", VOLCANO, {"/tart": "Other"}, extra=f"<p>{LURE}</p>"),
        "/tart": article("Tart", BAKING, extra=f"<p>{LURE}</p>"),
    }
    assert relevant(crawl(topic="volcanoes")) == {"/"}


def test_a_wrapper_named_for_its_sidebar_keeps_its_text(site, crawl):
    site.pages = {"/": f'<div class="with-sidebar"><h1>Etna</h1><p>{VOLCANO}</p></div>'}
    assert relevant(crawl(topic="volcanoes")) == {"/"}


@pytest.mark.parametrize(
    ("lang", "topic", "anchor", "on", "off"),
    [
        (
            "de",
            "Vulkane",
            "Vulkan",
            "Ein Vulkanausbruch beginnt, wenn der Vulkan bebt.",
            "Der Teig muss ruhen.",
        ),
        ("ru", "вулканы", "О вулканах", "Извержение вулкана началось утром.", "Тесто должно подняться."),
        ("ja", "火山", "火山の話", "火山の噴火は朝に始まった。", "生地を一時間寝かせる。"),
    ],
)
def test_topics_in_other_languages_work_by_their_words(site, crawl, lang, topic, anchor, on, off):
    links = {f"/{number}": off.split()[0][:4] for number in range(8)} | {"/on": anchor}
    site.pages = {path: article(path, off, lang=lang) for path in links}
    site.pages |= {"/": article("1", off, links, lang=lang), "/on": article(anchor, on, lang=lang)}
    crawled = crawl(topic=topic)
    assert crawled.requests[1] == "/on"
    assert relevant(crawled) == {"/on"}


def test_stuffing_without_spaces_does_not_make_a_page_relevant():
    assert Topic("火山").relevance(text_summary("パン", "生地を一時間寝かせる。" + "火山噴火" * 50)) == 0


def test_the_weight_table_holds_the_topics_words_and_those_it_learned(site, crawl):
    site.pages = {f"/{number}": article(f"Peak {number}", VOLCANO) for number in range(4)}
    site.pages["/"] = article("Sponge", BAKING, dict.fromkeys(site.pages, "More"))
    crawled = crawl(topic="the volcanoes")
    table = crawled.result.weight_table
    assert table["volcanoes"] == 1 > table["lava"] > 0
    assert not {"the", "butter"} & table.keys()
    assert "volcanoes" in crawled.summary


@pytest.mark.parametrize("topic", ["?!", "lava " * 300])
def test_a_topic_with_no_words_or_too_many_is_refused(topic):
    with pytest.raises(SitesiftError, match="topic"):
        Topic(topic)


@given(st.text(), st.text())
def test_any_text_has_a_relevance_from_0_to_1(heading, text):
    assert 0 <= Topic("2024 volcanoes").relevance(text_summary(heading, text)) <= 1


def test_the_embedding_loads_without_wordllamas_downloader_and_only_for_a_topic():
    script = """
import sys
from sitesift.crawler.order.strategies import choose_order
choose_order("hybrid")
assert "numpy" not in sys.modules
choose_order("hybrid", topic="lava")
assert not {"wordllama", "requests"} & sys.modules.keys()
"""
    subprocess.run([sys.executable, "-c", script], check=True)
