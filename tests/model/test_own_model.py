"""A live model, extended and edited as a Mesa user would."""

import abc
import copy
import dataclasses
import inspect
import pickle
import random
import subprocess
import sys
import threading
from concurrent.futures import ThreadPoolExecutor

import mesa
import networkx as nx
import numpy as np
import pandas as pd
import pytest
from mesa.discrete_space import Cell, CellAgent, Network, OrthogonalMooreGrid

from blufflab.agents import CALL, FOLD, InputError, PokerAgent, Trait, offer, with_traits
from blufflab.analysis import export, payoffs, rank
from blufflab.model import PokerModel, match
from blufflab.model.progress import watched
from blufflab.runs import Experiment, load

DRAWN = {"size": 8, "confidence_sd": 0.2, "hands": 100, "rounds": 4, "rng": 1}
PAIR = {"players": ["name=a", "name=b,bluff=0.5"], "game": "kuhn", "exact": True, "rng": 1}


def finished(model):
    model.run_model()
    return model


def history(model):
    return model.datacollector.get_agent_vars_dataframe()


def exact(player, opponent="bluff=0.5"):
    return match(player, opponent, game="kuhn", exact=True)["profit"].item()


class Chaser(PokerAgent):
    def __init__(self, *args, **kwargs):
        super().__init__(*args, **kwargs)
        self.losses = 0

    def step(self):
        if self.profit < 0:
            self.losses += 1
            self.set_traits(risk_appetite=self.traits["risk_appetite"] + self.random.random() / 9)


class Casino(PokerModel):
    agent_class = Chaser
    model_reporters = {"richest": lambda model: max(a.bankroll for a in model.agents)}
    agent_reporters = {"losses": "losses", "behind": lambda a: a.bankroll < 1000}

    def pair(self):
        ladder = list(self.agents.sort("bankroll"))
        return list(zip(ladder[::2], ladder[1::2], strict=False))


def test_a_round_is_pair_play_pay_step_evolve_collect():
    seen = []

    class Agent(PokerAgent):
        def step(self):
            seen.append(("step", self.name, self.model.round, self.bankroll))

    class Model(PokerModel):
        agent_class = Agent
        model_reporters = {"n": lambda model: seen.append(("collect", model.round))}

        def pair(self):
            seen.append(("pair", self.round))
            return super().pair()

        def evolve(self):
            seen.append(("evolve", self.round))

    Model(players=["folder", "raiser"], hands=2, bankroll=10).step()
    assert seen == [
        ("collect", 0),
        ("pair", 0),
        ("step", "folder", 1, 8.5),
        ("step", "raiser", 1, 11.5),
        ("evolve", 1),
        ("collect", 1),
    ]


def test_set_traits_changes_play_and_records_together():
    model = PokerModel(**PAIR)
    agent = model.in_order()[0]
    model.step()
    assert agent.profit == pytest.approx(exact("ideal"))
    agent.set_traits(confidence="60%")
    model.step()
    assert agent.profit == pytest.approx(exact("confidence=0.6")) != pytest.approx(exact("ideal"))
    assert history(model).query("id == 0")["confidence"].tolist() == [0, 0, 0.6]
    assert (agent.name, agent.id, agent.confidence) == ("a", 0, 0.6)


@pytest.mark.parametrize(
    ("edit", "message"),
    [
        (lambda a: a.player.traits.__setitem__("confidence", 0.6), "set_traits"),
        (lambda a: a.traits.update(confidence=0.6), "set_traits"),
        (lambda a: setattr(a, "confidence", 0.6), "set_traits"),
        (lambda a: setattr(a, "player", "caller"), "not a player"),
        (lambda a: a.set_traits(confidence=2), "from -1 to 1"),
        (lambda a: a.set_traits(bluff=float("nan")), "not a number"),
        (lambda a: a.set_traits(confidense=0), "Did you mean 'confidence'"),
        (lambda a: dataclasses.replace(a.player, traits={"bluff": 3}), "from 0 to 1"),
        (lambda a: mesa.Agent(a.model), "subclass of PokerAgent"),
        (lambda a: PokerAgent(a.model, a.player, 1, 1000.0), "id = 1 is taken"),
        (lambda a: setattr(a.model, "dealer", "Sam"), "uses `dealer` itself"),
    ],
)
def test_an_edit_that_cannot_take_effect_is_refused_and_changes_nothing(edit, message):
    model = PokerModel(**PAIR, rounds=1)
    with pytest.raises(InputError, match=message):
        edit(model.in_order()[0])
    assert history(finished(model)).equals(history(finished(PokerModel(**PAIR, rounds=1))))


