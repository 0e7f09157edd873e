"""A table as a reader should see it: words for headers, and a note on what the numbers rest on."""

import re
from dataclasses import dataclass, field
from typing import Any

import pandas as pd

from ...agents.errors import InputError, shown
from ...model.measures import CONFIDENCE_LEVEL, LAST_TENTH
from ...model.notes import without_advice
from ...model.table import SHARE, Table
from . import digits

#: Estimates that are shares of 1, shown in per cent.
SHARES = {"hands_won", "showdowns", "sessions_won", "final_share", "alpha_rank"}
#: A name that is made from a player's traits.
CODE = r"c\S+ r\S+ b[\d./e+-]+(?: .*)?"
CODES = "In a name such as c-0.1 r+0.3 b1/6, c is confidence, r is risk appetite and b is bluff."
_HEADERS = {
    "profit_sd": "SD of one hand",
    "n_hands": "Hands",
    "profit_vs_nash": "profit against Nash",
    "exploitability_bound": "exploitability, at least",
    LAST_TENTH: "profit in a session's last tenth",
    "session_hands": "hands a session",
    "n_units": "Units",
    "id": "ID",
    "aic": "AIC",
    "bic": "BIC",
    "n_parameters": "parameters",
    "sweep.rule": "default rule",
    "player_probability": "Player's probability",
    "slope": "average slope",
    "alpha_rank": "alpha-rank",
    "sobol_first": "first-order Sobol index",
    "sobol_total": "total Sobol index",
}
_SPELLINGS = {"vs": "against", "nash": "Nash", "gini": "Gini", "sd": "SD", "se": "SE"}
_NAMING = {
    SHARE: "share of ",
    "profit_vs_": "profit against ",
    "session_profit_vs_": "session profit against ",
}
_UNITS = {"block": "blocks of deals", "simulated study": "simulated studies"}
_WORDS = ("outcome", "measure", "kind", "term", "trait")  # columns whose values are names of ours
_CONTEXT = ("profit_unit", "independent_unit", "n_units", "ideal_rule")
_UNPRINTABLE = re.compile("[\x00-\x1f\x7f-\x9f\u2028\u2029\ud800-\udfff\ufffe\uffff]+")


@dataclass(frozen=True)
class Column:
    header: str
    cells: list[str]
    numeric: bool
    name: str = ""  # in the DataFrame


@dataclass(frozen=True)
class Layout:
    title: str
    columns: list[Column]
    note: str  # profit unit, sample size and seed
    caveats: list[str] = field(default_factory=list)

    @property
    def footnote(self) -> str:
        """All that must go with the table wherever it is printed. Backticks mark code."""
        return " ".join(filter(None, [self.note, *self.caveats]))

    @property
    def rows(self) -> list[tuple[str, ...]]:
        return list(zip(*(column.cells for column in self.columns), strict=True))


def layout(table: Table) -> Layout:
    """Return the readable few columns of a table, each estimate together with its interval."""
    columns = [_column(table.rows, name) for name in _shown(table)]
    notes = [one_line(note) for note in map(without_advice, table.notes) if note]
    return Layout(one_line(table.title), columns, one_line(_note(table, columns)), notes)


def flat(table: pd.DataFrame) -> pd.DataFrame:
    """Return a table with text for column names, and with its index as columns if that is data."""
    labelled = any(table.index.names) or (len(table) and table.index.dtype.kind not in "iu")
    repeated = set(table.index.names) <= set(table.columns)
    table = table.reset_index(drop=repeated or not labelled, allow_duplicates=True)
    table.columns = [
        " ".join(map(str, name)).strip() if isinstance(name, tuple) else str(name) for name in table
    ]
    if table.columns.empty:
        raise InputError("This table has no columns.")
    if table.columns.has_duplicates:
        twice = table.columns[table.columns.duplicated()][0]
        raise InputError(f"This table has two columns called {shown(twice)}. Rename one.")
    return table


def one_line(text: Any) -> str:
    return _UNPRINTABLE.sub(" ", str(text))


def words(name: str) -> str:
    """Return the name of a column or a key as it reads within a sentence."""
    for prefix, said in _NAMING.items():
        if name.startswith(prefix) and name not in _HEADERS:  # The rest is a user's name.
            return said + name.removeprefix(prefix)
    turned = re.sub(r"\btypes\.([^.]+)\.([a-z_.,]+)", r"\2 of \1", name)
    spaced = re.sub(r"_|(?<=[a-z])\.(?=[a-z])", " ", turned)
    return _HEADERS.get(name) or " ".join(_SPELLINGS.get(w, w) for w in spaced.split(" "))


def header(name: str) -> str:
    """Return the name of a column as words. One that is not spelt like a name of ours stays."""
    if not (re.fullmatch(r"[a-z][a-z0-9_.]*", name) or name.startswith(tuple(_NAMING))):
        return one_line(name)
    return one_line(words(name)[:1].upper() + words(name)[1:])


