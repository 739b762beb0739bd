"""django-oscar from PyPI: 150 products with reviews, a customer with addresses and notices, and a manager."""

import random
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from django_site import django_project
from hosting import Case, Site
from made_up import PEOPLE, prose, titles
from records import every_record, rows_of

_SETTINGS = """
import oscar
from oscar.defaults import *
INSTALLED_APPS, SITE_ID, OSCAR_SHOP_NAME = oscar.INSTALLED_APPS + ["sorl.thumbnail"], 1, "Harbour Stores"
MIDDLEWARE = [f"django.{name}Middleware" for name in ("contrib.sessions.middleware.Session",
    "middleware.common.Common", "middleware.csrf.CsrfView", "contrib.auth.middleware.Authentication",
    "contrib.messages.middleware.Message")] + ["oscar.apps.basket.middleware.BasketMiddleware"]
TEMPLATES = [{"BACKEND": "django.template.backends.django.DjangoTemplates", "APP_DIRS": True, "OPTIONS": {
    "context_processors": ["django.template.context_processors.request",
        "django.contrib.auth.context_processors.auth", "django.contrib.messages.context_processors.messages",
        "oscar.apps.search.context_processors.search_form", "oscar.core.context_processors.metadata",
        "oscar.apps.communication.notifications.context_processors.notifications"]}}]
LANGUAGE_CODE, LANGUAGES = "en-gb", [("en-gb", "English")]
"""
_ADDRESSES = """
from django.apps import apps
from django.urls import include, path
urlpatterns = [path("i18n/", include("django.conf.urls.i18n")),
    path("", include(apps.get_app_config("oscar").urls[0]))]
"""
_FILL = """
from django.apps import apps
from oscar.apps.catalogue.categories import create_from_breadcrumbs
def make(model, **fields):
    return apps.get_model(model).objects.create(**fields)
users = {name: make("auth.User", username=name, first_name=name.split()[0], last_name=name.split()[1],
    email=f"{name.split()[0]}@stores.invalid") for name in given["people"]}
kind, depot = make("catalogue.ProductClass", name="Goods"), make("partner.Partner", name="Depot")
for each in given["products"]:
    product = make("catalogue.Product", product_class=kind, title=each["title"], upc=each["upc"],
        description=each["text"])
    product.categories.add(create_from_breadcrumbs(each["category"]))
    make("partner.StockRecord", product=product, partner=depot, partner_sku=each["upc"], price=each["price"],
        num_in_stock=each["stock"])
    for name, score, text in each["reviews"]:
        make("reviews.ProductReview", product=product, user=users[name], score=score, title=text[:24],
            body=text, status=1)
customer = users[given["people"][0]]
country = make("address.Country", iso_3166_1_a2="GB", printable_name="Britain", is_shipping_country=True)
for number in range(3):
    make("address.UserAddress", user=customer, line1=f"{number + 1} Quay Road", postcode="N1 1AA",
        country=country, is_default_for_shipping=not number, is_default_for_billing=not number)
    make("communication.Notification", recipient=customer, subject=f"Delivery {number}", body="On its way")
make("customer.ProductAlert", product=product, user=customer)
make("wishlists.WishList", owner=customer, name="Later").add(product)
logins = {"customer": customer, "staff": make("auth.User", username="boss", is_staff=True, is_superuser=True)}
"""
_PRODUCTS = """SELECT title, upc, printf('%.2f', price) AS price, description FROM catalogue_product p
    JOIN partner_stockrecord ON product_id = p.id"""
# Any visit opens an empty basket and is counted, as it is in a browser.
_OF_ANY_VISIT = ("django_session", "analytics_", "basket_basket", "thumbnail_")
_CATEGORIES = ["Boats > Ropes", "Boats > Sails", "Boats > Oars", "Camp > Tents", "Camp > Stoves", "Maps"]


def _products() -> list[dict]:
    chance = random.Random(6)
    return [
        {
            "title": title,
            "upc": f"H{chance.randrange(10**7, 10**8)}",
            "text": prose(chance, 3),
            "category": chance.choice(_CATEGORIES),
            "price": f"{chance.uniform(2, 400):.2f}",
            "stock": chance.choice([0, *range(1, 12)]),
            "reviews": [
                (name, chance.randint(1, 5), prose(chance, 1))
                for name in chance.sample(PEOPLE, chance.choice([0, 0, 1, 2, 4]))
            ],
        }
        for title in titles(chance, 150)
    ]


@contextmanager
def serve(folder: Path) -> Iterator[Site]:
    database, given = folder / "site.db", {"people": PEOPLE, "products": _products()}

    def products() -> list[dict]:
        return rows_of(database, _PRODUCTS)

    def logged_in(name: str, start: str) -> Case:
        flags = ("--cookies", str(folder / f"{name}.txt"), "--scope", "host")
        return Case(start, products, flags=flags, state=lambda: every_record(database, _OF_ANY_VISIT))

    cases = {
        "oscar": Case("/", products, r"^/catalogue/(\?page=\d+|[\w-]+_\d+/(reviews/)?)?$"),
        "oscar-customer": logged_in("customer", "/"),
        "oscar-staff": logged_in("staff", "/"),
        "oscar-addresses": logged_in("customer", "/accounts/addresses/"),
    }
    with django_project(folder, _SETTINGS, _ADDRESSES, _FILL, given) as backend:
        yield Site(backend, cases)
