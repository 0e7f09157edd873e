"""The page in a real headless Chromium, served by the real command."""

import contextlib
import http.client
import io
import os
import re
import shutil
import signal
import socket
import subprocess
import sys
import zipfile
from pathlib import Path

import pandas as pd
import psutil
import pytest
from playwright.sync_api import expect, sync_playwright

from blufflab.analysis import export, rank
from blufflab.app.browser.draft import default_experiment
from blufflab.model import PokerModel

PATIENCE = 120_000  # milliseconds. Every wait is for a condition, so this costs nothing.
FLAGS = "--disable-gpu --disable-quic --no-first-run --disable-background-networking"
FLAGS += " --disable-component-update --disable-sync"
NAMES = ["=1+1", "<b>x</b>", "{{ 6 * 7 }}", "tight_50% & co", "α-Zoë", "$x^2$"]


@pytest.fixture(scope="module")
def browser(needs):
    (found,) = needs("chromium")
    expect.set_options(timeout=PATIENCE)
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=found, args=FLAGS.split())


@contextlib.contextmanager
def served(folder, *arguments):
    """Yield the address and the process. It must stop at Ctrl+C, having complained of nothing."""
    command = [Path(sys.executable).with_name("blufflab"), "serve", "--port", "0", *arguments]
    log = folder / "stderr.txt"
    with (
        log.open("w") as errors,
        subprocess.Popen(
            command,
            cwd=folder,
            stdout=subprocess.PIPE,
            stderr=errors,
            text=True,
            # A shell starts background jobs, such as a CI run, with Ctrl+C ignored.
            preexec_fn=lambda: signal.signal(signal.SIGINT, signal.default_int_handler),
        ) as server,
    ):
        try:
            address = server.stdout.readline().strip()
            assert address.startswith("http://127.0.0.1:"), log.read_text()
            yield address, server
            server.send_signal(signal.SIGINT)
            assert server.wait(PATIENCE / 1000) == 0
        finally:
            server.kill()
    assert not re.search("Traceback|Warning|Error", log.read_text()), log.read_text()


@pytest.fixture(scope="module")
def server(tmp_path_factory):
    with served(tmp_path_factory.mktemp("served")) as running:
        yield running


class Tab:
    def __init__(self, context, address):
        self.page = page = context.new_page()
        self.errors, self.requests = [], []
        page.on("console", lambda said: said.type == "error" and self.errors.append(said.text))
        page.on("pageerror", lambda error: self.errors.append(str(error)))
        page.on("request", lambda request: self.requests.append(request.url))
        page.on("websocket", lambda opened: self.requests.append(opened.url))
        page.goto(address)
        self.rows, self.message = page.locator(".leaderboard tbody tr"), page.locator(".message")
        self.at(0)

    def press(self, name):
        self.page.get_by_role("button", name=name, exact=True).click()

    def control(self, label):
        return self.page.get_by_label(label, exact=True)

    def type(self, label, text):
        self.control(label).fill(text)
        self.control(label).blur()

    @property
    def round(self):
        return int(self.page.locator(".round").inner_text().split()[1])

    def at(self, round):
        """Wait for the round, and for the hand, which is the last panel to be sent."""
        expect(self.page.locator(".round")).to_contain_text(f"Round {round} of")
        expect(self.page.locator(".hand")).to_have_attribute("data-round", str(round))

    def step(self, times=1):
        for _ in range(times):
            after = self.round + 1
            self.press("Step")
            self.at(after)

    def apply(self):
        expect(self.message).to_contain_text("Press Reset")
        self.press("Reset")
        expect(self.message).to_be_hidden()
        self.at(0)

    def board(self):
        return self.rows.evaluate_all("rows => rows.map(r => [...r.cells].map(c => c.innerText))")

    def image(self, panel):
        return self.page.locator(f".{panel} img").get_attribute("src")

    def download(self, label):
        with self.page.expect_download() as started:
            self.press(label)
        return started.value.suggested_filename, Path(started.value.path()).read_bytes()


@pytest.fixture
def open_tab(browser):
    """Opens tabs of one window. None may log an error, or ask another host for anything."""
    context, tabs = browser.new_context(viewport={"width": 1366, "height": 768}), {}
    context.set_default_timeout(PATIENCE)

    def opened(address):
        tabs[tab := Tab(context, address)] = address.removeprefix("http://")
        return tab

    yield opened
    context.close()
    for tab, host in tabs.items():
        own = f"http://{host}/", f"ws://{host}/", "data:", f"blob:http://{host}/"
        assert tab.errors == []
        assert tab.requests and [url for url in tab.requests if not url.startswith(own)] == []


def ranked(rounds, **keys):
    model = PokerModel(default_experiment(), **keys)
    for _ in range(rounds):
        model.step()
    return rank(model)


