import functools
import json
import os
import shlex
import shutil
import subprocess
from pathlib import Path

import pandas as pd
import pytest
from hypothesis import HealthCheck, settings

from blufflab.app.cli import main

settings.register_profile(
    "seeded", derandomize=True, deadline=None, database=None, suppress_health_check=HealthCheck
)
settings.load_profile("seeded")

DEBIAN_PACKAGES = Path(__file__).parents[1] / ".ci" / "debian-packages.txt"


def located(name):
    """Return the path of a program, a font or a LaTeX package's file, or None."""
    if name.endswith(".ttf"):
        return next(map(str, Path("/usr/share/fonts").rglob(name)), None)
    if not name.endswith(".sty"):
        chosen = os.environ.get("BLUFFLAB_CHROMIUM") if name == "chromium" else None
        return shutil.which(chosen or name)
    if not shutil.which("kpsewhich"):
        return None
    return (
        subprocess.run(["kpsewhich", name], capture_output=True, text=True).stdout.strip() or None
    )


@pytest.fixture(scope="session")
def needs():
    """`needs("pdflatex", "lmodern.sty")` returns their paths, or skips the test. In CI it fails."""
    lines = DEBIAN_PACKAGES.read_text().splitlines()
    package_of = dict(line.split() for line in lines if line and not line.startswith("#"))

    def paths(*names):
        assert set(names) <= set(package_of), f"List each of {names} in {DEBIAN_PACKAGES}."
        found = {name: located(name) for name in names}
        if missing := [name for name in names if not found[name]]:
            packages = " ".join(dict.fromkeys(package_of[name] for name in missing))
            reason = f"Missing {', '.join(missing)}. On Debian: sudo apt-get install {packages}"
            if "chromium" in missing:
                reason += " (or give the path of Chrome or Chromium in BLUFFLAB_CHROMIUM)"
            if os.environ.get("CI", "").lower() in ("true", "1"):
                pytest.fail(reason, pytrace=False)
            pytest.skip(reason)
        return list(found.values())

    return paths


@pytest.fixture
def here(tmp_path, monkeypatch):
    """An empty working folder."""
    monkeypatch.chdir(tmp_path)
    return tmp_path


@pytest.fixture
def few_deals(monkeypatch):
    """`few_deals(1000)` gives exploitability bounds so many deals, in this process."""
    from blufflab.model.solvers import bound

    def use(deals):
        monkeypatch.setattr(bound, "exploited", functools.partial(bound.exploited, deals=deals))

    return use


class Command:
    """Runs `blufflab ...` in this process."""

    def __init__(self, capsys):
        self.capsys = capsys

    def __call__(self, line, status=0):
        found = main(shlex.split(line))
        self.out, self.err = self.capsys.readouterr()
        assert found == status, self.err
        return self.out

    def table(self, line):
        return pd.DataFrame(json.loads(self(f"{line} --format json")))

    def error(self, line):
        assert self(line, status=2) == ""
        assert "Traceback" not in self.err
        return self.err


@pytest.fixture
def blufflab(here, capsys):
    return Command(capsys)