def has_interval(table: pd.DataFrame, name: str) -> bool:
    names = name, f"{name}_low", f"{name}_high"
    return all(n in table and table[n].dtype.kind in "iuf" for n in names)


def _shown(whole: Table) -> list[str]:
    table, chosen = whole.rows, whole.show
    if chosen and all(name in table for name in chosen):
        return list(chosen)
    # Columns picked by hand, or reshaped, are all meant to be seen.
    estimates = [name for name in table if has_interval(table, name)]
    told = {f"{name}_{end}" for name in estimates for end in ("se", "low", "high")}
    told |= {name for name in _CONTEXT if name in table and table[name].nunique() == 1}
    told |= set() if whole.seed is None else {"seed"}
    return [name for name in table if name not in told] or list(table)


def _column(table: pd.DataFrame, name: str) -> Column:
    values, title = table[name].infer_objects(), header(name)
    if values.dtype.kind not in "iuf":
        listed = values.tolist()
        texts = {text: _text(name, text) for text in {v for v in listed if isinstance(v, str)}}
        cells = [texts[v] if isinstance(v, str) else _text(name, v) for v in listed]
        return Column(title, cells, False, name)
    exact = name == "rank" and {*table.get("independent_unit", ())} == {"exact"}
    if exact or not has_interval(table, name):
        return Column(title, digits.plain(values, name), True, name)
    ends = values, table[f"{name}_low"], table[f"{name}_high"]
    if name == "rank":
        return Column(title, [digits.rank(*row) for row in zip(*ends, strict=True)], True, name)
    # Rows that measure different things each take their own digits.
    keys = [key for key in ("outcome", "measure", "kind", "trait", "profit_unit") if key in table]
    kinds = table.groupby(keys, dropna=False).ngroup() if keys else pd.Series(0, table.index)
    value, low, high = (end.astype(float) * (100 if name in SHARES else 1) for end in ends)
    cells = digits.estimates(value, low, high, kinds)
    return Column(f"{title} (%)" if name in SHARES else title, cells, True, name)


def _text(name: str, value: Any) -> str:
    if pd.isna(value) is True:
        return ""
    if isinstance(value, float):
        return digits.plain(pd.Series([value]), name)[0]
    if isinstance(value, bool):
        return str(value).lower()
    return one_line(words(str(value)) if name in _WORDS else value)


def _note(whole: Table, columns: list[Column]) -> str:
    table = whole.rows

    def listed(name: str) -> list[Any]:
        return table[name].dropna().unique().tolist() if name in table else []

    def marked(mark: str, ranks: bool = False) -> bool:
        chosen = (c for c in columns if c.numeric and (c.name == "rank") == ranks)
        return any(mark in cell for column in chosen for cell in column.cells)

    parts = []
    of_traits = listed("outcome") and "profit" not in listed("outcome")
    measured = {
        *(column.name.partition("_vs_")[0] for column in columns),
        *listed("measure"),
        *listed("outcome"),
    }
    if (unit := " or ".join(listed("profit_unit"))) and "session_profit" in measured:
        per_hand = "" if measured.isdisjoint({"profit", LAST_TENTH}) else ", and profit a hand"
        parts.append(f"Session profit is in {unit} a session{per_hand}.")
    elif unit and not of_traits:
        parts.append(f"Profit is in {unit} a hand.")
    if rules := listed("ideal_rule"):
        parts.append(f"Ideal is the unbiased player of the rule {' or '.join(rules)}.")
    if {"effect_low", "difference"} & set(table):
        for name in sorted(SHARES & {*listed("outcome"), *listed("measure")}):
            parts.append(f"{header(name)} is a share of 1.")
    if "tendency" in measured:
        parts.append("Tendency is bets and raises less checks and folds, as a share of actions.")
    marks = [name for mark, name in (("±", "±"), ("[", "A pair in brackets")) if marked(mark)]
    if marks and listed("independent_unit") != ["exact"]:
        source = ""
        sampled = [unit for unit in listed("independent_unit") if unit != "exact"]
        if sampled and "n_units" in table:
            counts = table.loc[table["independent_unit"].isin(sampled), "n_units"]
            kinds = " or ".join(_UNITS.get(unit, f"{unit}s") for unit in sampled)
            source = f", from {digits.span(counts)} {kinds}"
        subject = " or ".join(marks).replace("or A", "or a")
        parts.append(f"{subject} is a {CONFIDENCE_LEVEL:.0%} interval{source}.")
    if marked("–", ranks=True):
        parts.append("Ranges of ranks hold jointly.")
    if marked("?") or marked("?", ranks=True):
        parts.append("A question mark stands for an interval that is not known.")
    if any(re.fullmatch(CODE, cell) for c in columns if not c.numeric for cell in set(c.cells)):
        parts.append(CODES)
    facts = [whole.sample] if whole.sample else []
    if whole.seed is not None and listed("independent_unit") != ["exact"]:
        facts.append(f"seed {whole.seed}")
    if sentence := ", ".join(facts):
        parts.append(f"{sentence[0].upper()}{sentence[1:]}.")
    return " ".join(parts)
