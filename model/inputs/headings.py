"""Finding the columns of a table of decisions, whatever its headings."""

import itertools
import re
from collections.abc import Mapping, Sequence
from typing import Any

import pandas as pd

from ...agents.errors import InputError, shown, unknown
from .sheets import (
    HEADER_WITHIN,
    MISSING,
    ZTREE,
    NoHeaderError,
    Sheet,
    Source,
    readings,
    sheet_of,
    squeezed,
)

COLUMNS = (
    *("name", "state", "card", "betting", "action", "session", "hand", "profit"),
    *("game", "decided_by", "duplicate_deal"),
)
EXTRA = "extra:"  # before the heading of any other column that is kept
_FILE = "file"  # Unless a table has this heading, it stands for the file's name.
_ACTIONS = {"fold", "check", "call", "bet", "raise"}
_OTREE_WIDE = re.compile(r"\w+\.\d+\.player\.")
_NEEDS = (
    "A table of decisions needs name, action, and either state or card and betting. For another "
    "heading, use --column {}=HEADING."
)


class Columns:
    """Says which headings give each column. `Session+Subject` joins the cells under two."""

    def __init__(self, headings: Mapping[str, str], extra: Sequence[str] = ()) -> None:
        for column in headings:
            if column not in COLUMNS:
                raise unknown("column of a table of decisions:", column, COLUMNS)
        for column, heading in [*headings.items(), *(("a column", heading) for heading in extra)]:
            if not isinstance(heading, str) or not all(map(squeezed, heading.split("+"))):
                raise InputError(
                    f"The heading of {column} needs a letter or digit: {shown(heading)}."
                )
        taken = [squeezed(heading) for heading in headings.values()]
        if len(set(taken)) < len(taken):
            raise InputError("Two columns are given the same heading. Give each its own.")
        # Naming the card or the betting means that any column called `state` is something else.
        unused = {*taken, *(["state"] if {"card", "betting"} & {*headings} else [])}
        self.given = {**headings, **{EXTRA + heading: heading for heading in extra}}
        self.sources = {c: [squeezed(c)] for c in COLUMNS if squeezed(c) not in unused}
        self.sources |= {c: [*map(squeezed, h.split("+"))] for c, h in self.given.items()}
        self.known = [*dict.fromkeys(itertools.chain(*self.sources.values()))]
        self._labels = {*map(squeezed, extra)} - {*COLUMNS, *taken}
        by_file = any(_FILE in self.sources[column] for column in headings)
        #: Whether the user has said that a name means one person in every session.
        self.keeps_people = self.sources.get("name") == ["name"] or by_file

    def of_source(self, source: Source, name: str) -> list[dict[str, str]]:
        """Return each row's `place`, and its text in each of the `COLUMNS` and extra ones."""
        try:
            sheet = sheet_of(source, name, [*self.known, *ZTREE], 2, self._labels)
        except NoHeaderError as error:
            sheet = Sheet(name, [], error.first_row, [])
        return self._cells(sheet)

    def of_frame(self, frame: pd.DataFrame, name: str) -> list[dict[str, str]]:
        """Return the same of a DataFrame."""
        found = [squeezed(str(heading)) for heading in frame.columns]
        columns = [heading for heading in found if heading in self.known]
        if twice := [heading for heading in columns if columns.count(heading) > 1]:
            raise InputError(f"{name} has the column {twice[0]!r} twice. Keep one.")
        cells = frame.loc[:, [heading in columns for heading in found]].itertuples()
        rows = [(label, dict(zip(columns, map(_text, row), strict=True))) for label, *row in cells]
        others = [str(text) for text in frame.columns if squeezed(str(text)) not in columns]
        return self._cells(Sheet(name, columns, others, rows))

    def _cells(self, sheet: Sheet) -> list[dict[str, str]]:
        present = {*sheet.columns, _FILE}
        sources = {column: own for column, own in self.sources.items() if {*own} <= present}
        in_parts = "state" not in sources and ("card" in sources or "betting" in sources)
        needed = ["name", "action", *(["card", "betting"] if in_parts else ["state"]), *self.given]
        for column in needed:
            if column not in sources:
                raise self._lacking(sheet, column)
        sources = {c: own for c, own in sources.items() if in_parts or c not in ("card", "betting")}
        if ZTREE[0] in present:  # Subjects start again in each session, periods in each treatment.
            if "session" not in self.given:
                sources["session"] = [*ZTREE]
            if sources["name"] == ["subject"]:
                sources["name"] = [ZTREE[0], "subject"]
        blank, rows = dict.fromkeys(COLUMNS, ""), []
        for number, row in sheet.rows:
            row.setdefault(_FILE, sheet.name)
            cells = {c: _joined([row[heading] for heading in own]) for c, own in sources.items()}
            rows.append(blank | cells | {"place": f"{sheet.name}, row {number}"})
        return rows

    def _lacking(self, sheet: Sheet, column: str) -> InputError:
        if any(map(_OTREE_WIDE.match, sheet.others)):
            return InputError(
                f"{sheet.name} is oTree's wide export, with a column for each round. Give the "
                "export of one app instead, with --column name=participant.code and the like."
            )
        if column.startswith(EXTRA):
            headings = [*(c for c in sheet.columns if c not in ZTREE), *sheet.others[:40]]
            return InputError(
                f"{sheet.name} has no column {shown(self.given[column])}. "
                f"Its headings are: {', '.join(map(shown, headings))}."
            )
        hint = " If hand is the card, that is card=hand." if column in ("card", "state") else ""
        return InputError(
            f"{sheet.name} has no column {shown(self.given.get(column, column))}. "
            f"{_NEEDS.format(column)}{hint if 'hand' in sheet.columns else ''} Its other headings "
            f"are: {', '.join(map(shown, sheet.others[:40])) or 'none'}."
        )


def holds_decisions(source: Source, name: str) -> bool:
    """Whether many rows name an action, and not as a policy or a table of frequencies does."""
    for reading in readings(source, name) if str(source).strip() else ():
        head = [{*map(squeezed, cells)} for _, cells in itertools.islice(reading, HEADER_WITHIN)]
        acting = sum(bool(words & _ACTIONS) for words in head)
        if 5 * acting > len(head) and not {"probability", "observed"} & set().union(*head):
            return True
    return False


def _joined(cells: list[str]) -> str:
    if len(cells) == 1:
        return cells[0]
    whole = (re.sub(r"\.0+$", "", cell) for cell in cells)
    return " ".join(whole) if MISSING.isdisjoint(cells) else ""


def _text(cell: Any) -> str:
    return "" if pd.isna(cell) is True else str(cell).strip()
