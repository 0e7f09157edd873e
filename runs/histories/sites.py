"""Poker sites' own text formats, through PokerKit's parsers.

Those parsers want tidy input, know only no-limit, miss most sites' antes and owner's cards,
and make up checks and folds to mend a hand. So each hand is tidied first and checked afterwards.
"""

import contextlib
import html
import io
import re
import warnings
from collections.abc import Iterator
from decimal import Decimal
from typing import Any, NamedTuple

from ...agents.errors import require
from .hand import DAMAGED, NOT_HEADS_UP, OTHER_GAME, RecordedHand, Skipped, Unusable
from .phh import hand_from_fields


class Site(NamedTuple):
    name: str
    parser: str  # PokerKit's
    opening: str  # a pattern for the start of a hand
    limit: str  # a pattern for its words for limit hold'em
    no_limit: str  # the words that the parser wants in their place


SITES = (
    Site(
        "PokerStars", "PokerStarsParser", r"PokerStars [\w ]*#", "Hold'em Limit", "Hold'em No Limit"
    ),
    Site(
        "Full Tilt",
        "FullTiltPokerParser",
        "Full Tilt Poker Game #",
        "(?<=- )Limit Hold'em",
        "No Limit Hold'em",
    ),
    Site(
        "PartyPoker",
        "PartyPokerParser",
        r"\*{5} Hand History for Game \d",
        "FL Texas Hold'em",
        "NL Texas Hold'em",
    ),
    Site(
        "Ongame",
        "OngameNetworkParser",
        r"\*{5} History for hand ",
        r"(?<=\()LIMIT TEXAS_HOLDEM",
        "NO_LIMIT TEXAS_HOLDEM",
    ),
    Site("Absolute Poker", "AbsolutePokerParser", r"Stage #\d", "  Normal", "  No Limit"),
    Site("iPoker", "IPokerNetworkParser", '<game gamecode="', "<gametype>Holdem F?L ", ""),
)
SIGN = re.compile(
    "^[ \t]*(?:" + "|".join(f"({site.opening})" for site in SITES) + ")", re.MULTILINE
)
UNPARSED = "that PokerKit could not parse"

_GAME_TYPE = re.compile("<gametype>[^<]*")
_OWN_CARDS = re.compile(r"^Deal(?:t|ing) to (.+?):? ?\[([^\]]+)\]", re.MULTILINE)
_MUCKED = re.compile(r"^Seat \d+: (.+?)(?: \([a-z ]+\))* mucked \[([^\]]+)\]", re.MULTILINE)
_ANTE = re.compile(
    r"^(?P<player>.+?)(?:: posts the ante| antes| posts ante| - Ante) \D{0,2}(?P<ante>\d[\d.,]*)"
)
_SECOND_RUN = re.compile(
    r"^\*\*\* (?:SECOND .*|(?:FLOP|TURN|RIVER) 2 .*)", re.MULTILINE | re.DOTALL
)


def read_site(text: str) -> Iterator[RecordedHand | Skipped]:
    """Yield the hands of a site's file."""
    pokerkit = require("pokerkit", "histories", "Reading a poker site's hand histories")
    openings = list(SIGN.finditer(text))
    # iPoker names the game once, above all its hands.
    game_type = found[0] if (found := _GAME_TYPE.search(text)) else ""
    line, counted = 1, 0
    for opening, end in zip(openings, [*(o.start() for o in openings[1:]), len(text)], strict=True):
        line, counted = line + text.count("\n", counted, opening.start()), opening.start()
        site = SITES[(opening.lastindex or 1) - 1]
        parser = getattr(pokerkit.notation, site.parser)()
        parser.ANTE_POSTING = _ANTE
        try:
            yield hand_from_fields(_fields(site, parser, text[counted:end], game_type), line)
        except Unusable as reason:
            yield Skipped(line, str(reason))


def _fields(site: Site, parser: Any, text: str, game_type: str) -> dict[str, Any]:
    """Return one hand as PHH fields."""
    text, actions, players = _tidied(parser, text)
    text, is_limit = re.subn(site.limit, site.no_limit, text, count=1)
    is_limit = is_limit or bool(re.search(site.limit, game_type))
    if len(players) > 2:
        raise Unusable(NOT_HEADS_UP)
    if not parser.VARIANT.search(text) or (
        game_type and not is_limit and "Holdem NL" not in game_type
    ):
        raise Unusable(OTHER_GAME if actions else DAMAGED)
    if len(players) < 2:
        raise Unusable(DAMAGED)
    try:
        # PokerKit prints the traceback of a hand that it cannot parse.
        with warnings.catch_warnings(action="ignore"), contextlib.redirect_stderr(io.StringIO()):
            (history,) = parser(text, parse_value=_amount, error_status=True)
    except Exception:  # It fails in many ways.
        raise Unusable(UNPARSED) from None
    fields = dict(vars(history))
    if sum(bool(re.match(r"p\d (f|cc|cbr)\b", line)) for line in history.actions) != actions:
        raise Unusable(UNPARSED)

    fields["actions"] = list(history.actions)
    for pattern, action in ((_OWN_CARDS, "d dh p{} {}"), (_MUCKED, "p{} sm {}")):
        for name, cards in pattern.findall(text):
            if name in history.players:
                place = history.players.index(name) + 1
                dealing = action.format(place, "")
                fields["actions"] = [a for a in fields["actions"] if not a.startswith(dealing)]
                fields["actions"].append(dealing + re.sub(r"[\s,]", "", cards))
    if text.startswith("<"):  # XML
        fields["players"] = [html.unescape(name) for name in history.players]
    if is_limit:
        blind = max(history.blinds_or_straddles)
        fields |= {"variant": "FT", "small_bet": blind, "big_bet": 2 * blind}
    return fields


def _tidied(parser: Any, text: str) -> tuple[str, int, set[str]]:
    """Return a hand as its parser wants it, how many actions it has, and who takes part."""
    text = _SECOND_RUN.sub("", text).replace("*** FIRST ", "*** ")
    text = re.sub(
        r"(?<=[> ])[CDHS](?=(?:10|[2-9JQKA])(?: \w+)*</cards>)", lambda s: s[0].lower(), text
    )
    # Ongame's seats are recognised only with their trailing space.
    lines = [f"{line.strip()} " for line in text.split("\n") if 0 < len(line.strip()) < 500]
    seated = {found["player"] for line in lines if (found := parser.STARTING_STACKS.search(line))}
    betting = (parser.FOLDING, parser.CHECKING_OR_CALLING, parser.COMPLETION_BETTING_OR_RAISING)
    kept, actions, players = [], 0, set()
    for line in lines:
        for pattern in (parser.BLIND_OR_STRADDLE_POSTING, *betting):
            if found := pattern.match(line):
                if found["player"] in seated:  # Anything else is chat.
                    kept.append(line)
                    players.add(found["player"])
                    actions += pattern in betting
                break
        else:
            kept.append(line)
    opening = "Game #0 starts.\n" if "Hand History for Game" in lines[0] else ""  # PartyPoker's
    return opening + "\n".join(kept) + "\n\n\n", actions, players


def _amount(text: str) -> Decimal:
    """Read 1,234.50, and also 12,50 and 1.234,50."""
    text = text.rstrip(".,")
    if re.fullmatch(r"[\d.]+,\d\d?", text):
        text = text.replace(".", "").replace(",", ".")
    try:
        return Decimal(text.replace(",", ""))
    except ArithmeticError:
        raise Unusable(DAMAGED) from None
