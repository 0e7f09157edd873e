"""/play and the poker table in a real headless Chromium."""

import re
import sys
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from browsing import PATIENCE, browser, served  # noqa: F401
from playwright.sync_api import expect

from blufflab.analysis import fit
from blufflab.app.browser.play.words import state_in_words
from blufflab.app.browser.poker_table import faces
from blufflab.model.engine.interactive import NEXT_HAND
from blufflab.model.engine.lineup import Lineup
from blufflab.model.games import GAMES
from blufflab.model.inputs.files import Files
from blufflab.model.inputs.players import PlayerReader
from blufflab.model.play.interactive import WaitingTables
from blufflab.model.solvers.tree import tree_of

SEED = 123456789  # of every sitting
SEEDED = f"""
from pathlib import Path

import platformdirs

from blufflab.app.browser.play import sitting
from blufflab.app.cli import program

sitting.new_seed = lambda: {SEED}
platformdirs.user_state_path = platformdirs.user_cache_path = lambda name: Path.cwd()
program()
"""
NAME = "=<b>Zoë</b> {{ 6 * 7 }}, of a Very Long Name Indeed"
TRAITS = {"confidence": 0.1, "risk_appetite": 0.6, "bluff": 0.25}

# A person in the page, who reads the table and presses keys. `policy` has each state's chances.
# Their draws in a state are spread evenly, so an interval that misses is a fault, and not bad luck.
PERSON = """async ([hands, policy]) => {
    const one = (name) => document.querySelector(name), draws = (window.draws ??= {});
    while (!one(".moves .deal") || one(".so-far").textContent.match(/\\d+/)[0] < hands) {
        let key = "n";
        if (!one(".moves .deal")) {
            const betting = one(".so-far").textContent.match(/check|bet/g) || [];
            const card = one(".pt-near .pt-card").textContent;
            const state = betting.length ? `${card}: ${betting.join(" ")}` : card;
            const [fold, call] = policy[state];
            const draw = (draws[state] = ((draws[state] ?? 0) + Math.SQRT2) % 1);
            key = draw < fold ? "f" : draw < fold + call ? "c" : "r";
        }
        await new Promise((resolve) => {
            const watcher = new MutationObserver(() => resolve(watcher.disconnect()));
            watcher.observe(one(".playing"), { attributeFilter: ["data-turn"] });
            document.body.dispatchEvent(new KeyboardEvent("keydown", { key, bubbles: true }));
        });
    }
}"""

# The parts of the table that leave its felt or cover each other, and whatever leaves the window.
OVERLAPS = """() => {
    const all = (name) => [...document.querySelectorAll(name)];
    const box = (part) => part.getBoundingClientRect(), felt = box(all(".pt-felt")[0]);
    const parts = all(".pt-plate, .pt-card, .pt-said, .pt-won, .pt-pot, .pt-street");
    const before = (a, b) => box(a).left < box(b).right && box(a).top < box(b).bottom;
    return [
        ...parts.filter((one) => box(one).left < felt.left + 7 || box(one).right > felt.right - 7),
        ...parts.filter((a) => parts.some((b) => a !== b && before(a, b) && before(b, a))),
        ...all(".room *").filter((one) => box(one).right > innerWidth),
    ].map((one) => one.className);
}"""


@pytest.fixture(scope="module")
def address(tmp_path_factory):
    folder = tmp_path_factory.mktemp("served")
    with served(folder, program=[sys.executable, "-c", SEEDED]) as (address, _):
        yield address


