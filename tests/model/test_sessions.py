"""Sessions, moods, the learner and carried stacks, against outside values and a plain twin."""

import dataclasses
import itertools
import math
from collections import defaultdict
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from reference_values import rows
from scipy import stats

from blufflab.agents import CALL, FOLD, InputError, Trait, offer, with_memory, with_traits
from blufflab.agents.jit import new_record
from blufflab.agents.view import VIEW
from blufflab.model import PokerModel, explain, match, solve
from blufflab.model.cards.deck import format_cards
from blufflab.model.engine.deals import DEAL, best_seat, see, shuffle, tables_for
from blufflab.model.engine.rng import decision_draws, derive, hand_keys
from blufflab.model.games import GAMES, betting
from blufflab.model.queries.match import Match

TILT = "risk_after_loss=0.8,confidence_after_win=0.3,bluff=0.2,half_life=5,swing=8"


@pytest.mark.parametrize("row", rows("moods"), ids=lambda row: row.player)
def test_moods_agree_with_the_prototype(row):
    keys = {"session": row.session, "hands": 2_000_000, "bluff_calls": True}
    found = match(row.player, row.opponent, **keys).iloc[0]
    assert abs(found.profit - row.profit) < 4 * math.hypot(found.profit_se, row.profit_se)


@pytest.mark.parametrize("row", rows("carried_stacks"), ids=lambda row: row.player)
def test_carried_stacks_agree_with_the_prototype(row):
    keys = {"stack": row.stack, "session": 2000, "hands": 2000 * 15_000, "duplicate": False}
    found = match(row.player, row.opponent, carry_stacks=True, bluff_calls=True, **keys).iloc[0]
    for name, rounding in (("sessions_won", 0), ("session_hands", 0.05)):
        error = math.hypot(found[f"{name}_se"], getattr(row, f"{name}_se") + rounding)
        assert abs(found[name] - getattr(row, name)) < 4 * error
    assert found.hands == round(found.session_hands * 15_000)


class Twin:
    """A player for one session, from the formulas of the manual."""

    def __init__(self, text):
        given = dict(part.split("=") for part in text.split(","))
        self.learns = given.pop("rule", "") == "learner"
        defaults = {"half_life": 12, "swing": 20, "precision": 10, "learning_rate": 0.05}
        self.own = defaultdict(float, defaults | {k: float(v) for k, v in given.items()})
        self.m, self.values, self.used = 0, defaultdict(float), []

    def act(self, seen, put, draws):
        own, g = self.own, math.tanh(self.m / self.own["swing"])
        up, down = max(g, 0), max(-g, 0)
        alpha = own["confidence"] + own["confidence_after_win"] * up
        alpha = np.clip(alpha + own["confidence_after_loss"] * down, -1, 1)
        beta = own["risk_appetite"] + own["risk_after_win"] * up + own["risk_after_loss"] * down
        bluffs = seen.strength < 0.5 and seen.to_call == 0 and draws[0] < own["bluff"]
        h = 1 - seen.strength if bluffs else seen.strength
        rule = self.learner if self.learns else self.truncnorm
        return rule(seen, put, h, alpha, np.clip(beta, -3, 3), draws[1])

    def truncnorm(self, seen, put, h, alpha, beta, draw):
        mean = h + alpha
        ceiling = max(mean, (h if math.isnan(seen.potential) else seen.potential) + beta)
        r, sd = 0, ceiling / 3
        if ceiling > 1e-12:
            r = stats.truncnorm.ppf(draw, -mean / sd, (ceiling - mean) / sd, mean, sd)
        x = (math.floor(r * seen.pot + 0.5) - seen.to_call) // seen.unit * seen.unit
        return FOLD if r * seen.pot < seen.to_call else x if x >= seen.min_raise else CALL

    def learner(self, seen, put, h, alpha, beta, draw):
        in_holdem = seen.street, seen.to_call > 0, min(int(h * 10), 9)
        situation = in_holdem if seen.information < 0 else seen.information
        worth = {FOLD: 0} if seen.to_call else {}
        worth[CALL] = self.values[situation, False] + alpha
        if seen.max_raise:
            worth[seen.pot + seen.to_call] = self.values[situation, True] + alpha + beta
        weights = np.exp(self.own["precision"] * np.array(list(worth.values())))
        self.used.append((situation, put, seen.pot))
        return list(worth)[np.searchsorted(np.cumsum(weights / weights.sum()), draw)]

    def finish(self, chips, big_blind, actions):
        self.m = self.m * 2 ** (-1 / self.own["half_life"]) + chips / big_blind
        for (situation, put, pot), action in zip(self.used, actions, strict=self.learns):
            if action != FOLD:
                key, gain = (situation, action > 0), np.clip((chips + put) / pot, -4, 4)
                self.values[key] += self.own["learning_rate"] * (gain - self.values[key])
        self.used = []


