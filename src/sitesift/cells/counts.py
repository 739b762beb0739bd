"""How many, and how good: `17.2k`, `(1,204 reviews)`, `4.5 out of 5`, `★★★★☆`."""

import re
from decimal import Decimal
from functools import lru_cache
from typing import NamedTuple

from sitesift.cells.numbers import MONEY, MOST_DIGITS, scale_of
from sitesift.lazy_pattern import lazy

# The starts of the words for what sites count: reviews, votes, comments, views, followers and their like.
_NOUNS = (
    r"(?:review|rating|vote|comment|repl[iy]|answer|view|like|follower|subscriber|download|post|point|share"
    r"|serving|portion|page|article|item|sold|fork|member|topic|thread|episode|track|result"
    r"|bewertung|rezension|stimme|kommentar|antwort|aufruf|beitr[aä]g|avis|notes|évaluation|vue|réponse"
    r"|opini|reseña|valoraci|voto|comentario|recensi|valutazion|voti|avalia|comentário|beoordeling|stemmen|reactie"
    r"|ocen|głos|komentar|hodnocen|recenz|omdöme|betyg|röster|anmeldelse|vurdering|stemmer|arvostelu|értékelés"
    r"|yorum|değerlendirme|ulasan|đánh giá|отзыв|оцен|голос|комментар|просмотр|відгук|κριτικ|αξιολογ)[^\W\d]*"
    r"|件(?:の\w+)?|条\w*|個の\w+|人\w*|개\w*"
)
_NOUN_AFTER = lazy(rf"\)?\+? ?(?:(?:customer|user|global|total|verified|product) |kunden)?(?:{_NOUNS})")
_NOUN_BEFORE = lazy(rf"(?:{_NOUNS}) ?[:(\[] ?$")
_NONE = lazy(rf"(?:no|keine|aucune?|sin|nessuna?|geen|brak|нет) (?:{_NOUNS})(?: yet)?\.?")
_NUMBER = lazy(r"(?<![\d.,])(?<![^\W\d]-)\d+(?:[.,'’]\d+| \d{3}(?![\d.,]))*")
_GROUPED = lazy(r"\d+|\d{1,3}(?:([.,'’ ])\d{3})(?:\1\d{3})*|\d\d?(?:,\d\d)+,\d{3}")
_DECIMAL = lazy(r"\d+[.,]\d+")
_BRACKETED = lazy(r"\([^()]*\)|\[[^][]*\]")

_STARS = (
    r"(?:stars?|sterne?n?|étoiles?|estrellas?|estrelas?|stelle|sterren|stjärnor|stjerner|gwiazd\w*"
    r"|зв[её]зд\w*|[★⭐星点])"
)
_SCORE = r"(?<![\d.,/])(?P<score>\d{1,3}(?:[.,]\d+)?)"
_OUT_OF = lazy(
    rf"{_SCORE} ?(?:{_STARS} )?(?P<word>/|out of|of|von|sur|de|su|van|uit|av|af|z|ze|na|из|із|din|από) ?"
    rf"(?P<best>5|10|100)(?:[.,]0+)?(?![\d/]|[.,]\d)(?P<stars> ?{_STARS})?"
)
_WITH_STARS = lazy(rf"{_SCORE}[ -]?{_STARS}(?![^\W\d])")
_GLYPHS = lazy(r"(?P<full>[★⭐]{0,10})(?P<half>½?)[☆✩]{0,10}")
_RATED = lazy(r"(?:rated|rating|bewertet mit|note|valorado con|valutato)?[\s:()]*")
_SPELLED = {word: score for score, word in enumerate("zero one two three four five".split())}
_BEST_BARE_SCORE, _BEST_SCORE = 100, 10
_LONGEST = 120


class Figure(NamedTuple):
    value: float
    worded: bool = False  # the text says more than its noun or its scale
    doubtful: bool = False  # alone, it shows no count or rating: "4K", "3/5", "12"
    best: str = ""  # the top of a rating's scale


