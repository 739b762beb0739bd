"""Collections that are filled without a crawl, and a forum to fill them with."""

from sitesift.models import Page
from sitesift.store import Store
from tests.made_up import WORDS, framed, prose

SITE = "https://shop.example"


def stored(folder, pages, start="/", like=()):
    """As a crawl from `start` would leave them, if it spared nothing."""
    with Store.open(folder, write=True) as store:
        with store.run("import"):
            for path, html in pages.items():
                store.add_page(Page(SITE + path, html.encode()))
        store.set_setting("starts", [SITE + start])
        store.set_setting("options", {"like": [SITE + path for path in like]})
    return folder


def forum():
    def table(head, rows):
        cells = "".join("<tr>" + "".join(f"<td>{cell}</td>" for cell in row) + "</tr>" for row in rows)
        return f'<table class="{head[0]}"><tr>{"".join(f"<th>{h}</th>" for h in head)}</tr>{cells}</table>'

    boards = [(f'<a href="/f/{f}">Talk of {WORDS[f]}</a>', prose(f, 6), 6) for f in range(4)]
    pages = {"/": framed("<h1>Boards</h1>" + table(("Board", "About", "Topics"), boards), "Boards")}
    for f in range(4):
        numbers = range(f * 6, f * 6 + 6)
        items = "".join(
            f'<li class="topic"><h2><a href="/t/{t}">On {prose(t, 3)} {t}</a></h2><span class="by">'
            f"{WORDS[t % 7].title()} Lee</span><time>2024-03-{t + 1:02}</time></li>"
            for t in numbers
        )
        pages[f"/f/{f}"] = framed(f'<h1>Talk of {WORDS[f]}</h1><ol class="topics">{items}</ol>', WORDS[f])
        for t in numbers:
            for page in (1, 2)[: 1 + t % 2]:
                posts = "".join(
                    f'<article class="post" id="post-{t}-{n}"><header><a class="author" href="/u/{(t + n) % 11}">'
                    f'{WORDS[(t + n) % 11]}</a> <time>2024-04-{n + 1:02}</time> <a href="#post-{t}-{n}">#{n + 1}</a>'
                    f'</header><div class="text"><p>{prose(t * 50 + n, 30)}</p></div>'
                    "<footer><button>Reply</button></footer></article>"
                    for n in (range(6, 8) if page == 2 else range(3 + t % 4))
                )
                thread = f'<h1>On {prose(t, 3)} {t}</h1><section class="posts">{posts}</section>'
                pages[f"/t/{t}" + "?page=2" * (page == 2)] = framed(thread, f"On {prose(t, 3)} {t}")
    return pages
