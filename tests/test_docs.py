"""Every example in the docs runs, page by page, in an empty folder."""

import re
import shlex
import subprocess
from pathlib import Path
from typing import get_args

import pydantic
import pytest

from blufflab.app.cli import COMMANDS, main
from blufflab.model.settings.distributions import DISTRIBUTIONS
from blufflab.runs import Experiment

ROOT = Path(__file__).parents[1]
MANUAL = sorted((ROOT / "docs").glob("*.md"))
PAGES = [*sorted(ROOT.glob("*.md")), *MANUAL]
BLOCK = re.compile(r'^```(\w+)(?: title="(.+)")?\n((?s:.*?))^```$', re.MULTILINE)


def examples(page):
    """Return the blocks that run, and those with a title, which are files for them to use."""
    blocks = BLOCK.findall(page.read_text(encoding="utf-8"))
    return [block for block in blocks if block[1] or block[0] in ("python", "sh")]


@pytest.mark.parametrize("page", [*filter(examples, PAGES)], ids=lambda page: page.name)
def test_examples_run(page, here, needs, few_deals):
    few_deals(5000)
    namespace = {"__name__": "__main__"}
    for language, title, text in examples(page):
        if title:
            (here / title).write_text(text, encoding="utf-8")
        elif language == "python":
            exec(compile(text, str(page), "exec"), namespace)
        else:
            for line in text.replace("\\\n", "").splitlines():
                if words := shlex.split(line, comments=True):
                    assert words[0] == "blufflab"
                    assert main(words[1:]) == 0, line
    if (here / "paper.tex").exists():
        command = [*needs("pdflatex", "booktabs.sty", "lmodern.sty")[:1], "-halt-on-error", "paper"]
        subprocess.run(command, stdin=subprocess.DEVNULL, check=True)


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    for target, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", page.read_text("utf-8")):
        path = page.parent / target if target else page
        assert path.exists(), target
        if anchor:
            headings = re.findall(r"^#+ (.*)", path.read_text("utf-8").lower(), re.MULTILINE)
            assert anchor in [re.sub(r"[^\w -]", "", h).replace(" ", "-") for h in headings]


def test_every_command_and_page_is_listed():
    def text(name):
        return (ROOT / name).read_text("utf-8")

    assert [c for c in COMMANDS if f"`blufflab {c.__name__}" not in text("docs/commands.md")] == []
    assert [page for page in MANUAL if f"docs/{page.name}" not in text("README.md")] == []


def keys_of(section, prefix=""):
    """Yield the dotted keys of a table of settings, and of the tables within it."""
    for key, field in section.model_fields.items():
        yield prefix + key
        for kind in (field.annotation, *get_args(field.annotation)):
            if isinstance(kind, type) and issubclass(kind, pydantic.BaseModel):
                yield from keys_of(kind, f"{prefix}{key}.")


def test_every_key_is_code_in_a_table_row_or_heading():
    # [population] also takes any trait as a key, so no class lists its keys.
    keys = [*keys_of(Experiment), "population.size", "population.TRAIT.distribution"]
    keys += [key for kind in DISTRIBUTIONS.values() for key in keys_of(kind, "population.TRAIT.")]
    assert "evolution.mutation" in keys
    pages = (ROOT / "docs" / name for name in ("experiments.md", "sweeps.md"))
    prose = BLOCK.sub("", "\n".join(page.read_text("utf-8") for page in pages))
    entries = "\n".join(re.findall(r"^[|#].*", prose, re.MULTILINE))
    listed = {code.strip("[]") for code in re.findall(r"`(.+?)`", entries)}
    assert [key for key in keys if not {key, key.split(".")[-1]} & listed] == []
