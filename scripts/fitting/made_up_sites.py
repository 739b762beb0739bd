"""Small plain sites with known records, for fitting beside the real ones, which are all large and busy."""

import random

_WORDS = (
    "river stone quiet harbour morning window garden yellow distant engine paper winter bridge cloud "
    "copper meadow lantern orchard signal timber valley anchor basket candle feather hollow island "
    "ladder marble needle"
).split()
_LABELS = "Colour Weight Origin Maker Size Status Owner Material Edition Region Version Length".split()
_SECTIONS = "Overview History Usage Notes Care Options Details Examples".split()
_FACTS = [
    ("<table>{}</table>", "<tr><th>{}</th><td>{}</td></tr>"),
    ("<table>{}</table>", "<tr><td>{}</td><td>{}</td></tr>"),
    ("<dl>{}</dl>", "<dt>{}</dt><dd>{}</dd>"),
    ("<ul>{}</ul>", "<li><b>{}:</b> {}</li>"),
    ("<ul>{}</ul>", "<li>{}: {}</li>"),
    ("<p>{}</p>", "<b>{}:</b> {}<br>"),
    ("<p>{}</p>", "{}: {}<br>"),
    ("<div>{}</div>", "<div class=row><div class=k>{}</div><div class=v>{}</div></div>"),
    ("{}", "<div><h4>{}:</h4><span>{}</span></div>"),
]
# Around the list, and around each record's title and other fields.
_LISTS = [
    ("<ul>{}</ul>", "<li class=card><h3><a href='/p/{n}'>{title}</a></h3>{fields}</li>"),
    ("<ul>{}</ul>", "<li><a href='/p/{n}'>{title}</a> {fields}</li>"),
    ("{}", "<article><h2>{title}</h2>{fields}</article>"),
    ("<div>{}</div>", "<div class=entry><span class=name>{title}</span><div class=meta>{fields}</div></div>"),
    ("<div>{}</div>", "<h3>{title}</h3>{fields}<hr>"),
    ("<div>{}</div>", "<div class=name>{title}</div>{fields}"),
    ("<div>{}</div>", "<b>{title}</b><br>{fields}<br><br>"),
    ("<dl>{}</dl>", "<dt>{title}</dt><dd>{fields}</dd>"),
    ("<table>{}</table>", "<tr><td><a href='/p/{n}'>{title}</a></td></tr><tr><td>{fields}</td></tr>"),
    ("<table>{}</table>", "<tr><td>{title}</td>{cells}</tr>"),
    ("<table><tr><th>Name</th>{header}</tr>{}</table>", "<tr><td>{title}</td>{cells}</tr>"),
    (
        "<table><tr><th>Name</th>{header}</tr>{}</table>",
        "<tr><td><a href='/p/{n}'>{title}</a></td>{cells}</tr>",
    ),
]


_BOX = "<div class={kind}>{value}</div>"


