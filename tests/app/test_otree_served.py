"""The written project in the real oTree, which has an environment of its own without blufflab."""

import io
import json
import os
import re
import secrets
import shutil
import signal
import socket
import subprocess
import sys
import time
import urllib.parse
import urllib.request
from pathlib import Path

import pandas as pd
import pytest
from browsing import PATIENCE, browser  # noqa: F401
from playwright.sync_api import expect

from blufflab.analysis import fit
from blufflab.app import write_otree

pytestmark = pytest.mark.install

PASSWORD, REST_KEY = secrets.token_hex(), secrets.token_hex()
TRAITS = {"confidence": 0.15, "bluff": 0.3}
LEDUC = "leduc-ante-2-second_bet-5"
LABELS = ["=1+1", "<b>x</b>{{ 6 * 7 }}"]


def run(*command, **options):
    done = subprocess.run([*map(str, command)], capture_output=True, text=True, **options)
    assert done.returncode == 0, done.stdout + done.stderr


@pytest.fixture(scope="module")
def environment(tmp_path_factory):
    """The variables under which `otree` is the one that a project's requirements ask for."""
    folder, uv = tmp_path_factory.mktemp("otree"), os.environ.get("UV", "uv")
    requirements = write_otree(folder / "project") / "requirements.txt"
    run(uv, "venv", "--python", Path(sys.executable).resolve(), folder / "venv")
    run(uv, "pip", "install", "--python", folder / "venv", "--requirements", requirements)
    inherited = {k: v for k, v in os.environ.items() if not re.match("OTREE_|DATABASE_URL", k)}
    return inherited | {"PATH": f"{folder / 'venv/bin'}{os.pathsep}{os.environ['PATH']}"}


def replace_in(file, old, new):
    assert old in file.read_text()
    file.write_text(file.read_text().replace(old, new))


def bots_export(folder, people, environment):
    replace_in(folder / "poker/game.py", "random.SystemRandom()", "random.Random(1)")
    run("otree", "test", "poker", people, "--export", "out", cwd=folder, env=environment)
    return folder / "out/poker_custom.csv"


def test_fit_recovers_the_policy_of_30_bots_in_random_pairs(environment, here):
    folder = write_otree("study", hands=40, against={"rule": "equilibrium", **TRAITS})
    replace_in(folder / "settings.py", "GROUP_SIZE = 1", "GROUP_SIZE = 6")
    export = bots_export(folder, 30, environment)
    found = fit(export, game="kuhn", pool=True).iloc[0]
    for trait, value in TRAITS.items():
        assert 0 < found[f"{trait}_low"] < value < found[f"{trait}_high"]
    assert found["n_units"] == 30

    hands = pd.read_csv(export).drop_duplicates(["name", "hand"]).sort_values("hand")
    group_of = hands.groupby("name")["matching_group"].first()
    assert group_of.value_counts().tolist() == [6] * 5
    assert hands["opponent"].map(group_of).equals(hands["matching_group"])
    assert (hands.groupby(["matching_group", "round"])["profit"].sum() == 0).all()
    for _, own in hands.groupby("name"):
        assert own["hand"].tolist() == [*range(1, 41)] and own["opponent"].nunique() == 3
        assert (own["seat"] != own["seat"].shift()).all()


def test_an_odd_bot_plays_the_computer_and_moods_can_be_fitted(environment, here):
    export = bots_export(write_otree("study", game="vajda", hands=120), 3, environment)
    rows = pd.read_csv(export)
    people = rows[~rows["name"].str.startswith("computer")]
    assert people.groupby("name")["hand"].nunique().tolist() == [120] * 3
    assert people.loc[people["opponent"] == "computer", "name"].nunique() == 1
    table = fit(export, "utility", game="vajda", pool=True, free="risk_after_loss")
    notes = " ".join(table.attrs["notes"])
    assert f"left out: {(rows['decided_by'] == 'bot').sum()} by a bot." in notes
    assert not re.search("skip|repeats|lacks|no action", notes)


class Server:
    def __init__(self, address):
        self.address = address
        self.opener = urllib.request.build_opener(urllib.request.ProxyHandler({}))

    def ask(self, path, content=None):
        data = None if content is None else json.dumps(content).encode()
        request = urllib.request.Request(self.address + path, data, {"otree-rest-key": REST_KEY})
        with self.opener.open(request, timeout=PATIENCE / 1000) as answer:
            return answer.read().decode()

    def answers(self):
        try:
            return bool(self.ask("/api/otree_version"))
        except OSError:
            return False

    def session(self, people, **config):
        """Return a new session's code, and the link that its participants share."""
        request = {"session_config_name": "poker", "num_participants": people}
        request["modified_session_config_fields"] = config
        made = json.loads(self.ask("/api/sessions", request))
        return made["code"], made["session_wide_url"]

    def export(self, code):
        text = self.ask(f"/api/export_app_custom?app=poker&session_code={code}")
        return pd.read_csv(io.StringIO(text))


