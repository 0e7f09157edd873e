"""What a run estimates beforehand, and what it leaves as it found it."""

import gc

import pytest

from blufflab.model.play import dealer
from blufflab.runs import Experiment, run
from blufflab.runs.running import execution, plan

SMALL = {"players": ["confidence=0.1", "bluff=0.2", "caller"], "rounds": 2, "hands": 60}


@pytest.mark.parametrize(("size", "rounds"), [(3, 1), (3, 40), (300, 1)])
def test_an_estimate_does_not_take_a_rounds_start_for_the_cost_of_hands(
    here, monkeypatch, size, rounds
):
    """On this clock a hand takes a millisecond, and to cut a large round takes a long time."""
    now, cut = [0.0], dealer.shared_batches

    def slow(lineup, pairs, *others):
        now[0] += len(pairs) * 2e-4
        return (b._replace(play=lambda b=b: timed(b)) for b in cut(lineup, pairs, *others))

    def timed(batch):
        (totals,) = batch.play()
        now[0] += 1e-3 * totals["hands"][:, batch.columns[:, 0] >= 0].sum()
        return (totals,)

    monkeypatch.setattr(dealer, "shared_batches", slow)
    monkeypatch.setattr(plan, "clock", lambda: now[0])
    experiment = Experiment(population={"size": size}, hands=4, rounds=rounds, replicates=9)
    work = execution.dry_run(experiment, here / "out")
    assert 1 <= work.seconds / (work.hands * 1e-3) < 1.6


@pytest.mark.parametrize(("chosen", "during"), [(700, 100_000), (0, 0), (500_000, 500_000)])
def test_a_run_collects_garbage_less_often_and_then_as_before(
    chosen, during, tmp_path, monkeypatch
):
    def stop(*arguments):
        raise KeyboardInterrupt(gc.get_threshold()[0])

    monkeypatch.setattr(execution, "pieces", stop)
    usual = gc.get_threshold()
    gc.set_threshold(chosen)
    try:
        with pytest.raises(KeyboardInterrupt, match=f"^{during}$"):
            run(Experiment(**SMALL), tmp_path, workers=1)
        assert gc.get_threshold() == (chosen, *usual[1:])
    finally:
        gc.set_threshold(*usual)
