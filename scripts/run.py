#!/usr/bin/env python3
"""Run sitesift from a checkout, with nothing installed but Python.

    python3 scripts/run.py demo      any sitesift command
    python3 scripts/run.py test      the tests; further arguments go to pytest

It makes .venv from the locked dependencies, and again whenever they change.
"""

import hashlib
import os
import subprocess
import sys
import venv
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
VENV = ROOT / ".venv"
PYTHON = VENV / ("Scripts/python.exe" if os.name == "nt" else "bin/python")


def install(lock: Path) -> None:
    stamp = VENV / f"{lock.stem}.installed"
    wanted = hashlib.sha256(
        lock.read_bytes() + (ROOT / "pyproject.toml").read_bytes() + bytes(ROOT)
    ).hexdigest()
    if stamp.exists() and stamp.read_text() == wanted:
        return
    print(f"Setting up {VENV}. This happens once.", file=sys.stderr)
    if not any(PYTHON.parent.glob("pip*")):
        create_environment()
    pip = [PYTHON, "-m", "pip", "install", "--quiet", "--disable-pip-version-check"]
    if subprocess.run([*pip, "-r", lock, "-e", ROOT], stdout=sys.stderr).returncode:
        sys.exit("The dependencies could not be installed. Check the network, then run this again.")
    stamp.write_text(wanted)


def create_environment() -> None:
    try:
        venv.create(VENV, with_pip=True, symlinks=os.name != "nt")
    except (subprocess.CalledProcessError, SystemExit):
        sys.exit(
            "This Python cannot make a virtual environment. On Debian or Ubuntu: apt install python3-venv"
        )


def main() -> None:
    if sys.version_info < (3, 11):  # noqa: UP036
        sys.exit("sitesift needs Python 3.11 or later.")
    testing = sys.argv[1:2] == ["test"]
    install(ROOT / "requirements" / ("dev.txt" if testing else "run.txt"))
    command = ["pytest", "-n", "auto", *sys.argv[2:]] if testing else ["sitesift", *sys.argv[1:]]
    child = subprocess.Popen([PYTHON, "-m", *command], cwd=ROOT if testing else None)
    while True:
        try:
            sys.exit(child.wait())
        except KeyboardInterrupt:
            continue  # the child got it too, and is saving its work


if __name__ == "__main__":
    main()