@pytest.fixture(scope="module")
def server(environment, tmp_path_factory):
    """Started as the README says, but on loopback. It has Kuhn, and Leduc from a second project."""
    root = tmp_path_factory.mktemp("served")
    folder = write_otree(root / "study")
    other = write_otree(root / "other", game="leduc", ante=2, second_bet=5)
    shutil.copy(other / f"games/{LEDUC}.json", folder / "games")
    with socket.create_server(("127.0.0.1", 0)) as probe:
        address = f"127.0.0.1:{probe.getsockname()[1]}"
    variables = environment | {"OTREE_ADMIN_PASSWORD": PASSWORD, "OTREE_REST_KEY": REST_KEY}
    log = root / "log.txt"
    with log.open("w") as output:
        options = {"stdout": output, "stderr": output, "start_new_session": True}
        process = subprocess.Popen(
            ["otree", "prodserver", address], cwd=folder, env=variables, **options
        )
    try:
        server, deadline = Server(f"http://{address}"), time.monotonic() + PATIENCE / 1000
        while not server.answers():
            assert process.poll() is None and time.monotonic() < deadline, log.read_text()
            time.sleep(0.2)
        yield server
    finally:
        os.killpg(process.pid, signal.SIGKILL)  # It has a child, for oTree's own timeouts.
        process.wait()
    # oTree's websockets complain of a closed tab, so only errors in the project's own files count.
    assert f'File "{folder}' not in log.read_text(), log.read_text()


class Student:
    """A browser window, which keeps every message that it gets."""

    def __init__(self, context, link, label):
        self.page, self.messages, self.errors = context.new_page(), [], []
        self.page.on("pageerror", lambda error: self.errors.append(error))
        self.page.on(
            "websocket", lambda s: s.on("framereceived", lambda m: self.messages.append(m))
        )
        self.page.goto(f"{link}?{urllib.parse.urlencode({'participant_label': label})}")

    def button(self, name):
        return self.page.get_by_role("button", name=name)

    def click(self, name):
        self.button(name).click()

    def sees(self, text):
        expect(self.page.locator("body")).to_contain_text(text, use_inner_text=True)

    def send(self, *moves):
        """Send moves as the page would, whatever its buttons are, and wait for the answers."""
        script = """moves => {
            window.awaited = moves.length;
            liveSocket.addEventListener("message", () => awaited--);
            for (const move of moves) liveSend({move, turn: table.hand.turn});
        }"""
        self.page.evaluate(script, moves)
        self.page.wait_for_function("awaited <= 0")

    def cards(self):
        return self.page.locator("#felt .playing-card").all_inner_texts()


@pytest.fixture
def join(browser):  # noqa: F811
    """`join(link, label)` opens a student's window, and reads the instructions."""
    context, students = browser.new_context(), []

    def join(link, label, ready=True):
        students.append(student := Student(context, link, label))
        if ready:
            student.click("I am ready")
        return student

    yield join
    context.close()
    assert [error for student in students for error in student.errors] == []


