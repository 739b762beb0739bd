"""The words on links and buttons that lead to the rest of a list."""

import re

from sitesift.lazy_pattern import lazy

NEXT = lazy(
    r"\W*(?:next|older|weiter|nächste|suivante?|page suivante|siguiente|successiv[ao]|avanti"
    r"|próxim[ao]|volgende|następna|далее|следующая|次へ|次のページ|下一页|다음)"
    r"(?: (?:page|seite|posts|entries|results|\d+))?\W*|[>›»→]",
    re.IGNORECASE,
)
LOAD_MORE = lazy(
    r"\W*(?:load (?:\d+ )?more|(?:(?:show|view|see) )?(?:\d+ )?more (?:results|products|items|posts|articles)"
    r"|next page|(?:mehr|weitere)(?: \w+)? laden|(?:charger|afficher) plus de|charger plus|cargar más"
    r"|carica altr[io]|carregar mais|meer laden|(?:загрузить|показать) ещ[её]|加载更多|さらに読み込む)",
    re.IGNORECASE,
)
# These also unfold a paragraph or a menu, so they count only below a long list.
SHOW_MORE = re.compile(
    r"\W*(?:(?:(?:show|view|see) )?more|mehr(?: anzeigen)?|(?:voir|afficher) plus"
    r"|(?:ver|mostrar) (?:más|mais)"
    r"|mostra altr[io]|もっと見る|더\s?보기)\W*",
    re.IGNORECASE,
)


def is_onward(text: str) -> bool:
    return bool(NEXT.fullmatch(text) or LOAD_MORE.match(text))
