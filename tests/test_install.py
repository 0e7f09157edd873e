"""The package as users get it: from a wheel or a git URL, outside the checkout."""

import json
import os
import shutil
import subprocess
import sys
import tomllib
import zipfile
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[1]
FOLDERS = ["agents", "model", "runs", "analysis", "app"]
MAIN_JOB = ["run", "--set", "rounds=2", "--format", "json"]


def output(*command, **options):
    done = subprocess.run([*map(str, command)], capture_output=True, text=True, **options)
    assert done.returncode == 0, done.stderr
    return done.stdout


def uv(*arguments):
    return output(os.environ.get("UV", "uv"), *arguments)


def source_files():
    files = (path for folder in FOLDERS for path in (ROOT / folder).rglob("*") if path.is_file())
    return {path.relative_to(ROOT) for path in files if "__pycache__" not in path.parts}


def interpreter(version):
    """Return a Python of that version: under pyenv, or on the PATH."""
    pyenv = Path(os.environ.get("PYENV_ROOT", Path.home() / ".pyenv"))
    found = [*pyenv.glob(f"versions/{version}.*/bin/python"), shutil.which(f"python{version}")]
    return found[0] or version  # uv then looks for one itself


def installed(folder, version, requirement):
    uv("venv", "--python", interpreter(version), folder)
    uv("pip", "install", "--compile-bytecode", "--python", folder, requirement)
    return folder


@pytest.fixture(scope="module")
def repository(tmp_path_factory):
    """A git repository of the checkout as it stands."""
    folder = tmp_path_factory.mktemp("repository")
    for name in (*source_files(), "pyproject.toml", "README.md", "LICENSE"):
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        shutil.copy(ROOT / name, folder / name)
    author = "-c", "user.name=test", "-c", "user.email=test@example.invalid"
    for step in (["init"], ["add", "."], [*author, "commit", "-m", "Copy the checkout"]):
        output("git", *step, cwd=folder)
    return folder


@pytest.fixture(scope="module")
def wheel(repository, tmp_path_factory):
    folder = tmp_path_factory.mktemp("dist")
    uv("build", "--out-dir", folder, repository)
    return next(folder.glob("*.whl"))


@pytest.fixture(scope="module")
def from_wheel(wheel, tmp_path_factory):
    return installed(tmp_path_factory.mktemp("wheel"), "3.11", wheel)


def test_the_list_of_packages_misses_none():
    listed = tomllib.loads((ROOT / "pyproject.toml").read_text())["tool"]["setuptools"]["packages"]
    found = {".".join(["blufflab", *f.parent.parts]) for f in source_files() if f.suffix == ".py"}
    assert set(listed) == found


@pytest.mark.install
def test_the_wheel_holds_every_source_file_and_nothing_else(wheel):
    names = {name for name in zipfile.ZipFile(wheel).namelist() if "dist-info" not in name}
    assert names == {f"blufflab/{path.as_posix()}" for path in source_files()}


@pytest.mark.install
def test_a_wheel_on_311_and_a_git_url_on_313_rank_alike(from_wheel, repository, here):
    from_git = installed(here / "git", "3.13", f"blufflab @ git+{repository.as_uri()}")
    profits = []
    for name, environment in {"wheel": from_wheel, "git": from_git}.items():
        ranking = json.loads(
            output(environment / "bin/blufflab", *MAIN_JOB, "--out", f"{name}.out")
        )
        profits.append([(row["name"], row["profit"]) for row in ranking])
    assert len(profits[0]) == 48
    assert profits[0] == profits[1]


@pytest.mark.install
@pytest.mark.parametrize(
    ("line", "extra"),
    [("serve", "browser"), ("run --scheduler x", "cluster"), ("solve kuhn --to t.xlsx", "office")],
)
def test_a_missing_extra_is_named(from_wheel, here, line, extra):
    done = subprocess.run(
        [from_wheel / "bin/blufflab", *line.split()], capture_output=True, text=True
    )
    assert done.returncode == 2
    assert f'pip install ".[{extra}]"' in done.stderr


def copied_package(folder):
    for name in FOLDERS:
        ignored = shutil.ignore_patterns("__pycache__")
        shutil.copytree(ROOT / name, folder / "blufflab" / name, ignore=ignored)
    ours = {"NUMBA_CACHE_DIR", "XDG_CACHE_HOME"}
    return {k: v for k, v in os.environ.items() if k not in ours} | {"PYTHONPATH": str(folder)}


@pytest.mark.install
def test_it_plays_where_nothing_can_be_written(here):
    # A file in the place of each folder stops even root, which permissions would not.
    environment = copied_package(here) | {"HOME": str(here / "home")}
    for folder in {path.parent for path in (here / "blufflab").rglob("*.py")}:
        (folder / "__pycache__").touch()
    (here / "home").touch()
    script = (
        "import blufflab.model as m; "
        f"assert m.__file__.startswith({str(here)!r}); "
        "print(m.match('folder', 'raiser', hands=10)['profit'][0])"
    )
    assert output(sys.executable, "-c", script, env=environment) == "-0.75\n"
    assert not list(here.rglob("*.nbi"))


def test_an_edited_evaluator_runs_in_spite_of_a_warm_cache(here):
    environment = copied_package(here)
    # `unlifted_run_outs` is in another file than the evaluator, and has its code compiled in.
    script = (
        "from blufflab.model.cards import deck, strength as s; "
        "cards = deck.card_set(deck.parse_cards('AsKd7h8h2c')); "
        "print(s.unlifted_run_outs(s.new_record(s.TABLES), cards), "
        "sum(s.unlifted_run_outs.stats.cache_hits.values()))"
    )

    def counted():
        return output(sys.executable, "-c", script, env=environment).split()

    assert [counted(), counted()] == [["2162", "0"], ["2162", "1"]]
    evaluator = here / "blufflab/model/cards/evaluator.py"
    edited = evaluator.read_text().replace("return value >> CATEGORY_SHIFT", "return -2")
    evaluator.write_text(edited)
    assert counted() == ["0", "0"]
