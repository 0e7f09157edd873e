"""The page in a real headless Chromium, served by the real command."""

import contextlib
import http.client
import io
import os
import re
import shutil
import socket
import sys
import time
import zipfile
from pathlib import Path

import pandas as pd
import psutil
import pytest
from browsing import NAMES, PATIENCE, browser, served  # noqa: F401
from playwright.sync_api import expect

from blufflab.analysis import export, rank
from blufflab.app.browser.starts import default_experiment
from blufflab.model import PokerModel

# Where in the window a player's point is.
SPOT = """(plot, name) => {
    const { series } = plot.drawing.getOption(), box = plot.getBoundingClientRect();
    const { value } = series.find((s) => s.id == "players").data.find((p) => p.tip[0] == name);
    const [x, y] = plot.drawing.convertToPixel({ seriesId: "players" }, value);
    return [box.x + x, box.y + y];
}"""
TEXTS = "plot => plot.drawing.getZr().storage.getDisplayList(true).map((part) => part.style.text)"


@pytest.fixture(scope="module")
def server(tmp_path_factory):
    with served(tmp_path_factory.mktemp("served")) as running:
        yield running


def until(condition):
    deadline = time.monotonic() + PATIENCE / 1000
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.05)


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
        self.work = page.locator(".work")
        self.at(0)

    def unfold(self, group):
        self.page.get_by_text(group, exact=True).click()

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
        """Wait until every panel shows the round."""
        expect(self.page.locator(".round")).to_contain_text(f"Round {round} of")
        expect(self.page.locator(f'.population [data-round="{round}"]')).to_be_attached()
        expect(self.page.locator(f'[data-round]:not([data-round="{round}"])')).to_have_count(0)

    def step(self, times=1):
        for _ in range(times):
            after = self.round + 1
            self.press("Step")
            self.at(after)

    def apply(self):
        expect(self.message).to_contain_text("Press Reset")
        self.press("Reset")
        expect(self.message).to_be_hidden()
        expect(self.work).to_have_count(0)
        self.at(0)

    def board(self):
        return self.rows.evaluate_all("rows => rows.map(r => [...r.cells].map(c => c.innerText))")

    def plot(self, panel):
        return self.page.locator(f".{panel} .plot > div")

    def image(self, panel):
        return self.plot(panel).evaluate("plot => plot.drawing.getDataURL()")

    def wait_for_another(self, panel, image):
        until(lambda: self.image(panel) != image)

    def download(self, label):
        with self.page.expect_download() as started:
            self.press(label)
        return started.value.suggested_filename, Path(started.value.path()).read_bytes()


@pytest.fixture
def open_tab(browser):  # noqa: F811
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
            share = float(cells.pop(0).replace("extinct", "0"))
            assert share == pytest.approx(100 * wanted["final_share"], abs=0.051)
        for cell, name in zip(cells[:2], ("profit", "profit_vs_ideal"), strict=True):
            numbers = [wanted[name], wanted[f"{name}_high"] - wanted[name]]
            numbers = [number for number in numbers if not pd.isna(number)]
            texts = cell.replace("−", "-").removesuffix(" ± ?").split(" ± ")
            for text, number in zip(texts, numbers, strict=True):
                digit = 10.0 ** -len(text.partition(".")[2])
                assert float(text.replace(",", "")) == pytest.approx(number, abs=0.501 * digit)


def assert_legible(tab):
    """Ten rows are in sight, each on one line, and no name or column is cut."""
    box = tab.page.locator(".leaderboard .scroll")
    assert box.evaluate("box => box.scrollWidth <= box.clientWidth")
    header, row = (
        tab.page.locator(".leaderboard thead").bounding_box(),
        tab.rows.first.bounding_box(),
    )
    assert (box.bounding_box()["height"] - header["height"]) // row["height"] >= 10
    assert {round(one.bounding_box()["height"]) for one in tab.rows.all()} <= {20, 21}
    names = tab.rows.locator(".name div")
    assert names.evaluate_all("names => names.every((n) => n.scrollWidth <= n.clientWidth)")


