"""The package as users get it: from a wheel or a git URL, outside the checkout."""

import json
import os
import shutil
import subprocess
import sys
import tomllib
import zipfile
from pathlib import Path

import pandas as pd
import pytest
from packaging.requirements import Requirement
from packaging.utils import canonicalize_name
from packaging.version import Version

from blufflab.agents.rules import RULES, THEORIES

ROOT = Path(__file__).parents[1]
FOLDERS = ["agents", "model", "runs", "analysis", "app"]
PROJECT = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]
OLDEST_PYTHON, NEWEST_PYTHON = "3.11", "3.14"
LOCKED = Path(sys.prefix)
MAIN_JOB = "run --set rounds=2 --out main"
SOBOL_SWEEP = """
game = "kuhn"
rounds = 2
hands = 200
players = [{ name = "bold" }, { name = "timid", confidence = -0.2 }]

[sampling]
size = 8
ranges = { "players.bold.bluff" = [0, 0.5], "players.bold.confidence" = [-0.3, 0.3] }
"""


def output(*command, **options):
    done = subprocess.run([*map(str, command)], capture_output=True, text=True, **options)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


def uv(*arguments):
    return output(os.environ.get("UV", "uv"), *arguments)


def source_files():
    files = (path for folder in FOLDERS for path in (ROOT / folder).rglob("*") if path.is_file())
    return {path.relative_to(ROOT) for path in files if "__pycache__" not in path.parts}


def interpreter(version, folder):
    """Return a Python of that version: under pyenv, on the PATH, or fetched into the folder."""
    pyenv = Path(os.environ.get("PYENV_ROOT", Path.home() / ".pyenv"))
    found = [*pyenv.glob(f"versions/{version}.*[0-9]/bin/python"), shutil.which(f"python{version}")]
    if found[0]:
        return found[0]
    if not shutil.which("micromamba"):
        return version  # uv then finds or downloads one
    # The ABI rules out the free-threaded build.
    wanted = f"python={version}", f"python_abi=*=*_cp{version.replace('.', '')}"
    channel = "--override-channels", "--channel", "conda-forge"
    output("micromamba", "create", "--yes", "--prefix", folder, *channel, *wanted)
    return folder / "bin/python"


def installed(folder, version, *requirements):
    """Return a new environment, in that folder."""
    uv("venv", "--python", interpreter(version, folder / "python"), folder / "venv")
    add(folder / "venv", *requirements)
    return folder / "venv"


def add(environment, *requirements):
    uv("pip", "install", "--compile-bytecode", "--python", environment, *requirements)


def versions(environment):
    listed = json.loads(uv("pip", "list", "--format", "json", "--python", environment))
    return {canonicalize_name(row["name"]): Version(row["version"]) for row in listed}


def declared_bounds(operator):
    extras = (line for extra in PROJECT["optional-dependencies"].values() for line in extra)
    return {
        canonicalize_name(requirement.name): Version(bound.version)
        for requirement in map(Requirement, [*PROJECT["dependencies"], *extras])
        for bound in requirement.specifier
        if bound.operator == operator
    }


def table(environment, line, folder):
    printed = output(environment / "bin/blufflab", *line.split(), "--format", "json", cwd=folder)
    return pd.DataFrame(json.loads(printed))


def assert_pass(environment, *tests):
    """Run some of this folder's tests on the blufflab of another environment."""
    add(environment, "pytest", "hypothesis", "psutil")
    paths = (ROOT / "tests" / test for test in tests)
    assert "SKIPPED" not in output(environment / "bin/pytest", "-p", "no:cacheprovider", *paths)


def assert_alike(found, expected):
    """Other builds of NumPy and SciPy may differ in the last digits."""
    pd.testing.assert_frame_equal(found, expected, rtol=1e-9, atol=1e-9)


@pytest.fixture(scope="module")
def repository(needs, tmp_path_factory):
    """A git repository of the checkout as it stands."""
    needs("git")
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
    return installed(tmp_path_factory.mktemp("wheel"), OLDEST_PYTHON, wheel)


@pytest.fixture(scope="module")
def newest(repository, tmp_path_factory):
    """From a git URL, with the newest Python and the newest dependencies that are allowed."""
    requirement = f"blufflab @ git+{repository.as_uri()}"
    return installed(tmp_path_factory.mktemp("newest"), NEWEST_PYTHON, requirement)


@pytest.fixture(scope="module")
def lowest(repository, wheel, tmp_path_factory):
    """Every dependency and extra at its lower bound."""
    # They are read from the project, because to uv the dependencies of a wheel are not direct.
    declared = "--requirements", repository / "pyproject.toml", "--all-extras"
    folder = tmp_path_factory.mktemp("lowest")
    environment = installed(folder, OLDEST_PYTHON, "--resolution", "lowest-direct", *declared)
    add(environment, "--no-deps", wheel)
    return environment


