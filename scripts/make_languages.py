"""Write cells/languages.json: what each language's numbers, dates and times look like.

The data is from the Unicode Common Locale Data Repository (CLDR, Unicode License v3), read through Babel.
Loading Babel for one language costs a worker as much as a hundred pages, so its facts are saved here once.

    python scripts/make_languages.py
"""

import json
import re
from collections import defaultdict
from pathlib import Path

from babel import Locale
from babel.localedata import locale_identifiers
from babel.units import format_unit

from sitesift.cells.languages import COMMON, WORD

TARGET = Path(__file__).parent.parent / "src/sitesift/cells/languages.json"
CREDIT = "From Unicode CLDR, copyright Unicode, Inc., under the Unicode License v3: unicode.org/license.txt"
PLURAL_SAMPLES = (1, 2, 3, 5, 11, 21, 1.5)
UNUSED_SCRIPTS = ("Dsrt", "Shaw")  # spelling reforms of English


def notation(locale):
    order = "dmy" if locale.date_formats["short"].pattern.startswith("d") else ""
    return locale.number_symbols["latn"]["decimal"] + order


def notations(locales):
    """By tag, leaving out the regions that write as their language does."""
    found = {str(locale).lower().replace("_", "-"): notation(locale) for locale in locales}
    return {tag: its for tag, its in found.items() if "-" not in tag or found[tag.split("-")[0]] != its}


def month_names(locales, width):
    """Twelve groups of words, with a bar between groups."""
    months = [set() for _ in range(12)]
    for locale in locales:
        for context in ("format", "stand-alone"):
            for number, name in locale.months[context][width].items():
                if not any(map(str.isdigit, name)):
                    months[number - 1].update(WORD.findall(name.casefold())[-1:])
    return "|".join(" ".join(sorted(words)) for words in months)


def fillers(locales):
    texts = []
    for locale in locales:
        for context in ("format", "stand-alone"):
            texts += [
                name for width in ("wide", "abbreviated") for name in locale.days[context][width].values()
            ]
        texts += re.findall("'([^']+)'", locale.date_formats["long"].pattern)
    return " ".join(sorted(set(WORD.findall(" ".join(texts).casefold()))))


def time_units():
    """The words for each unit in all the common languages. A word that names two units names none."""
    named = defaultdict(set)
    for language in COMMON:
        for unit in ("day", "hour", "minute", "second"):
            for length in ("long", "short"):
                for count in PLURAL_SAMPLES:
                    text = format_unit(count, f"duration-{unit}", length, locale=language)
                    if word := re.fullmatch(r"[\d.,]+\s?(?:de )?([^\d\s.]+)\.?", text.casefold()):
                        named[word[1]].add(unit)
    words = defaultdict(list)
    for word, units in sorted(named.items()):
        if len(units) == 1:
            words[units.pop()].append(word)
    return {unit: " ".join(its) for unit, its in words.items()}


def main():
    locales = [Locale.parse(name) for name in sorted(locale_identifiers())]
    by_language = defaultdict(list)
    for locale in locales:
        if locale.script not in UNUSED_SCRIPTS:
            by_language[locale.language].append(locale)
    dates = {
        language: [month_names(its, "wide"), month_names(its, "abbreviated"), fillers(its)]
        for language, its in by_language.items()
    }
    whole = {"credit": CREDIT, "notations": notations(locales), "time_units": time_units(), "dates": dates}
    TARGET.write_text(json.dumps(whole, ensure_ascii=False, indent=0) + "\n", encoding="utf-8")


if __name__ == "__main__":
    main()