def test_two_windows_play_each_other(server, join):
    code, link = server.session(2, game=LEDUC, hands=2, treatment="long")
    ann = join(link, LABELS[0])
    ann.sees("Waiting for the others")
    bo = join(link, LABELS[1], ready=False)
    bo.sees("add 2 chips to the pot in the first round, or 5 chips in the second")
    bo.click("I am ready")
    ann.sees("It is your turn")
    bo.sees("You are the second player")
    source = ann.page.request.get(ann.page.url).text()

    # None of these is allowed: a move out of turn, moves that need a bet, and leaving early.
    bo.send("check", "bet", "next")
    ann.send("call", "raise", "fold", ["bet"], None)
    ann.page.evaluate("document.getElementById('form').submit()")
    ann.sees("The game is not over yet")
    ann.button("Bet").dblclick()
    bo.sees("Your opponent bet, adding 2 chips. It is your turn.")
    cards = bo.cards()
    bo.page.reload()
    bo.sees("Your opponent bet, adding 2 chips. It is your turn.")
    assert bo.cards() == cards and cards[1:] == ["?", "?"]
    bo.click("Raise")
    ann.click("Call")
    ann.click("Check")
    bo.click("Check")
    for student in (ann, bo):
        student.sees("You had")
    assert ann.cards() == bo.cards()[::-1] and "?" not in ann.cards()

    ann.click("Next hand")
    bo.click("Next hand")
    bo.sees("You are the first player")
    assert ann.page.request.get(ann.page.url).text() == source  # So the page holds no card.
    bo.click("Bet")
    ann.click("Fold")
    for student, label in zip((ann, bo), LABELS, strict=True):
        student.click("Finish")
        student.sees(f"You took part as {label}.")

    rows = server.export(code)
    assert rows["action"].tolist() == ["bet", "call", "check", "raise", "check", "bet", "fold"]
    assert {*rows["decided_by"], *rows["treatment"]} == {"person", "long"}
    assert fit(rows, game="leduc", ante=2, second_bet=5)["decisions"].sum() == 7
    assert rows["label"].unique().tolist() == ["'=1+1", LABELS[1]]
    for student, (_, own) in zip((ann, bo), rows.groupby("name", sort=False), strict=True):
        total = int(2 * own.drop_duplicates("hand")["profit"].sum())
        student.sees(f"Your total in chips is {total:+}.")
        dealt = own.groupby("hand")["state"].first().str[0]
        for message in student.messages:
            news = json.loads(message).get("live_method_payload", {})
            if hand := news.get("hand"):
                # The board is turned after three moves of the first hand, and shown after five.
                moves = len(hand["decisions"])
                sent = re.findall(r"\b[JQK]\b", message)
                assert len(sent) == 1 + (moves >= 3) + (moves >= 5)
                assert sent[0] == dealt[news["number"]]
        assert len(student.messages) > 8


def test_a_double_click_acts_once_though_the_computer_answers_at_once(server, join):
    code, link = server.session(3, hands=2)
    ann, bo, odd = join(link, "ann"), join(link, "bo"), join(link, "odd")
    odd.sees("Computer")
    odd.send("check", "fold", "next")  # All are for the first turn, so only the first may count.
    if odd.button("Fold").count():
        odd.button("Fold").dblclick(delay=100)
    odd.button("Next hand").dblclick(delay=100)
    odd.sees("Hand 2 of 2")
    for student in (ann, bo):
        student.sees("Opponent")
    rows = server.export(code).query("label == 'odd'")
    assert rows.loc[rows["hand"] == 2, "action"].isna().tolist() == [True]
    assert rows["action"].dropna().tolist() in (["check"], ["check", "fold"])
    assert set(rows["opponent"]) == {"computer"}


def test_a_closed_tab_times_out_once_and_its_owner_can_come_back(server, join):
    code, link = server.session(2, hands=3, timeout_seconds=10)
    ann, bo = join(link, "ann"), join(link, "bo")
    bo.sees("You are the second player")
    bo.page.close()
    ann.click("Bet")
    ann.sees("Your opponent folded (out of time). You won 1 chip.")
    bo = join(link, "bo", ready=False)
    bo.sees("sitting out")
    ann.click("Next hand")
    ann.sees("Computer")
    bo.click("I am back")
    ann.click(re.compile("Check|Fold"))
    ann.click("Next hand")
    bo.sees("Hand 3 of 3")
    bo.sees("Opponent")

    rows = server.export(code)
    late = rows.query("decided_by == 'timeout'")
    assert late[["label", "action", "profit"]].to_numpy().tolist() == [["bo", "fold", -1]]
    assert rows.query("label == 'bo'")[["round", "hand"]].to_numpy().tolist() == [[1, 1], [3, 2]]
    table = fit(rows, game="kuhn")
    assert table["decisions"].tolist() == [2]
    assert "left out: 1 by a timeout, 1 by a bot." in " ".join(table.attrs["notes"])


def test_nobody_waits_for_a_student_who_never_opens_the_link(server, join):
    _, link = server.session(2, start_seconds=2)
    ann = join(link, "ann")
    ann.sees("Computer")
    ann.sees("It is your turn")


def test_the_export_needs_the_password_and_a_room_admits_students(server, join):
    request = {"session_config_name": "poker", "num_participants": 1, "room_name": "class"}
    server.ask("/api/sessions", request)
    ann = join(f"{server.address}/room/class", "ann", ready=False)
    ann.click("Start")
    ann.click("I am ready")
    ann.sees("It is your turn")

    page = ann.page
    page.goto(f"{server.address}/ExportIndex")
    assert page.url.endswith("/login")
    page.locator("[name=username]").fill("admin")
    page.locator("[name=password]").fill(PASSWORD)
    with page.expect_navigation():
        page.locator("[name=password]").press("Enter")
    page.goto(f"{server.address}/ExportIndex")
    with page.expect_download() as started:
        page.locator("#app-poker-custom_export").click()
    assert "ann" in set(pd.read_csv(started.value.path())["label"])
