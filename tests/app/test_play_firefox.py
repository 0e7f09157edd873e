"""Both pages in a stock Firefox, driven by its own Marionette, which needs nothing else."""

import contextlib
import json
import socket
import subprocess
import time

import pytest
from browsing import PATIENCE, served

PREFERENCES = {
    "marionette.port": 0,  # any that is free
    # The pages are at a number, so with no names to look up Firefox can reach nothing else.
    "network.dns.disabled": True,
    "network.trr.mode": 5,
    "network.proxy.type": 0,
    "network.captive-portal-service.enabled": False,
    "network.connectivity-service.enabled": False,
    "datareporting.policy.dataSubmissionEnabled": False,
    "app.normandy.enabled": False,
}
ELEMENT = "element-6066-11e4-a52e-4f735466cecf"  # WebDriver's key for an element's id


def until(condition):
    deadline = time.monotonic() + PATIENCE / 1000
    while not (found := condition()):
        assert time.monotonic() < deadline
        time.sleep(0.1)
    return found


class Firefox:
    """Marionette's messages are JSON, each after its length and a colon."""

    def __init__(self, stream):
        self.stream = stream
        self._read()
        self.ask("WebDriver:NewSession", timeouts={"implicit": PATIENCE})

    def _read(self):
        length = b""
        while (byte := self.stream.read(1)).isdigit():
            length += byte
        return json.loads(self.stream.read(int(length)))

    def ask(self, command, **given):
        message = json.dumps([0, 1, command, given]).encode()
        self.stream.write(b"%d:%b" % (len(message), message))
        self.stream.flush()
        *_, error, answer = self._read()
        assert error is None, error
        return answer.get("value")

    def find(self, value, using="css selector"):
        return self.ask("WebDriver:FindElement", using=using, value=value)[ELEMENT]

    def click(self, *where):
        self.ask("WebDriver:ElementClick", id=self.find(*where))

    def text(self, selector):
        script = "return document.querySelector(arguments[0])?.innerText ?? ''"
        return self.ask("WebDriver:ExecuteScript", script=script, args=[selector])

    def press(self, key):
        actions = [{"type": kind, "value": key} for kind in ("keyDown", "keyUp")]
        keyboard = {"type": "key", "id": "keyboard", "actions": actions}
        self.ask("WebDriver:PerformActions", actions=[keyboard])


@pytest.fixture
def firefox(needs, tmp_path, monkeypatch):
    (program,) = needs("firefox-esr")
    (profile := tmp_path / "profile").mkdir()
    lines = (f'user_pref("{key}", {json.dumps(value)});' for key, value in PREFERENCES.items())
    (profile / "user.js").write_text("\n".join(lines))
    command = [program, "--headless", "--marionette", "--no-remote", "--profile", profile]
    with monkeypatch.context() as patch:
        patch.setenv("HOME", str(profile))
        process = subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
    with process, contextlib.ExitStack() as stack:
        stack.callback(process.terminate)
        told = profile / "MarionetteActivePort"
        port = int(until(lambda: told.exists() and told.read_text()))
        connection = socket.create_connection(("127.0.0.1", port), 2 * PATIENCE / 1000)
        yield Firefox(stack.enter_context(stack.enter_context(connection).makefile("rwb")))


@pytest.mark.study
def test_firefox_steps_the_model_and_its_hand_outlasts_a_reload_and_a_restart(
    firefox, tmp_path, monkeypatch
):
    monkeypatch.setenv("XDG_STATE_HOME", str(tmp_path))
    firefox.ask("WebDriver:SetWindowRect", width=1366, height=900)
    with served(tmp_path) as (address, _):
        firefox.ask("WebDriver:Navigate", url=address)
        until(lambda: "Round 0 of" in firefox.text(".round"))
        firefox.click("//button[normalize-space() = 'Step']", "xpath")
        until(lambda: "Round 1 of" in firefox.text(".round"))
        until(lambda: "Rank" in firefox.text(".leaderboard thead"))
        firefox.find(".panels canvas, .panels svg")

        firefox.click("Play a hand", "link text")
        while (so_far := until(lambda: firefox.text(".so-far"))) and not firefox.text(".deal"):
            firefox.press("c")
            until(lambda: firefox.text(".so-far") != so_far)
        until(lambda: "in 1 hand" in firefox.text(".winnings"))
        table = firefox.text(".table-side")
        assert "wins the pot with" in table
        firefox.ask("WebDriver:Refresh")
        assert until(lambda: firefox.text(".table-side")) == table
        firefox.ask("WebDriver:Navigate", url="about:blank")
    with served(tmp_path) as (address, _):  # on another port
        firefox.ask("WebDriver:Navigate", url=f"{address}/play")
        assert until(lambda: firefox.text(".table-side")) == table
