"""Folders that are damaged, shared with a cloud drive, or written by other machines."""

import dataclasses
import errno
import fcntl
import json
import shutil

import numpy as np
import pytest
from stored import assert_same_tables

from blufflab.runs import Experiment, run
from blufflab.runs.running import execution, pieces
from blufflab.runs.storage.store import open_store

SMALL = {"players": ["confidence=0.1", "bluff=0.2", "caller"], "rounds": 2, "hands": 60}


@pytest.mark.parametrize(
    "name", ["scores/c00000-r000001-p000000.parquet", "manifest.json", "cells.parquet"]
)
def test_a_dry_run_names_what_will_be_redone_and_changes_nothing(blufflab, here, name):
    (here / "e.toml").write_text(Experiment(**SMALL, replicates=3).to_toml())
    run("e.toml", "out")
    assert "All of it is stored" in blufflab("run e.toml --out out --dry-run")
    assert not blufflab.err
    (here / "out" / name).write_bytes(b"cut")
    before = {path: path.stat().st_mtime_ns for path in (here / "out").rglob("*")}
    said = blufflab("run e.toml --out out --dry-run")
    assert name in blufflab.err
    assert ("1 run left" in said) == ("cell 0, replicate 1" in blufflab.err) == ("scores" in name)
    assert before == {path: path.stat().st_mtime_ns for path in (here / "out").rglob("*")}


def test_the_command_that_is_offered_restores_a_deleted_manifest(blufflab, here):
    run(Experiment(**SMALL), "out")
    ranked = blufflab("rank out")
    (here / "out/manifest.json").unlink()
    said = blufflab.error("rank out")
    written = {path: path.stat().st_mtime_ns for path in here.glob("out/scores/*")}
    assert "`blufflab run` command restores it" in said
    blufflab(said.partition("So does: blufflab ")[2])
    assert blufflab("rank out") == ranked
    assert written == {path: path.stat().st_mtime_ns for path in here.glob("out/scores/*")} != {}


def test_stray_copies_are_named_left_out_and_left_alone(blufflab, here):
    experiment = Experiment(**SMALL)
    run(experiment, "out")
    ranked, copies = blufflab("rank out"), []
    assert "no run wrote" not in blufflab.err
    for path in (*here.glob("out/scores/*"), *here.glob("out/progress/*")):
        copies.append(shutil.copy(path, path.with_stem(f"{path.stem} (1)")))
    run(experiment, "out")
    assert blufflab("rank out") == ranked
    assert all(copy.exists() and copy.name in blufflab.err for copy in copies)


@pytest.mark.parametrize("code", [errno.ENOSYS, errno.ENOLCK, errno.EOPNOTSUPP])
def test_a_file_system_without_locks_gets_a_note(here, monkeypatch, caplog, code):
    def flock(*arguments):
        raise OSError(code, "no locks")

    run(Experiment(**SMALL), "usual")
    monkeypatch.setattr(fcntl, "flock", flock)
    run(Experiment(**SMALL), "out")
    assert "cannot be locked" in caplog.text
    assert_same_tables("usual", "out")


def test_the_manifest_keeps_the_library_versions_of_workers(here, caplog):
    experiment = Experiment(**SMALL, replicates=3)
    with open_store(here / "out", experiment) as store:
        for one in execution.runs_of(experiment, store.manifest)[:2]:
            piece = pieces.next_piece(one, None, 1)
            assert piece.versions["numpy"] == np.__version__
            theirs = piece.versions | {"numpy": "2.0.0.other"}
            store.add(*one[:2], dataclasses.replace(piece, versions=theirs))
    assert "numpy 2.0.0.other" in caplog.text
    assert run(experiment, "out").manifest["worker_versions"] == [theirs]
    assert "worker_versions" not in run(experiment, "usual").manifest
    assert json.loads((here / "out/manifest.json").read_text())["versions"] == piece.versions
