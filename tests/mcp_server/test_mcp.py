"""Through the SDK's own client, over stdio."""

import asyncio
import json
import os
import re
import sys
import threading
from contextlib import contextmanager
from functools import partial

import pytest
from anyio.from_thread import start_blocking_portal
from mcp import Client, StdioServerParameters

from sitesift.mcp_server.answers import ANSWER_CHARACTERS
from tests.loopback import Site

METALS = ["brass", "copper", "iron", "pewter", "silver"]


def lamp_list(count, note="Made by hand"):
    cards = "".join(
        f'<li class="lamp"><h3><a href="/lamp/{n}">Lamp {n} in {METALS[n % 5]}</a></h3>'
        f'<span class="price">£{n + 1}.50</span><p class="note">{note} {n}</p></li>'
        for n in range(count)
    )
    return f"<title>Lamps</title><h1>Lamps</h1><ul>{cards}</ul>"


def lamp(n):
    return (
        f'<title>Lamp {n}</title><h1>Lamp {n} in {METALS[n % 5]}</h1><p class="price">£{n + 1}.50</p>'
        f"<dl><dt>Height</dt><dd>{20 + n} cm</dd><dt>Metal</dt><dd>{METALS[n % 5]}</dd></dl>"
    )


def records(answer):
    return [
        answer.get("in_all_these_rows", {}) | dict(zip(answer["columns"], row, strict=True))
        for row in answer["rows"]
    ]


class Agent:
    def __init__(self, portal, client, folder):
        self.portal, self.client, self.folder = portal, client, folder

    def ask(self, tool, progress_callback=None, **arguments):
        result = self.portal.call(partial(self.client.call_tool, tool, arguments, 120, progress_callback))
        assert len(result.content[0].text) <= ANSWER_CHARACTERS
        return result

    def __call__(self, tool, **arguments):
        result = self.ask(tool, **arguments)
        assert not result.is_error, result.content[0].text
        if tool == "read":
            return result.content[0].text
        assert json.loads(result.content[0].text) == result.structured_content
        return result.structured_content

    def refusal(self, tool, **arguments):
        result = self.ask(tool, **arguments)
        assert result.is_error
        return result.content[0].text


@contextmanager
def connected(folder, *flags):
    arguments = ["-m", "sitesift", "mcp", str(folder), *flags]
    server = StdioServerParameters(command=sys.executable, args=arguments, env=dict(os.environ))
    with start_blocking_portal() as portal, portal.wrap_async_context_manager(Client(server)) as client:
        yield Agent(portal, client, folder)


@pytest.fixture(scope="module")
def agent(tmp_path_factory):
    with connected(tmp_path_factory.mktemp("mcp") / "work", "--allow-private") as agent:
        yield agent


def test_the_tools_are_listed_with_their_arguments(agent):
    tools = {tool.name: tool for tool in agent.portal.call(agent.client.list_tools).tools}
    assert list(tools) == ["read", "extract", "harvest", "search", "rows", "columns", "correct"]
    assert tools["harvest"].input_schema["properties"]["max_pages"]["default"] == 100
    assert tools["harvest"].annotations.destructive_hint
    assert "context" not in tools["harvest"].input_schema["properties"]


def test_a_long_page_is_read_whole_in_parts_from_one_fetch(agent, site):
    paragraphs = [f"Paragraph {n} tells of the lamps that were made in the town." for n in range(900)]
    site.pages["/"] = "<title>Lamps</title><main><p>" + "<p>".join(paragraphs)
    parts = [agent("read", url=site.url)]
    while more := re.search(r"offset=(\d+)\.\]$", parts[-1]):
        parts.append(agent("read", url=site.url, offset=int(more[1])))
    assert len(parts) == 3
    assert re.findall(r"Paragraph.*", "".join(parts)) == paragraphs
    assert site.requests.count("/") == 1


def test_a_pages_rows_come_in_parts_under_the_names_asked_for(agent, site):
    site.pages["/"] = lamp_list(400)
    ask = partial(agent, "extract", url=site.url, examples={"cost": "£3.50"}, limit=1000)
    answers = [ask()]
    while "next_offset" in answers[-1]:
        answers.append(ask(offset=answers[-1]["next_offset"]))
    assert [row["cost"] for answer in answers for row in records(answer)] == [n + 1.5 for n in range(400)]
    first = records(agent("extract", url=site.url, fields=["title", "price"], limit=1))
    assert [(row["title"], row["price"]) for row in first] == [("Lamp 0 in brass", 1.5)]


def test_a_long_cell_is_cut_and_can_be_asked_for_alone(agent):
    (agent.folder / "saved.html").write_text(lamp_list(5, "long " * 1000), encoding="utf-8")
    answer = agent("extract", url="saved.html", examples={"cost": "£3.50"})
    [column] = [name for name, cell in records(answer)[0].items() if str(cell).endswith("[…cut]")]
    assert "limit=1" in answer["cut"]
    alone = agent("extract", url="saved.html", columns=[column], limit=1, offset=2)
    assert alone["rows"][0][0].endswith("long 2")


