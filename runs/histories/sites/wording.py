"""How the sites put things: the phrases that they share, and a row for each with its own.

A phrase is a pattern for the start of a line, in any case. `@` is a seated player, and `@:` is
one with the site's `separator`, which tells an action from chat. `{added}` and `{total}` are
amounts, as in an `Event`, and `{any}` is one that is not needed.
"""

from collections.abc import Mapping
from typing import NamedTuple

#: What may stand before a player's name.
LEADS = r"Seat ?\+?\d+: |Deal(?:t|ing) to |\*?Player |Uncalled bet .{1,40} returned to "

#: Each meaning with its phrase. The first that fits a line counts.
PHRASES = {
    "fold": r"@:folds?\b",
    "check": r"@:checks?\b",
    "call": r"@:calls?\b(?: {added})?",
    "raise": r"@:(?:raises (?:{any} ?\S? )?to {total}|(?:bets|raises|caps) {added})",
    "all-in": r"@:(?:is )?all-?in(?:\([a-z-]+\))? {added}(?: to {total})?",
    "ante": r"@:(?:posts (?:the |an )?)?antes?(?: of| chip)? {added}",
    "small blind": r"@:(?:posts |has |ante/)?(?:the |a )?small blind(?: of)? {added}",
    "big blind": r"@:(?:posts |has )?(?:the |a )?big blind(?: of|/bring in)? {added}",
    "post": r"@:(?:posts?|straddles?)\b.*\d",
    "dealt": r"deal(?:t|ing) to @|@:(?:card dealt to a spot|received card)",
    "returned": r"uncalled bet (?:of )?{added}\S{0,2} returned to @|@:return\D+{total}",
    "collected": r"(?:@ collected|@ collects|@:hand result(?:-side pot)?) {added}",
    "muck": r"@:mucks\b",
}
#: The same for lines that name no player.
TABLE_PHRASES = {
    "deal": r"[-* ]*(?:dealing )?(?:hole cards|pocket cards|down cards|pre-flop)",
    "second board": r"(?:flop|turn|river) \(second board",
    "second run": r"[-* ]*(?:(?:second|third) (?:flop|turn|river)|"
    r"(?:flop|turn|river) (?:[23] \*|\(second run))",
    "board": r"[-* ]*(?:dealing |first )?(?:flop|turn|river)\b.*\[|card dealt to table",
    "pot": r"(?:total pot ?|pot: |main pot: ){added}",
    "rake": r"rake taken: {added}",
}


class Site(NamedTuple):
    name: str
    opening: str  # a pattern for the start of a hand
    table: str  # a pattern for the table's name in the heading
    number: str = r"#([\w-]+)"
    separator: str = " "
    phrases: Mapping[str, str] = {}  # in place of the shared ones, or beside them
    limit: str = "$^"  # a pattern for the site's own word for limit betting
    capped: str = "$^"  # a pattern for the mark of a capped table
    anonymous: str = "$^"  # a pattern for the labels of anonymous players
    owner: str = "$^"  # a pattern for the part of a label that alone names the file's owner


_PARTY = Site(
    "PartyPoker",
    r"\*{5} Hand History for Game ",
    table=r"^Table .*?(?= --|$)",
    number=r"Game (\w+)",
    phrases={
        "collected": r"@ wins {added}(?: [A-Z]{3}| chips)?(?: from .*| with .*|\.)?$|"
        r"@ balance .*, collected {total}"
    },
)

SITES = (
    Site("PokerStars", r"PokerStars (?!Tournament)[\w ]{0,30}#", r"^Table '.*'", separator=": "),
    Site("GGPoker", r"Poker Hand #\w+:", r"^Table '.*'", separator=": "),
    Site(
        "Full Tilt",
        r"Full ?Tilt ?Poker Game #",
        table=r"(?:\(\d+\), )?Table .*?(?= - )",
        phrases={"collected": r"@ (?:wins|ties for) (?:the )?(?:main |side )?pot[ #\d]*\({added}"},
        capped=r"- CAP ",
    ),
    _PARTY,
    _PARTY._replace(opening=r"\*{5} Hand History For Game ", anonymous=r"Player\d+"),
    Site(
        "888",
        r"\*{5} [\w. -]{1,30} Hand History for Game ",
        table=r"^(?:Table|Tournament) .*",
        number=r"Game (\d+)",
    ),
    Site(
        "Ongame",
        r"\*{5} History for hand ",
        table=r"^Table: .*\]",
        number=r"hand (\S+)",
        phrases={"net": r"Seat \d+: @ \(.*\), net: (?P<sign>[-+]?){added}"},
    ),
    Site(
        "Absolute Poker",
        r"Stage #\w",
        table=r"^Table: .*?(?= Seat #|$)",
        separator=" - ",
        limit=r"(?i)\bnormal\b",
    ),
    Site("Winamax", r"Winamax Poker - ", r"^Table: '.*'", number=r"HandId: #([\d-]+)"),
    Site(
        "the Winning network",
        r"(?:Game )?Hand #\d+ - ",
        table=r"^.*(?= \d+-max Seat)",
        phrases={"collected": r"Seat \d+: @ .*\band won {added}"},
        capped=r"\(Cap\)",
    ),
    Site(
        "the Winning network",
        r"Game started at: ",
        table=r"(?<=\d )[^\d\s/].*(?= \(.*\)$)",
        number=r"Game ID: (\d+)",
        phrases={"collected": r"@ .*Collects: {added}"},
        capped=r"- CAP -",
    ),
    Site(
        "Ignition, Bovada",
        r"(?:Ignition|Bovada|Bodog)[\w. ]{0,10} Hand #",
        table=r"(?:Tournament #\d+ )?(?:TBL|ID)#\d+",
        separator=" : ",
        phrases={
            "raise": r"@:(?:raises (?:{any} to )?{total}|bets {added})",
            "deposit": r"@:table deposit {added}",
        },
        anonymous=r"(?!\[ME\]).*",
        owner=r"\[ME\]$",
    ),
)

#: Its log is a table, which `pokernow.py` turns into lines.
POKERNOW = Site(
    "PokerNow",
    r"-- starting hand #",
    table="$^",
    phrases={
        "call": r"@:calls {total}",
        "raise": r"@:(?:raises (?:to |with )?|bets ){total}",
        "collected": r"@ (?:collected {added} from pot|(?:gained|wins) {total})",
    },
)
