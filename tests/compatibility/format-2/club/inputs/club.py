from blufflab.agents import PokerAgent
from blufflab.model import PokerModel


class Sulker(PokerAgent):
    def step(self):
        if self.profit < 0:
            self.set_traits(confidence=self.model.keep * self.traits["confidence"])


class Club(PokerModel):
    agent_class = Sulker
    keep = 0.9
    model_reporters = {"richest": lambda model: max(a.bankroll for a in model.agents)}
    agent_reporters = {"behind": lambda agent: agent.bankroll < 1000}
