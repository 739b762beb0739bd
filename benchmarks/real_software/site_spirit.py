"""Spirit, a forum from PyPI: 110 topics in four categories, a few of them over several pages."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from django_site import django_project
from hosting import Case, Site
from made_up import LOGINS, forum_topics
from records import every_record, rows_of

# The settings that `spirit startproject` writes.
_SETTINGS = """
import pathlib, spirit
template = pathlib.Path(spirit.__file__).parent / "extra/project_template/project_name"
exec((template / "settings/base.py").read_text())
TEMPLATES[0]["DIRS"], ST_SITE_URL = [], "http://127.0.0.1/"
"""
_ADDRESSES = """
from django.urls import include, path
urlpatterns = [path("", include("spirit.urls"))]
"""
_FILL = """
from django.contrib.auth.models import User
from spirit.category.models import Category
from spirit.comment.models import Comment
from spirit.topic.models import Topic
Category.objects.create(pk=1, title="Private", is_private=True)
users = {name: User.objects.create(username=name) for name in given["people"]}
for each in given["topics"]:
    category, _ = Category.objects.get_or_create(title=each["board"])
    topic = Topic.objects.create(title=each["title"], category=category, user=users[each["posts"][0][0]],
        date=each["date"], last_active=each["date"], comment_count=len(each["posts"]))
    for name, text in each["posts"]:
        Comment.objects.create(topic=topic, user=users[name], date=each["date"], comment=text,
            comment_html=f"<p>{text}</p>")
member = users[given["people"][0]]
member.st.is_administrator = True
member.st.save()
logins = {"member": member}
"""
_TOPICS = """SELECT t.title, c.title AS category, comment_count FROM spirit_topic_topic t
    JOIN spirit_category_category c ON c.id = category_id"""
# Reading a topic counts a view, marks it as read and keeps the reader's place, as it does in a browser.
_OF_ANY_VISIT = (
    *("django_session", "spirit_cache", "spirit_rl", "spirit_user_userprofile", "spirit_topic_topic"),
    *("spirit_topic_unread", "spirit_comment_bookmark"),
)


def _topics() -> list[dict]:
    return forum_topics(7, 110, ["Boats", "Camping", "Maps", "Weather"], [1, 2, 3, 5] * 4 + [26])


@contextmanager
def serve(folder: Path) -> Iterator[Site]:
    database = folder / "site.db"

    def topics() -> list[dict]:
        return rows_of(database, _TOPICS)

    cases = {
        "spirit": Case("/", topics, r"^/(topic/\d+/[\w-]+/)?(\?page=\d+)?$"),
        "spirit-admin": Case(
            "/",
            topics,
            flags=("--cookies", str(folder / "member.txt")),
            state=lambda: every_record(database, _OF_ANY_VISIT),
        ),
    }
    with django_project(
        folder, _SETTINGS, _ADDRESSES, _FILL, {"people": LOGINS, "topics": _topics()}
    ) as backend:
        yield Site(backend, cases)
