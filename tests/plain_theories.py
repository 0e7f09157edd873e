"""A slow, plain twin of the response, which shares no code with blufflab."""

import itertools
import math
from collections import defaultdict


def sure_amount(lottery, a, loss_aversion, gamma):
    def w(p):
        return math.exp(-((-math.log(min(p, 1))) ** gamma)) if p > 0 else 0.0

    def u(x):
        return math.expm1(a * x) / a if a else x

    value = 0.0
    for x, p in lottery.items():
        beyond = sum(q for y, q in lottery.items() if (y > x if x > 0 else y < x))
        only = all(q == 0 or (y >= x if x > 0 else y <= x) for y, q in lottery.items())
        value += (w(1 if only else beyond + p) - w(beyond)) * u(x) * (1 if x > 0 else loss_aversion)
    value /= 1 if value > 0 else loss_aversion
    return math.log1p(a * value) / a if a else value


class Poker:
    """Kuhn with one bet size, or Leduc with two. A history is a list of words for each round."""

    def __init__(self, ranks, suits, ante, bets, raises):
        self.ranks, self.ante, self.bets, self.raises = ranks, ante, bets, raises
        self.deals = defaultdict(float)
        for deal in itertools.permutations(ranks * suits, 1 + len(bets)):
            self.deals[deal] += 1

    def actions(self, words):
        made = sum(word in ("bet", "raise") for word in words)
        return ["fold", "call", *["raise"] * (made < self.raises)] if made else ["check", "bet"]

    def label(self, deal, seat, history):
        shown = zip((deal[seat], deal[-1]), history, strict=False)
        return " / ".join(f"{card}: {' '.join(words)}" if words else card for card, words in shown)

    def showdown(self, deal, seat):
        own, other = (
            (len(deal) > 2 and deal[s] == deal[2], self.ranks.index(deal[s]))
            for s in (seat, 1 - seat)
        )
        return (own > other) - (own < other)

    def response(self, believed, precision, **traits):
        self.policy, self.believed, self.precision, self.traits = {}, believed, precision, traits
        for seat, card in itertools.product(range(2), self.ranks):
            prior = {
                deal: ways * math.exp(2 * traits["confidence"] * self.showdown(deal, seat))
                for deal, ways in self.deals.items()
                if deal[seat] == card
            }
            self.lottery(seat, prior, [[]])
        return self.policy

    def lottery(self, seat, weights, history):
        belief = {deal: weight / sum(weights.values()) for deal, weight in weights.items()}
        words, actor, lottery = history[-1], len(history[-1]) % 2, defaultdict(float)
        made = [sum(word in ("bet", "raise") for word in each) for each in history]
        stake = 1 + sum(n * bet for n, bet in zip(made, self.bets, strict=False)) / self.ante
        if words[-1:] == ["fold"]:
            return {
                (stake - self.bets[len(history) - 1] / self.ante) * (1 if actor == seat else -1): 1
            }
        closed = words[-1:] == ["call"] or words == ["check", "check"]
        if closed and len(history) == len(self.bets):
            for deal, chance in belief.items():
                lottery[stake * self.showdown(deal, seat)] += chance
            return lottery
        branches = []
        if closed:
            for board in {deal[2] for deal in belief}:
                fits = {deal: p for deal, p in belief.items() if deal[2] == board}
                branches.append((sum(fits.values()), self.lottery(seat, fits, [*history, []])))
        elif actor == seat:
            traits, actions = self.traits, self.actions(words)
            tastes = traits["loss_aversion"], traits["probability_weighting"]
            each = [self.lottery(seat, belief, [*history[:-1], [*words, a]]) for a in actions]
            worths = [sure_amount(one, traits["risk_appetite"] / 2, *tastes) for one in each]
            odds = [math.exp(self.precision * worth) for worth in worths]
            for action, odd, one in zip(actions, odds, each, strict=True):
                self.policy[self.label(next(iter(belief)), seat, history), action] = odd / sum(odds)
                branches.append((odd / sum(odds), one))
        else:
            curse = self.traits["cursedness"]
            for action in self.actions(words):
                true = {d: self.believed[self.label(d, actor, history), action] for d in belief}
                mean = sum(belief[deal] * true[deal] for deal in belief)
                joint = {d: belief[d] * ((1 - curse) * true[d] + curse * mean) for d in belief}
                after = self.lottery(seat, joint, [*history[:-1], [*words, action]])
                branches.append((sum(joint.values()), after))
        for chance, one in branches:
            for amount, p in one.items():
                lottery[amount] += chance * p
        return lottery

    def level(self, depth, precision, **traits):
        levels = [self.response(defaultdict(lambda: 1.0), 0, **traits)]
        for _ in range(int(depth) + 1):
            levels.append(self.response(levels[-1], precision, **traits))
        weights = zip((1 - depth % 1, depth % 1), levels[-2:], strict=True)
        plans, totals = defaultdict(float), defaultdict(float)
        for (weight, policy), (label, action) in itertools.product(weights, levels[0]):
            plans[label, action] += weight * self.reach(policy, label) * policy[label, action]
            totals[label] += weight * self.reach(policy, label) * policy[label, action]
        return {(label, action): plan / totals[label] for (label, action), plan in plans.items()}

    def reach(self, policy, label):
        """Return the chance that a player's own earlier actions lead to a state."""
        cards, history = zip(
            *(part.partition(": ")[::2] for part in label.split(" / ")), strict=True
        )
        history = [words.split() for words in history]
        seat, deal, reach = len(history[-1]) % 2, (cards[0], cards[0], cards[-1]), 1.0
        for street, words in enumerate(history):
            for place in range(seat, len(words), 2):
                earlier = self.label(deal, seat, [*history[:street], words[:place]])
                reach *= policy[earlier, words[place]]
        return reach
