"""A Word document whose tables are ruled as journals rule them."""

import io
import re
from typing import Any

from ...model.table import Table
from .digits import typeset
from .effects import parts_of
from .layout import layout
from .widths import GAP, Fitted, fit, total

FONT = "Times New Roman"
_LARGEST, _SMALLEST = 10, 8  # points
_UPRIGHT, _SIDEWAYS = 450, 648  # points between the margins, on A4 and on US Letter


def to_docx(table: Table) -> bytes:
    import docx
    from docx.enum.section import WD_ORIENT
    from docx.shared import Pt, RGBColor

    tables, document = list(map(layout, parts_of(table))), docx.Document()
    document.core_properties.author, document.core_properties.comments = "blufflab", ""
    widths = _UPRIGHT / _LARGEST - GAP, _SIDEWAYS / _SMALLEST - GAP
    fitted = [fit(laid.columns, *widths) for laid in tables]
    ems = max(total(part) for parts in fitted for part in parts) + GAP
    page, room = document.sections[0], _UPRIGHT
    page.left_margin = page.right_margin = Pt(72)
    if ems * _SMALLEST > _UPRIGHT:
        page.orientation, room = WD_ORIENT.LANDSCAPE, _SIDEWAYS
        page.page_width, page.page_height = page.page_height, page.page_width
    size = max(min(int(room / ems), _LARGEST), _SMALLEST)
    for name, points in (("Normal", size), ("Caption", 11)):
        font = document.styles[name].font
        font.name, font.size, font.color.rgb = FONT, Pt(points), RGBColor(0, 0, 0)
    spacing = document.styles["Normal"].paragraph_format
    spacing.space_before, spacing.space_after, spacing.line_spacing = Pt(1), Pt(1), 1

    for laid, parts in zip(tables, fitted, strict=True):
        for number, part in enumerate(parts):
            if title := f"{laid.title} (continued)".strip() if number else laid.title:
                caption = document.add_paragraph(title, "Caption").paragraph_format
                caption.keep_with_next, caption.space_before = True, Pt(12)
            _add_table(document, part, size)
        note = document.add_paragraph()
        if laid.footnote:
            note.paragraph_format.space_before = Pt(4)
            note.add_run("Note: ").italic = True
            _write(note, laid.footnote.replace("`", ""))
    file = io.BytesIO()
    document.save(file)
    return file.getvalue()


def _add_table(document: Any, part: list[Fitted], size: int) -> None:
    from docx.enum.table import WD_CELL_VERTICAL_ALIGNMENT
    from docx.enum.text import WD_ALIGN_PARAGRAPH
    from docx.shared import Pt

    grid = document.add_table(0, len(part))
    grid.autofit = False
    for column, fitted in zip(grid.columns, part, strict=True):
        column.width = Pt((fitted.width + GAP) * size + 3)
    columns = [[c.header, *(typeset(c.cells) if c.numeric else c.cells)] for c, _, _ in part]
    last = len(columns[0]) - 1
    for number, texts in enumerate(zip(*columns, strict=True)):
        row = grid.add_row()
        options = row._tr.get_or_add_trPr()
        options.append(_element("cantSplit"))
        if number == 0:
            options.append(_element("tblHeader"))  # It is repeated on every page.
        for cell, text, fitted in zip(row.cells, texts, part, strict=True):
            paragraph = cell.paragraphs[0]
            _write(paragraph, text)
            if fitted.column.numeric:
                paragraph.alignment = WD_ALIGN_PARAGRAPH.RIGHT
            if number in (0, last):
                rules = _element("tcBorders")
                for side in ("top", "bottom") if number == 0 else ("bottom",):
                    thin = number == 0 and side == "bottom"
                    rules.append(_element(side, val="single", sz="4" if thin else "8"))
                cell._tc.get_or_add_tcPr().append(rules)
            if number == 0:
                cell.vertical_alignment = WD_CELL_VERTICAL_ALIGNMENT.BOTTOM


def _write(paragraph: Any, text: str) -> None:
    """Add text in which no line can end at a minus sign."""
    for number, piece in enumerate(re.split(r"-(?=\d)", text)):
        run = paragraph.add_run(piece)
        if number:
            run._r.insert(0, _element("noBreakHyphen"))


def _element(tag: str, **attributes: str) -> Any:
    """Return a piece of Word's XML, for what python-docx has no method."""
    from docx.oxml import OxmlElement
    from docx.oxml.ns import qn

    return OxmlElement(f"w:{tag}", {qn(f"w:{key}"): value for key, value in attributes.items()})
