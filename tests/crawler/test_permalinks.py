"""A forum links to each post in ways that only show its topic again. They cost few requests, and no topic."""

import pytest

from sitesift.api.harvest import harvest
from tests.crawler.sites import lamp, listing, prose, redirect
from tests.made_up import framed

TOPICS, POSTS = range(1, 41), range(6)
BOARDS = {"boats": TOPICS[:20], "maps": TOPICS[20:]}


def post_id(topic, place):
    return 10 * topic + place


def forum(permalink):
    """`permalink` gives a post's address from its topic's and its own number."""

    def last_post(topic):
        href = permalink(topic, post_id(topic, POSTS[-1]))
        return f'<div class="last-post"><a href="{href}">{prose(topic)[:27]}</a></div>'

    def topic_page(topic):
        posts = "".join(
            f'<div class="post"><b class="who">{prose(n)[:6]}</b><a href="{permalink(topic, post_id(topic, n))}">'
            f'1{n} March 2024</a><p class="words">{prose((topic, n))} {prose((n, topic))}</p></div>'
            for n in POSTS
        )
        return framed(f'<h1>{prose(topic)[:27]}</h1><div class="thread">{posts}</div>', prose(topic)[:27])

    def rows(links):
        cells = (
            f'<li class="entry"><a href="{href}">{name}</a>{last_post(topic)}</li>'
            for href, name, topic in links
        )
        return framed(f'<h1>Forum</h1><ul class="entries">{"".join(cells)}</ul>', "Forum")

    pages = {"/": rows((f"/board/{name}", name.title(), topics[0]) for name, topics in BOARDS.items())}
    for name, topics in BOARDS.items():
        pages[f"/board/{name}"] = rows((f"/topic/{n}", prose(n)[:27], n) for n in topics)
    pages |= {f"/topic/{n}": topic_page(n) for n in TOPICS}
    return pages | {f"/post/{post_id(n, at)}": redirect(f"/topic/{n}") for n in TOPICS for at in POSTS}


@pytest.mark.parametrize(
    "permalink",
    [
        pytest.param(lambda topic, post: f"/topic/{topic}?post={post}", id="an id in the query"),
        pytest.param(lambda topic, post: f"/topic/{topic}?r={post}", id="a name that says nothing"),
        pytest.param(lambda _, post: f"/post/{post}", id="a redirect"),
    ],
)
def test_permalinks_cost_few_requests_and_the_run_is_complete(site, crawl, permalink):
    site.pages = forum(permalink)
    crawled = crawl()
    assert {path.partition("?")[0] for path in crawled.paths} >= {f"/topic/{n}" for n in TOPICS}
    assert len(crawled.requests) < len(TOPICS) * len(POSTS) / 2
    assert crawled.result.ending == "frontier empty"
    assert crawl(refresh=True).result.ending == "frontier empty"


def test_a_list_of_a_members_posts_costs_no_request_for_each(site, crawl):
    site.pages = forum(lambda _, post: f"/post/{post}")
    posts = [(topic, place) for topic in (*TOPICS, 41) for place in POSTS]
    for part in range(3):
        entries = "".join(
            f'<li class="entry"><a href="/post/{post_id(*post)}">{prose(post)[:40]}</a></li>'
            for post in posts[part::3]
        )
        onward = f'<a rel="next" href="/posts?page={part + 2}">Next</a>' * (part < 2)
        listed = f'<h1>Posts</h1><ul class="entries">{entries}</ul>{onward}'
        site.pages["/posts" + f"?page={part + 1}" * bool(part)] = framed(listed, "Posts")
    site.pages["/"] = site.pages["/"].replace("</h1>", '</h1><a href="/posts">All posts</a>')
    site.pages["/topic/41"] = framed(f"<h1>In no board</h1><p>{prose(41)}</p>", "In no board")
    site.pages |= {f"/post/{post_id(41, place)}": redirect("/topic/41") for place in POSTS}
    crawled = crawl()
    assert crawled.paths >= {f"/topic/{n}" for n in (*TOPICS, 41)}
    assert len(crawled.requests) < len(posts) / 2


def threads(beside):
    """One list of topics, where each post has a heading with `beside` in it."""

    def thread(topic):
        posts = "".join(
            f'<div class="post"><h3>By {prose(n)[:6]} on 1{n} March 2024, in reply to the first post '
            f"{beside.format(post=post_id(topic, n), topic=topic)}</h3><p>{prose((topic, n))}</p></div>"
            for n in POSTS
        )
        return framed(f"<h1>{prose(topic)[:27]}</h1>{posts}", prose(topic)[:27])

    rows = "".join(
        f'<tr><td><a href="/topic/{n}">{prose(n)[:27]}</a><td>{n} posts<td>2024-03-{n % 28 + 1:02}'
        for n in TOPICS
    )
    pages = {"/forum": framed(f"<h1>Topics</h1><table>{rows}</table>", "Topics")}
    return pages | {f"/topic/{n}": thread(n) for n in TOPICS}


def test_a_small_link_in_each_posts_heading_is_no_records_title(site, crawl):
    site.pages = threads('<a href="/artifact/{post}">(artifact-{post})</a>')
    crawled = crawl("/forum", headers={"Cookie": "session=1"})
    assert set(crawled.requests) == set(site.pages)


@pytest.mark.parametrize("address", ["/topic/{topic}?raw", "/topic/x{post}"])
def test_a_harvest_of_a_list_spends_few_requests_on_its_items_other_addresses(site, tmp_path, address):
    site.pages = threads(f'<a href="{address}">[link]</a>')
    for topic in TOPICS:
        for place in POSTS:
            other = address.format(topic=topic, post=post_id(topic, place))
            site.pages[other] = site.pages[f"/topic/{topic}"].replace("[link]", "", place + 1)
    result = harvest(f"{site.url}/forum", tmp_path)
    assert len(next(iter(result.tables.values()))) == len(TOPICS)
    assert len(site.requests) < 1.5 * len(TOPICS)


def tracker(*sides):
    pages = {"/": listing(range(24)).replace("<tr>", '<tr class="hascontextmenu">')}
    return pages | {f"/p/{n}": lamp(n, *(side.format(n) for side in sides)) for n in range(24)}


def test_the_feed_of_each_item_is_not_fetched(site, crawl):
    site.pages = tracker("/p/{}.atom")
    assert not [path for path in crawl().requests if path.endswith(".atom")]


def test_links_beside_the_items_that_robots_txt_forbids_leave_a_harvest_complete(site, tmp_path):
    site.pages = tracker("/p/{}.copy", "/p/{}.print", "/p/{}.watch")
    site.pages["/robots.txt"] = "User-agent: *\nDisallow: /p/*."
    assert harvest(site.url, tmp_path).verdict.complete


def test_rows_whose_own_class_says_menu_are_still_a_list(site, crawl):
    site.pages = tracker("/p/{}/more")
    site.pages["/"] = site.pages["/"].replace("<table class=lamps>", "<table><tr><th>Name<th>Price")
    crawled = crawl(headers={"Cookie": "session=1"})
    assert crawled.paths == {"/", *(f"/p/{n}" for n in range(24))}