def twin_sessions(sides, game, hands, session, duplicate, carry_stacks, stack):
    """Yield each session as a list of (stacks by seat, actions, what side 0 won)."""
    game, deals = GAMES[game].with_stack(stack), hands // (1 + duplicate)
    keys = tuple(derive(key, -session) for key in hand_keys(1, 0))
    deal, state, seen = map(new_record, (DEAL, betting.STATE, VIEW))
    for number, half in itertools.product(range(-(-deals // session)), range(1 + duplicate)):
        players, stacks, played = list(map(Twin, sides)), list(game.stack), []
        for place in range(min(session, deals - number * session)):
            if 0 in stacks:
                break
            order = [1, 0] if (number + half + place) % 2 else [0, 1]
            table = dataclasses.replace(game, stack=tuple(stacks[side] for side in order))
            shuffle(table.record, deal, keys, 0, number * session + place)
            betting.start(table.record, state)
            actions = []
            while state.status == betting.PLAYING:
                see(table.record, tables_for(game), deal, state, seen)
                draws = decision_draws(deal.key, state.street, state["index"])
                wanted = players[order[state.seat]].act(seen, state["put"][state.seat], draws)
                actions.append((state.seat, betting.legal(table.record, seen, int(wanted))))
                betting.apply(table.record, state, actions[-1][1])
            chips = betting.payoff(state, best_seat(table.record, deal, state))
            for seat, side in enumerate(order):
                won = -chips if seat else chips
                players[side].finish(won, game.big_blind, [a for s, a in actions if s == seat])
                stacks[side] += won if carry_stacks else 0
            played.append((list(table.stack), actions, -chips if order[0] else chips))
        yield played


@pytest.mark.parametrize(
    ("sides", "game", "duplicate", "carry"),
    [
        ((TILT, "confidence=0.9,confidence_after_loss=0.5"), "holdem", True, False),
        ((TILT, "confidence=-0.1"), "holdem", False, True),
        (("rule=learner,bluff=0.2,risk_after_win=0.4", TILT), "holdem", True, True),
        (("rule=learner,learning_rate=0.4", "rule=learner"), "holdem-limit", False, False),
        (("rule=learner,learning_rate=0.4", TILT), "leduc", True, False),
        (("rule=learner", "rule=learner,confidence=0.1"), "vajda", True, False),
    ],
)
def test_engine_transcript_and_twin_agree_hand_by_hand(sides, game, duplicate, carry):
    keys = {"game": game, "hands": 1500 if carry else 400, "session": 45, "stack": 15}
    keys |= {"duplicate": duplicate, "carry_stacks": carry}
    contest, sessions = Match(*sides, **keys), list(twin_sessions(sides, **keys))
    twin, hands = list(itertools.chain(*sessions)), list(contest.hands())
    for hand, (stacks, actions, won) in zip(hands, twin, strict=True):
        assert [(d.seen.seat, d.action) for d in hand.decisions] == actions
        assert (hand.stacks, -hand.payoff if hand.players[0] else hand.payoff) == (stacks, won)
        assert sum(hand.stacks) == sum(hands[0].stacks) and min(hand.stacks) > 0
    row, totals = contest.results().iloc[0], [sum(won for *_, won in s) for s in sessions]
    assert row.hands == len(twin)
    assert row.profit == pytest.approx(sum(totals) / len(twin) / GAMES[game].big_blind)
    assert row.sessions_won == pytest.approx(np.mean(np.sign(totals) + 1) / 2)
    assert row.session_hands == pytest.approx(len(twin) / len(sessions))
    if carry:  # Some go broke, some are too short for a blind, and nobody loses more than it had.
        assert max(map(abs, totals)) == 30 and min(min(hand.stacks) for hand in hands) <= 2
    for hand in hands[:: len(hands) // 7]:  # Any one can be found by itself.
        alone = next(contest._dealer().transcribe(0, hand.number))
        assert (alone.stacks, alone.moods, alone.payoff) == (hand.stacks, hand.moods, hand.payoff)


@pytest.mark.parametrize("player", [TILT, "learner"])
@pytest.mark.parametrize("carry", [False, True])
def test_a_player_scores_exactly_0_against_its_own_copy(player, carry):
    row = match(player, player, hands=20_000, session=70, carry_stacks=carry).iloc[0]
    assert (row.profit, row.profit_se, row.sessions_won) == (0, 0, 0.5)


@pytest.mark.parametrize("duplicate", [True, False])
def test_without_a_mood_sessions_change_nothing(duplicate):
    keys = {"hands": 4000, "duplicate": duplicate}
    idle = match("name=a,risk_after_loss=0,half_life=3", session=7, **keys)
    pd.testing.assert_frame_equal(idle, match("name=a", **keys))


def test_a_fixed_bluffer_earns_most_from_the_learner_near_a_third():
    def won(bluff):
        second = {"unseen: bet": {"call": 2 / 3, "fold": 1 / 3}}  # This loses 1/3 to anything sane.
        table = {"low": {"bet": bluff, "fold": 1 - bluff}, "high": {"bet": 1}} | second
        return match({"table": table}, "learner", game="vajda", session=2000, hands=400_000)

    prototype = {0: 0.05, 1 / 6: 0.22, 1 / 3: 0.33, 0.4: 0.35, 0.5: 0.34, 2 / 3: 0.27, 1: 0.06}
    for bluff, first_seat in prototype.items():
        row = won(bluff).iloc[0]
        assert abs(2 * row.profit + 1 / 3 - first_seat) < 0.005 + 4 * 2 * row.profit_se


def test_the_learner_comes_out_ahead_of_a_timid_player_and_of_a_biased_one():
    timid = "confidence=-0.1,risk_appetite=-0.3"
    assert match("learner", timid, session=20_000, hands=800_000)["profit_low"].item() > 0
    biased = "confidence=0.3,risk_appetite=0.5,bluff=1/3"
    short, long = (match("learner", biased, game="kuhn", session=n).iloc[0] for n in (2, 2000))
    best = solve("kuhn", biased)["exploitability"][0]
    assert max(short.profit_high, 0) < long.profit_low < best


def test_tit_for_tat_raises_a_bet_and_otherwise_calls():
    def action(*cards, **keys):
        return explain("tit-for-tat", *cards, **keys)[["action", "amount"]].values.tolist()

    assert action("7c2d") == [["call", 1]]
    assert action("7c2d", "AsKsQs") == [["check", 0]]
    assert action("7c2d", pot=8, to_call=4) == [["raise", 10]]
    assert action("7c2d", "AsKsQs", pot=6, to_call=2, game="holdem-limit") == [["raise", 2]]
    assert action("J", game="leduc", pot=4, to_call=2) == [["raise", 2]] * 2


@pytest.mark.study
@pytest.mark.parametrize(
    ("player", "keys"),
    [
        ("risk_after_loss=0.5,half_life=1000", {}),
        ("learner", {}),
        ("confidence=-0.1", {"carry_stacks": True, "hands": 200_000}),
    ],
    ids=["long half-life", "learner", "carried stacks"],
)
def test_intervals_cover(player, keys):
    keys = {"session": 200, "hands": 20_000} | keys
    truth = match(player, **keys | {"hands": 300 * keys["hands"], "seed": 10_000}).iloc[0]
    found = pd.concat(match(player, **keys, seed=seed, workers=1) for seed in range(200))
    for name in ("profit", "sessions_won"):
        covered = (found[f"{name}_low"] <= truth[name]) & (truth[name] <= found[f"{name}_high"])
        assert 0.91 <= covered.mean() <= 0.99, name


TOLD = []


def spy(hand, traits, memory):
    TOLD.append({name: hand[name].tolist() for name in hand.dtype.names} | {"before": memory.hands})
    memory.hands += 1


@with_memory(spy, hands=0)
def watcher(view, traits, memory, actions):
    offer(actions, CALL if view.strength > 0.3 else FOLD, 0.8)
    offer(actions, view.min_raise, 0.2)


@pytest.mark.parametrize("opponent", ["bluff=0.3", "raiser", "random"])
def test_a_memory_is_told_what_its_seat_saw_and_no_more(opponent):
    contest = Match({"rule": watcher}, opponent, hands=300, session=50, duplicate=False)
    TOLD.clear()
    contest.results(workers=1)
    for told, hand in zip(TOLD.copy(), contest.hands(), strict=True):
        seat = hand.players.index(0)
        theirs = [
            betting.action_name(d.seen, d.action) for d in hand.decisions if d.seen.seat != seat
        ]
        strength = told.pop("opponent_strength")
        first = hand.decisions[:24]
        assert told.pop("decisions") == len(first)
        own = [d.seen.seat == seat for d in first]
        for name, values, blank in (
            ("own", own, 0),
            ("action", [d.action for d in first], 0),
            ("at_street", [d.seen.street for d in first], 0),
            ("pot", [d.seen.pot for d in first], 0),
            ("to_call", [d.seen.to_call for d in first], 0),
            ("put", [(d.seen.pot - d.seen.to_call) / 2 for d in first], 0),
            ("strength", np.where(own, [d.seen.strength for d in first], np.nan), np.nan),
            ("believed", np.where(own, [d.believed for d in first], np.nan), np.nan),
            ("information", [], -1),
        ):
            np.testing.assert_equal(told.pop(name), [*values, *[blank] * (24 - len(values))])
        assert told == {
            "ranks": [card // 4 for card in hand.holes[seat]],
            "suits": [card % 4 for card in hand.holes[seat]],
            "chips_won": hand.payoff * (1 - 2 * seat),
            "winnings": hand.payoff * (1 - 2 * seat) / 2,
            "seat": seat,
            "street": hand.decisions[-1].seen.street,
            "showdown": hand.showdown,
            "opponent_bets": theirs.count("bet") + theirs.count("raise"),
            "opponent_calls": theirs.count("call"),
            "opponent_checks": theirs.count("check"),
            "opponent_folds": theirs.count("fold"),
            "before": hand.session[1],
        }
        if hand.showdown:
            cards = map(format_cards, (hand.holes[1 - seat], hand.board))
            assert strength == explain("caller", *cards)["strength"].item()
        else:
            assert math.isnan(strength)


def test_a_memory_is_not_told_a_card_that_its_seat_never_looked_at():
    TOLD.clear()
    match({"rule": watcher}, "caller", game="vajda", hands=40, workers=1)
    assert {(told["seat"], *told["ranks"]) for told in TOLD} == {
        (0, 0, -1),
        (0, 1, -1),
        (1, -1, -1),
    }


def test_the_manual_s_reinforcement_learner_equals_a_plain_one(here):
    page = (Path(__file__).parents[2] / "docs/extending.md").read_text("utf-8")
    (here / "roth_erev.py").write_text(page.split('title="roth_erev.py"')[1].split("```")[0])
    keys = {"game": "kuhn", "hands": 600, "session": 200, "duplicate": False}
    for hand in (
        Match("rule=roth_erev.py:roth_erev", "nash", **keys)._dealer().transcribe(0, chances=True)
    ):
        if hand.session[1] == 0:
            propensity = defaultdict(lambda: 2.0)
        seat, used = hand.players.index(0), []
        for d in (d for d in hand.decisions if d.seen.seat == seat):
            state = hand.holes[seat][0], seat, d.seen.to_call > 0
            bold = propensity[state, True] / (propensity[state, True] + propensity[state, False])
            assert d.chances[1 if d.seen.to_call else 2] == pytest.approx(bold)
            used.append((state, d.action == (CALL if d.seen.to_call else 1)))
        for key in used:
            propensity[key] += hand.payoff * (1 - 2 * seat) + 2


def count_bets(hand, traits, memory):
    memory.bets += hand.opponent_bets / (3 - hand.street * traits.fragile)


def sheriff(view, traits, memory, actions):
    offer(actions, CALL if memory.bets > 0 else FOLD, 1 - traits.broken * memory.bets)


FLAWS = {"fragile": Trait(0, 0, 1), "broken": Trait(0, 0, 1)}


def test_a_users_memory_compiles_with_traits_in_either_order(caplog):
    memory, traits = with_memory(count_bets, bets=0), with_traits(**FLAWS)
    for rule in (memory(traits(sheriff)), traits(memory(sheriff))):
        # It folds to the first bet of a session, and then calls. Calling a raiser costs nothing.
        rows = [match({"rule": rule}, "raiser", game="kuhn", session=n).iloc[0] for n in (1, 100)]
        assert [row.profit for row in rows] == pytest.approx([-1, -0.01])
    assert not caplog.records
    with pytest.raises(InputError, match=r"update of rule 'sheriff'.*ZeroDivision.*street 3"):
        match({"rule": rule, "fragile": 1}, "caller")
    with pytest.raises(InputError, match=r"Rule 'sheriff' failed .* sum to 0\.\d"):
        match({"rule": rule, "broken": 0.1}, "raiser")


@pytest.mark.parametrize(
    ("mistake", "message"),
    [
        (lambda: match("learner", game="kuhn", exact=True), "has a memory.*Leave `exact` out"),
        (lambda: solve("kuhn", TILT), "has a mood.*Use `match`"),
        (lambda: PokerModel(game="kuhn", exact=True, benchmarks=["learner"]), "no exact value"),
        (lambda: PokerModel(game="kuhn", exact=True, risk_after_win_sd=1), "no exact value"),
        (lambda: match("ideal", game="kuhn", carry_stacks=True), "kuhn has none. Play holdem"),
        (lambda: match("ideal", game="holdem-limit", carry_stacks=True), "has none"),
        (lambda: match("ideal", session=0), "session = 0"),
        (lambda: match("half_life=0"), "half_life = 0 must be from"),
        (lambda: match("play=caller,swing=3"), "cannot also have swing"),
        (lambda: match({"rule": sheriff}), r"function of \(view, traits, actions\)"),
        (lambda: match({"rule": with_memory(spy, a=0)(count_bets)}), "traits, memory, actions"),
        (lambda: with_memory(sheriff, a=0), r"\(hand, traits, memory\)"),
        (lambda: with_memory(spy), "1 to 64 named numbers"),
        (lambda: with_memory(spy, a=np.zeros(5000)), "at most 4,096 numbers"),
        (lambda: with_memory(spy, a=[0, "x"]), "a = 'x' is not a number"),
        (lambda: with_memory(spy, mean=0), "is taken"),
    ],
)
def test_mistakes(mistake, message):
    with pytest.raises(InputError, match=message):
        mistake()


def test_new_names_take_no_old_one_away(here):
    @with_traits(swing=Trait(0.5, 0, 1), **{f"t{k}": Trait(0, 0, 1) for k in range(12)})
    def swinger(view, traits, actions):
        offer(actions, CALL, traits.swing * (1 + traits.t11))
        offer(actions, FOLD, 1 - traits.swing * (1 + traits.t11))

    own = {"rule": swinger, "swing": 0.25, "t11": 1, "risk_after_loss": 1}
    assert explain(own, "AsKd")["probability"].tolist() == [0.5, 0.5]
    assert Match(own, "ideal").players[0].mood.keys() >= {"half_life", "risk_after_loss"}
    assert "swing" not in Match(own, "ideal").players[0].mood
    (here / "r.csv").write_text("name,bluff,loss,half\nlearner,0,3,1\n")
    model = PokerModel(roster="r.csv", players=[{"name": "tit-for-tat", "bluff": 0}])
    assert [agent.player.rule.name for agent in model.agents] == ["truncnorm"] * 2