class Seat:
    def __init__(self, page):
        self.page, self.frames = page, []
        page.on("websocket", lambda socket: socket.on("framereceived", self.frames.append))

    def sit(self, game, traits):
        self.page.get_by_label("Opponent").select_option("personality")
        self.type("Personality", traits)
        self.page.get_by_label("Game").select_option(game)
        expect(self.page.locator(".pt-far .pt-name")).to_have_text(traits)
        expect(self.page.locator(".pt-far .pt-card")).to_have_count(GAMES[game].hole_cards)

    def type(self, label, text):
        self.page.get_by_label(label, exact=True).fill(text)
        self.page.get_by_label(label, exact=True).blur()

    @property
    def turn(self):
        return int(self.page.locator(".playing").get_attribute("data-turn"))

    def at(self, turn):
        expect(self.page.locator(".playing")).to_have_attribute("data-turn", str(turn))

    def press(self, key):
        turn = self.turn
        self.page.keyboard.press(key)
        self.at(turn + 1)

    def texts(self, selector):
        return self.page.locator(selector).all_inner_texts()

    def numbers(self, selector):
        found = re.findall(r"[+−]?\d+\.?\d*", " ".join(self.texts(selector)))
        return [float(number.replace("−", "-")) for number in found]

    def finish(self, hands):
        """Check and call until so many hands are over."""
        while not (over := self.texts(".moves .deal")) or self.numbers(".so-far strong") < [hands]:
            self.press("n" if over else "c")

    def download(self, hands):
        expect(self.page.locator(".portrait")).to_have_attribute("data-hands", str(hands))
        with self.page.expect_download() as started:
            self.page.get_by_role("button", name="Download your hands").click()
        started.value.save_as(started.value.suggested_filename)
        return Path(started.value.suggested_filename)


@pytest.fixture(scope="module")
def window(browser):  # noqa: F811
    """The tests share one, so that the page's scripts are fetched once."""
    context = browser.new_context(viewport={"width": 1366, "height": 768}, reduced_motion="reduce")
    context.set_default_timeout(PATIENCE)
    errors, requests = [], []
    context.on("console", lambda said: said.type == "error" and errors.append(said.text))
    context.on("weberror", lambda error: errors.append(str(error.error)))
    context.on("request", lambda request: requests.append(request.url))
    context.on("page", lambda page: page.on("websocket", lambda ws: requests.append(ws.url)))
    return context, errors, requests


@pytest.fixture
def seat(window, address, here):
    """A new person at /play. No tab may log an error, or ask another host for anything."""
    (context, errors, requests), host = window, address.removeprefix("http://")
    errors.clear()
    requests.clear()
    context.clear_cookies()
    seat = Seat(context.new_page())
    seat.page.goto(f"{address}/play")
    seat.at(1)
    yield seat
    for page in context.pages:
        page.close()
    own = f"http://{host}/", f"ws://{host}/", "data:", f"blob:http://{host}/"
    assert errors == []
    assert requests and [url for url in requests if not url.startswith(own)] == []


