"""Random heads-up hands, played by PokerKit and written down in each site's layout."""

import csv
import datetime
import io
import json
import random
import warnings
from typing import NamedTuple

import pokerkit

NAMES = ("Al calls (2)", "Al")  # the big blind and the button of the first hand
STREETS = ("Preflop", "Flop", "Turn", "River")
AUTOMATIC = [a for a in pokerkit.Automation if "DEALING" not in a.name and "BURN" not in a.name]


class Step(NamedTuple):
    street: int
    seat: int  # 0 is the big blind, as in PokerKit
    verb: str
    added: int = 0
    total: int = 0
    over: int = 0  # above the bet that it raises
    all_in: bool = False


class Played(NamedTuple):
    number: int
    names: tuple[str, str]
    stacks: list[int]
    holes: list[list[str]]
    board: list[str]
    steps: list[Step]
    showdown: bool
    uncalled: list[int]
    collected: list[int]  # after rake, and without the uncalled bet
    rake: int
    rows: list[tuple]  # name, pot, to_call, amount and profit, in big blinds


def play(seed, count, small=50, big=100):
    """Return hands in cents, with every kind of ante and stacks from a chip up."""
    rng = random.Random(seed)
    with warnings.catch_warnings(action="ignore"):
        return [_hand(rng, number, small, big) for number in range(count)]


