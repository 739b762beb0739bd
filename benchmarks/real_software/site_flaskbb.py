"""FlaskBB, a forum from PyPI: 120 topics in four boards, a few of them over several pages."""

import json
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from hosting import Case, Site, forward_to, free_port, need, run, running
from made_up import LOGINS, forum_topics
from records import every_record, rows_of

_INSTALL = "pipx install 'flaskbb>=2.2' --python python3.14"
_SETTINGS = """
SQLALCHEMY_DATABASE_URI, WHOOSHEE_DIR = "sqlite:///{folder}/site.db?timeout=60", "{folder}/index"
SECRET_KEY, ALLOWED_HOSTS, MAIL_SUPPRESS_SEND = "made-up", ["127.0.0.1"], True
USE_DEFAULT_LOGGING = RATELIMIT_ENABLED = WHOOSHEE_ENABLE_INDEXING = False
"""
_FILL = """
import json, sys
from datetime import datetime
from pathlib import Path
from flaskbb import create_app
from flaskbb.extensions import db
from flaskbb.forum.models import Category, Forum, Post, Topic
from flaskbb.utils import populate
folder = Path(sys.argv[1])
given, app = json.loads((folder / "given.json").read_text()), create_app(str(folder / "settings.cfg"))
with app.app_context():
    db.create_all()
    populate.create_default_groups()
    populate.create_default_settings()
    users = {name: populate.create_user(name, name, f"{name}@forum.invalid", "member")
        for name in given["people"]}
    category = Category(title="Outdoors").save()
    boards = {name: Forum(title=name, description=f"All about {name.lower()}", category_id=category.id).save()
        for name in sorted({each["board"] for each in given["topics"]})}
    for each in given["topics"]:
        (name, text), *replies = each["posts"]
        topic = Topic(title=each["title"])
        topic.save(users[name], boards[each["board"]], Post(content=text))
        for name, text in replies:
            Post(content=text).save(users[name], topic)
        for dated in (topic, *topic.posts) if each["date"] else ():
            dated.date_created = topic.last_updated = datetime.fromisoformat(each["date"])
        db.session.commit()
    boss = populate.create_user("boss", "boss", "boss@forum.invalid", "admin")
    for name, user in (("boss", boss), ("member", users[given["people"][0]])):
        cookie = app.session_interface.get_signing_serializer(app).dumps({"_user_id": user.get_id()})
        (folder / f"{name}.txt").write_text(f"127.0.0.1\\tFALSE\\t/\\tFALSE\\t0\\tsession\\t{cookie}\\n")
"""
_TOPICS = "SELECT t.title, f.title AS board, t.username FROM topics t JOIN forums f ON f.id = forum_id"
# Reading a topic counts a view, marks it as read and notes when the user was last seen.
_OF_ANY_VISIT = ("topics", "forumsread", "users")


def _topics() -> list[dict]:
    topics = forum_topics(11, 120, ["Boats", "Boats", "Camping", "Maps", "Weather"], [1, 2, 3, 6] * 4 + [21])
    # A topic of today is unread, and so a member's link to it leads by way of its first new post.
    for topic in topics[70:]:
        topic["date"] = None
    return topics


@contextmanager
def serve(folder: Path) -> Iterator[Site]:
    database, settings, port = folder / "site.db", folder / "settings.cfg", free_port()
    program = Path(need("flaskbb", _INSTALL)).resolve()
    settings.write_text(_SETTINGS.format(folder=folder))
    (folder / "given.json").write_text(json.dumps({"people": LOGINS, "topics": _topics()}))
    run(program.with_name("python"), "-c", _FILL, folder, cwd=folder)

    def topics() -> list[dict]:
        return rows_of(database, _TOPICS)

    def logged_in(name: str) -> Case:
        flags = ("--cookies", str(folder / f"{name}.txt"))
        return Case("/", topics, flags=flags, state=lambda: every_record(database, _OF_ANY_VISIT))

    cases = {
        "flaskbb": Case("/", topics, r"^/(forum|topic)/\d+-[\w-]+(\?page=\d+)?$"),
        "flaskbb-member": logged_in("member"),
        "flaskbb-admin": logged_in("boss"),
    }
    with running([program, "--config", settings, "run", "--port", port], port, folder / "flaskbb.log"):
        yield Site(forward_to(port), cases)