def assert_shows(board, table):
    """Every name and rank is the table's, and every profit and margin is, to the digits shown."""
    assert [row[1] for row in board] == table["name"].tolist()
    for row, (_, wanted) in zip(board, table.iterrows(), strict=True):
        assert int(row[0].split()[0]) == wanted["rank"]
        cells = row[2:]
        if "final_share" in table:
            assert float(cells.pop(0)) == pytest.approx(100 * wanted["final_share"], abs=0.051)
        for cell, name in zip(cells[:2], ("profit", "profit_vs_ideal"), strict=True):
            numbers = [wanted[name], wanted[f"{name}_high"] - wanted[name]]
            numbers = [number for number in numbers if not pd.isna(number)]
            for text, number in zip(cell.replace("−", "-").split(" ± "), numbers, strict=True):
                digit = 10.0 ** -len(text.partition(".")[2])
                assert float(text.replace(",", "")) == pytest.approx(number, abs=0.501 * digit)


def test_step_changes_the_page_and_a_picked_player_shows_its_play(server, open_tab):
    tab = open_tab(server[0])
    expect(tab.rows).to_have_count(40)
    seen = [(tab.image("population"), tab.image("history"), str(tab.board()))]
    for _ in range(2):
        tab.step()
        seen.append((tab.image("population"), tab.image("history"), str(tab.board())))
    assert all(len(set(states)) == 3 for states in zip(*seen, strict=True))
    assert_shows(tab.board(), ranked(2))
    for image in tab.page.locator(".panel img").all():
        assert image.evaluate("image => image.decode().then(() => image.naturalWidth)") > 0

    name, before = tab.board()[-1][1], tab.image("curves")
    tab.rows.last.click()
    expect(tab.page.locator(".curves h2")).to_have_text(f"How {name} plays")
    assert tab.image("curves") != before
    hand = tab.page.locator(".hand")
    expect(hand.locator(".felt .own .who")).to_have_text(name)
    cards = hand.locator(".felt .own .card").all_inner_texts()
    assert len(cards) == 2 and hand.locator("tbody tr").count() == 1
    while hand.get_by_role("button", name="Next action").is_enabled():
        tab.press("Next action")
    expect(hand.locator(".result")).to_contain_text(re.compile(f"{name} (wins|loses|splits)"))
    tab.press("Next hand")  # the same deal, from the other seat
    expect(tab.control("Hand")).to_have_value("2")
    assert hand.locator(".felt > :not(.own):not(.board) .card").all_inner_texts() == cards
    assert hand.locator("tbody tr").count() == 1


def test_settings_hold_and_bad_ones_keep_the_model(server, open_tab):
    tab = open_tab(server[0])
    tab.control("Players slider").fill("12")
    tab.control("Confidence mean slider").fill("0.25")
    tab.type("Seed", "100")
    tab.apply()
    tab.step()
    tab.press("Reset")
    tab.at(0)
    expect(tab.control("Confidence mean")).to_have_value("0.25")
    expect(tab.control("Confidence mean slider")).to_have_value("0.25")
    tab.step()
    keys = {"seed": 100, "size": 12, "confidence_mean": 0.25}
    assert_shows(tab.board(), ranked(1, **keys))

    tab.type("Seed", "abc")
    expect(tab.message).to_contain_text("seed = 'abc' should be")
    tab.press("Reset")
    tab.step()
    assert_shows(tab.board(), ranked(2, **keys))


def test_two_tabs_do_not_disturb_each_other(server, open_tab):
    first, second = open_tab(server[0]), open_tab(server[0])
    second.type("Seed", "7")
    second.apply()
    first.press("▶")
    expect(first.page.locator(".round")).not_to_contain_text("Round 0 of")
    second.step(2)
    assert_shows(second.board(), ranked(2, seed=7))
    assert second.image("history") != first.image("history")
    expect(first.control("Seed")).to_have_value("1")

    # A download during Play is of one whole round.
    table = pd.read_csv(io.BytesIO(first.download("CSV")[1]))
    rounds = table["n_hands"][0] // (39 * 100)
    assert table["profit"].tolist() == pytest.approx(ranked(rounds)["profit"].tolist())
    first.press("❚❚")
    expect(first.page.get_by_role("button", name="Step")).to_be_enabled()
    first.press("Reset")
    first.at(0)
    first.step()
    assert_shows(first.board(), ranked(1))
    assert second.round == 2


