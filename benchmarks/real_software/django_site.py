"""What the Django programs share: a project in a folder, filled by a script, and served."""

import json
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from hosting import Backend, forward_to, free_port, need, run, running

_INSTALL = (
    "pipx install django --preinstall django-spirit --preinstall django-machina "
    "--preinstall 'django-oscar[sorl-thumbnail]==4.*'"
)
_SETTINGS = """
DEBUG, SECRET_KEY, ALLOWED_HOSTS, ROOT_URLCONF = False, "made-up", ["127.0.0.1"], "addresses"
DATABASES = {{"default": {{"ENGINE": "django.db.backends.sqlite3", "NAME": "{folder}/site.db",
    "OPTIONS": {{"timeout": 60, "transaction_mode": "IMMEDIATE",
        "init_command": "PRAGMA synchronous=OFF"}}}}}}
HAYSTACK_CONNECTIONS = {{
    "default": {{"ENGINE": "haystack.backends.whoosh_backend.WhooshEngine", "PATH": "{folder}/index"}}}}
HAYSTACK_SIGNAL_PROCESSOR = "haystack.signals.BaseSignalProcessor"
EMAIL_BACKEND = "django.core.mail.backends.dummy.EmailBackend"
MIGRATION_MODULES = type("NoMigrations", (),
    {{"__contains__": lambda *_: True, "__getitem__": lambda *_: None}})()
STATIC_URL, MEDIA_URL, MEDIA_ROOT, USE_TZ, LOGGING = "/static/", "/media/", "{folder}/media", True, {{}}
DEFAULT_AUTO_FIELD, WSGI_APPLICATION = "django.db.models.AutoField", None
"""
# Around a program's own script, which reads `given` and names the `logins` that it wants.
_FILL = """
import json, sys
from django.core.management import call_command
from django.db import transaction
from django.test import Client
call_command("migrate", run_syncdb=True, verbosity=0)
call_command("createcachetable")
names = {{"given": json.load(open("{folder}/given.json"))}}
with transaction.atomic():
    exec(open("{folder}/fill.py").read(), names)
call_command("rebuild_index", interactive=False, verbosity=0)
for name, user in names["logins"].items():
    client = Client()
    client.force_login(user)
    session = client.cookies["sessionid"].value
    with open(f"{folder}/{{name}}.txt", "w") as cookies:
        cookies.write(f"127.0.0.1\\tFALSE\\t/\\tFALSE\\t0\\tsessionid\\t{{session}}\\n")
"""


@contextmanager
def django_project(
    folder: Path, settings: str, addresses: str, fill: str, given: object
) -> Iterator[Backend]:
    """Each login's cookies are left in `NAME.txt`."""
    (folder / "project.py").write_text(settings + _SETTINGS.format(folder=folder))
    (folder / "addresses.py").write_text(addresses)
    (folder / "fill.py").write_text(fill)
    (folder / "given.json").write_text(json.dumps(given))
    program, port = need("django-admin", _INSTALL), free_port()
    project = ("--settings=project", f"--pythonpath={folder}")  # pipx's launcher ignores PYTHONPATH
    run(program, "shell", *project, "-c", _FILL.format(folder=folder))
    command = [program, "runserver", *project, f"127.0.0.1:{port}", "--noreload", "--skip-checks"]
    with running(command, port, folder / "django.log"):
        yield forward_to(port)