def test_the_order_of_a_dict_of_traits_does_not_matter():
    def played(**traits):
        model = PokerModel(**DRAWN, update="imitation")
        agent = model.in_order()[0]
        agent.player = dataclasses.replace(agent.player, traits=traits)
        return history(finished(model))

    usual = played(confidence=0.1, risk_appetite=0.5, bluff=0.3)
    assert usual.equals(played(bluff=0.3, risk_appetite=0.5, confidence=0.1))


def test_a_change_before_the_first_round_is_what_the_ranking_shows():
    model = PokerModel(**DRAWN)
    agent = model.in_order()[0]
    agent.player = dataclasses.replace(agent.player, traits={"confidence": 0.6})
    row = rank(finished(model)).set_index("id").loc[0]
    assert (row["confidence"], row["independent_unit"]) == (0.6, "block")


@pytest.mark.parametrize("pairing", ["round-robin", "random", "network"])
def test_a_change_between_rounds_makes_the_run_one_unit_and_the_table_says_so(pairing):
    model = PokerModel(**DRAWN | {"rounds": 8}, pairing=pairing)
    for _ in range(6):
        model.step()
    agent = model.in_order()[0]
    agent.set_traits(**agent.traits)
    model.step()
    assert rank(model)["profit_se"].notna().all()
    agent.set_traits(confidence=0.6)
    table = rank(finished(model)).sort_values("id")
    assert set(table["independent_unit"]) == {"replicate"}
    assert table["profit_se"].isna().all()
    assert set(table["traits_of"]) == {"first round"}
    assert "Traits are those of its first round" in export(table, format="latex")
    won = [agent.bankroll - 1000 for agent in model.in_order()]
    assert (table["profit"] * table["n_hands"]).tolist() == pytest.approx(won)
    with pytest.raises(InputError, match="no pairwise table"):
        payoffs(model)


@pytest.mark.parametrize("pairing", ["round-robin", "random", "network"])
@pytest.mark.parametrize("update", [None, "imitation"])
def test_a_removed_agent_plays_no_more(pairing, update):
    model = PokerModel(**DRAWN, pairing=pairing, update=update)
    model.step()
    gone = model.in_order()[2]
    left_with = gone.bankroll
    gone.remove()
    finished(model)
    assert gone.bankroll == left_with
    assert sum(agent.bankroll for agent in model.agents) == 8000 - left_with
    assert load(model).rounds.groupby("round").size().tolist() == [8, 8, 7, 7, 7]


def test_a_new_agent_plays_under_an_id_of_its_own():
    model = PokerModel(**PAIR, hands=100)
    model.step()
    first, second = model.in_order()
    first.remove()
    newcomer = PokerAgent(model, "name=c,confidence=0.6")
    model.step()
    assert newcomer.profit == pytest.approx(exact("confidence=0.6"))
    assert (newcomer.id, newcomer.line, newcomer.unique_id) == (4, 4, 3)  # After two benchmarks.
    child = PokerAgent(model, parent=newcomer, bankroll=5)
    second.remove()
    model.step()
    assert (child.id, child.line, child.bankroll) == (5, 4, pytest.approx(5))
    table = rank(model).set_index("name")
    assert table["n_hands"].to_dict() == {"a": 100, "b": 200, "c": 300}
    assert table.loc["c", "profit"] == pytest.approx(exact("confidence=0.6") / 3)


def test_a_newcomer_on_a_network_needs_a_pairing_of_the_users():
    model = PokerModel(**DRAWN, pairing="network")
    PokerAgent(model)
    with pytest.raises(InputError, match="no place for it"):
        model.step()