def test_step_changes_the_page_and_a_picked_player_shows_its_play(server, open_tab):
    tab = open_tab(server[0])
    expect(tab.rows).to_have_count(40)
    expect(tab.page.get_by_role("heading", name="Replay a hand")).to_be_in_viewport(ratio=1)
    seen = [(tab.image("population"), tab.image("history"), str(tab.board()))]
    for _ in range(2):
        tab.step()
        seen.append((tab.image("population"), tab.image("history"), str(tab.board())))
    assert all(len(set(states)) == 3 for states in zip(*seen, strict=True))
    assert_shows(tab.board(), ranked(2))

    name, before = tab.board()[-1][1], tab.image("curves")
    tab.rows.last.click()
    expect(tab.page.locator(".curves h2")).to_have_text(f"How {name} plays")
    tab.wait_for_another("curves", before)
    expect(tab.page.locator(".hand .pt-near .pt-name")).to_have_text(name)

    before = tab.image("population")
    tab.control("Colour").select_option("Bluff")
    tab.wait_for_another("population", before)
    expect(tab.page.locator(".population .scale")).to_contain_text("Bluff")

    for button, number in ("Next hand", "2"), ("Previous hand", "1"):
        tab.press(button)
        expect(tab.control("Hand")).to_have_value(number)
    tab.control("Across").select_option("Bluff")
    tab.press("Reset")
    tab.at(0)
    tab.step()
    expect(tab.page.locator(".population .scale")).to_contain_text("Bluff")
    assert "Bluff" in tab.plot("population").evaluate(TEXTS)


def test_axes_are_in_full_and_the_ring_follows_the_theme(server, open_tab):
    tab = open_tab(server[0])
    tab.control("Game").select_option("kuhn")
    tab.type("Hands a round", "60")  # The bankrolls then differ by a few antes.
    tab.type("Players", "5")
    tab.unfold("Bets and deck")
    tab.type("Ranks", "13")
    tab.apply()
    tab.step()
    labels = list(filter(None, tab.plot("history").evaluate(TEXTS)))
    bankrolls = [text for text in labels if text not in ("0", "1", "Round")]
    assert len(set(bankrolls)) == len(bankrolls) > 2
    assert all(re.fullmatch(r"9\d\d|1,0\d\d", text) for text in bankrolls), bankrolls
    assert set("23456789TJQKA") <= set(tab.plot("curves").evaluate(TEXTS))

    ring = """plot => plot.drawing.getOption().series.at(-1).data[0].itemStyle.borderColor"""
    assert tab.plot("population").evaluate(ring) == "#1c2127"
    while not tab.page.locator(".v-application.theme--dark").count():
        tab.page.locator(".v-app-bar button").last.click()
    until(lambda: tab.plot("population").evaluate(ring) == "#eee")
    # White on this has a contrast of 5.7 to 1.
    reset = tab.page.get_by_role("button", name="Reset")
    expect(reset).to_have_css("background-color", "rgb(21, 101, 192)")


def test_a_bundled_start_replaces_the_settings_and_its_living_lead(server, open_tab):
    tab = open_tab(server[0])
    tab.type("Seed", "9")
    tab.control("Start from").select_option("evolution")
    expect(tab.page.locator(".question")).to_have_text("Which temperaments survive?")
    expect(tab.page.locator(".facts")).to_contain_text("100 players, holdem, seed 1.")
    expect(tab.control("Seed")).to_have_value("1")
    expect(tab.page.locator(".facts")).to_contain_text("first of 10 replicates")
    tab.type("Rounds", "4")
    tab.apply()
    expect(tab.page.locator(".facts")).not_to_contain_text("first of")
    tab.page.get_by_role("slider", name="Render Interval").press("End")
    tab.step()
    tab.press("▶")
    tab.at(4)
    expect(tab.page.get_by_role("button", name="▶")).to_be_disabled()
    expect(tab.page.get_by_role("button", name="❚❚")).to_have_count(0)
    tab.rows.last.scroll_into_view_if_needed()
    expect(tab.rows).to_have_count(100)
    alive = int(tab.page.locator(".history h2").inner_text().split()[0])
    assert [row[2] == "extinct" for row in tab.board()] == [False] * alive + [True] * (100 - alive)


def test_a_very_long_round_can_be_stopped_reset_left_and_interrupted(open_tab, tmp_path):
    def rests():
        return psutil.Process(process.pid).cpu_percent(0.3) < 10

    def begin(tab):
        tab.type("Hands a round", "100000000")
        tab.apply()
        tab.press("Step")
        expect(tab.work).to_contain_text("Playing round 1")

    with served(tmp_path) as (address, process):
        begin(tab := open_tab(address))
        tab.rows.last.click()
        expect(tab.page.locator(".curves h2")).to_have_text("How p40 plays")
        for stop, resume in ("Stop", "▶"), ("❚❚", "Go on"):
            tab.press(stop)
            expect(tab.work).to_contain_text("Round 1 is stopped")
            until(rests)
            tab.press(resume)
            expect(tab.work).to_contain_text("Playing round 1")
        tab.type("Hands a round", "100")
        tab.apply()
        tab.step()
        assert_shows(tab.board(), ranked(1))
        until(rests)

        begin(tab)
        tab.page.goto("about:blank")
        until(rests)
        begin(tab := open_tab(address))
        tab.page.evaluate("navigator.sendBeacon = () => true")  # A browser that dies sends none.
        tab.page.goto("about:blank")
        until(rests)
        begin(tab := open_tab(address))
        assert tab.errors == []
    tab.page.close()  # Ctrl+C came with the tab open, which has been trying to reconnect since.
    tab.errors.clear()