def test_the_download_reproduces_an_evolving_network_despite_unapplied_settings(
    server, open_tab, blufflab
):
    tab = open_tab(server[0])
    for label, choice in {"Rule": "utility", "Pairing": "network", "Evolution": "moran"}.items():
        tab.control(label).select_option(choice)
    tab.type("Precision spread", "2")
    tab.apply()
    tab.step(2)
    expect(tab.page.locator(".caution")).to_contain_text("No intervals: as players change")
    network = tab.image("population")
    tab.press("Traits")
    expect(tab.page.locator(".population img")).not_to_have_attribute("src", network)
    tab.type("Seed", "5")
    expect(tab.message).to_contain_text("Press Reset")

    name, data = tab.download("Experiment")
    Path(name).write_bytes(data)
    printed = blufflab(f"run {name} --workers 1 --format csv")
    assert tab.download("CSV")[1].decode() == printed
    table = pd.read_csv(io.StringIO(printed))
    assert_shows(tab.board(), table)
    assert set(table["rule"]) == {"utility"} and table["precision"].nunique() == 40


def test_an_experiment_with_files_a_sweep_and_awkward_names(open_tab, here, blufflab):
    names = [*NAMES, *(f"n{number}" for number in range(14))]
    study = here / "study"
    study.mkdir()
    rows = "".join(f"{name},{number / 40},0.1\n" for number, name in enumerate(names))
    (study / "players.csv").write_text(f"name,confidence,bluff\n{rows}", "utf-8")
    links = "".join(f"{names[i]},{names[i - 1]}\n" for i in range(20))
    (study / "edges.csv").write_text(f"source,target\n{links}", "utf-8")
    (study / "study.toml").write_text(
        'rounds = 2\nhands = 200\nroster = "players.csv"\npairing = "network"\n'
        '[network]\nfile = "edges.csv"\n[sweep]\ngame = ["leduc", "kuhn"]\n'
    )
    with served(study, "study.toml") as (address, _):
        tab = open_tab(address)
        assert [row[0] for row in tab.board()] == names
        expect(tab.page.locator(".facts")).to_contain_text("first of 2 cells: game=leduc")
        tab.step(2)
        expect(tab.page.locator(".facts")).to_contain_text("The run is over")
        expect(tab.page.get_by_role("button", name="Step")).to_be_disabled()
        tab.rows.filter(has_text="<b>x</b>").click()
        expect(tab.page.locator(".curves h2")).to_have_text("How <b>x</b> plays")
        expect(tab.page.locator(".felt .own .who")).to_have_text("<b>x</b>")
        assert tab.page.locator(".blufflab b").count() == 0
        board, archive = tab.board(), tab.download("Experiment")[1]
        csv, latex = (tab.download(label)[1].decode() for label in ("CSV", "LaTeX"))
        assert tab.errors == []
    tab.page.close()  # Ctrl+C came with the tab open, which has been trying to reconnect since.
    tab.errors.clear()

    shutil.rmtree(study)
    zipfile.ZipFile(io.BytesIO(archive)).extractall("copy")
    line = "run copy/blufflab-experiment.toml --workers 1 --out results"
    assert blufflab(f"{line} --format csv") == csv
    assert export(rank("results"), format="latex") == latex
    assert_shows(board, rank("results"))


def test_it_listens_on_loopback_only_and_answers_only_its_own_page(server):
    address, process = server
    port = int(address.rpartition(":")[2])
    sockets = psutil.Process(process.pid).net_connections()
    assert [tuple(s.laddr) for s in sockets if s.status == "LISTEN"] == [("127.0.0.1", port)]

    def status(path, **headers):
        with contextlib.closing(http.client.HTTPConnection("127.0.0.1", port)) as connection:
            connection.request("GET", path, headers=headers)
            return connection.getresponse().status

    assert status("/") == status("/", Host=f"localhost:{port}") == 200
    assert status("/", Host="elsewhere.example") == 403
    upgrade = {"Connection": "Upgrade", "Upgrade": "websocket", "Sec-WebSocket-Version": "13"}
    upgrade["Sec-WebSocket-Key"] = "A" * 22 + "=="
    kernel = "/jupyter/api/kernels/k/channels?session_id=s"
    assert status(kernel, Origin="http://elsewhere.example", **upgrade) == 403


def test_a_busy_port_gets_a_clear_error(blufflab):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        port = taken.getsockname()[1]
        assert f"Port {port} is in use. Choose another" in blufflab.error(f"serve --port {port}")


def test_a_missing_extra_gets_its_install_line(blufflab, monkeypatch):
    monkeypatch.setitem(sys.modules, "solara", None)
    monkeypatch.setattr(os, "environ", os.environ.copy())
    assert 'pip install ".[browser]"' in blufflab.error("serve --port 0")


def test_a_bad_experiment_is_refused_in_the_terminal(blufflab):
    Path("bad.toml").write_text('game = "holdum"')
    assert "Did you mean 'holdem'" in blufflab.error("serve bad.toml --port 0")