@pytest.mark.study
def test_a_known_policy_is_covered_and_fit_agrees_and_it_enters_the_tournament(seat, blufflab):
    page, kuhn = seat.page, GAMES["kuhn"]
    tree, person = (
        tree_of(kuhn),
        PlayerReader(kuhn, Files()).read({"rule": "equilibrium", **TRAITS}),
    )
    chances = Lineup(kuhn, [person]).chances(tree.views)[0].tolist()
    policy = {state.label: row for state, row in zip(tree.states, chances, strict=True)}
    seat.type("Your name", NAME)
    page.evaluate(PERSON, [5, policy])
    expect(page.locator(".too-few")).to_contain_text("Too few hands to tell")
    expect(page.locator(".verdict")).to_contain_text("Too few hands to tell")
    assert len(seat.download(5).read_text("utf-8").splitlines()) < 12
    expect(page.locator(".bluffs")).to_contain_text("the equilibrium bluffs")
    page.evaluate(PERSON, [300, policy])
    path = seat.download(300)

    (row,) = blufflab.table(seat.texts(".command")[0].removeprefix("blufflab ")).to_dict("records")
    assert row["name"] == NAME
    shown = np.reshape(seat.numbers(".trait .numbers"), (3, 3))
    for (trait, true), ends in zip(TRAITS.items(), shown, strict=True):
        assert ends == pytest.approx([row[trait + e] for e in ("", "_low", "_high")], abs=0.0051)
        assert ends[1] <= true <= ends[2]
    assert seat.texts(".ticks :nth-child(2)") == ["0: optimal play"] * 3
    assert seat.texts(".mistakes td")[0].startswith("Your worst: You hold")
    assert "confidence not identified" not in row["caveats"]
    assert page.locator(".trait .peer").count() == 0  # Theirs is another rule.

    states = fit(path, game="kuhn", table="states").set_index(["state", "action"])
    cells = "rows => rows.map(row => [...row.cells].map(cell => cell.innerText))"
    rows = page.locator(".frequencies tbody tr").evaluate_all(cells)
    labels = {state_in_words(kuhn, state): state.label for state in tree.states}
    for words, times, action, share, _, equilibrium in rows:
        state = labels[words]
        wanted, ends = (
            states.loc[state, action],
            [*map(int, re.findall(r"\d+", share + equilibrium))],
        )
        columns = ["observed", "observed_low", "observed_high", "nash"]
        assert ends == pytest.approx(100 * wanted[columns].to_numpy(float), abs=0.501)
        assert int(times) == wanted["decisions"]
        assert ends[1] - 0.5 <= 100 * policy[state][1 + (action == "bet")] <= ends[2] + 0.5
    assert len(rows) >= 10

    profits = pd.read_csv(path).groupby("hand")["profit"].first()
    assert seat.numbers(".winnings .total") == [profits.sum()] and len(profits) == 300
    assert "95% interval" in seat.texts(".winnings .interval")[0]

    expect(page.locator(".pt-near .pt-name")).to_have_text(NAME)
    assert page.locator(".play b").count() == 0
    page.get_by_role("button", name="Enter the tournament").click()
    expect(page.locator(".facts")).to_contain_text("41 players")
    expect(page.locator(".leaderboard")).to_contain_text(f"{NAME} (fitted)")
    page.reload()
    page.get_by_role("button", name="Step", exact=True).click()
    expect(page.locator(".round")).to_contain_text("Round 1 of")
    expect(page.locator(".leaderboard .picked")).to_contain_text(f"{NAME} (fitted)")
    page.get_by_role("link", name="Play a hand").click()
    expect(page.locator(".portrait")).to_have_attribute("data-hands", "300")
    assert page.locator(".trait .peer").count() == 0  # Nobody is their own peer.
    page.once("dialog", lambda dialog: dialog.accept())
    page.get_by_role("button", name="Start afresh").click()
    expect(page.locator(".winnings")).to_have_attribute("data-hands", "0")
    page.goto(page.url.removesuffix("play"))
    expect(page.locator(".facts")).to_contain_text("40 players")


def test_no_limit_chips_add_up_and_hidden_cards_stay_on_the_server(seat):
    holdem, total, pots = GAMES["holdem"], 0, []
    twin = WaitingTables(Lineup(holdem, [PlayerReader(holdem, Files()).read("raiser")]))
    twin.seed(SEED)
    seat.sit("holdem", "raiser")
    seat.type("Size", "250")
    seat.page.keyboard.press("r")
    expect(seat.page.get_by_role("alert")).to_contain_text("The size must be from")

    def traffic():
        frames = (f if isinstance(f, str) else f.decode("utf-8", "ignore") for f in seat.frames)
        return re.sub(r"\\u(266.)", lambda code: chr(int(code[1], 16)), " ".join(frames))

    for keys in ("f", "4r", "3rccf", "ccccccc", "2r4r"):
        twin.advance([NEXT_HAND])
        other = 1 - twin.sittings["seat"][0]
        hidden = faces(holdem, twin.sittings["hand"]["deal"]["cards"][0, 2 * other :][:2].tolist())
        for key in keys:
            if key.isdigit():
                seat.page.keyboard.press(key)
            elif not seat.texts(".moves .deal"):
                assert sum(seat.numbers(".pt-stack, .pt-pot strong")) == 200
                assert not [card for card in hidden if card in traffic()]
                seat.press(key)
        assert all(card in traffic() for card in seat.texts(".pt-near .pt-card"))
        showdown = seat.texts(".pt-street") == ["Showdown"]
        assert [card in traffic() for card in hidden] == [showdown] * 2 and showdown != (
            "f" in keys
        )
        assert seat.texts(".pt-far .pt-card") == (hidden if showdown else ["", ""])
        (own,), (others,) = seat.numbers(".pt-near .pt-stack"), seat.numbers(".pt-far .pt-stack")
        total, pots = total + own - 100, pots + seat.numbers(".pt-pot strong")
        assert own + others == 200 and abs(own - others) in (0, pots[-1])
        expect(seat.page.locator(".winnings")).to_have_attribute("data-hands", str(len(pots)))
        assert seat.numbers(".winnings .total") == [total] and str(SEED) not in traffic()
        seat.frames.clear()
        seat.press("n")
    assert pots.count(200) == 2
    assert seat.download(5).read_text("utf-8").count("????") == 2


