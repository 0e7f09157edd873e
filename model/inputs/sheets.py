"""Tables as people save them, in CSV or xlsx: with any separator, title rows and empty rows."""

import csv
import io
import itertools
import re
import unicodedata
from collections.abc import Collection, Iterator
from dataclasses import dataclass, field

from ...agents.errors import InputError, log, nearest
from .files import decode
from .workbooks import UNCALCULATED, worksheets

HEADER_WITHIN = 50  # rows that are not empty
#: How R, Stata, z-Tree, pandas and others write an empty cell.
MISSING = {"", "NA", "<NA>", "N/A", "n/a", "NaN", "nan", "None", "NULL", "null", ".", "-"}
#: Our headings for the first two cells of each row that z-Tree writes. The third names its table.
ZTREE = ("z-Tree session", "z-Tree treatment")
_ZTREE_SESSION = re.compile(r"\d{6}(?:_\d{4}|[0-9A-Z]{2})")
_DECIMAL_COMMA = re.compile(r"[^\d,.]?\d*,\d+(?:[eE][+-]?\d+)?\s*%?")
_DATE = re.compile(r"\d{1,2}[-. ]+[^\W\d]{3,9}\.?|[^\W\d]{3,9}[-. ]\d{1,2}|\d+[-/.]\d+[-/.]\d+.*")
#: A Markdown fence counts as a comment, and a spreadsheet's error, as #DIV/0!, does not.
_COMMENT = re.compile(r"```|#(?![A-Z/0]+[!?]$|N/A$)")
_BARE_NUMBER = re.compile(r"[-+−]?(?:\d+[.,]?\d*|[.,]\d+)(?:[eE][+-]?\d+)?")

Row = tuple[int, list[str]]
#: The text of a file, or the cells of a worksheet.
Source = str | list[list[str]]


class NoHeaderError(InputError):
    first_row: list[str]


@dataclass(frozen=True)
class Sheet:
    """The rows below a header: each one's number in the file, and its cells by known column."""

    name: str
    columns: list[str]
    others: list[str]  # the headings that are not known
    rows: list[tuple[int, dict[str, str]]]
    leads: dict[int, str] = field(default_factory=dict)  # each row's first cell, known or not

    def note_others(self) -> None:
        # An exported table has an interval for each estimate, which would double the list.
        named = [other for other in self.others if not other.endswith(("_low", "_high"))]
        if self.others:
            rest = " and the ends of intervals" if 0 < len(named) < len(self.others) else ""
            listed = ", ".join(named or self.others) + rest
            log.warning("%s: these columns are ignored: %s.", self.name, listed)


def squeezed(heading: str) -> str:
    """Return only the letters and digits of a heading, in lower case."""
    return re.sub(r"[\W_]+", "", unicodedata.normalize("NFKC", heading).casefold())


def sources_in(data: bytes, name: str) -> dict[str, Source]:
    """Return a file's text, or each of its worksheets, under the name that messages give it."""
    if data.startswith(b"\xd0\xcf\x11\xe0"):
        raise InputError(f"{name} is in Excel's old format. Save it as xlsx or CSV.")
    if not data.startswith(b"PK\x03\x04"):
        return {name: decode(data)}
    if len(found := worksheets(data, name)) > 1:
        return {f"{name}, sheet {title!r}": rows for title, rows in found.items()}
    return {name: next(iter(found.values()), "")}


def only_one(fits: dict[str, float]) -> str:
    """Return the name of the source that fits best. A close second would be lost, so is refused."""
    best, *others = sorted(fits, key=lambda name: -fits[name])
    if others and fits[others[0]] > fits[best] / 2:
        raise InputError(
            f"Both {best} and {others[0]} could be the table. Put all of it on one sheet, and "
            "hide or delete the other."
        )
    return best


