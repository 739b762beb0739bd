import pytest

from tests.extraction.made_up import NAMES, learned, row, rows

USUAL = '<span class="price">${price}</span>'
DISCOUNTS = {
    "struck inside": '<span class="price"><del>${old}</del> <ins>${price}</ins></span>',
    "old before": '<s>${old}</s> <span class="price">${price}</span>',
    "both restyled": '<span class="price old">${old}</span> <span class="price sale">${price}</span>',
    "both renamed": '<span class="was-price">${old}</span> <span class="now-price">${price}</span>',
    "old nested": '<span class="price">${price} <span class="list-price">${old}</span></span>',
    "old keeps the class": '<span class="price" style="text-decoration: line-through">${old}</span> <b>${price}</b>',
    "regular and special": '<span class="price regular">${old}</span> <span class="special">${price}</span>',
}


def offer(i, form=USUAL, extra=""):
    prices = form.format(price=f"{i + 20}.00", old=f"{i + 35}.00")
    return f'<div class="item"><h2>{NAMES[i]}</h2><div class="buy">{prices}</div>{extra}</div>'


@pytest.mark.parametrize("form", DISCOUNTS.values(), ids=DISCOUNTS)
@pytest.mark.parametrize("as_list", [False, True])
def test_price_is_the_one_payable_and_the_old_price_has_its_own_column(form, as_list):
    bodies = [offer(i, form if i in (1, 4) else USUAL) for i in range(6)]
    template = learned(["".join(bodies)] if as_list else bodies)
    assert row(template, offer(8, form)) == {"title": NAMES[8], "price": "$28.00", "old_price": "$43.00"}
    assert row(template, offer(9)) == {"title": NAMES[9], "price": "$29.00"}


@pytest.mark.parametrize("form", DISCOUNTS.values(), ids=DISCOUNTS)
def test_a_discount_that_learning_never_saw_gives_the_payable_price(form):
    assert row(learned(offer(i) for i in range(3)), offer(8, form))["price"] == "$28.00"


@pytest.mark.parametrize("form", DISCOUNTS.values(), ids=DISCOUNTS)
def test_a_full_price_is_read_where_learning_saw_only_discounts(form):
    assert row(learned(offer(i, form) for i in range(3)), offer(8)) == {"title": NAMES[8], "price": "$28.00"}


def test_a_fee_beside_the_price_does_not_replace_it():
    form = USUAL + '<span class="shipping">$9.00</span>'
    assert (
        row(learned(offer(i, form if i % 2 else USUAL) for i in range(6)), offer(8, form))["price"]
        == "$28.00"
    )


@pytest.mark.parametrize("learns_related", [False, True])
def test_a_related_products_price_never_fills_a_blank(learns_related):
    def related(i):
        return f'<div class="more"><h3>See also</h3>{offer(i + 1)}{offer(i + 2)}</div>'

    template = learned(offer(i) + related(i) * learns_related for i in range(4))
    for unseen in (offer(8, "") + related(8), offer(8, "", extra=related(8))):
        assert "price" not in rows(template, unseen)[0]


def test_raised_cents_keep_their_point():
    form = '<span class="price"><span>$</span><span>{}</span><sup>99</sup></span>'
    template = learned(offer(i, form.format(i + 3)) for i in range(3))
    assert row(template, offer(8, form.format(12)))["price"] == "$12.99"


def test_of_two_prices_in_the_same_markup_the_lower_is_payable():
    form = '<span class="price">${old}</span><span class="price">${price}</span>'
    assert (
        row(learned(offer(i, form if i % 2 else USUAL) for i in range(6)), offer(8, form))["price"]
        == "$28.00"
    )


def test_a_labelled_price_keeps_its_old_price_apart():
    def item(i):
        old = f"<s>£{i + 30}.00</s> " * (i % 2)
        return f"<h1>{NAMES[i]}</h1><table><tr><th>Price<td>{old}£{i + 20}.00<tr><th>Size<td>{i} m</table>"

    cells = row(learned(map(item, range(6))), item(7))
    assert (cells["price"], cells["old_price"]) == ("£27.00", "£37.00")


def test_a_renamed_price_never_takes_the_name_beside_it():
    def listing(name):
        return "".join(
            f'<li class="product"><a href="/{i}">{NAMES[i]}</a><span class="{name}">${i}.50</span></li>'
            for i in range(8)
        )

    found = rows(learned([listing("price")]), listing("cost"))
    assert [cells["price"] for cells in found] == [f"${i}.50" for i in range(8)]