def test_a_double_click_or_a_held_key_acts_once(seat):
    seat.sit("holdem", "caller")
    page, turn = seat.page, seat.turn
    page.locator(".moves .call").evaluate("button => { button.click(); button.click(); }")
    seat.at(turn + 1)
    page.locator(".moves .call").click()
    seat.at(turn + 2)
    page.mouse.down(click_count=2)  # The second click comes after the answer to the first.
    page.mouse.up(click_count=2)
    page.keyboard.down("r")
    seat.at(turn + 3)
    page.keyboard.down("r")
    page.keyboard.up("r")
    seat.type("Your name", "Ann")  # The server takes events in order.
    expect(page.locator(".pt-near .pt-name")).to_have_text("Ann")
    assert seat.turn == turn + 3 and seat.texts(".pt-street") == ["River"]
    assert re.findall(r"You (check|bet)", seat.texts(".so-far")[0])[-2:] == ["check", "bet"]


def test_hands_outlast_their_tab_until_the_person_starts_afresh(seat):
    seat.type("Your name", "Ann")
    seat.finish(3)
    seat.press("n")
    before, context, url = seat.texts(".playing, .winnings"), seat.page.context, seat.page.url
    assert seat.texts(".welcome") == []
    seat.page.close()
    one, other = Seat(context.new_page()), Seat(context.new_page())
    for tab in one, other:
        tab.page.goto(url)
        expect(tab.page.locator(".welcome")).to_contain_text("The hands of Ann")
        assert tab.texts(".playing, .winnings") == before

    turn = one.turn
    one.press("c")
    other.press("c")  # It answers a turn that is over, and so only catches up.
    assert one.turn == other.turn == turn + 1
    one.page.once("dialog", lambda dialog: dialog.accept())
    one.page.get_by_role("button", name="Start afresh").click()
    expect(one.page.locator(".winnings")).to_have_attribute("data-hands", "0")
    other.type("Your name", "Ann Lee")  # This must not bring her back.
    expect(other.page.locator(".winnings")).to_have_attribute("data-hands", "0")


def test_a_hand_of_the_population_is_replayed_and_its_leader_can_be_played(seat):
    page = seat.page
    page.get_by_role("link", name="Watch the population").click()
    page.get_by_role("button", name="Step", exact=True).click()
    hand, box = page.locator(".hand"), page.get_by_label("Hand", exact=True)
    expect(hand.locator("tbody tr")).to_have_count(1)
    (leader,), cards = seat.texts(".pt-near .pt-name"), seat.texts(".pt-near .pt-card")
    assert leader in seat.texts(".leaderboard tbody tr")[0]
    hand.get_by_role("button", name="Result").click()
    expect(hand.locator(".pt-result")).to_contain_text(re.compile("wins the pot|is split"))
    hand.get_by_role("button", name="Next hand").click()  # the same deal, from the other seat
    expect(box).to_have_value("2")
    assert seat.texts(".pt-far .pt-card") == cards and hand.locator("tbody tr").count() == 1
    for _ in range(2):  # The second time, the hand does not change.
        seat.type("Hand", "500")
        expect(box).to_have_value("100")
    expect(hand.locator(".hand-count")).to_contain_text("of 100")

    page.get_by_role("link", name="Play a hand").click()
    page.get_by_label("Opponent").select_option("leader")
    expect(page.locator(".playing .pt-far .pt-name")).to_have_text(leader)
    seat.type("Your name", "Wolfeschlegelsteinhausenbergerdorff " * 5)
    expect(page.locator(".pt-near .pt-name")).to_contain_text("Wolfe")
    cut = "name => name.scrollWidth > name.clientWidth || name.scrollHeight > name.clientHeight"
    assert not page.locator(".pt-near .pt-name").evaluate(cut)
    page.get_by_role("link", name="Watch the population").click()
    expect(page.locator(".round")).to_contain_text("Round 1 of")