def read_sheet(data: bytes, name: str, known: Collection[str], least: int = 1) -> Sheet:
    """Return `sheet_of` a file, or of the one worksheet in it with such a header."""
    if len(sources := sources_in(data, name)) > 1:
        wanted = {*map(squeezed, known)}
        fits: dict[str, float] = {}
        for part, source in sources.items():
            head = itertools.islice(readings(source, part)[0], HEADER_WITHIN)
            fits[part] = max((len(wanted & {*map(squeezed, row)}) for _, row in head), default=0)
        name = only_one(fits)
    return sheet_of(sources[name], name, known, least)


def sheet_of(
    source: Source, name: str, known: Collection[str], least: int, labels: Collection[str] = ()
) -> Sheet:
    """Return the table under the row that names the most `known` columns, at least `least`.

    A cell such as NA is emptied, except among names, types and other `labels`.
    """
    labels = {"name", "type", *labels}
    spellings = {squeezed(column): column for column in known}

    def likeness(cells: list[str]) -> tuple[int, int]:
        near = sum(nearest(squeezed(cell), spellings, 0.8) is not None for cell in cells[:100])
        return near, sum(squeezed(cell) in spellings for cell in cells)

    best: tuple[tuple[int, ...], list[Row], Iterator[Row]] = ((0, 0), [], iter(()))
    first_row: list[str] = []
    for reading in readings(source, name):
        head = list(itertools.islice(reading, HEADER_WITHIN))
        if head and _is_ztree(head[0][1]):
            head = _ztree_table([*head, *reading], spellings)
        first_row = max([first_row, *(cells for _, cells in head[:3])], key=len)
        for index, (_, cells) in enumerate(head[:HEADER_WITHIN]):
            # One column has no separator to give it away, but its commas must be decimal ones.
            fits = not any(any(row[len(cells) :]) for _, row in head[index:])
            if (score := (*likeness(cells), fits)) > best[0]:
                best = score, head[index:], reading
    if best[0][0] < least:
        error = NoHeaderError(
            f"{name} has no header row. Its first row should name columns among: "
            f"{', '.join(known)}."
        )
        error.first_row = first_row
        raise error
    (_, header), *body = itertools.chain(best[1], best[2])
    columns = [spellings.get(squeezed(heading)) for heading in header]
    for column in known:
        if columns.count(column) > 1:
            raise InputError(f"{name} has the column {column!r} twice. Keep one.")
    rows = []
    for number, cells in body:
        if len(cells) > len(header) and any(cells[len(header) :]):
            raise InputError(
                f"{name}, row {number} has more cells than the header's {len(header)}. Put quotes "
                "around a name or number that holds a comma, or separate cells with semicolons."
            )
        row = {c: cell for c, cell in itertools.zip_longest(columns, cells, fillvalue="") if c}
        row |= {c: "" for c, cell in row.items() if cell in MISSING and c not in labels}
        if UNCALCULATED in row.values():
            raise InputError(
                f"{name}, row {number} has {UNCALCULATED}. Open the workbook in a spreadsheet "
                "program, and save it."
            )
        if cells != header and (any(row.values()) or set(cells) - {*MISSING, UNCALCULATED}):
            rows.append((number, row))
    for heading, known_as in zip(header, columns, strict=True):
        if known_as and "%" in unicodedata.normalize("NFKC", heading):
            _add_percent_signs(
                [row for _, row in rows], known_as, f"{name}: the column {heading!r}"
            )
    others = [text for text, column in zip(header, columns, strict=True) if text and not column]
    leads = {number: next(filter(None, cells), "") for number, cells in body}
    return Sheet(name, [column for column in columns if column], others, rows, leads)


def readings(source: Source, name: str) -> list[Iterator[Row]]:
    """Return the ways to read a source into rows: for text, one for each separator."""
    if not isinstance(source, str):
        return [_filled(enumerate(source, 1))]
    if not source.strip():
        raise InputError(f"{name} is empty.")
    return [_filled(_separated(source, name, separator)) for separator in ",;\t|"]


