"""Which columns the user came for: the subject's own values first, and menus and markup last or hidden."""

import re
from collections import Counter
from collections.abc import Sequence

from sitesift.extract.candidates import Candidate, comparable
from sitesift.extract.fields import Trail
from sitesift.extract.furniture import is_furniture, shared_steps
from sitesift.extract.naming import class_name, own_name
from sitesift.extract.parts import HEADINGS

# Columns that score less are hidden, as are unlabelled ones past this many.
_WORTH_SHOWING = 1.0
_WIDE = 30  # with more columns than this, the sparse and the samey move back
FIXED_WORDING = -9.0  # the score of what is no column at all
_MOST_UNLABELLED = 20
_TITLE_CLASS = re.compile("title|name|headline", re.IGNORECASE)
_BUTTONS = frozenset((".btn", ".button"))
_TOKEN = re.compile(r"[\w+/=-]{32,}")


def find_title(candidates: Sequence[Candidate], page_titles: Sequence[str] | None) -> Candidate | None:
    """The column that names each row. `page_titles` is given where the rows are pages."""
    titles = [comparable(title) for title in page_titles or ()]
    linked = {candidate.field.trail for candidate in candidates if candidate.field.reads == "@href"}

    def claim(candidate: Candidate) -> float:
        near = candidate.steps[-3:]
        levels = [int(step.tag[1]) for step in near if step.tag in HEADINGS and not step.label]
        score = 3 - 0.4 * min(levels) if levels else 0.0
        score += 1.2 * any(_TITLE_CLASS.search(f) for step in near[-2:] for f in step.features)
        if titles:
            found = [key for key, title in zip(candidate.keys, titles, strict=True) if key and key in title]
            cover = sum(map(len, found)) / max(1, sum(map(len, titles)))
            score += 2 * len(found) / len(titles) + 2 * cover
        else:
            score += 0.8 * (candidate.field.trail in linked or any(step.tag in ("a", "dt") for step in near[-2:])) + 0.3 * (candidate.length > 12) + 0.5 * (candidate.alone >= len(candidate.steps))
        score -= 2 * any(step.hidden for step in candidate.steps) + 1.5 * any(
            map(is_furniture, candidate.steps)
        )
        return (score + candidate.variety) * candidate.fill - candidate.field.order / 10_000

    fit = [
        c
        for c in candidates
        if c.field.is_text
        and not c.recipe.within
        and not c.shape
        and c.distinct > 1
        and c.length < 200
        and c.fill >= 0.5
    ]
    best = max(fit, key=claim, default=None)
    return best if best and claim(best) >= 1.7 else None


def score_columns(
    candidates: Sequence[Candidate], title: Candidate | None, per_page: bool
) -> list[Candidate]:
    """Set each score, and return them best first."""
    for candidate in candidates:
        candidate.score = _worth(candidate, per_page)
    if per_page and title:
        core = _core_depth(candidates, title)
        linked = {candidate.field.trail for candidate in candidates if candidate.field.reads == "@href"}
        for candidate in candidates:
            if candidate.is_metadata or candidate.score <= FIXED_WORDING:
                continue
            candidate.score += _nearness(candidate, title)
            if shared_steps(candidate.field.trail, title.field.trail) < core and not candidate.label:
                # Outside the subject's own block, a link's words are mostly another page's title.
                candidate.score -= 0.4 + 1.2 * (candidate.field.trail in linked and candidate.length > 20)
    return sorted(candidates, key=lambda c: (c is not title, -c.score, c.field.order))


def _worth(candidate: Candidate, per_page: bool) -> float:
    reads, steps = candidate.field.reads, candidate.steps
    name, sure = ("", False) if candidate.is_metadata else own_name(candidate)
    labelled = bool(candidate.label) and candidate.field.is_text
    classed = candidate.field.is_text and bool(class_name(steps[-1])[0]) and (sure or not per_page)
    score = 2 * max(candidate.fill, 0.55 * classed) + min(1.0, 2 * candidate.variety) - 1
    if _is_fixed_wording(candidate, sure, per_page):
        return FIXED_WORDING
    if candidate.field.is_text:
        score += (
            1
            + 1.5 * labelled
            + 0.75 * (sure and not labelled)
            + 0.75 * (candidate.shape in ("price", "date", "phone"))
        )
    elif candidate.is_metadata:
        score -= 0.25 if candidate.field.id.startswith("ld:") else 0.9
    elif reads in ("@class", "@datetime") or (reads in ("@content", "@title", "@aria-label") and sure):
        score += 0.5
    elif reads not in ("@href", "@src") or per_page:
        score -= 1.8
    else:
        score -= 0.8
    if candidate.recipe.within and candidate.recipe.pick != "one":
        score -= 0.3 + (1 + 2 * per_page) * (candidate.recipe.pick == "aligned") + len(candidate.recipe.within) - 1
    if candidate.recipe.within and steps[-1].key.startswith("text()") and not labelled and candidate.length < 30:
        score -= 2  # the words between a run of links
    score -= 3 * candidate.aside + (1.5 if candidate.shape or labelled else 2.5) * any(step.hidden for step in steps) * candidate.field.is_text
    score -= 1.5 * any(step.tag in ("button", "option") or not _BUTTONS.isdisjoint(step.features) for step in steps[-3:])
    return score - 2 * bool(_TOKEN.fullmatch(candidate.filled[0]) and not labelled)


