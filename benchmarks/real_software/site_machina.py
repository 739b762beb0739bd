"""django-machina, a forum from PyPI: 100 topics in five boards, a few of them over several pages."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from django_site import django_project
from hosting import Case, Site
from made_up import LOGINS, forum_topics
from records import every_record, rows_of

_SETTINGS = """
from machina import MACHINA_MAIN_TEMPLATE_DIR
INSTALLED_APPS = [f"django.contrib.{name}" for name in ("auth", "contenttypes", "sessions", "messages",
    "staticfiles")] + ["mptt", "haystack", "widget_tweaks", "machina"] + [f"machina.apps.forum{name}"
    for name in ("", "_conversation", "_conversation.forum_attachments", "_conversation.forum_polls",
        "_feeds", "_moderation", "_search", "_tracking", "_member", "_permission")]
MIDDLEWARE = [f"django.{name}Middleware" for name in ("contrib.sessions.middleware.Session",
    "middleware.common.Common", "middleware.csrf.CsrfView", "contrib.auth.middleware.Authentication",
    "contrib.messages.middleware.Message")
    ] + ["machina.apps.forum_permission.middleware.ForumPermissionMiddleware"]
TEMPLATES = [{"BACKEND": "django.template.backends.django.DjangoTemplates", "APP_DIRS": True,
    "DIRS": [MACHINA_MAIN_TEMPLATE_DIR], "OPTIONS": {"context_processors": [
        "django.template.context_processors.request", "django.contrib.auth.context_processors.auth",
        "django.contrib.messages.context_processors.messages", "machina.core.context_processors.metadata"]}}]
CACHES = {name: {"BACKEND": "django.core.cache.backends.locmem.LocMemCache"}
    for name in ("default", "machina_attachments")}
"""
_ADDRESSES = """
from django.urls import include, path
urlpatterns = [path("", include("machina.urls"))]
"""
_FILL = """
from django.apps import apps
def make(model, **fields):
    return apps.get_model(model).objects.create(**fields)
users = {name: make("auth.User", username=name) for name in given["people"]}
for name in ("can_see_forum", "can_read_forum"):
    permission, _ = apps.get_model("forum_permission.ForumPermission").objects.get_or_create(codename=name)
    make("forum_permission.UserForumPermission", permission=permission, anonymous_user=True, has_perm=True)
boards = {name: make("forum.Forum", name=name, type=0, description=f"All about {name.lower()}")
    for name in sorted({each["board"] for each in given["topics"]})}
for each in given["topics"]:
    topic = make("forum_conversation.Topic", subject=each["title"], forum=boards[each["board"]], type=0,
        status=0, poster=users[each["posts"][0][0]])
    for number, (name, text) in enumerate(each["posts"]):
        make("forum_conversation.Post", topic=topic, poster=users[name], content=text,
            subject="Re: " * bool(number) + each["title"])
    topic.posts.update(created=each["date"], updated=each["date"])
logins = {"boss": make("auth.User", username="boss", is_staff=True, is_superuser=True)}
"""
_TOPICS = """SELECT subject, f.name AS board, username FROM forum_conversation_topic t
    JOIN forum_forum f ON f.id = forum_id JOIN auth_user u ON u.id = poster_id"""
# Reading a topic counts a view and marks it as read, as it does in a browser.
_OF_ANY_VISIT = ("django_session", "forum_conversation_topic", "forum_tracking", "forum_member")


def _topics() -> list[dict]:
    boards = ["Boats", "Boats", "Camping", "Cooking", "Maps", "Weather"]
    return forum_topics(9, 100, boards, [1, 2, 3, 6] * 4 + [21])


@contextmanager
def serve(folder: Path) -> Iterator[Site]:
    database = folder / "site.db"

    def topics() -> list[dict]:
        return rows_of(database, _TOPICS)

    cases = {
        "machina": Case("/", topics, r"^/forum/[\w-]+/(topic/[\w-]+/)?(\?page=\d+)?$"),
        "machina-admin": Case(
            "/",
            topics,
            flags=("--cookies", str(folder / "boss.txt")),
            state=lambda: every_record(database, _OF_ANY_VISIT),
        ),
    }
    given = {"people": LOGINS, "topics": _topics()}
    with django_project(folder, _SETTINGS, _ADDRESSES, _FILL, given) as backend:
        yield Site(backend, cases)