def test_the_keyboard_chooses_a_game_and_a_size_and_a_phone_shows_the_table(seat):
    seat.page.get_by_label("Game").focus()
    for game in ("coin-toss", "vajda"):
        seat.press("ArrowUp")
        expect(seat.page.get_by_label("Game")).to_have_value(game)
    seat.type("Your name", NAME)
    seat.sit("holdem", "caller")
    seat.page.get_by_label("Size", exact=True).fill("10")
    seat.press("Enter")
    seat.page.keyboard.press("3")
    expect(seat.page.get_by_label("Size", exact=True)).to_have_value("20")

    seat.page.set_viewport_size({"width": 390, "height": 800})
    seat.finish(1)
    assert seat.page.evaluate(OVERLAPS) == []


def test_bets_and_decks_are_changed_and_an_impossible_one_loses_nothing(seat):
    page = seat.page
    seat.finish(2)
    page.get_by_text("Change the bets or the deck").click()
    for ranks in ("1", "2.5", ""):
        seat.type("Ranks", ranks)
        expect(page.get_by_label("Ranks")).to_have_value("3")
        expect(page.get_by_role("alert")).to_contain_text("Ranks must be a whole number from 2")
    seat.type("Ante", "3")
    expect(page.locator(".rules")).to_contain_text("3 chips in the pot")
    expect(page.locator(".winnings")).to_have_attribute("data-hands", "0")
    page.get_by_label("Opponent").select_option("bayesian")
    expect(page.locator(".belief")).to_contain_text(re.compile(r"takes you for: \w.*\d%"))
    page.get_by_label("Opponent").select_option("level-2")
    expect(page.locator(".pt-far .pt-name")).to_have_text("level-2")
    seat.finish(1)
    assert seat.download(1).name.startswith("kuhn-ante3-Guest")

    page.get_by_label("Game").select_option("leduc")
    seat.type("Ranks", "2")
    expect(page.locator(".rules")).to_contain_text("The cards are Q, K,")
    seat.type("Suits", "1")
    expect(page.get_by_role("alert")).to_contain_text("has 2 cards, and a hand needs 3")
    expect(page.get_by_label("Suits")).to_have_value("2")
    page.get_by_label("Game").select_option("holdem")
    expect(page.get_by_label("Opponent")).to_have_value("solver")
    page.get_by_label("Game").select_option("kuhn")
    expect(page.locator(".winnings")).to_have_attribute("data-hands", "2")


@pytest.mark.study
def test_bayesian_shows_its_progress_in_holdem_and_can_be_left(seat):
    seat.page.get_by_label("Opponent").select_option("bayesian")
    seat.page.get_by_label("Game").select_option("holdem")
    expect(seat.page.locator(".waiting")).to_contain_text(re.compile(r"once: [1-9]\d?%"))
    seat.page.get_by_label("Opponent").select_option("learner")
    expect(seat.page.locator(".pt-far .pt-name")).to_have_text("learner")


def test_a_pick_does_not_outlive_its_run(seat):
    page = seat.page
    page.get_by_role("link", name="Watch the population").click()
    rows = page.locator(".leaderboard tbody tr")
    rows.nth(30).click()
    expect(rows.nth(30)).to_have_class(re.compile("picked"))
    page.get_by_role("button", name="Reset").first.click()
    expect(rows.first).to_have_class(re.compile("picked"))
    expect(rows.first).to_be_in_viewport()
