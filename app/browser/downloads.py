"""The experiment file that gives the numbers on screen."""

import io
import os
import zipfile
from pathlib import Path

from ...agents.errors import quietly
from ...runs import Experiment

STEM = "blufflab-experiment"


def experiment_name(experiment: Experiment) -> str:
    return f"{STEM}.zip" if _carried(experiment) else f"{STEM}.toml"


def experiment_file(experiment: Experiment, rounds: int) -> bytes:
    """Return the experiment, ending after `rounds` if any were played.

    If it names other files, return a zip archive that also holds them as they were read, each
    where its name points. The names themselves must stay: players and rules are called by them.
    """
    with quietly():
        text = experiment.replace({"rounds": rounds or experiment.rounds}).to_toml().encode()
    if not (carried := _carried(experiment)):
        return text
    folder = experiment.files.folder
    files = {Path(os.path.normpath(folder / name)): data for name, data in carried.items()}
    files[Path(os.path.normpath(folder / f"{STEM}.toml"))] = text
    top, buffer = os.path.commonpath([path.parent for path in files]), io.BytesIO()
    with zipfile.ZipFile(buffer, "w", zipfile.ZIP_DEFLATED) as archive:
        for path, data in files.items():
            archive.writestr(path.relative_to(top).as_posix(), data)
    return buffer.getvalue()


def _carried(experiment: Experiment) -> dict[str, bytes]:
    """Return the files whose names depend on where the experiment file is."""
    return {
        name: data
        for name, data in experiment.files.contents.items()
        if not (Path(name).is_absolute() or name.startswith("~/"))
    }
