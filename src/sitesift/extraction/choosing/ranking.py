"""Which columns to show, and in what order: the subject's own values first."""

from collections.abc import Sequence

from sitesift.extraction.choosing.candidates import Candidate, is_section
from sitesift.extraction.markup.fields import Trail

# Scores, on the scale of `worth`.
_WORTH_SHOWING, _GOOD, _BEST, _BY_THE_TITLE, _ESSENTIAL = 1.0, 1.8, 2.6, 3.3, 4.5
_MOST_UNLABELLED = 20  # and fewer where labelled columns are many
_WIDE = 30  # with more columns than this, the sparse and the samey move back
_LEADING_ROLES = ("title", "name", "price", "old_price")


def hide_the_least(ranked: Sequence[Candidate]) -> None:
    """A labelled field stays however rare it is, if it stands among values that are not."""
    for section in filter(is_section, ranked):
        section.hidden = section.distinct < 2
    labelled = [c for c in ranked if c.label and c.field.is_text]
    varied = {_parent(c) for c in labelled if c.distinct > 1}
    busy = {_parent(c) for c in labelled if c.fill >= 0.2}
    busy |= {c.field.trail[:-1] for c in ranked if c.field.is_text and c.fill >= 0.5 and c.length < 100}
    facts = {c for c in labelled if _is_fact(c) and (_parent(c) in busy or c.fill >= 0.1)}
    room = max(_MOST_UNLABELLED // 2, _MOST_UNLABELLED - len(facts) // 3)
    for candidate in facts:
        unchanging = candidate.distinct == 1 < len(candidate.filled)
        stray = unchanging and _parent(candidate) not in varied and candidate.score < _BY_THE_TITLE
        candidate.hidden |= stray and not candidate.role
    for place, candidate in enumerate(c for c in ranked if c not in facts and not c.role and not c.hidden):
        rare = bool(candidate.label) and candidate.fill < 0.03
        candidate.hidden = (
            rare or place >= room or candidate.score < (_BEST if candidate.aside else _WORTH_SHOWING)
        )


def _is_fact(candidate: Candidate) -> bool:
    own_label = any(step.label for step in candidate.steps[-max(candidate.alone, candidate.leads) :])
    return own_label and not candidate.aside and candidate.recipe.pick != "aligned"


def _parent(candidate: Candidate) -> Trail:
    trail = candidate.field.trail
    return trail[: max(i for i, step in enumerate(trail) if step.label)]


def in_reading_order(candidates: Sequence[Candidate]) -> list[Candidate]:
    """The page's own order, within bands of like worth."""
    wide = sum(not candidate.hidden for candidate in candidates) > _WIDE

    def band(candidate: Candidate) -> tuple[bool, int, int]:
        role = "price" if candidate.payable and not candidate.hidden else candidate.role
        if role in _LEADING_ROLES:
            return False, -1, _LEADING_ROLES.index(role)
        thin = wide and candidate.score < _ESSENTIAL and (candidate.fill < 0.5 or candidate.variety < 0.3)
        level = 0 if candidate.score >= _BEST and not thin else 1 if role or candidate.score >= _GOOD else 2
        return candidate.hidden, level, candidate.field.order

    return sorted(candidates, key=band)
