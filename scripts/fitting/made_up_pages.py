"""Small plain pages of every subject, for fitting beside the real ones, which are all large and busy."""

from fitting.made_up_sites import Writer

_MORE = ["Related", "You may also like", "Others", "More like this", "Customers also bought"]
_BOXES = ["<div>", "<section>", "<div class=related>", "<div class=carousel>", "<aside>", "<div class=grid>"]
_NOTICES = [
    "Not found", "About us", "Contact", "Sign in", "Register", "Basket", "Search", "Thank you", "Privacy",
    "Reset your password", "Write a review", "Delivery", "Error", "Welcome", "Log in", "Your account",
]  # fmt: skip


class PageWriter(Writer):
    def maybe(self, html, share=0.5):
        return html if self.rng.random() < share else ""

    def cards(self, count):
        pick = self.rng.choice
        tag, name, rank = pick(["li", "div", "article"]), pick(["card", "product", "x", "tile"]), pick("234")
        title = pick(["<h{0}><a href=/p/{1}>{2}</a></h{0}>", "<a href=/p/{1}>{2}</a>"])
        picture, button = self.maybe("<img src=/a.jpg>"), self.maybe("<button>Add</button>", 0.3)
        kinds = pick([["price"], ["price"], self.kinds(3), ["price", "maker"], []])
        return "".join(
            f"<{tag} class={name}>{picture}{title.format(rank, self.rng.randrange(10**5), self.words(2, 4))}"
            + "".join(f"<span class={kind}>{self.value(kind)}</span>" for kind in kinds)
            + f"{button}</{tag}>"
            for _ in range(count)
        )

    def crumbs(self, title):
        return self.maybe(f"<div class=breadcrumb><a href=/>Home</a> <a href=/c>All</a> {title}</div>", 0.3)

    def pager(self):
        links = "".join(f"<a href=?page={n}>{n}</a> " for n in range(1, self.rng.randint(3, 8)))
        links = self.rng.choice([links, "<a href=?page=2>Next</a>", "<a rel=next href=?page=2>Next</a>"])
        return self.rng.choice(["<p>{}</p>", "<div class=pager>{}</div>", "<nav>{}</nav>"]).format(links)

    def item(self):
        title, html, _ = next(self.detail_site())
        if self.rng.random() < 0.5:
            values = "".join(
                f"<p{self.maybe(f' class={kind}', 0.7)}>{self.value(kind)}</p>"
                for kind in ("price", *self.rng.sample(["maker", "count", "summary", "date"], 2))
            )
            buying = self.maybe("<form><input name=n><button>Add to basket</button></form>")
            html = f"<h1>{title}</h1>{self.maybe('<img src=/a.jpg>')}{values}{buying}"
            html += self.maybe(self.prose(3))
        elif self.rng.random() < 0.3:  # a page of a manual
            rank = self.rng.choice("12")
            text = "".join(f"<p>{self.sentence()}</p>" for _ in range(self.rng.randint(2, 9)))
            return (
                title,
                f"<div class=section><h{rank}>{title}</h{rank}>{text}{self.maybe(self.prose(4))}</div>",
            )
        box = self.rng.choice(_BOXES)
        others = f"{box}<h2>{self.rng.choice(_MORE)}</h2>{self.cards(self.rng.randint(2, 12))}"
        others += f"</{box[1:-1].split()[0]}>"
        replies = f"<div class=comments><h2>Comments</h2>{self.posts(self.rng.randint(1, 6))}</div>"
        return title, self.crumbs(title) + html + self.maybe(others) + self.maybe(replies, 0.15)

    def listing(self):
        title = self.rng.choice([self.words(1, 2), "All", "Results"])
        count = self.rng.choice([3, 4, 5, 6, 8, 12, 24])
        records = self.records(self.list_style(), self.kinds(4), count)[0]
        lead = self.maybe(f"<p>{self.rng.choice([self.sentence(), f'{count * 3} results'])}</p>", 0.3)
        html = self.maybe(f"<h1>{title}</h1>", 0.8) + lead + self.rng.choice([records, self.cards(count)])
        return title, self.crumbs(title) + html + self.maybe(self.pager())

    def posts(self, count):
        name = self.rng.choice(["post", "message", "comment", "reply"])
        return "".join(
            f"<div class={name}><a class=user href=/u/{self.rng.randrange(9)}>{self.words(1, 1)}</a> "
            f"<time>{self.value('date')}</time><div class=text>{self.prose(2)}</div></div>"
            for _ in range(count)
        )

    def thread(self):
        title = self.words(3, 8)
        posts = self.posts(self.rng.randint(2, 15))
        return title, f"{self.crumbs(title)}<h1>{title}</h1>{posts}{self.maybe(self.pager(), 0.3)}"

    def neither(self):
        title = self.rng.choice(_NOTICES)
        kinds = self.rng.choices(["text", "email", "password", "checkbox"], k=self.rng.randint(1, 5))
        fields = "".join(f"<p><label>{self.words(1, 2)}</label><input type={kind}></p>" for kind in kinds)
        form = f"<form>{fields}{self.maybe('<textarea></textarea>', 0.3)}<button>{title}</button></form>"
        link = self.maybe(f"<p><a href=/>{self.words(1, 4)}</a></p>")
        notice = f"<p>{self.words(3, 14)}.</p>"
        return title, f"<h1>{title}</h1>{self.rng.choice([form, form, notice, notice + form])}{link}"


def made_up_page(seed):
    """Its subject, its title and its content."""
    writer = PageWriter(seed)
    subject = writer.rng.choice(["item"] * 4 + ["listing"] * 3 + ["neither"] * 2 + ["thread"])
    title, content = getattr(writer, subject)()
    return subject, title + writer.maybe(f" | {writer.words(1, 2)}"), content


def in_a_plain_frame(seed, title, content):
    writer = PageWriter(seed)
    return f"<!doctype html>{writer.maybe(f'<title>{title}</title>', 0.8)}{writer.frame().format(content)}"
