"""A table to `\\input` into a paper. It needs only packages that every LaTeX has."""

import math
import re
import unicodedata

from ...model.table import Table
from .digits import aligned
from .layout import layout
from .tex_text import LETTER, escaped, lacking, with_code, with_definitions
from .widths import GAP, Fitted, fit, total, width_of, wrapped

PREAMBLE = r"\usepackage[T1]{fontenc} \usepackage{lmodern,array,booktabs,graphicx,longtable}"
MAX_FLOAT_LINES = 32  # More go in a table that breaks across pages.
_CODE = 5.0  # ems, for [U+4E2D]
_COMFORTABLE, _WIDEST = 42, 50  # ems. The widest fits the narrow page of the article class.
#: An em at each size of type, in points. TeX's small fonts are cut wide.
_EMS = {10: 10.0, 9: 9.25, 8: 8.5, 7: 7.97, 6: 7.33, 5: 6.81}


def to_latex(table: Table) -> str:
    """Return a booktabs table with its caption, label and note."""
    laid = layout(table)
    name = unicodedata.normalize("NFKD", str(table.label or laid.title))
    label = "-".join(re.findall(r"[A-Za-z0-9]+", name.removeprefix("tab:"))) or "table"
    label = label if table.label else label.lower()
    title = escaped(laid.title or "Results")
    parts = [list(map(_roomy, part)) for part in fit(laid.columns, _COMFORTABLE, _WIDEST)]
    lines = [f"% In the preamble: {PREAMBLE}"]
    floats = len(parts) == 1 and _height(parts[0]) + len(laid.footnote) / 100 <= MAX_FLOAT_LINES
    note = ""
    if laid.footnote:
        text = rf"\footnotesize\raggedright\textit{{Note:}} {with_code(laid.footnote)}"
        note = rf"\parbox[t]{{\linewidth}}{{{text}}}"
    # A list of tables comes before the macro for rare letters is defined.
    listed = "".join("?" if lacking(letter) else letter for letter in laid.title)
    short = f"[{{{escaped(listed)}}}]" if LETTER in title else ""
    caption = rf"\caption{short}{{{title}}}\label{{tab:{label}}}"
    if floats:
        lines += _floating(parts[0], caption, note)
    else:
        for number, part in enumerate(parts):
            lines += _breaking(part, "" if number else caption, note if part is parts[-1] else "")
    return with_definitions("\n".join(lines) + "\n")


def _roomy(fitted: Fitted) -> Fitted:
    """Let a column wrap if it may have to show code points, each as wide as four letters."""
    column = fitted.column
    if lacking(column.header) or any(map(lacking, column.cells)):
        return Fitted(column, max(fitted.width, _CODE), not column.numeric)
    return fitted


def _floating(part: list[Fitted], caption: str, note: str) -> list[str]:
    return [
        r"\begin{table}[htbp]",
        r"\centering",
        caption,
        rf"\smallskip\small\setlength{{\tabcolsep}}{{{GAP / 2}em}}",
        r"\resizebox{\ifdim\width>\linewidth\linewidth\else\width\fi}{!}{%",
        rf"\begin{{tabular}}{{{_specification(part)}}}",
        *_head(part),
        *_body(part),
        r"\bottomrule",
        r"\end{tabular}}\par\smallskip",
        *([note] if note else []),
        r"\end{table}",
    ]


def _breaking(part: list[Fitted], caption: str, note: str) -> list[str]:
    """A table over several pages cannot be scaled, so it takes the largest type that fits."""
    sizes = [
        rf"\ifdim\linewidth<{total(part) * _EMS[n + 1]:.0f}pt \fontsize{{{n}}}{{{n + 2}}}\fi"
        for n in range(9, 4, -1)
    ]
    continued = rf"\multicolumn{{{len(part)}}}{{@{{}}l}}{{\tablename~\thetable, continued}} \\"
    # The note is a row, tied to the last two. As a foot it could push a row off without a header.
    rows = _body(part)
    return [
        r"\begingroup",
        *([] if caption else [r"\addtocounter{table}{-1}"]),
        r"\edef\tablename{\noexpand\normalsize\unexpanded\expandafter{\tablename}}",
        r"\fontsize{10}{12}",
        *sizes,
        rf"\selectfont\setlength{{\tabcolsep}}{{{GAP / 2}em}}",
        r"\setlength{\LTcapwidth}{\linewidth}",
        rf"\begin{{longtable}}{{{_specification(part)}}}",
        *([rf"{caption} \\", *_head(part), r"\endfirsthead"] if caption else []),
        continued,
        *_head(part),
        r"\endhead",
        r"\bottomrule",
        r"\endfoot",
        r"\endlastfoot",
        *rows[:-2],
        *(f"{row}*" for row in rows[-2:]),
        r"\noalign{\nobreak\vskip\aboverulesep}",  # A page may break after a real \bottomrule.
        rf"\multispan{{{len(part)}}}\leaders\hrule height\heavyrulewidth\hfill\cr",
        r"\noalign{\nobreak\smallskip}",
        *([rf"\multicolumn{{{len(part)}}}{{c}}{{\makebox[0pt]{{{note}}}}} \\"] if note else []),
        r"\end{longtable}",
        r"\endgroup",
    ]


def _height(part: list[Fitted]) -> int:
    """Return about how many lines the rows take."""
    lines = [
        [math.ceil((width_of(cell) + _CODE * len(lacking(cell))) / width) for cell in c.cells]
        for c, width, _ in part
        if width
    ]
    return sum(max(1, *row) for row in zip(*lines, strict=True))


def _specification(part: list[Fitted]) -> str:
    kinds = (
        rf">{{\raggedright\arraybackslash}}p{{{width:.1f}em}}" if wraps else "lr"[column.numeric]
        for column, width, wraps in part
    )
    return f"@{{}}{''.join(kinds)}@{{}}"


def _head(part: list[Fitted]) -> list[str]:
    cells = []
    for column, width, _ in part:
        lines = [escaped(line) for line in wrapped(column.header, width)]
        stacked = r"\\".join(lines)
        if lacking(column.header):
            flush = r"\raggedleft" if column.numeric else r"\raggedright"
            stacked = rf"\parbox[b]{{{width:.1f}em}}{{{flush} {' '.join(lines)}}}"
        elif len(lines) > 1:
            side = "lr"[column.numeric]
            stacked = rf"\begin{{tabular}}[b]{{@{{}}{side}@{{}}}}{stacked}\end{{tabular}}"
        cells.append(stacked)
    return [r"\toprule", " & ".join(cells) + r" \\", r"\midrule"]


def _body(part: list[Fitted]) -> list[str]:
    columns = [
        aligned(column.cells, lambda text: rf"\phantom{{{_number(text)}}}", _number)
        if column.numeric
        else [_breakable(cell, width) if wraps else escaped(cell) for cell in column.cells]
        for column, width, wraps in part
    ]
    # \midrule would take a bracket that opens the next row for its own.
    rows = (" & ".join(row) + r" \\" for row in zip(*columns, strict=True))
    return ["{}" + row if row.startswith("(") else row for row in rows]


def _number(text: str) -> str:
    return escaped(text.replace("-", "−").replace(" ", "\u00a0"))


def _breakable(text: str, width: float) -> str:
    """Let a word that is wider than its column break anywhere, but none after a minus sign."""
    joined = " ".join(
        r"\allowbreak{}".join(map(escaped, unicodedata.normalize("NFC", word)))
        if width_of(word) > width
        else escaped(word)
        for word in text.split(" ")
    )
    return re.sub(r"-(?:\\allowbreak\{\})?(?=\d)", r"\\mbox{-}", joined)
