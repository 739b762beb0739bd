"""Whether a thing can be had, as one of schema.org's words: InStock, OutOfStock or PreOrder."""

import re
from functools import cache, lru_cache

from sitesift.lazy_pattern import lazy

IN_STOCK, OUT_OF_STOCK, PRE_ORDER = "InStock", "OutOfStock", "PreOrder"

# Terms of schema.org, OpenGraph and product feeds, without their spaces and case.
_TERMS = {
    term: state
    for state, terms in {
        IN_STOCK: "instock limitedavailability onlineonly instoreonly madetoorder availablefororder",
        OUT_OF_STOCK: "outofstock oos soldout discontinued backorder reserved",
        PRE_ORDER: "preorder presale",
    }.items()
    for term in terms.split()
}
_PRE_ORDER = (
    r"pre[- ]?order|pre-?sale|coming soon|vorbestell|pr[ée]-?commande|preventa|pré-venda|preordin"
    r"|przedsprzeda|předobjedn|förbok|forudbestil|ön sipariş|предзаказ|передзамов|予約|预[售订]|預購|예약"
)
_IN_STOCK = (
    r"in[- ]stock|low stock|limited stock|\d left|few left|last one|ready to ship"
    r"|(?:ships|dispatched) (?:in|within|today)"
    r"|available(?! (?:soon|from|on \d|in (?!store|stock)|colou?rs?|sizes?|options?))"
    r"|(?:auf|an|ab|på|i) lager|lagernd|lieferbar(?! ab)|verfügbar(?! ab)|vorrätig|versandfertig|erhältlich"
    r"|en stock|disponi[bv]|disponí|existencias|em (?:estoque|stock)|pronta consegna|op voorraad|leverbaar"
    r"|beschikbaar|dostępn|w magazynie|na stanie|skladem|na sklade|raktáron|készleten|[îi]n stoc\b"
    r"|varastossa|saatavilla|stokta|tersedia|còn hàng|в наличии|на складе|в наявності|наличен|в наличност"
    r"|διαθέσιμ|במלאי|متوفر|موجود|在庫あり|在庫有|残り\d|有[货貨]|现货|現貨|재고 ?있음|มีสินค้า"
)
_NOT = (
    r"(?:not|no longer|no|non|nicht|kein\w*|pas|plus|não|niet|nie|není|ej|inte|ikke|ei|nincs|nu este|tidak"
    r"|нет|не|немає|μη|לא|غير|0|when|once|back|wieder|sin)"
)
_OUT_OF_STOCK = (
    r"out[- ]of[- ]stock|sold[- ]?out|^sold$|no stock|unavailable|discontinued|back[- ]?order|notify me"
    r"|wait ?list|ausverkauft|vergriffen|rupture|[ée]puis[ée]|hors stock|indisponi[bv]|indisponí"
    r"|indisponibil|agotad|sin stock|fuera de stock|esaurit|esgotad|(?:sem|fora de) (?:estoque|stock)"
    r"|uitverkocht|niedostępn|wyprzedan|^brak\b|vyprodán|vypredan|nedostupn|slutsåld|slut i lager|udsolgt"
    r"|utsolgt|loppu|elfogyott|epuizat|tükendi|stokta yok|habis|hết hàng|распродан|закончил|отсутствует"
    r"|снят с|изчерпан|εξαντλ|אזל|نفد|ناموجود|在庫(?:なし|切れ|無)|売り?切|完売|品切|[缺无無][货貨]|售[罄完]"
    r"|품절|สินค้าหมด|ไม่มีสินค้า"
    rf"|(?<!\w){_NOT} (?:(?!left\b)[^\W\d]+ ){{0,2}}(?:{_IN_STOCK})|(?<!\d)0 left"
)
# A button that sells counts only where nothing else is said.
_BUY = (
    r"add to (?:\w+ )?(?:cart|bag|basket|trolley)|buy (?:it )?now|in den (?:waren|einkaufs)"
    r"|ajouter au panier|añadir a(?:l| la) (?:carr|cesta)|aggiungi al carrello|adicionar ao carrinho"
    r"|in (?:de )?winkel|do koszyka|do košíku|i varukorg|sepete ekle|в корзину|купить|カートに|加入购物车"
    r"|장바구니"
)
# These name the matter, and say nothing of it.
_LABEL = lazy(r"verfügbarkeit|lieferbarkeit|disponibili[td]\w+|dostępność|beschikbaarheid|διαθεσιμότητα")
_OF_ANOTHER_THING = lazy(
    r"\b(?:plans?|options?|colou?rs?|sizes?|financ\w+|delivery|shipping|offers?|discounts?|warranty|support)"
    r" (?:is |are )?available"
)
_LONGEST, _LONGEST_BUTTON = 200, 45


@cache
def _patterns() -> list[re.Pattern[str]]:
    return [re.compile(each) for each in (_PRE_ORDER, _OUT_OF_STOCK, _IN_STOCK, _BUY)]


def is_buy_wording(text: str) -> bool:
    words = " ".join(text.lower().split()) if len(text) <= _LONGEST else ""
    return len(words) <= _LONGEST_BUTTON and _patterns()[-1].search(words) is not None


@lru_cache(maxsize=4096)
def find_availability(text: str) -> str | None:
    """None where the text says nothing of it, or says both."""
    if len(text) > _LONGEST:
        return None
    text = text.lower()
    if state := _TERMS.get(re.sub(r"^(?:https?://)?schema(?:\.org/|:)|[\s_-]", "", text)):
        return state
    pre_order, out_of_stock, in_stock, _ = _patterns()
    text = _LABEL.sub("", text)
    if pre_order.search(text):
        return PRE_ORDER
    rest, denials = out_of_stock.subn("", text)
    if in_stock.search(_OF_ANOTHER_THING.sub("", rest)):
        return None if denials else IN_STOCK
    if denials:
        return OUT_OF_STOCK
    return IN_STOCK if is_buy_wording(text) else None
