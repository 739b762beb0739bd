"""Links and buttons that change something on a site, which a crawl must never use.

A link acts if it has a one-time token, a method or a confirmation, or a verb of change as its URL's action,
its text or its class. A page that is only about such a verb, as `/manual/delete` is, does not.
"""

import re
from collections.abc import Collection, Mapping
from functools import lru_cache
from urllib.parse import unquote

from sitesift.lazy_pattern import lazy
from sitesift.urls import is_paging, parameters_of, path_of


def _any_of(words: str) -> str:
    return "|".join(words.split())


# Patterns for words as `_words` writes them. A space within a phrase is written `.`.
_VERBS = _any_of(r"""
    delete del remove destroy erase purge (?:un)?trash discard (?:un)?approve reject (?:un|de)activate
    activate disable enable (?:un)?publish (?:un)?subscribe (?:un|up|down)?vote (?:un|dis)?like unfollow
    unwatch unstar (?:un)?ban unblock revoke revert rollback cancel toggle uninstall
    (?:mark|flag|report).(?:\w+.)?(?:as.\w+|read|unread|done|spam|abuse) (?:empty|clear).(?:cart|basket|cache)
    add.?(?:to|2).?(?:my.)?(?:cart|basket|bag|wish.?list|favou?rites|compare) (?:cart|basket|wishlist).add
    buy.now (?:log|sign).?(?:out|off)
    l(?:ö|oe|o)schen entfernen abstimmen abmelden abbestellen stornieren in.den.(?:warenkorb|papierkorb)
    supprimer effacer retirer voter (?:se.)?d[ée]connect?(?:er|xion) ajouter.au.panier mettre.à.la.corbeille
    eliminar borrar quitar suprimir votar cerrar.sesi[oó]n (?:a[ñn]adir|agregar).(?:al.carrito|a.la.cesta)
    elimina cancella rimuovi vota esci aggiungi.al.carrello
    excluir apagar remover sair adicionar.ao.carrinho verwijder(?:en)? uitloggen in.winkel(?:wagen|mand)\w*
    usu[nń] wyloguj dodaj.do.koszyka smazat odstranit radera ta.bort slet[t]? poista sil sepete.ekle hapus xóa
    удалить видалити (?:про)?голосовать выйти выход (?:добавить.)?в.корзину حذف
    删除 刪除 移除 投票 退出(?:登录)? 加入购物车 加入購物車 削除(?:する)? ログアウト
    カートに(?:入れる|追加) 삭제 로그아웃 장바구니.담기
""")
# What may stand beside the verb in a command: "Delete this post", `btn-delete`, but not "Delete a branch".
_FILLERS = _any_of(r"""
    this it my all now selected permanently forever move to from for up down here do confirm submit ajax js
    action btn button link icon arrow fa bi glyphicon alt o sm single \d+ items? posts? comments? entry
    records? rows? users? account products? pages? files? orders? messages? topic thread task note tag
    category cart basket list endgültig eintrag beitrag définitivement permanentemente навсегда
""")
# Verbs that open a form. With a login, some sites save a draft or take a lock as soon as it is opened.
_EDITS = _any_of("""
    new add create edit editor change update upgrade install import reset restore clone duplicate copy
    customize close reopen accept decline complete send run retry start stop restart follow star pin lock
    unlock hide bearbeiten neu modifier nouveau editar nuevo
""")
_COMMAND = lazy(rf"(?:(?:{_FILLERS}) |submit)*(?:{_VERBS})(?: (?:{_FILLERS}))*")
_EDIT_COMMAND = lazy(rf"(?:\w+ )?(?:{_EDITS})(?: (?:{_FILLERS}))*")
# Few crawls need these two, and each takes long to compile.
_HAS_VERB = rf"\b(?:{_VERBS})\b|^(?:delete|remove)(?!d)"
_STARTS_WITH_VERB = rf"(?:{_VERBS})\b"
_PRIVATE = r"\b(?:{})\b".format(
    _any_of(r"""
    (?:my)?accounts? my me profiles? settings? preferences prefs options config\w* admin\w* dashboard
    manage\w* password security 2fa two.factor tokens? sessions? billing subscriptions? notifications? inbox
    messages alerts cart basket checkout wish.?lists? address\w* log.?(?:in|out) sign.?(?:in|out|up) ucp mcp
    acp usercp konto einstellungen profil compte param[èe]tres cuenta perfil ajustes impostazioni настройки
    профиль
    """)
)
# Commands that are also things' names: a toggle switch, Delhi's airport, a parliament's vote.
_ALSO_NAMES = frozenset("toggle like del vote voter ban trash purge sil esci sair vota".split())
_WORD = re.compile(r"[A-Z]?[a-z]+(?=[A-Z])|[^\W_]+")
_LONGEST_COMMAND = 60

