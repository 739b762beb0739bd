import pytest

from sitesift.actions import acts, may_act

SITE = "https://a.test"


@pytest.mark.parametrize(
    ("path", "text", "attributes"),
    [
        ("/post.php?post=7&_wpnonce=9f8e7d6c5b", "Go", {}),
        ("/node/7/flag?token=AbCdEf123456", "Go", {}),
        ("/course?id=7&sesskey=AbCdEf1234", "Go", {}),
        ("/posts/7", "Go", {"data-method": "delete"}),
        ("/posts/7", "Go", {"data-turbo-method": "post"}),
        ("/x/7", "Go", {"onclick": "return confirm('Sure?')"}),
        ("/x/7", "Go", {"data-confirm": "Sure?"}),
        ("/index.php?action=deletecomment&c=7", "", {}),
        ("/index.php?id=7&what=trash", "", {}),
        ("/?add-to-cart=7", "", {}),
        ("/cart/add/7", "", {}),
        ("/posts/7/delete", "", {}),
        ("/items/brass-lamp/remove/", "", {}),
        ("/delete.php?id=7", "", {}),
        ("/deleteItem/7", "", {}),
        ("/wiki/Lamps/delete", "", {}),
        ("/docs/7/delete", "Delete", {}),
        ("/api/notes/7/delete", "", {}),
        ("/beitrag/7/l%C3%B6schen", "", {}),
        ("/vote?id=7&how=up", "", {}),
        ("/logout", "", {}),
        ("/x/7", "Delete permanently", {}),
        ("/x/7", "In den Warenkorb", {}),
        ("/x/7", "Añadir al carrito", {}),
        ("/x.php?n=7", "Удалить", {}),
        ("/x/7", "削除", {}),
        ("/x/7", "Mark as read", {}),
        ("/x/7", "×", {"title": "Remove"}),
        ("/x/7", "Go", {"class": "btn btn-delete"}),
        ("/x/7", "Go", {"class": "submitdelete"}),
    ],
)
def test_a_link_that_changes_the_site_acts(path, text, attributes):
    assert acts(SITE + path, text, attributes)


@pytest.mark.parametrize(
    ("path", "text", "attributes"),
    [
        ("/sql-delete.html", "DELETE", {}),
        ("/manual/delete", "Delete", {}),
        ("/docs/15/delete", "DELETE", {}),
        ("/docs/commands/delete/", "delete", {}),
        ("/wiki/Vote", "Vote", {}),
        ("/index.php?title=Delete", "Delete", {}),
        ("/help/how-to-delete-your-account", "How to delete your account", {}),
        ("/questions/7/remove-duplicates", "Remove duplicates", {}),
        ("/p/7", "Trash can, 40 l", {}),
        ("/p/7", "Lamp", {"class": "uk-margin-remove tag-vote"}),
        ("/tickets?status=deleted&page=2", "2", {}),
        ("/search?q=delete&page=2", "2", {}),
        ("/annonces?annonce=1234567", "Lampe", {}),
        ("/list?pageToken=AbCdEf123456", "Next", {}),
        ("/watch?v=7", "A film", {}),
        ("/p/7", "Lamp", {"data-method": "get"}),
    ],
)
def test_a_page_about_such_a_thing_does_not(path, text, attributes):
    assert not acts(SITE + path, text, attributes)


@pytest.mark.parametrize(
    ("path", "is_risky"),
    [
        ("/orders?id=7", False),
        ("/orders?order_id=7&page=2", False),
        ("/admin/edit.php?paged=2", False),
        ("/new-york-office", False),
        ("/orders?id=7&state=2", True),
        ("/orders/7/edit", True),
        ("/admin/post-new.php", True),
        ("/admin/", True),
    ],
)
def test_with_a_login_only_identifiers_and_paging_are_safe(path, is_risky):
    assert may_act(SITE + path) == is_risky