@pytest.mark.parametrize("left", [0, 1])
def test_the_run_ends_when_no_match_can_be_played(left):
    class Model(PokerModel):
        def evolve(self):
            for agent in self.in_order()[left:]:
                agent.remove()

    model = finished(Model(**DRAWN, collect_every=9))
    assert model.datacollector.model_vars["round"] == [0, 1]
    assert len(rank(model)) == 8


def test_own_pairs_are_the_ones_that_play():
    class Star(PokerModel):
        def pair(self):
            first, second, _, fourth = self.in_order()
            yield from [(first, second), (second, first), (fourth, first)]

    model = Star(players=["folder", "raiser", "random", "name=x,play=raiser"], hands=2, bankroll=0)
    model.step()
    assert [agent.bankroll for agent in model.in_order()] == [-4.5, 3, 0, 1.5]
    assert np.isnan(model.in_order()[2].profit)


def test_shuffling_the_agents_in_place_changes_no_number():
    class Shuffled(PokerModel):
        def step(self):
            self.agents.shuffle(inplace=True)
            super().step()

    keys = DRAWN | {"pairing": "network", "update": "imitation"}
    plain, shuffled = (history(finished(kind(**keys))) for kind in (PokerModel, Shuffled))
    assert plain.equals(shuffled.sort_index())


def test_a_subclass_that_only_watches_has_the_numbers_and_intervals_of_the_plain_model():
    class Watcher(PokerModel, abc.ABC):
        model_reporters = {"calls": "calls"}

        def __init__(self, start, **keys):
            super().__init__(**keys)
            self.calls = start

        def step(self):
            self.calls += 1
            super().step()

    model = finished(Watcher(10, **DRAWN))
    pd.testing.assert_frame_equal(rank(model), rank(finished(PokerModel(**DRAWN))))
    assert load(model).population["calls"].tolist() == [10, 11, 12, 13, 14]
    assert list(inspect.signature(Watcher).parameters) == ["start", "kwargs"]


def test_reporters_are_columns_of_mesas_collector_and_of_the_results():
    model = finished(Casino(**DRAWN))
    rounds = load(model).rounds
    assert rounds["behind"].equals(rounds["bankroll"] < 1000)
    assert rounds["losses"].equals((rounds["profit"] < 0).groupby(rounds["id"]).cumsum() * 1.0)
    richest = model.datacollector.get_model_vars_dataframe()["richest"]
    assert richest.tolist() == rounds.groupby("round")["bankroll"].max().tolist()


def test_replicates_have_their_own_random_numbers():
    models = [PokerModel(rng=1, replicate=replicate) for replicate in (0, 1, 2, 1)]
    assert len({model.random.random() for model in models}) == 3
    assert len({model.rng.random() for model in models}) == 3


@pytest.mark.parametrize("bluff_calls", [False, True])
def test_bluff_calls_is_a_keyword(bluff_calls):
    model = PokerModel(**PAIR, bluff_calls=bluff_calls)
    model.step()
    keys = {"game": "kuhn", "exact": True, "bluff_calls": bluff_calls}
    profit = model.in_order()[0].profit
    assert profit == pytest.approx(match("ideal", "bluff=0.5", **keys)["profit"].item())
    assert (profit == pytest.approx(exact("ideal"))) != bluff_calls


def test_parameters_are_keywords_and_keys():
    class Raked(PokerModel):
        rake, seats = 0.0, 2

    assert (Raked(rake="5%").rake, Raked().rake) == (0.05, 0)
    model = PokerModel(Experiment(model=Raked, parameters={"seats": "3"}))
    assert (type(model), repr(model.seats)) == (Raked, "3")
    with pytest.raises(InputError, match="Did you mean 'rake'"):
        Experiment(model=Raked, parameters={"rak": 1})
    with pytest.raises(InputError, match="needs a `model`"):
        Experiment(parameters={"rake": 1})


def fails(*arguments):
    return {}["missing"]


