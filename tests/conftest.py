import json
import shlex

import pandas as pd
import pytest
from hypothesis import HealthCheck, settings

from blufflab.app.cli import main

settings.register_profile(
    "seeded", derandomize=True, deadline=None, database=None, suppress_health_check=HealthCheck
)
settings.load_profile("seeded")


@pytest.fixture
def here(tmp_path, monkeypatch):
    """An empty working folder."""
    monkeypatch.chdir(tmp_path)
    return tmp_path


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
