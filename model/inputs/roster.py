"""A roster: a table of players, in CSV or xlsx."""

import re

from ...agents.errors import InputError, located, nearest
from ...agents.mood import MOOD_TRAITS, REACTIONS
from ...agents.player import Player
from ...agents.rules import OPTIONAL_TRAITS, RULES
from ...agents.traits import TRAITS
from .copies import COPY_KEYS, read_copies
from .players import NAMED, PlayerReader
from .sheets import Sheet, number_text, read_sheet, squeezed

_DESCRIBING = ("name", "rule", "play", "table", *COPY_KEYS)
SUMMARIES = {"totals", "sum", "subtotal", "averages", "median", "stdev", "standarddeviation"} | {
    whose + word
    for whose in ("", "grand", "overall", "class", "group")
    for word in ("total", "average", "avg", "mean")
}
_TOTAL = re.compile(r"\b(?:sub)?totals?\s*(?::|\(.*\))?$", re.IGNORECASE)  # as in "bold Total"
#: The manual's symbols for the traits, and the word in Chakraborty, Sarkar and Saha's rosters.
_ALIASES = {"confidence": ("α", "alpha", "shift"), "risk_appetite": ("β", "beta")}


def read_roster(name: str, reader: PlayerReader, limit: int) -> list[Player]:
    """Return the players in a roster file, of which there may be `limit`."""
    data = reader.files.read(name)
    traits = [*reader.rule.recorded, *RULES["utility"].traits, *REACTIONS]
    sheet = read_sheet(data, name, list(dict.fromkeys([*_DESCRIBING, *traits])))
    if len(sheet.rows) > limit:
        raise InputError(f"{name} has {len(sheet.rows):,} rows. The limit is {limit:,} players.")
    # Other rules and moods bring columns of their own. Without them, those are a user's notes.
    for rule in {row.get("rule", "") for _, row in sheet.rows}:
        if ".py:" in rule or rule.lower() in RULES:
            traits += reader.rule_for(rule).recorded
    if not REACTIONS.keys().isdisjoint(sheet.columns):
        traits += MOOD_TRAITS
    traits = list(dict.fromkeys(traits))
    if any(squeezed(other) in map(squeezed, traits) for other in sheet.others):
        sheet = read_sheet(data, name, [*_DESCRIBING, *traits])
    _check_header(sheet, traits)
    _check_summaries(sheet)
    sheet.note_others()

    cells = (row.get(trait, "") for _, row in sheet.rows for trait in traits)
    marks = ".," if any("," in cell for cell in cells) else ","  # that could separate thousands
    fitted = "slips" in sheet.others
    players: dict[str, tuple[int, Player]] = {}
    for number, row in sheet.rows:
        with located(f"{name}, row {number}"):
            for player in read_copies(
                _entry(row, reader, marks, fitted), reader, limit - len(players)
            ):
                if (earlier := players.setdefault(player.name, (number, player))[0]) != number:
                    raise InputError(
                        f"the name {player.name!r} is also in row {earlier}. Change one."
                    )
    if not sheet.rows:
        raise InputError(f"{name} has a header but no players.")
    return [player for _, player in players.values()]


def _check_header(sheet: Sheet, traits: list[str]) -> None:
    """Refuse a heading that was probably meant as a trait, since ignoring it would mean 0."""
    suspects = []
    for heading in sheet.others:
        word = squeezed(heading)
        for column in (*traits, "rule"):
            wanted = squeezed(column)
            # Most rosters have no optional trait, so a heading such as "loss" is no attempt at one.
            if column in sheet.columns or column in OPTIONAL_TRAITS:
                meant = wanted not in word and bool(nearest(word, [wanted], 0.85))
            else:
                starts = wanted[:4] in re.split(r"[\W_]+", heading.lower())  # as in "risk level"
                part = starts or (len(word) > 3 and word in wanted)
                part = part or word in _ALIASES.get(column, ())
                meant = part or wanted in word or bool(nearest(word, [wanted], 0.8))
            if meant:
                suspects.append(f"the column {heading!r} looks like {column!r}")
                break
    if suspects:
        counts = any(re.fullmatch(r"[2-9]|[1-9]\d+", row.get("bluff", "")) for _, row in sheet.rows)
        raise InputError(
            f"{sheet.name}: {', and '.join(suspects)}. Rename such a column to that, or to "
            "something unlike it to have it ignored."
            + (" Also, 'bluff' is a chance: one in 4 is written 1/4." if counts else "")
        )
    if not set(sheet.columns) - {"name", *COPY_KEYS}:
        raise InputError(f"{sheet.name} has no column of traits. Add any of: {', '.join(TRAITS)}.")


def _check_summaries(sheet: Sheet) -> None:
    """Refuse a row of totals or averages. But "average" is a fair word for a type or a skill."""
    labels = [{sheet.leads[number], row.get("type", "")} for number, row in sheet.rows]
    last = labels[-1].difference(*labels[:-1]) if labels else set()
    for (number, row), own in zip(sheet.rows, labels, strict=True):
        for label in (name := row.get("name", ""), *sorted(own)):
            summary = squeezed(label) in SUMMARIES and (label == name or label in last)
            if summary or _TOTAL.search(label):
                raise InputError(
                    f"{sheet.name}, row {number}: {label!r} looks like a row of totals or "
                    "averages. Delete or rename it."
                )


def _entry(row: dict[str, str], reader: PlayerReader, marks: str, fitted: bool) -> dict[str, str]:
    entry = {column: cell for column, cell in row.items() if cell}
    if entry.get("rule", "").lower() in set(NAMED) - set(RULES):  # as in an exported ranking
        entry["play"] = entry.pop("rule")
    if re.fullmatch(r"[1-9]\d{0,2}[.,]\d{3}", entry.get("count", "")):
        raise InputError(f"count = {entry['count']!r} can be read two ways. Do not group digits.")
    if "play" in entry:
        entry["play"] = entry["play"].lower()
    elif "table" not in entry and (
        set(entry) - {*COPY_KEYS} != {"name"} or entry["name"] not in NAMED
    ):
        rule = reader.rule_for(entry.get("rule"))
        if fitted and entry.keys().isdisjoint(rule.traits):
            raise InputError(
                "no trait was fitted, and the column caveats says why. Delete the row, or write "
                "0 for no bias."
            )
        for trait in () if fitted else TRAITS:  # `fit` leaves empty a trait that has no effect.
            if trait in row and trait not in entry:
                raise InputError(
                    f"{trait} is empty. Write 0 for no bias, or delete the row if it is no player."
                )
        for trait, cell in entry.items():
            if declared := rule.possible_traits.get(trait):
                if declared.high >= 1000 and re.fullmatch(rf"[1-9]\d{{0,2}}[{marks}]\d{{3}}", cell):
                    raise InputError(
                        f"{trait} = {cell!r} can be read two ways. Do not group digits."
                    )
                entry[trait] = number_text(trait, cell)
    return entry