class Writer:
    def __init__(self, seed):
        self.rng = random.Random(seed)

    def words(self, fewest, most):
        return " ".join(self.rng.choices(_WORDS, k=self.rng.randint(fewest, most))).capitalize()

    def sentence(self):
        marks = self.rng.choice(
            ["{}", "{}", "<b>{}</b>", "<a href='/x'>{}</a>", "<code>{}</code>", "<em>{}</em>"]
        )
        return f"{self.words(3, 12)} {marks.format(self.words(1, 2).lower())} {self.words(2, 9).lower()}."

    def prose(self, most):
        blocks = [f"<p>{self.sentence()}</p>" for _ in range(self.rng.randint(1, most))]
        extra = [
            "<pre>{}</pre>",
            "<ul><li>{}</li><li>{}</li></ul>",
            "<blockquote>{}</blockquote>",
            "<h4>{}</h4>",
            "<div class=note><p>{}</p></div>",
        ]
        if len(blocks) > 1 and self.rng.random() < 0.4:
            blocks.insert(1, self.rng.choice(extra).format(self.words(2, 6), self.words(2, 6)))
        return "".join(blocks)

    def value(self, kind):
        pick = self.rng.randint
        return {
            "price": lambda: f"${pick(3, 400)}.{pick(10, 99)}",
            "date": lambda: f"20{pick(10, 25)}-0{pick(1, 9)}-{pick(10, 28)}",
            "count": lambda: str(pick(0, 5000)),
            "maker": lambda: self.words(1, 2),
            "summary": self.sentence,
            "about": lambda: self.prose(3),
            "tags": lambda: " ".join(
                f"<a href='/tag/{w}'>{w}</a>" for w in self.rng.sample(_WORDS, pick(1, 4))
            ),
        }[kind]()

    def kinds(self, most):
        return self.rng.sample(
            ["price", "date", "count", "maker", "summary", "tags", "about"], self.rng.randint(1, most)
        )

    def frame(self):
        menu = "".join(f"<li><a href='/{word}'>{word}</a></li>" for word in _WORDS[: self.rng.randint(2, 8)])
        return self.rng.choice(
            ["{}", "<main>{}</main>", f"<nav><ul>{menu}</ul></nav><main>{{}}</main><footer>Ours</footer>"]
        )

    def records(self, style, kinds, count):
        (outer, inner), field = style
        records, html = [], []
        for _ in range(count):
            own = {kind: self.value(kind) for kind in kinds if kind == kinds[0] or self.rng.random() < 0.92}
            records.append(dict.fromkeys(kinds, "") | own | {"title": self.words(2, 4)})
            fields = "".join(
                (_BOX if kind == "about" else field).format(kind=kind, value=value)
                for kind, value in own.items()
            )
            cells = "".join(f"<td>{own.get(kind, '')}</td>" for kind in kinds)
            html.append(
                inner.format(
                    n=self.rng.randrange(10**6), title=records[-1]["title"], fields=fields, cells=cells
                )
            )
        return outer.format("".join(html), header="".join(f"<th>{kind}</th>" for kind in kinds)), records

    def list_style(self):
        fields = ["<span class={kind}>{value}</span> ", "<p class={kind}>{value}</p>", _BOX]
        return self.rng.choice(_LISTS), self.rng.choice(fields)

    def list_site(self):
        style, kinds, frame = self.list_style(), self.kinds(4), self.frame()
        size, groups, named = (
            self.rng.choice([3, 4, 6, 8, 12, 20]),
            self.rng.choice([1, 1, 1, 2, 3, 5]),
            self.rng.random() < 0.5,
        )
        box = (
            self.rng.choice(
                ["<h2>{heading}</h2>{}", "<section><h2>{heading}</h2>{}</section>", "<div>{}</div>"]
            )
            if groups > 1
            else "{}"
        )
        for _ in range(self.rng.choice([1, 1, 2, 4])):
            lists = [self.records(style, kinds, size + self.rng.choice([0, 0, 1])) for _ in range(groups)]
            body = "".join(box.format(html, heading=self.words(1, 2)) for html, _ in lists)
            title = self.words(1, 2) if named else "All"
            yield (
                title,
                frame.format(f"<h1>{title}</h1>{body}"),
                [each for _, records in lists for each in records],
            )

    def thread_site(self):
        name, frame = self.rng.choice(["post", "message", "entry"]), self.frame()
        author = self.rng.choice(["<b>{}</b>", "<a href=/u>{}</a>", "<span class=user>{}</span>"])
        for _ in range(self.rng.choice([2, 4, 8])):
            title = self.words(3, 7)
            posts = [
                {"author": self.words(1, 1), "date": self.value("date"), "text": self.prose(2)}
                for _ in range(self.rng.randint(2, 9))
            ]
            html = "".join(
                f"<div class={name}>{author.format(post['author'])} <time>{post['date']}</time>"
                f"<div class=text>{post['text']}</div></div>"
                for post in posts
            )
            yield title, frame.format(f"<h1>{title}</h1><div>{html}</div>"), posts

    def detail_site(self):
        rng, frame = self.rng, self.frame()
        kinds = self.kinds(3) * (rng.random() < 0.6)
        facts = {
            label: rng.choice(["maker", "count", "date", "maker"])
            for label in rng.sample(_LABELS, rng.choice([0, 2, 3, 6]))
        }
        sections = rng.sample(_SECTIONS, rng.choice([0, 0, 1, 2, 4]))
        if rng.random() < 0.25:  # next to nothing beside the heading
            kinds, facts, sections = [rng.choice(["price", "tags", "maker", "date"])], {}, []
        has_text = rng.random() < 0.4 or not (kinds or facts or sections)
        (outer, row), others = (
            rng.choice(_FACTS),
            (self.list_style(), self.kinds(2)) if rng.random() < 0.5 else None,
        )
        heading = rng.choice(["<h2>{}</h2>{}", "<section><h2>{}</h2>{}</section>", "<p><b>{}</b></p>{}"])
        more, sizes = rng.choice(
            [
                ("Reviews", (0, 4)),
                ("Comments", (0, 9)),
                ("See also", (4, 4)),
                ("Related", (2, 3)),
                ("More", (8, 8)),
            ]
        )
        rank = rng.choice(["h1", "h1", "h2"])
        text = rng.choice(["{}", "<div>{}</div>", "<div class=content>{}</div>"])
        for _ in range(rng.choice([2, 3, 5, 8])):
            record = {kind: self.value(kind) for kind in kinds} | {"title": self.words(2, 4)}
            record |= {label: self.value(kind) for label, kind in facts.items()}
            record |= {name: self.prose(3) for name in sections} | (
                {"text": self.prose(5)} if has_text else {}
            )
            body = f"<{rank}>{record['title']}</{rank}>" + "".join(
                f"<div class={kind}>{record[kind]}</div>" for kind in kinds
            )
            body += outer.format("".join(row.format(label, record[label]) for label in facts))
            body += text.format(record.get("text", "")) + "".join(
                heading.format(name, record[name]) for name in sections
            )
            if others:
                body += (
                    f"<div class=more><h2>{more}</h2>{self.records(*others, rng.randint(*sizes))[0]}</div>"
                )
            yield record["title"], frame.format(body), [record]


def made_up_sites(count):
    """Each site is a list of pages, as (HTML, records). A record's values are HTML too."""
    for seed in range(count):
        writer = Writer(seed)
        write = writer.thread_site if seed % 12 == 1 else writer.list_site if seed % 2 else writer.detail_site
        pages = write()
        head = writer.rng.choice(["<title>{}</title>"] * 3 + ["", "<title>Site</title>"])
        yield [(f"<!doctype html>{head.format(title)}{body}", records) for title, body, records in pages]