def test_a_harvest_reports_progress_resumes_and_is_searched_and_filtered(agent, site):
    site.pages = {"/": lamp_list(30)} | {f"/lamp/{n}": lamp(n) for n in range(30)}
    steps = []

    async def on_progress(progress, _total, message):
        steps.append(progress)

    first = agent("harvest", url=site.url, collection="lamps", max_pages=10, progress_callback=on_progress)
    assert (first["complete"], "max_pages" in first["more"]) == (False, True)
    assert steps and steps == sorted(set(steps))
    assert agent("harvest", collection="lamps")["complete"]
    query = {"filter": "<4", "filter_column": "price", "sort": "price", "descending": True}
    found = agent("rows", collection="lamps", columns=["price"], limit=2, **query)
    assert (found["rows"], found["total"], found["next_offset"]) == ([[3.5], [2.5]], 3, 2)
    some = agent("rows", collection="lamps", filters=["price<12", "metal != 'iron'", "title contains in P"])
    assert [row["price"] for row in records(some)] == [4.5, 9.5]
    assert len(agent.ask("rows", collection="lamps").content[0].text) < 4000
    assert "no argument 'where'" in agent.refusal("rows", collection="lamps", where="price < 4")
    assert "pewter" in agent("search", collection="lamps", query="pewter")["hits"][0]["passage"]
    assert "Did you mean price?" in agent.refusal("rows", collection="lamps", sort="prise")
    assert "Choose from: lamps" in agent.refusal("search", collection="shades", query="pewter")


def test_columns_are_shown_typed_and_renamed(agent):
    (agent.folder / "typed.html").write_text(lamp_list(8, "Weighs (g)"), encoding="utf-8")
    agent("harvest", url="typed.html", collection="typed")
    price = next(each for each in agent("columns", collection="typed")["columns"] if each["name"] == "price")
    assert (price["type"], price["sample"]) == ("price", ["£1.50", "£2.50"])
    (cost,) = agent("correct", collection="typed", rename={"price": "cost"}, types={"price": "text"})[
        "columns"
    ]
    assert (cost["name"], cost["type"]) == ("cost", "text")
    assert "Set its type" in agent.refusal("rows", collection="typed", filters=["cost < 3"])


def test_fields_are_shown_pinned_blanked_and_typed(agent, site):
    site.pages["/"] = lamp_list(8)
    assert "doubts" in agent("harvest", url=site.url, collection="f", fields=["price", "finish"], max_pages=1)
    (shown,) = agent("columns", collection="f")["sites"]
    assert (shown["fields"]["price"]["sample"][0], "doubt" in shown["fields"]["finish"]) == ("£1.50", True)
    agent("correct", collection="f", select={"finish": "h3"}, types={"price": "text"})
    row = records(agent("rows", collection="f", limit=1))[0]
    assert (row["price"], row["finish"]) == ("£1.50", "Lamp 0 in brass")
    assert agent("correct", collection="f", blank=["price"]) == {"fields": {"price": {"absent": True}}}
    assert agent("rows", collection="f", filters=["price != ''"])["total"] == 0


def test_a_cancelled_harvest_stops_asking(agent, site):
    asked, cancelled = threading.Event(), threading.Event()

    def slow(_):
        asked.set()
        cancelled.wait(30)
        return lamp_list(200)

    site.pages["/"], site.otherwise = slow, lambda request: lamp(int(re.sub(r"\D", "", request.path) or 0))
    call = agent.portal.start_task_soon(
        agent.client.call_tool, "harvest", {"url": site.url, "collection": "stopped"}
    )
    assert asked.wait(60)
    call.cancel()
    agent.portal.call(asyncio.sleep, 0.1)
    agent.portal.call(agent.client.list_tools)  # by now the server has had the cancellation
    agent.portal.call(asyncio.sleep, 0.5)
    cancelled.set()
    agent("read", url=f"{site.url}/lamp/999")
    assert len(site.requests) < 20
    assert agent("harvest", collection="stopped", max_pages=3)["collection"] == "stopped"


def test_no_file_outside_the_folder_is_touched(agent, site):
    outside = agent.folder.parent
    (outside / "secret.html").write_text(lamp_list(5), encoding="utf-8")
    (agent.folder / "linked").mkdir()
    (agent.folder / "linked" / "page.html").symlink_to(outside / "secret.html")
    secret = outside / "secret.html"
    for url in ("../secret.html", str(secret), secret.as_uri(), "linked/page.html", "linked"):
        for tool in ("read", "extract", "harvest"):
            assert re.search("leads outside|no file", agent.refusal(tool, url=url))
    for name in ("../out", str(outside / "out"), "book.xlsx", ".tmp"):
        assert "cannot name" in agent.refusal("harvest", url=site.url, collection=name)
    assert sorted(path.name for path in outside.iterdir()) == ["secret.html", "work"]


def test_private_addresses_are_refused_without_the_flag(tmp_path):
    with Site({"/": lamp_list(5)}) as site, connected(tmp_path) as agent:
        (tmp_path / "urls.txt").write_text(site.url)
        (tmp_path / "saved.html").write_text(lamp_list(5), encoding="utf-8")
        for url in (site.url, site.url.replace("127.0.0.1", "localhost")):
            for tool in ("read", "extract", "harvest"):
                assert re.search("private.*--allow-private", agent.refusal(tool, url=url))
        assert "private" in agent.refusal("harvest", url="urls.txt")
        assert agent("harvest", url="saved.html", collection="saved")["tables"][0]["rows"] == 5
        assert site.requests == []
