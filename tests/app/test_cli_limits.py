"""Numbers past their limits, and a disk that is full."""

import os
import subprocess
import sys
from pathlib import Path

import pytest

from blufflab.agents import InputError
from blufflab.model.settings.play import PlaySettings
from blufflab.runs import Experiment, experiment

LONG_KEYS = ["a." * 20_000 + "a", '"a b" . ' * 40 + "c", "'a'." * 32 + "c"]


@pytest.mark.parametrize(
    ("line", "limit"),
    [
        ("match caller raiser --hands 1e30", "100000000000"),
        (f"match caller raiser --hands {'9' * 5000}", "100000000000"),
        ("match caller raiser --seed 1e30", "9223372036854775807"),
        ("match caller raiser --workers 1e30", "1024"),
        ("match caller raiser --set stack=1e400", "10000"),
        ("invade caller raiser --size 1e30", "1000000000"),
        ("replicate vajda --hands 1e30", "100000000000"),
        ("explain ideal AsKd --pot 1e30", "1,099,511,627,775"),
        ("run --set rounds=1e30", "10000000"),
        ("run --set population.size=inf", "200000"),
        ("serve --port 1e30", "65535"),
    ],
    ids=lambda text: text[:40],
)
def test_a_huge_number_is_told_its_limit(blufflab, line, limit):
    assert f"to {limit}." in blufflab.error(line)


def test_a_whole_number_keeps_its_digits_or_is_refused(blufflab):
    assert PlaySettings(seed="9.223372036854775807e18").seed == 2**63 - 1
    match = "match ideal caller --game kuhn --hands 1e2 --seed"
    assert blufflab(f"{match} 1e3") == blufflab(f"{match} 1000")
    assert "'2.5' is not a whole number" in blufflab.error(f"{match} 2.5")


@pytest.mark.parametrize("key", LONG_KEYS, ids=range(3))
@pytest.mark.parametrize("form", ["{} = 1", "[{}]", "[[ {} ]]", "x = [{{ y = 1, {} = 1 }}]"])
def test_a_key_of_too_many_parts_never_reaches_the_parser(here, monkeypatch, key, form):
    (here / "e.toml").write_text("seed = 1\n" + form.format(key))
    monkeypatch.delattr(experiment.tomllib, "loads")
    with pytest.raises(InputError, match=r"e\.toml: .* limit is 32 dotted parts"):
        Experiment.read("e.toml")


def test_nor_does_one_that_is_set(blufflab):
    for change in (f"{LONG_KEYS[0]}=1", f"grid={{{LONG_KEYS[0]}=1}}"):
        assert "limit is 32 dotted parts" in blufflab.error(f"run --set {change}")


@pytest.mark.parametrize(
    "line",
    [
        *(f"solve kuhn --to old.{kind}" for kind in ("xlsx", "docx", "csv", "tex")),
        "match caller raiser --hands 100 --save old.phhs",
        "new new.toml",
    ],
)
def test_a_full_disk_is_a_failure_that_loses_nothing(blufflab, here, line):
    resource = pytest.importorskip("resource")
    file = here / line.split()[-1]
    blufflab(line)
    if file.stem == "new":
        file.unlink()
    before = {path: path.read_bytes() for path in here.iterdir()}
    limits = resource.getrlimit(resource.RLIMIT_FSIZE)
    resource.setrlimit(resource.RLIMIT_FSIZE, (100, limits[1]))  # on temporary files too
    try:
        blufflab(line, status=1)
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, limits)
    assert blufflab.err == f"Error: {file.name} cannot be written: File too large.\n"
    assert {path: path.read_bytes() for path in here.iterdir()} == before


@pytest.mark.skipif(not Path("/dev/full").exists(), reason="It needs a device that is always full.")
def test_printing_to_a_full_disk_is_a_failure():
    command = [Path(sys.executable).with_name("blufflab"), "--version"]
    buffered = os.environ | {"PYTHONUNBUFFERED": ""}
    with Path("/dev/full").open("w") as full:
        done = subprocess.run(command, stdout=full, stderr=subprocess.PIPE, text=True, env=buffered)
    assert (done.returncode, done.stderr) == (1, "Error: [Errno 28] No space left on device\n")