def _hand(rng, number, small, big):
    antes = rng.choice([(0, 0), (0, 0), (12, 12), (big, 0)])
    stacks = [ante + rng.randint(1, rng.choice([2, 30, 3000]) * big) for ante in antes]
    state = pokerkit.NoLimitTexasHoldem.create_state(
        AUTOMATIC, False, antes[::-1], (small, big), big, stacks, 2
    )
    deck = rng.sample([rank + suit for rank in "23456789TJQKA" for suit in "cdhs"], 9)
    holes, board, names = [deck[:2], deck[2:4]], [], NAMES[:: 1 - 2 * (number % 2)]
    steps = [Step(0, seat, "ante", antes[seat]) for seat in (0, 1) if antes[seat]]
    for seat, verb, blind in ((1, "small", small), (0, "big", big)):
        steps.append(Step(0, seat, verb, min(blind, stacks[seat] - antes[seat])))
    state.deal_hole("".join(holes[0]))
    state.deal_hole("".join(holes[1]))
    rows = []
    while state.status:
        if state.actor_index is None:
            cards = deck[4 + len(board) : max(7, 5 + len(board))]
            board += cards
            state.burn_card("??")
            state.deal_board("".join(cards))
        elif not state.checking_or_calling_amount and not all(state.stacks):
            state.check_or_call()  # PokerKit asks even where there is no choice.
        else:
            seen = state.total_pot_amount, state.checking_or_calling_amount
            steps.append(step := _act(rng, state, big))
            rows.append((step.seat, *seen, step.over))

    bets = [sum(s.added for s in steps if s.seat == seat and s.verb != "ante") for seat in (0, 1)]
    taken = [state.payoffs[seat] + antes[seat] + min(bets) for seat in (0, 1)]
    rakes = [amount // 20 if board else 0 for amount in taken]
    return Played(
        number,
        names,
        stacks,
        holes,
        board,
        steps,
        steps[-1].verb != "fold",
        [bet - min(bets) for bet in bets],
        [amount - rake for amount, rake in zip(taken, rakes, strict=True)],
        sum(rakes),
        [(names[s], *(x / big for x in (*rest, state.payoffs[s]))) for s, *rest in rows],
    )


def _act(rng, state, big):
    seat, street, price = state.actor_index, state.street_index, state.checking_or_calling_amount
    mine, level, stack = state.bets[seat], max(state.bets), state.stacks[seat]
    draw = rng.random()
    if draw < 0.2 and price:
        state.fold()
        return Step(street, seat, "fold")
    if draw < 0.6 and state.can_complete_bet_or_raise_to():
        total = min(2 * level + rng.randint(big, 3 * big), mine + stack)
        state.complete_bet_or_raise_to(total)
        verb = "raise" if level else "bet"
        return Step(street, seat, verb, total - mine, total, total - level, total - mine == stack)
    state.check_or_call()
    return Step(street, seat, "call" if price else "check", price, mine + price, 0, price == stack)


class Layout(NamedTuple):
    """Templates of lines. Those of steps are separated by bars, in the order of `VERBS`."""

    heading: str
    seat: str
    steps: str
    dealt: str
    board: str
    shows: str
    returned: str
    collected: str
    summary: str = ""
    all_in: str = ""  # in place of a call, bet or raise that takes the last chip
    gross: bool = False  # An uncalled bet is part of the pot and of what is collected.
    money: str = "${:,.2f}"


VERBS = ("ante", "small", "big", "fold", "check", "call", "bet", "raise")
_STARS = Layout(
    "PokerStars Hand #{n}:  Hold'em No Limit ($0.50/$1.00 USD) - {t:%Y/%m/%d %H:%M:%S} ET\n"
    "Table 'Omaha Limit 5/10' 2-max Seat #2 is the button",
    "Seat {seat}: {p} ({a} in chips)",
    "{p}: posts the ante {a}|{p}: posts small blind {a}|{p}: posts big blind {a}|{p}: folds|"
    "{p}: checks|{p}: calls {a}|{p}: bets {a}|{p}: raises {over} to {total}",
    "*** HOLE CARDS ***\nDealt to {p} [{c}]",
    "*** {STREET} *** {before}[{c}]",
    "{p}: shows [{c}] (a hand)",
    "Uncalled bet ({a}) returned to {p}",
    "{p} collected {a} from pot",
    "*** SUMMARY ***\nTotal pot {pot} | Rake {rake}",
)
_PARTY = Layout(
    "***** Hand History for Game {n} *****\n$100 USD NL Texas Hold'em Blinds(0.50/1) - "
    "{t:%A, %B %d, %H:%M:%S} EDT {t:%Y}\nTable Oak (Real Money)\nSeat 2 is the button",
    "Seat {seat}: {p} ( {a} USD )",
    "{p} posts ante [{a} USD]|{p} posts small blind [{a} USD].|{p} posts big blind [{a} USD].|"
    "{p} folds|{p} checks|{p} calls [{a} USD]|{p} bets [{a} USD]|{p} raises [{a} USD]",
    "** Dealing down cards **\nDealt to {p} [  {c} ]",
    "** Dealing {street} ** [ {commas} ]",
    "{p} shows [ {commas} ]a hand.",
    "",
    "{p} wins {a} USD from the main pot with a hand.",
    all_in="{p} is all-In  [{a} USD]",
    gross=True,
)
_WINNING = _STARS._replace(
    heading="Hand #{n} - Holdem(No Limit) - $0.50/$1.00 - {t:%Y/%m/%d %H:%M:%S} UTC\n"
    "Oak 2-max Seat #2 is the button",
    seat="Seat {seat}: {p} ({a})",
    steps="{p} posts ante {a}|{p} posts the small blind {a}|{p} posts the big blind {a}|{p} folds|"
    "{p} checks|{p} calls {a}|{p} bets {a}|{p} raises {a} to {total}",
    shows="{p} shows [{c}] (a pair [2c 2d 3c 4c 9h])",
    collected="Seat {seat}: {p} did not show and won {a}",
    summary="Total pot {net} | Rake $0.00 | JP Fee {rake}",
)
LAYOUTS = {
    "stars": _STARS,
    "gg": _STARS._replace(
        heading="Poker Hand #HD{n}: Hold'em No Limit ($0.5/$1) - {t:%Y/%m/%d %H:%M:%S}\n"
        "Table 'Oak' 2-max Seat #2 is the button",
        summary="Total pot {pot} | Rake $0 | Jackpot {rake} | Bingo $0",
    ),
    "full tilt": _WINNING._replace(
        heading="Full Tilt Poker Game #{n}: Table Oak (heads up) - $0.50/$1 - No Limit Hold'em - "
        "{t:%H:%M:%S} ET - {t:%Y/%m/%d}",
        steps="{p} antes {a}|{p} posts the small blind of {a}|{p} posts the big blind of {a}\n"
        "The button is in seat #2|{p} folds|{p} checks|{p} calls {a}|{p} bets {a}|"
        "{p} raises to {total}",
        shows="{p} shows [{c}] a hand",
        returned="Uncalled bet of {a} returned to {p}",
        collected="{p} wins the pot ({a})",
        summary=_STARS.summary,
    ),
    "party": _PARTY,
    "party 2019": _PARTY._replace(
        heading="***** Hand History For Game {n}abc *****\n0.50/1 Texas Holdem Game Table (NL) - "
        "{t:%a %b %d %H:%M:%S} EST {t:%Y}\nTable Oak (Real Money) -- Seat 2 is the button",
        seat=_WINNING.seat,
        steps="{p} posts ante ({a})|{p} posts small blind ({a})|{p} posts big blind ({a})|"
        "{p} folds|{p} checks|{p} calls ({a})|{p} bets ({a})|{p} raises {a} to {total}",
        all_in="",
        shows="{p} balance 0, lost 5[ {commas} ] [ a pair -- Ad,Ah,Qs,9c,7s ]",
        collected="{p} balance 1, bet 1, collected {a}, net +1",
        summary="Main Pot: {net} Rake: {rake}",
    ),
    "888": _PARTY._replace(
        heading="***** 888poker Hand History for Game {n} *****\n0,50 $/1 $ Blinds No Limit Holdem "
        "- *** {t:%d %m %Y %H:%M:%S}\nTable Oak 2 Max (Real Money)\nSeat 2 is the button",
        seat="Seat {seat}: {p} ( {a} )",
        steps=_PARTY.steps.replace(" USD", ""),
        all_in="",
        shows="{p} mucks [ {commas} ]",
        collected="{p} collected [ {a} ]",
        gross=False,
        money="{:_.2f} $",
    ),
    "ongame": _WINNING._replace(
        heading="***** History for hand R5-1-{n} *****\nStart hand: {t:%a %b %d %H:%M:%S} CET "
        "{t:%Y}\nTable: Oak [1] (NO_LIMIT TEXAS_HOLDEM $0.50/$1, Real money)\nButton: seat 2",
        steps="{p} posts ante ({a})|{p} posts small blind ({a})|{p} posts big blind ({a})|"
        "{p} folds|{p} checks|{p} calls {a}|{p} bets {a}|{p} raises {a} to {total}",
        dealt="Dealing pocket cards\nDealing to {p}: [{commas}]",
        board="--- Dealing {lower} [{commas}]",
        shows="",
        returned="",
        collected="",
        summary="Summary:\nMain pot: {pot} won by somebody\nRake taken: {rake}\n{nets}",
    ),
    "absolute": _STARS._replace(
        heading="Stage #{n}: Holdem (1 on 1)  No Limit $0.50/$1 - {t:%Y-%m-%d %H:%M:%S} (ET)\n"
        "Table: OAK (Real Money) Seat #2 is the dealer",
        seat="Seat {seat} - {p} ({a} in chips)",
        steps="{p} - Ante {a}|{p} - Posts small blind {a}|{p} - Posts big blind {a}|{p} - Folds|"
        "{p} - Checks|{p} - Calls {a}|{p} - Bets {a}|{p} - Raises {a} to {total}",
        all_in="{p} - All-In {a}",
        shows="{p} - Shows [{c}] (a hand)",
        returned="{p} - returned ({a}) : not called",
        collected="{p} Collects {a} from main pot",
        summary="Total Pot({pot}) | Rake ({rake})",
    ),
    "winamax": _WINNING._replace(
        heading="Winamax Poker - CashGame - HandId: #1-{n}-1 - Holdem no limit (0.12€/0.50€/1€) - "
        "{t:%Y/%m/%d %H:%M:%S} UTC\nTable: 'Oak' 2-max (real money) Seat #2 is the button",
        steps=_STARS.steps.replace(":", ""),
        returned="",
        collected=_STARS.collected,
        summary="Total pot {net} | Rake {rake}",
        gross=True,
        money="{:.2f}€",
    ),
    "winning": _WINNING,
    "winning 2016": _STARS._replace(
        heading="Game started at: {t.year}/{t.month}/{t.day} {t.hour}:{t.minute}:{t.second}\n"
        "Game ID: {n} 0.50/1 Oak (Hold'em)\nSeat 2 is the button",
        seat="Seat {seat}: {p} ({a}).",
        steps="{p} ante ({a})|{p} has small blind ({a})|{p} has big blind ({a})|{p} folds|"
        "{p} checks|{p} calls ({a})|{p} bets ({a})|{p} raises ({a})".replace("{p}", "Player {p}"),
        all_in="Player {p} allin ({a})",
        dealt="Player {p} received card: [{cards[0]}]\nPlayer {p} received card: [{cards[1]}]",
        shows="Player {p} shows: A hand [{c}].",
        collected="*Player {p} mucks (does not show cards). Bets: 1. Collects: {a}. Wins: 1.",
        summary="Pot: {net}. Rake {rake}",
        money="{:.2f}",
    ),
    "ignition": _STARS._replace(
        heading="Ignition Hand #{n} TBL#1 HOLDEM No Limit - {t:%Y-%m-%d %H:%M:%S}\n"
        "Table Info: Version: 1, Type: MVS, Stakes: $0.50-$1, Table: 0A",
        steps="{p} : Ante chip {a}|{p} : Small Blind {a}|{p} : Big blind {a}|{p} : Folds|"
        "{p} : Checks|{p} : Calls {a}|{p} : Bets {a}|{p} : Raises {a} to {total}",
        all_in="{p} : All-in {a}",
        dealt="*** HOLE CARDS ***\n{p} : Card dealt to a spot [{c}]",
        shows="{p} : Mucks [{c}] (One pair)",
        returned="{p} : Return uncalled portion of bet {a}",
        collected="{p} : Hand result {a}",
        summary="Total Pot({pot})",
    ),
    "pokernow": Layout(
        "-- starting hand #{n} (id: x{n})  No Limit Texas Hold'em (dead button) --",
        "",
        '"{p}" posts an ante of {a}|"{p}" posts a small blind of {a}|"{p}" posts a big blind of '
        '{a}|"{p}" folds|"{p}" checks|"{p}" calls {total}|"{p}" bets {a}|"{p}" raises to {total}',
        "Your hand is {symbols}",
        "{street}:  [{symbols}]",
        '"{p}" shows a {symbols}.',
        'Uncalled bet of {a} returned to "{p}"',
        '"{p}" collected {a} from pot',
        "-- ending hand --",
        money="{:.2f}",
    ),
}


def _time(hand):
    return datetime.datetime(2024, 12, 31, 23, 50) + datetime.timedelta(seconds=20 * hand.number)


def _cards(cards):
    symbols = ", ".join(cards).translate(str.maketrans("cdhs", "♣♦♥♠")).replace("T", "10")
    return {"cards": cards, "c": " ".join(cards), "commas": ", ".join(cards), "symbols": symbols}


def lines_of(hand, layout, names=None):
    """Yield the lines of a hand, as the first of `NAMES` would have them."""
    names, owner = names or hand.names, hand.names.index(NAMES[0])

    def money(cents):
        text = layout.money.format(cents / 100)
        return text.replace(".", ",").replace("_", " ") if "_" in layout.money else text

    def line(template, seat, amount=0, **more):
        keys = {"p": names[seat], "seat": seat + 1, "a": money(amount)}
        return template.format(**keys, **_cards(hand.holes[seat]), **more)

    yield layout.heading.format(n=hand.number + 1, t=_time(hand))
    yield from (line(layout.seat, seat, hand.stacks[seat]) for seat in (0, 1))
    templates = dict(zip(VERBS, layout.steps.split("|"), strict=True))
    for street, (start, end) in enumerate([(0, 0), (0, 3), (3, 4), (4, 5)]):
        if street and len(hand.board) >= end:
            word, before = STREETS[street], f"[{' '.join(hand.board[:start])}] " if start else ""
            words = {"street": word, "STREET": word.upper(), "lower": word.lower()}
            yield layout.board.format(**_cards(hand.board[start:end]), **words, before=before)
        for step in (step for step in hand.steps if step.street == street):
            template = (step.all_in and layout.all_in) or templates[step.verb]
            sums = {"total": money(step.total), "over": money(step.over)}
            yield line(template, step.seat, step.added, **sums)
            if step.verb == "big":
                yield line(layout.dealt, owner)
    taken = [c + u * layout.gross for c, u in zip(hand.collected, hand.uncalled, strict=True)]
    yield from (line(layout.returned, s, hand.uncalled[s]) for s in (0, 1) if hand.uncalled[s])
    yield from (line(layout.shows, seat) for seat in (0, 1) if hand.showdown)
    yield from (line(layout.collected, seat, taken[seat]) for seat in (0, 1) if taken[seat])
    nets = []
    for seat in (0, 1):
        net = taken[seat] + hand.uncalled[seat] - sum(s.added for s in hand.steps if s.seat == seat)
        template = "Seat {seat}: {p} ($1), net: {sign}{a}" + (
            ", [{commas}]" if hand.showdown else ""
        )
        nets.append(line(template, seat, abs(net), sign="-" if net < 0 else "+"))
    sums = {"pot": sum(taken) + hand.rake, "net": sum(taken), "rake": hand.rake}
    yield layout.summary.format(**{k: money(v) for k, v in sums.items()}, nets="\n".join(nets))


def _ignition(hands):
    for hand in hands:
        seats = zip(("Big Blind", "Dealer"), hand.names, strict=True)
        names = [f"{seat}  [ME]" if name == NAMES[0] else seat for seat, name in seats]
        yield "\n".join(lines_of(hand, LAYOUTS["ignition"], names)) + "\n\n\n"


def _pokernow(hands):
    rows = []
    for hand in hands:
        names = [f"{name} @ id{NAMES.index(name)}" for name in hand.names]
        heading, *rest = filter(None, lines_of(hand, LAYOUTS["pokernow"], names))
        seats = (f'#{s + 1} "{names[s]}" ({hand.stacks[s] / 100:.2f})' for s in (0, 1))
        entries = [heading, f"Player stacks: {' | '.join(seats)}", *rest]
        rows += [(entry, f"{_time(hand).isoformat()}.000Z") for entry in entries]
    numbered = [(*row, 10**14 + order) for order, row in enumerate(rows)]
    csv.writer(file := io.StringIO()).writerows([("entry", "at", "order"), *numbered[::-1]])
    yield file.getvalue()


def _ipoker(hands):
    yield "<session>\n<general><gametype>Holdem NL $0.50/$1</gametype></general>\n"
    types = dict(zip(VERBS, (15, 1, 2, 0, 4, 3, 5, 23), strict=True))
    for hand in hands:
        yield f'<game gamecode="{hand.number}">\n<startdate>{_time(hand)}</startdate>\n'
        for seat, name in enumerate(hand.names):
            paid = sum(step.added for step in hand.steps if step.seat == seat) / 100
            sums = f'win="${hand.collected[seat] / 100}" bet="${paid}"'
            stack = f'chips="${hand.stacks[seat] / 100}"'
            yield f'<player seat="{seat + 1}" name="{name}" {stack} dealer="{seat}" {sums} />\n'
        for seat, name in enumerate(hand.names):
            known = hand.showdown or name == NAMES[0]
            cards = _suits_first(hand.holes[seat]) if known else "X X"
            yield f'<cards type="Pocket" player="{name}">{cards}</cards>\n'
        for street, cards in enumerate([[], hand.board[:3], hand.board[3:4], hand.board[4:]]):
            yield f'<round no="{street + 1}">\n'
            if cards:
                yield f'<cards type="{STREETS[street]}" player="">{_suits_first(cards)}</cards>\n'
            for number, step in enumerate(hand.steps):
                if step.street == street:
                    kind = 7 if step.all_in and step.verb == "call" else types[step.verb]
                    sums = (
                        f'type="{kind}" sum="${(step.total if kind == 23 else step.added) / 100}"'
                    )
                    yield f'<action no="{number}" player="{hand.names[step.seat]}" {sums} />\n'
            yield "</round>\n"
        yield "</game>\n"
    yield "</session>\n"


def _suits_first(cards):
    return " ".join(card[1].upper() + card[0].replace("T", "10") for card in cards)


def _ohh(hands, totals=()):
    words = ["Post Ante", "Post SB", "Post BB", "Fold", "Check", "Call", "Bet", "Raise"]
    for hand in hands:
        boards = [[], hand.board[:3], hand.board[3:4], hand.board[4:], []]
        streets = zip([*STREETS, "Showdown"], boards, strict=True)
        rounds = [{"street": street, "cards": cards, "actions": []} for street, cards in streets]
        for seat, name in enumerate(hand.names):
            held = {"player_id": seat, "cards": hand.holes[seat]}
            if name == NAMES[0]:
                rounds[0]["actions"].append(held | {"action": "Dealt Cards"})
            if hand.showdown:
                rounds[4]["actions"].append(held | {"action": "Shows Cards"})
        for step in hand.steps:
            amount = 0.01 * (step.total if step.verb in totals else step.added)
            action = {"player_id": step.seat, "action": words[VERBS.index(step.verb)]}
            rounds[step.street]["actions"].append(action | {"amount": amount})
        wins = [{"player_id": s, "win_amount": hand.collected[s] / 100} for s in (0, 1)]
        pot = {"amount": (sum(hand.collected) + hand.rake) / 100, "rake": hand.rake / 100}
        fields = {
            **{
                "game_type": "Holdem",
                "bet_limit": {"bet_type": "NL"},
                "game_number": hand.number + 1,
            },
            **{"small_blind_amount": 0.5, "big_blind_amount": 1},
            "start_date_utc": _time(hand).isoformat(),
            "players": [
                {"id": seat, "name": name, "starting_stack": hand.stacks[seat] / 100}
                for seat, name in enumerate(hand.names)
            ],
            "rounds": rounds,
            "pots": [pot | {"player_wins": wins}],
        }
        yield json.dumps({"ohh": fields}, indent=1) + "\n\n"


_WRITERS = {
    "ignition": _ignition,
    "pokernow": _pokernow,
    "ipoker": _ipoker,
    "ohh": _ohh,
    "ohh with totals": lambda hands: _ohh(hands, ("raise", "call")),
}
SITES = [*dict.fromkeys([*LAYOUTS, *_WRITERS])]


def written(hands, site):
    """Return the text of a site's file."""
    if site in _WRITERS:
        return "".join(_WRITERS[site](hands))
    return "".join("\n".join(filter(None, lines_of(h, LAYOUTS[site]))) + "\n\n\n" for h in hands)