def _is_fixed_wording(candidate: Candidate, named: bool, per_page: bool) -> bool:
    """Words that never change are template, unless a label or a class calls them a value."""
    steps = candidate.steps
    if steps and steps[-1].key.startswith(("text()", "prose()")) and not candidate.label:
        usual = max(Counter(candidate.filled).values())
        if usual > max(2, 0.8 * len(candidate.filled)) and not candidate.shape:
            return True
    if candidate.distinct > 1:
        return False
    if not candidate.field.is_text:
        return not (candidate.field.reads in ("@class", "@content") and len(candidate.filled) == 1)
    if candidate.label:
        return candidate.alone < len(steps) - max(i for i, step in enumerate(steps) if step.label)
    if any(step.tag in ("a", "button", "label", "th", *HEADINGS) for step in steps[-min(2, candidate.alone) :]):
        return True
    if len(candidate.filled) == 1 and candidate.shape:
        return False
    if candidate.filled[0].endswith(":") or not class_name(steps[-1])[0] or any(step.hidden for step in steps):
        return True
    is_badge = candidate.fill < 0.7 and candidate.length < 25 and len(candidate.filled) > 1
    return not (is_badge or (named and not (per_page and candidate.fill == 1)))


def _core_depth(candidates: Sequence[Candidate], title: Candidate) -> int:
    """How deep the block lies that holds both the title and the page's longest text."""
    texts = (c for c in candidates if c.field.is_text and not c.aside and not c.recipe.within and c.distinct > 1)
    longest = max(texts, key=lambda c: c.length * c.fill, default=title)
    return shared_steps(longest.field.trail, title.field.trail) if longest.length > 200 else 0


def _nearness(candidate: Candidate, title: Candidate) -> float:
    """A page's own values stand near its title, and mostly after it."""
    trail = title.field.trail
    shared = shared_steps(candidate.field.trail, trail) / max(1, len(trail) - 1)
    distance = candidate.field.order - title.field.order
    beside = 1.0 if 0 < distance <= 6 and candidate.field.is_text and candidate.variety > 0.2 else 0.0
    return beside + min(1.0, shared) - 1 + 1 / (1 + (distance / 60 if distance >= 0 else -distance / 15)) - 0.3


def _is_labelled_field(candidate: Candidate) -> bool:
    own = candidate.label and candidate.field.is_text and not candidate.aside and candidate.recipe.pick != "aligned"
    return bool(own and any(step.label for step in candidate.steps[-max(candidate.alone, candidate.leads) :]))


def _parent(candidate: Candidate) -> Trail:
    trail = candidate.field.trail
    return trail[: max(i for i, step in enumerate(trail) if step.label)]


def arrange(ranked: Sequence[Candidate]) -> list[Candidate]:
    """Hide the least useful. Those that stay keep the page's order, within bands of like worth."""
    company = {_parent(c) for c in ranked if c.label and c.field.is_text and c.distinct > 1}
    room = max(_MOST_UNLABELLED // 2, _MOST_UNLABELLED - sum(map(_is_labelled_field, ranked)) // 3)
    unlabelled = 0
    for candidate in ranked:
        if candidate.role:
            continue
        if _is_labelled_field(candidate):
            # It stays however rare it is. One that never varied needs a place among others, or by the title.
            candidate.hidden |= candidate.distinct == 1 and _parent(candidate) not in company and candidate.score < 3.3
        else:
            unlabelled += 1
            candidate.hidden |= candidate.score < _WORTH_SHOWING or unlabelled > room

    wide = sum(not candidate.hidden for candidate in ranked) > _WIDE

    def band(candidate: Candidate) -> tuple[bool, int, int]:
        if candidate.role in ("title", "name", "price", "old_price"):
            return False, -9, ("title", "name", "price", "old_price").index(candidate.role)
        if candidate.payable and not candidate.hidden:
            return False, -9, 2
        level = 0 if candidate.score >= 2.6 else 1 if candidate.role or candidate.score >= 1.8 else 2
        if wide and candidate.score < 4.5 and level == 0 and (candidate.fill < 0.5 or candidate.variety < 0.3):
            level = 1
        return candidate.hidden, level, candidate.field.order

    return sorted(ranked, key=band)
