"""Which sections suit some results."""

from ...agents.errors import InputError
from ...model.notes import Kind, kind_of
from ...model.table import Table
from ...runs.results import Results
from ..figures.parts import UNFINISHED
from ..figures.style import styled
from ..inference.facts import cell_facts
from ..ranking import rank
from . import detail, overview
from .section import Exhibit, Section, retitled


def contents(results: Results, cell: int | None) -> list[Section]:
    """Return the sections of a report: on all cells together, and on one if it is chosen."""
    if not results.runs["rounds"].any():
        raise InputError(f"No round is finished yet. {results.unfinished}")
    cell = 0 if cell is None and len(results.cells) == 1 else cell
    players, last, where = [], [], "every cell"
    if cell is not None:
        chosen, where = detail.one_cell(results, cell)
        facts = next(cell_facts(chosen))
        # A founder that is drawn anew in each replicate is one observation, and cannot be ranked.
        if not (facts.changes and facts.redrawn):
            players = [detail.players(chosen, facts, where)]
            last = [detail.sessions(chosen, facts, where)] if facts.session else []
        last.append(detail.bankrolls(chosen, facts.profit_unit, where))
    else:
        players = [Section("Players", remarks=["For one cell in detail, give `--cell N`."])]
    if where and players and not all(f.changes and f.redrawn for f in cell_facts(results)):
        everyone = retitled(rank(results), ", in every cell and replicate")
        players[0].exhibits.append(Exhibit("ranking-all", everyone))
    types = [overview.types(results)] if "types" in results.manifest else []
    history, effects = overview.over_time(results, cell), overview.fitted(results)
    if results.swept:
        sections = [overview.cells(results), *types, history, effects, *players, *last]
    elif history.exhibits:
        sections = [*types, history, effects, *players, *last]
    else:
        sections = [*types, *players, effects, *last]
    for exhibit in (e for section in sections for e in section.exhibits if results.unfinished):
        if exhibit.figure is not None:
            with styled():
                exhibit.figure.suptitle(**UNFINISHED)
        else:  # That of one cell would count only its own runs.
            table = Table.of(exhibit.table)
            notes = [note for note in table.notes if kind_of(note) != Kind.UNFINISHED]
            exhibit.table = table.replace(notes=[results.unfinished, *notes]).frame()
    return [section for section in sections if section.exhibits or section.remarks]
