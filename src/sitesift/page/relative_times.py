"""Times such as "6 months ago", which change with the day of the visit and not with the site."""

import re

from sitesift.lazy_pattern import lazy

SOME_TIME_AGO = "(some time ago)"

# The starts of the words for second, minute, hour, day, week, month and year.
_UNIT = r"""(?:se[ckg]|min|mo|h(?:r|ou|eu|or)|da[gyn]|w(?:ee|k|oc|ek)|y(?:ea|r)|stun|tag|jahr|jour|sem|an
    |d[ií]a|m[eê]s|año|or[ae]|gior|sett|uur|maan|jaar|godz|dn|dzie|ty[gd]|mies|rok|lat|tim|veck|uge|mån|år
    |saat|dak|gün|haft|ay|yıl|сек|мин|час|д[ен]|нед|мес|год|лет)\w*\.?"""
_COUNT = r"(?:\d+(?:[.,]\d+)?\s?|(?:an?|one|few|several|eine[mr]|einigen|une?|una|uma?|een|quelques)\s)"
_SPAN = rf"(?:{_COUNT}(?:{_UNIT}|[smhdwy]\b)[,\s]*(?:and\s)?){{1,3}}"
_ROUGHLY = r"(?:(?:about|almost|over|(?:less|more)\sthan|etwa|environ|(?:plus|más)\sde|a)\s)?"
_RELATIVE = lazy(
    rf"""\b(?:{_ROUGHLY}{_SPAN}(?:ago|fa|geleden|temu|sedan|siden|önce|atrás|назад)
        | (?:vor|il\sy\sa|hace|há|před|acum)\s{_ROUGHLY}{_SPAN}
        | just\snow | (?:moments|seconds)\sago | gerade\seben | только\sчто
        | yesterday | gestern | ayer | ieri | ontem | gisteren | wczoraj | вчера
        | (?:today|heute|aujourd.hui|hoy|oggi|hoje|сегодня)(?=$|,?\s(?:\w\w?\s)?\d\d?:\d\d)
        | last\s(?:week|month|year)$
    )(?:\b|(?<=\s))
    | \d+\s?(?:[秒分時间間小时钟天日週周个个月年ヶかカ]{{1,3}}前|(?:초|분|시간|일|주|개월|년)\s?전)""",
    re.IGNORECASE | re.VERBOSE,
)
_BARE_SPAN = lazy(rf"{_ROUGHLY}{_SPAN}", re.IGNORECASE | re.VERBOSE)
# The pattern is slow, so it is tried only on text with one of these.
_SIGNS = """ago fa geleden temu sedan siden önce atrás назад vor y hace há před acum now eben что 前 전
    yesterday gestern ayer ieri ontem gisteren wczoraj вчера today heute hui hoy oggi hoje сегодня last"""
_SIGN_WORDS, _WORD = frozenset(_SIGNS.split()), re.compile(r"[a-zà-žа-я]+|[前전]")
# Longer text is prose, where such words are the author's.
_LONGEST = 400
_LONGEST_SPAN = 40


def without_relative_times(text: str) -> str:
    return _RELATIVE.sub(SOME_TIME_AGO, text) if len(text) <= _LONGEST and _may_have_age(text) else text


def _may_have_age(text: str) -> bool:
    return not _SIGN_WORDS.isdisjoint(_WORD.findall(text.lower()))


def words_of_age(before: str, span: str, after: str) -> tuple[str, str] | None:
    """The end of `before` and the start of `after` that make an age of a span: "" and " ago" for "2 days"."""
    before, after = before[-_LONGEST_SPAN:], after[:_LONGEST_SPAN]
    if (
        len(span) > _LONGEST_SPAN
        or not _may_have_age(f"{before} {after}")
        or not _BARE_SPAN.fullmatch(span.strip())
    ):
        return None
    text, start, end = before + span + after, len(before), len(before + span)
    for age in _RELATIVE.finditer(text):
        if age.start() < end and age.end() > start and age[0].strip() != span.strip():
            return text[age.start() : start], text[end : age.end()]
    return None