@pytest.mark.parametrize(
    ("members", "message"),
    [
        ({"pair": fails}, "fails failed in round 1: .*test_own_model.py, line LINE: KeyError"),
        ({"evolve": fails}, "fails failed in round 1: .*, line LINE: KeyError: 'missing'"),
        ({"agent_class": type("A", (PokerAgent,), {"step": fails})}, "in round 1: .*line LINE"),
        ({"model_reporters": {"x": fails}}, "reporter 'x' failed before round 1: .*line LINE"),
        ({"agent_reporters": {"x": "lossez"}}, "reporter 'x' failed .* no attribute 'lossez'"),
        ({"model_reporters": {"gini": len}}, "'gini' cannot name a column"),
        ({"agent_reporters": {"x": 3}}, "must be a function"),
        ({"agenttype_reporters": {Chaser: {"x": "losses"}}}, "agenttype_reporters would not be"),
        ({"tables": {"deaths": ["id", "age"]}}, "tables would not be collected"),
        ({"evolve": lambda m: setattr(m, "model_reporters", {"x": id})}, "cannot come or go"),
        ({"agent_class": mesa.Agent}, "agent_class must be a subclass of PokerAgent"),
        ({"pair": lambda m: None}, "returned None"),
        ({"pair": lambda m: m.agents}, "not a pair of two agents"),
        ({"pair": lambda m: [(0, 1)]}, "not a pair of two agents"),
        ({"pair": lambda m: [m.in_order()[:1] * 2]}, "paired 'p1' with itself"),
        ({"pair": lambda m: [(m.in_order()[0], PokerModel().in_order()[0])]}, "not among"),
        ({"__init__": lambda m, **keys: None}, "must call super"),
    ],
)
def test_a_fault_names_the_hook_the_round_and_the_line(members, message):
    line = str(fails.__code__.co_firstlineno + 1)
    with pytest.raises(InputError, match=message.replace("LINE", line)):
        type("Model", (PokerModel,), members)(**DRAWN).step()


@with_traits(nerve=Trait(0.5, 0, 1))
def stayer(view, traits, actions):
    offer(actions, CALL, traits.nerve)
    offer(actions, FOLD, 1 - traits.nerve)


class Plot(Cell):
    visits = 0


class Resident(PokerAgent, CellAgent):
    def step(self):
        self.cell.visits += 1
        self.cell = self.cell.neighborhood.select_random_cell()
        self.bankroll += self.cell.visits + getattr(self.cell, "rent", 0)


class Street(PokerModel):
    """What Mesa's own pickling loses: cells' attributes, their layers, and a link that is added."""

    agent_class = Resident

    def __init__(self, *args, **kwargs):
        super().__init__(*args, **kwargs)
        self.space = self.new_space()
        cells = self.space.all_cells.cells
        self.space.add_connection(cells[0], cells[-2])
        for agent in self.agents:
            agent.cell = cells[0]

    def new_space(self):
        grid = OrthogonalMooreGrid((3, 4), random=self.random, cell_klass=Plot)
        grid.create_property_layer("rent", default_value=1.0)
        return grid

    def evolve(self):
        self.space.rent.data += self.rng.random((3, 4))


class Lattice(Street):
    def new_space(self):
        return Network(nx.cycle_graph(12), random=self.random, cell_klass=Plot)

    def evolve(self):
        pass


class Gambler(PokerAgent):
    def __init__(self, *args, **kwargs):
        super().__init__(*args, **kwargs)
        self.model.drawn.append(random.random())

    def step(self):
        self.set_traits(bluff=np.random.random())


class Lottery(PokerModel):
    """Draws from the global generators everywhere that a user's code runs."""

    agent_class = Gambler
    model_reporters = {"noise": lambda model: random.random()}
    agent_reporters = {"luck": lambda agent: np.random.normal()}

    def __init__(self, *args, **kwargs):
        self.drawn = [random.random()]
        super().__init__(*args, **kwargs)
        self.drawn.append(np.random.random())

    def step(self):
        self.drawn.append(random.random())
        super().step()
        self.drawn.append(np.random.random())

    def pair(self):
        return [random.sample(self.in_order(), 2) for _ in range(4)]

    def evolve(self):
        self.drawn.append(random.random())