_TOKEN = re.compile(
    r"(?<!an)nonce|[cx]srf|sesskey|^_*(?:(?:authenticity|form|security|request\w+)_?)?token$|form_key"
)
_SHORTEST_TOKEN = 6
_ACTION_NAME = re.compile(r"_*(?:\w*action\d?|act|a|do|op|operation|cmd|command|task|mode|method|func|route)")
_SUBJECT_NAME = re.compile(r"[qsk]|query|search\w*|keywords?|term|title|name|tag|topic|word|page|slug")
_ID_NAME = re.compile(
    r"(?i:\w{0,2}id|uuid|.*[_-](?:id|no|nr)|[ptf]|pk|sku|slug|title|post|item|product|article|topic|thread"
    r"|ticket|issue|record|(?:item|product|user|order|post|article|topic|cat)id)|.*[a-z]I[dD]"
)
_ID = re.compile(r"\d+|[\da-f-]{16,}")
_ID_STEP = re.compile(rf"/(?:{_ID.pattern})(?:\.\w+|/[^/]*)?/?$")  # as the last step, or the one before
_FILE = re.compile(r"\.(?:x?html?|pdf|md|txt)$")
_SCRIPT = re.compile(r"\.\w{2,6}$")
# A folder of pages about words, and perhaps a version or a language: `/docs/15/`, `/wiki/`.
_MANUAL = lazy(
    r"/(?:docs?|documentation|man|manual|handbuch|ref|reference|guides?|help|tutorials?|commands?|sql|api"
    r"|wiki|glossary|dictionary|tags?|category|topics?|blog)(?:/v?[\d.]+(?=/.*[a-z]))?/",
    re.IGNORECASE,
)
# The front page of an administration area runs its widgets, which may start drafts or send reports.
_DASHBOARD = re.compile(r"admin\w*/(?:index\.\w+)?$")
_METHODS = ("data-method", "data-turbo-method", "data-ajax-method", "formmethod")
_CONFIRMATIONS = ("data-confirm", "data-turbo-confirm", "data-ajax-confirm", "data-nonce", "hx-confirm")
_SENDING = ("hx-post", "hx-put", "hx-patch", "hx-delete")
# An element without any of these attributes, or a command in its text or class, does not act.
ACTING_ATTRIBUTES = (*_METHODS, *_CONFIRMATIONS, *_SENDING, "onclick")


def acts(url: str, text: str, attributes: Mapping[str, str]) -> bool:
    """Whether using this link or button may change the site. `url` is absolute, or empty for a button."""
    if is_guarded(url, attributes) or (url and url_acts(url)):
        return True
    labels = (text, attributes.get("title", ""), attributes.get("aria-label", ""))
    is_commanded = any(map(is_command, labels)) or has_command_class(attributes.get("class"))
    return is_commanded and not (url and _is_about(url, text))


def is_guarded(url: str, attributes: Mapping[str, str]) -> bool:
    """Whether it has a method, a confirmation or a one-time token, and so acts whatever its words."""
    if "?" in url and any(_is_token(*pair) for pair in parameters_of(url.replace(";", "&"))):
        return True
    return not attributes.keys().isdisjoint(ACTING_ATTRIBUTES) and (
        any(attributes.get(name, "get").lower() != "get" for name in _METHODS)
        or any(name in attributes for name in (*_CONFIRMATIONS, *_SENDING))
        or "confirm" in attributes.get("onclick", "").lower()
    )


@lru_cache(maxsize=4096)  # a site's menus are on every page
def url_acts(url: str) -> bool:
    if url.endswith(".html") and "?" not in url and not _has_identifier(url):
        return False
    pairs = parameters_of(url.replace(";", "&"))
    for name, value in pairs:
        if _is_token(name, value):
            return True
        if is_command(name) or (_ACTION_NAME.fullmatch(name.lower()) and re.search(_HAS_VERB, _words(value))):
            return True
        if len(pairs) > 1 and is_command(value) and not _SUBJECT_NAME.fullmatch(name.lower()):
            return True
    steps = _steps(url)
    del steps[: -3 if steps and _ID.fullmatch(steps[-1]) else -2]
    steps = ["0" if step.isdecimal() else step for step in steps]  # so that one answer serves for all ids
    if not any(map(is_command, (*steps, " ".join(steps[-2:]), " ".join(steps[:2])))):
        return False
    return not _is_about(url, "")