def test_scores_and_downloads_stay_when_round_2_fails(open_tab, here):
    Path("club.py").write_text(
        "from blufflab.model import PokerModel\n"
        "class Club(PokerModel):\n"
        "    def evolve(self):\n"
        "        assert self.round < 2, 'closed'\n"
    )
    Path("club.toml").write_text('model = "club.py:Club"\nhands = 20\n[population]\nsize = 5')
    with served(here, "club.toml") as (address, _):
        tab = open_tab(address)
        tab.step()
        before = tab.board(), tab.download("CSV")
        tab.press("Step")
        expect(tab.message).to_contain_text("Club.evolve failed in round 2")
        expect(tab.page.get_by_role("button", name="Step")).to_be_disabled()
        assert (tab.board(), tab.download("CSV")) == before and tab.round == 1
        tab.page.close()


def test_settings_hold_and_bad_ones_keep_the_model(server, open_tab):
    tab = open_tab(server[0])
    expect(tab.page.locator(".settings label:visible")).to_have_count(8)
    tab.type("Players", "41")
    expect(tab.message).to_contain_text("Press Reset")
    tab.type("Players", "40")
    expect(tab.message).to_be_hidden()

    tab.unfold("Rule and traits")
    tab.control("Players slider").fill("12")
    tab.type("Confidence mean", "-1/2")
    expect(tab.control("Confidence mean slider")).to_have_value("-0.5")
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
    expect(tab.control("Seed")).to_have_attribute("aria-invalid", "true")
    expect(tab.control("Seed")).to_have_accessible_description("Type a whole number, such as 100.")
    expect(tab.message).to_contain_text("Seed: Type a whole number")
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
    tab.unfold("Rule and traits")
    for label, choice in {"Rule": "utility", "Pairing": "network", "Evolution": "moran"}.items():
        tab.control(label).select_option(choice)
    tab.type("Precision spread", "2")
    tab.apply()
    tab.step(2)
    expect(tab.page.locator(".caution")).to_contain_text("No intervals, since a run whose")
    network = tab.image("population")
    tab.control("View").select_option("Traits")
    tab.wait_for_another("population", network)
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
    names = [*NAMES, "r-0.3", *(f"Maximiliana von Hohenberg-{number}" for number in range(13))]
    study = here / "study"
    study.mkdir()
    rows = "".join(f"{name},{number / 40},0.1\n" for number, name in enumerate(names))
    (study / "players.csv").write_text(f"name,confidence,bluff\n{rows}", "utf-8")
    links = "".join(f"{names[i]},{names[i - 1]}\n" for i in range(20))
    (study / "edges.csv").write_text(f"source,target\n{links}", "utf-8")
    (study / "study.toml").write_text(
        'rounds = 2\nhands = 200\nroster = "players.csv"\npairing = "network"\n'
        'rule = "utility"\n'
        '[network]\nfile = "edges.csv"\n[sweep]\ngame = ["leduc", "kuhn"]\n'
    )
    with served(study, "study.toml") as (address, _):
        tab = open_tab(address)
        assert [row[0] for row in tab.board()] == names
        expect(tab.page.locator(".facts")).to_contain_text("first of 2 cells: game=leduc")
        tab.step(2)
        expect(tab.page.locator(".facts")).to_contain_text("The run is over")
        expect(tab.page.get_by_role("button", name="Step")).to_be_disabled()
        for name in NAMES:
            spot = tab.plot("population").evaluate(SPOT, name)
            tab.page.mouse.move(*spot)
            expect(tab.page.locator(".tip > :first-child")).to_have_text(name)
            tab.page.mouse.click(*spot)
            expect(tab.page.locator(".curves h2")).to_have_text(f"How {name} plays")
            expect(tab.page.locator(".history .legend .label").first).to_have_text(name)
            expect(tab.page.locator(".leaderboard .picked .name")).to_have_text(name)
            assert tab.page.locator(".blufflab b").count() == 0
        assert_legible(tab)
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