def draws(model):
    return [*model.drawn, *model.datacollector.model_vars["noise"], *history(model)["luck"]]


def test_the_global_generators_follow_the_seed_and_are_left_as_they_were():
    def played(outside, **keys):
        random.seed(outside), np.random.seed(outside)
        model = finished(Lottery(**DRAWN | keys))
        rank(model)
        assert random.random() == random.Random(outside).random()
        assert np.random.random() == np.random.RandomState(outside).random()
        return model

    first, second = played(1), played(2)
    assert history(first).equals(history(second))
    assert draws(first) == draws(second) == draws(finished(PokerModel(model=Lottery, **DRAWN)))
    every = [*draws(first), *draws(played(1, rng=2)), *draws(played(1, replicate=1))]
    assert len(set(every)) == len(every)
    assert played(1, collect_every=3).drawn == first.drawn


def test_a_failed_hook_gives_the_global_generators_back():
    random.seed(1)
    with pytest.raises(InputError):
        type("Model", (Lottery,), {"evolve": fails})(**DRAWN).step()
    assert random.random() == random.Random(1).random()


def test_models_in_threads_keep_their_own_draws_and_one_held_up_holds_up_no_other():
    def played(seed):
        return draws(finished(Lottery(**DRAWN | {"rng": seed, "rounds": 10})))

    def held(seed):
        with watched(lambda task, share: (waiting.set(), go.wait())):
            return played(seed)

    alone, waiting, go = list(map(played, range(4))), threading.Event(), threading.Event()
    interval = sys.getswitchinterval()
    with ThreadPoolExecutor(4) as pool:
        try:
            sys.setswitchinterval(1e-5)
            first = pool.submit(held, 0)
            assert waiting.wait(60)
            assert list(pool.map(played, (1, 2, 3), timeout=60)) == alone[1:]
        finally:
            sys.setswitchinterval(interval)
            go.set()
    assert first.result() == alone[0]


def test_a_plain_models_own_agents_follow_the_seed_too():
    def played():
        model = PokerModel(**DRAWN)
        model.drawn = []
        Gambler(model)
        return history(finished(model))

    assert played().equals(played())


def test_a_live_model_that_replaces_the_collector_keeps_its_results():
    class Model(PokerModel):
        def __init__(self, **kwargs):
            super().__init__(**kwargs)
            self.datacollector = mesa.DataCollector(agenttype_reporters={PokerAgent: {"n": "name"}})

    model = finished(Model(**DRAWN))
    assert len(model.datacollector.get_agenttype_vars_dataframe(PokerAgent)) == 4 * 8
    assert load(model).rounds.equals(load(finished(PokerModel(**DRAWN))).rounds)


@pytest.mark.filterwarnings("ignore:The `iterations` keyword")
def test_batch_run_reports_the_last_round_and_iterations_are_replicates():
    keys = {key: value for key, value in DRAWN.items() if key != "rng"} | {"seed": 1}
    rows = pd.DataFrame(mesa.batch_run(Casino, keys, iterations=3, display_progress=False))
    for iteration, found in rows.groupby("iteration"):
        model = finished(Casino(**keys, replicate=iteration))
        assert found["bankroll"].tolist() == [agent.bankroll for agent in model.agents]
    assert rows["gini"].nunique() == 3
    every = mesa.batch_run(Casino, keys, data_collection_period=1, display_progress=False)
    assert sorted({row["round"] for row in every}) == [0, 1, 2, 3, 4]
    with pytest.raises(InputError, match="Give iterations or replicate"):
        mesa.batch_run(Casino, keys | {"replicate": 1}, iterations=2, display_progress=False)