def may_act(url: str, harmless: Collection[tuple[str, str]] = ()) -> bool:
    """The stricter rule with a login: any query but identifiers and paging, and any editor or dashboard."""
    for name, value in parameters_of(url):
        if not (_ID_NAME.fullmatch(name) or is_paging(name, value) or (name, value) in harmless):
            return True
    return bool(_DASHBOARD.search(path_of(url))) or opens_editor(url)


def opens_editor(url: str) -> bool:
    """`/orders/7/edit`, `post.php?post=7&action=edit`."""
    for name, value in parameters_of(url):
        word = _words(value if _ACTION_NAME.fullmatch(name.lower()) else name)
        if _EDIT_COMMAND.fullmatch(word):
            return True
    steps = [_words(step) for step in _steps(url)[-2:]]
    if len(steps) == 2 and not _ID.fullmatch(steps[1]):
        del steps[0]
    # A bare `edit.php` is often a list. `/posts/7/edit` and `edit.php?id=7` have something to work on.
    has_object = bool(_has_identifier(url) or " " in "".join(steps) or "edit" not in steps)
    return has_object and any(map(_EDIT_COMMAND.fullmatch, steps)) and not _is_about(url, "")


def text_may_act(url: str, text: str) -> bool:
    """The stricter rule for a link's text: "Delete Brass lamp", "Close"."""
    words = _words(text)
    is_verb = re.match(_STARTS_WITH_VERB, words) or (" " not in words and _EDIT_COMMAND.fullmatch(words))
    return bool(is_verb) and not _is_about(url, text)


def is_private(url: str, text: str) -> bool:
    """Whether it leads to the user's account, to settings or to administration."""
    return bool(re.search(_PRIVATE, f"{_words(url.partition('//')[2].partition('/')[2])} {_words(text)}"))


def names_action(name: str) -> bool:
    """Whether a parameter of this name says which kind of page to show, as `action=history` does."""
    return len(name) > 1 and bool(_ACTION_NAME.fullmatch(name.lower()))


def is_also_a_name(word: str) -> bool:
    return word.lower() in _ALSO_NAMES


def is_identifier(name: str) -> bool:
    """Whether a parameter of this name picks one item."""
    return bool(_ID_NAME.fullmatch(name))


@lru_cache(maxsize=16_384)
def is_command(text: str) -> bool:
    return len(text) < _LONGEST_COMMAND and bool(_COMMAND.fullmatch(_words(text)))


@lru_cache(maxsize=4096)
def has_command_class(classes: str | None) -> bool:
    """WordPress marks a post that is tagged "vote" with `tag-vote`, which is no command."""
    names = (name for name in (classes or "").split() if not name.startswith(("tag-", "category-")))
    return any(map(is_command, names))


def _is_token(name: str, value: str) -> bool:
    return bool(_TOKEN.search(name.lower())) and len(value) >= _SHORTEST_TOKEN and not value.startswith("0x")


def _is_about(url: str, text: str) -> bool:
    """Whether the URL names a document, as `/sql-delete.html` and `/wiki/Vote` do, and no thing to change."""
    if "?" in url:
        pairs = parameters_of(url)  # `index.php?title=Delete`
        return all(_SUBJECT_NAME.fullmatch(name) and _words(value) == _words(text) for name, value in pairs)
    path = path_of(url)
    if manual := _MANUAL.search(path):
        rest = path[manual.end() :].strip("/")
        is_numbered = manual[0][-2].isdigit() and text.istitle()  # a version, or else a document to delete
        if "/" not in rest and not rest.isdigit() and not is_numbered:
            return True
        # Under `/wiki/` or `/blog/`, what follows a page's name is something to do to that page.
        is_manual = not re.search("wiki|blog|tag|categor|topic", manual[0])
        if is_manual and not any(map(_ID.fullmatch, rest.split("/"))) and not text.istitle():
            return True
    if _FILE.search(path):
        return not (_has_identifier(url) and any(map(is_command, _steps(url))))
    # "Vote" that leads to `/books/vote-for-me`.
    name = _words("".join(_steps(url)[-1:]))
    return bool(text) and _words(text) in name and not is_command(name) and not _has_identifier(url)


def _has_identifier(url: str) -> bool:
    return bool(_ID_STEP.search(url.partition("?")[0])) or any(
        is_identifier(name) for name, _ in parameters_of(url)
    )


def _steps(url: str) -> list[str]:
    return [step for step in unquote(_SCRIPT.sub("", path_of(url))).split("/") if step]


def _words(text: str) -> str:
    """`deleteItem`, `delete_item` and "Delete item!" all give "delete item"."""
    return " ".join(_WORD.findall(text)).lower()