@pytest.fixture(scope="module")
def locked_ranking(tmp_path_factory):
    return table(LOCKED, MAIN_JOB, tmp_path_factory.mktemp("locked"))


def test_the_list_of_packages_misses_none():
    listed = tomllib.loads((ROOT / "pyproject.toml").read_text())["tool"]["setuptools"]["packages"]
    found = {".".join(["blufflab", *f.parent.parts]) for f in source_files() if f.suffix == ".py"}
    assert set(listed) == found


@pytest.mark.install
def test_the_wheel_holds_every_source_file_and_nothing_else(wheel):
    names = {name for name in zipfile.ZipFile(wheel).namelist() if "dist-info" not in name}
    assert names == {f"blufflab/{path.as_posix()}" for path in source_files()}


@pytest.mark.install
def test_the_lower_bounds_are_the_versions_that_are_tested(lowest):
    floors, found = declared_bounds(">="), versions(lowest)
    assert {name: found[name] for name in floors} == floors


@pytest.mark.install
def test_the_upper_bounds_allow_no_release_that_is_not_tested(newest):
    ceilings, found = declared_bounds("<"), versions(newest)
    for name in ("llvmlite", "numba", "scipy"):
        assert ceilings[name].release == (found[name].major, found[name].minor + 1), name
    assert found["mesa"] >= Version("3.5")
    script = (
        "import sys; print('<{}.{}'.format(sys.version_info.major, sys.version_info.minor + 1))"
    )
    assert output(newest / "bin/python", "-c", script).strip() in PROJECT["requires-python"]


@pytest.mark.install
@pytest.mark.parametrize("environment", ["from_wheel", "newest", "lowest"])
def test_the_main_job_gives_the_same_table(environment, locked_ranking, request, tmp_path):
    ranking = table(request.getfixturevalue(environment), MAIN_JOB, tmp_path)
    assert len(ranking) == 48
    assert ranking["profit"].tolist() == locked_ranking["profit"].tolist()
    assert_alike(ranking, locked_ranking)


@pytest.mark.install
@pytest.mark.parametrize("environment", ["newest", "lowest"])
def test_leduc_has_the_same_equilibrium(environment, request, tmp_path):
    found = table(request.getfixturevalue(environment), "solve leduc", tmp_path)
    assert_alike(found, table(LOCKED, "solve leduc", tmp_path))


@pytest.mark.install
def test_the_lowest_versions_analyse_and_report_a_sobol_sweep(lowest, here):
    (here / "sobol.toml").write_text(SOBOL_SWEEP)
    effects = {}
    for name, environment in {"locked": LOCKED, "lowest": lowest}.items():
        table(environment, f"run sobol.toml --workers 1 --out {name}", here)
        effects[name] = table(environment, f"effects {name}", here)
    assert {"sobol_first", "sobol_total"} <= set(effects["lowest"]["kind"])
    assert_alike(effects["lowest"], effects["locked"])
    output(lowest / "bin/blufflab", "report", "lowest", "--out", "report")
    assert "Sobol" in (here / "report/index.html").read_text("utf-8")


@pytest.mark.install
def test_the_other_extras_work_at_their_lowest_versions(lowest, here):
    assert_pass(
        lowest,
        "analysis/test_tables.py::test_a_workbook_holds_numbers_as_numbers_and_names_as_text",
        "analysis/test_tables.py::test_a_word_document_holds_the_table_and_its_caveat",
        "app/test_learning.py::test_gymnasium_finds_no_fault",
    )
    output(lowest / "bin/python", "-c", "import distributed, mesa.visualization")


@pytest.mark.install
@pytest.mark.parametrize("rule", RULES)
def test_every_rule_plays_alike_on_the_newest_python(newest, rule, here):
    line = f"match rule={rule},risk_after_loss=0.5 solver --hands 2000 --set session=50"
    if RULES[rule] in THEORIES:  # They have no moods, and play only the small games.
        line = f"match rule={rule},cursedness=0.5 nash --game leduc --hands 2000"
    assert_alike(table(newest, line, here), table(LOCKED, line, here))


@pytest.mark.install
@pytest.mark.parametrize("environment", ["newest", "lowest"])
def test_the_model_passes_its_tests_on_each_mesa(environment, request, here):
    own_models = sorted((ROOT / "tests").rglob("test_own_model*.py"))
    add(folder := request.getfixturevalue(environment), "distributed")
    assert_pass(folder, "model/test_model.py", *own_models)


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