@lru_cache(maxsize=4096)
def find_count(text: str) -> Figure | None:
    """The number beside a word such as "reviews", or else the one whole number that is no rating or price."""
    if len(text) > _LONGEST:
        return None
    if _NONE.fullmatch(lower := text.lower()):
        return Figure(0)
    others = [found.span() for pattern in (_OUT_OF, _WITH_STARS) for found in pattern.finditer(lower)]
    others += [found.span() for found in MONEY.finditer(text)]
    named, unnamed = [], []
    for number in _NUMBER.finditer(text):
        if any(start <= number.start() < end for start, end in others):
            continue
        before, after = lower[: number.start()], text[number.end() :]
        power, rest = _scale(number[0], after)
        if (value := _whole(number[0], power)) is None or rest.lstrip().startswith("%"):
            continue
        noun = _NOUN_AFTER.match(rest.lower())
        if noun or _NOUN_BEFORE.search(before):
            said = _NOUN_BEFORE.sub("", before) + rest[noun.end() if noun else 0 :]
            named.append(Figure(value, worded=bool(said.strip("()[] ")) or "+" in rest))
        else:
            # "18K" is gold, "2700K" a light, "32B" a seat, and "(12)" among plain numbers a loss.
            is_scaled = power and re.fullmatch(r"\d+ ?[KBM]|[\d.]+ ?T", text) is None
            unnamed.append(Figure(value, bool((before + rest).strip("()[] ")), doubtful=not is_scaled))
    return named[0] if named else unnamed[0] if len(unnamed) == 1 else None


def _scale(figures: str, after: str) -> tuple[int, str]:
    """A small "m" is metres or minutes as often as millions, unless a noun follows."""
    is_english = "." in figures or ("," not in figures and not after.startswith((" B", " T")))
    power, rest = scale_of(after, is_english)
    is_unit = after.lstrip()[:1] == "m" and len(after.strip()) - len(rest.strip()) < 3
    return (0, after) if is_unit and not _NOUN_AFTER.match(rest.lower()) else (power, rest)


def _whole(figures: str, power: int) -> int | None:
    if len(figures.partition(".")[0] if power else figures) + power > MOST_DIGITS:
        return None
    if power and _DECIMAL.fullmatch(figures):
        is_unsure = figures[-4:-3] == "," or (figures[-4:-3] == "." and power < 12)  # "1,204k"
        return None if is_unsure else round(Decimal(figures.replace(",", ".")).scaleb(power))
    if _GROUPED.fullmatch(figures := figures.removesuffix(".0")):
        return int(re.sub(r"\D", "", figures) + "0" * power)
    return None


@lru_cache(maxsize=4096)
def find_rating(text: str) -> Figure | None:
    """A score with its scale or its stars, or else the one number that could be a score."""
    if len(text) > _LONGEST:
        return None
    text = text.lower().replace("\ufe0f", "")
    if found := _OUT_OF.search(text) or _WITH_STARS.search(text):
        score, best = _score(found["score"]), found.groupdict().get("best") or ""
        others = {_score(each["score"]) for each in found.re.finditer(text)}
        if score > int(best or _BEST_SCORE) or len(others) > 1:
            return None
        worded = not _RATED.fullmatch(text[: found.start()] + text[found.end() :])
        is_plain = bool(best) and not found["stars"] and found["word"] != "out of"
        return Figure(score, worded, is_plain and found["score"].isdigit(), best)
    if text and (glyphs := _GLYPHS.fullmatch(text.replace(" ", ""))) and text != "½":
        return Figure(len(glyphs["full"]) + len(glyphs["half"]) / 2)
    if (spelled := re.sub(f" {_STARS}$", "", text)) in _SPELLED:
        return Figure(_SPELLED[spelled], doubtful=True)
    if bare := re.fullmatch(rf"{_SCORE}( ?%)?", text):
        score = _score(bare["score"])
        return Figure(score, bool(bare[2]), doubtful=True) if score <= _BEST_BARE_SCORE else None
    return _score_among_words(text)


def _score_among_words(text: str) -> Figure | None:
    """As in "4.8 (1,204)" and "5 from 3 votes"."""
    text = MONEY.sub("", text)
    brackets = [found.span() for found in _BRACKETED.finditer(text)]
    decimals, wholes = [], []
    for number in _NUMBER.finditer(text):
        if _NOUN_AFTER.match(text, number.end()) or not re.fullmatch(r"\d\d?(?:[.,]\d\d?)?", number[0]):
            continue
        if not number[0].isdigit():
            decimals.append(_score(number[0]))
        elif not any(start < number.start() < end for start, end in brackets):
            wholes.append(_score(number[0]))
    scores = set(decimals or wholes)
    if len(scores) != 1 or (score := scores.pop()) > _BEST_SCORE:
        return None
    return Figure(score, worded=True, doubtful=True)


def _score(figures: str) -> float:
    return round(float(figures.replace(",", ".")), 4)  # declared data has 4.666666666666667