COPIES = {
    "deepcopy": copy.deepcopy,
    "copy": copy.copy,
    "pickle": lambda model: pickle.loads(pickle.dumps(model)),
    "through an agent": lambda model: pickle.loads(pickle.dumps(model.in_order()[0])).model,
}
MODELS = {
    "imitation": lambda: PokerModel(**DRAWN, update="imitation", pairing="network"),
    "tables": lambda: PokerModel(**DRAWN, players=["nash"], game="leduc", exact=True),
    "own rule": lambda: PokerModel(**DRAWN, players=[{"rule": stayer}], update="moran"),
    "own model": lambda: Casino(**DRAWN | {"hands": 20_000}),
    "grid": lambda: Street(**DRAWN),
    "network": lambda: Lattice(**DRAWN),
    "global generators": lambda: Lottery(**DRAWN),
}


@pytest.mark.parametrize("how", COPIES)
@pytest.mark.parametrize("kind", MODELS)
def test_a_copy_and_its_original_both_finish_as_an_unbroken_run(kind, how):
    unbroken, model = finished(MODELS[kind]()), MODELS[kind]()
    model.step(), model.step()
    between = COPIES[how](model)
    next(model.play())
    within = COPIES[how](model)
    for other in (within, model, between):
        assert history(finished(other)).equals(history(unbroken))
        assert load(other).scores.equals(load(unbroken).scores)


def test_a_model_from_a_file_unpickles_in_a_new_process_without_the_file(here):
    (here / "m.py").write_text(
        "from blufflab.agents import PokerAgent\nfrom blufflab.model import PokerModel\n"
        + inspect.getsource(Chaser)
        + inspect.getsource(Casino)
    )
    model = PokerModel(model="m.py:Casino", **DRAWN)
    model.step()
    (here / "m.py").unlink()
    script = (
        "import pickle, sys; m = pickle.load(sys.stdin.buffer); m.run_model(); "
        "print([a.bankroll for a in m.agents])"
    )
    printed = subprocess.check_output([sys.executable, "-c", script], input=pickle.dumps(model))
    assert printed.decode().strip() == str([a.bankroll for a in finished(Casino(**DRAWN)).agents])


def test_a_long_chain_of_agents_can_be_copied():
    model = PokerModel(size=3000, pairing="random")
    agents = model.in_order()
    for agent, rival in zip(agents, agents[1:] + agents[:1], strict=True):
        agent.rival = rival
    for how in COPIES.values():
        copied = how(model).in_order()
        assert copied[-1].rival is copied[0] is not agents[0]


@dataclasses.dataclass
class House:
    next: "House | None"


def test_large_spaces_and_a_long_chain_of_any_objects_can_be_copied():
    model = PokerModel(**DRAWN)
    model.grid = OrthogonalMooreGrid((60, 60), torus=True, random=model.random)
    model.ring, model.house = Network(nx.cycle_graph(3000), random=model.random), None
    for cell in (*model.grid, *model.ring):
        assert cell.neighborhood  # Mesa keeps it in the cell.
        model.house = House(model.house)
    copied = copy.deepcopy(pickle.loads(pickle.dumps(model)))
    assert copied.grid[59, 59] in copied.grid[0, 0].neighborhood
    assert copied.ring[2999] in copied.ring[0].neighborhood
    for _ in range(3600 + 3000):
        copied.house = copied.house.next
    assert copied.house is None


def test_a_model_an_agent_results_and_a_ranking_describe_themselves():
    model = Casino(**PAIR | {"exact": False}, hands=10, rounds=3)
    assert repr(model.in_order()[1]) == (
        "<Chaser 'b', id 1: truncnorm, confidence 0, risk_appetite 0, bluff 0.5, bankroll 1,000.0>"
    )
    model.step()
    assert repr(model) == "<Casino: 2 agents at kuhn, own pairing, round 1 of 3, seed 1>"
    for fact in ("model: Casino", "game: kuhn", "50 hands", "unit: replicate", "tables: players"):
        assert fact in repr(load(model))
    ranking = rank(finished(PokerModel(**DRAWN)))
    shown = export(ranking)
    assert "±" in shown._repr_markdown_()
    assert all(note in shown._repr_markdown_() for note in ranking.attrs["notes"])
    assert type(pickle.loads(pickle.dumps(shown))) is str