def number_text(column: str, cell: str) -> str:
    """Return a cell ready for `parse_number`, with a decimal comma made a point."""
    if _DATE.fullmatch(cell):
        raise InputError(
            f"{column} = {cell!r} is a date. A spreadsheet turns a fraction such as 1/3 into one: "
            "type it as =1/3 there."
        )
    return cell.replace(",", ".") if _DECIMAL_COMMA.fullmatch(cell) else cell


def _is_ztree(cells: list[str]) -> bool:
    tables = ("globals", "subjects", "summary", "contracts", "session")
    return len(cells) > 3 and bool(_ZTREE_SESSION.fullmatch(cells[0])) and cells[2] in tables


def _ztree_table(rows: list[Row], known: Collection[str]) -> list[Row]:
    """Return the table with the most known columns, under one header.

    z-Tree writes every table after each period, each with its header. A treatment that lacks
    more than one of those columns is another task, such as a questionnaire.
    """
    blocks: list[tuple[int, Row, list[Row]]] = []
    for number, cells in rows:
        if not blocks or cells[:3] != blocks[-1][1][1][:3] or cells == blocks[-1][1][1]:
            blocks.append((sum(squeezed(c) in known for c in cells[3:]), (number, cells), []))
        else:
            blocks[-1][2].append((number, cells))
    most, (number, best), _ = max(blocks, key=lambda block: block[0])
    table = [(number, [*ZTREE, *best[3:]])]
    for count, (_, header), body in blocks:
        for number, cells in body if header[2:3] == best[2:3] and count >= most - 1 else ():
            row = dict(zip(map(squeezed, header[3:]), cells[3:], strict=False))
            table.append((number, [*cells[:2], *(row.get(squeezed(h), "") for h in best[3:])]))
    return table


def _add_percent_signs(rows: list[dict[str, str]], column: str, where: str) -> None:
    """Under a heading with a % sign, 25 is 25%. But 0.25 may be what a spreadsheet keeps for it."""
    bare = [row for row in rows if _BARE_NUMBER.fullmatch(row[column])]
    largest = max((float(row[column].lstrip("-−").replace(",", ".")) for row in bare), default=0)
    if 0 < largest <= 1:
        raise InputError(
            f"{where} can be read two ways: is {largest:g} meant as {largest:g}% or as "
            f"{100 * largest:g}%? Put a % sign in each cell, or take it out of the heading."
        )
    for row in bare:
        row[column] += "%"


def _separated(text: str, name: str, separator: str) -> Iterator[Row]:
    # The added empty line is a row by itself, unless a quotation mark is still open.
    lines = io.StringIO(text + "\n\n").readlines()
    reader = csv.reader(lines, delimiter=separator, skipinitialspace=True)
    start, width = 1, 0
    try:
        for cells in reader:
            inside = [
                line.split(separator) for line in lines[start : reader.line_num] if line.strip()
            ]
            # A second stray mark closes the first, so look too for rows within a cell.
            rows = (row for row in inside if len(row) == width > 1)
            has_rows = any(_BARE_NUMBER.fullmatch(cell.strip()) for row in rows for cell in row)
            if has_rows or (inside and reader.line_num == len(lines)):
                raise InputError(
                    f"{name}, row {start} opens a quotation mark that takes in the rows below it. "
                    "Close it, or delete it."
                )
            yield reader.line_num, cells
            start, width = reader.line_num + 1, len(cells) or width
    except csv.Error as error:
        raise InputError(f"{name}, row {start} cannot be read: {error}.") from None


def _filled(rows: Iterator[Row]) -> Iterator[Row]:
    for number, raw in rows:
        # An apostrophe before =, +, - or @ is how a CSV file keeps text from becoming a formula.
        cells = [re.sub(r"^'(?=[-=+@])", "", cell.replace("\u200b", "").strip()) for cell in raw]
        comment = bool(cells) and _COMMENT.match(cells[0]) and not any(cells[1:])
        if any(cells) and not comment:
            yield number, cells
