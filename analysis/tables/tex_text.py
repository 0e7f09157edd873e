"""Any text as LaTeX that prints that text."""

import re
import unicodedata

from ...agents.errors import log

_GREEK = {
    letter: name
    for letter in "αβγδεζηθικλμνξπρστυφχψωΓΔΘΛΞΠΣΥΦΨΩ"
    for word in [unicodedata.name(letter).split()[-1].replace("LAMDA", "LAMBDA")]
    for name in [word.title() if letter.isupper() else word.lower()]
}
_MATHS = _GREEK | {
    **{"ς": "varsigma", "µ": "mu", "±": "pm", "×": "times", "≤": "leq", "≥": "geq", "≠": "neq"},
    **{"≈": "approx", "∞": "infty", "→": "rightarrow", "←": "leftarrow", "·": "cdot"},
    **{"♠": "spadesuit", "♥": "heartsuit", "♦": "diamondsuit", "♣": "clubsuit"},
}
_NAMED = {
    **{"\\": "backslash", "~": "asciitilde", "^": "asciicircum", "`": "asciigrave"},
    **{"<": "less", ">": "greater", "|": "bar"},
}
_SYMBOLS = (
    {sign: f"\\{sign}" for sign in "&%$#_{}"}
    | {sign: f"{{{sign}}}" for sign in "[]*"}  # After \\ they would be read as its options.
    | {sign: f"\\text{name}{{}}" for sign, name in _NAMED.items()}
    | {sign: f"$\\{name}$" for sign, name in _MATHS.items()}
    | dict(zip("ΑΒΕΖΗΙΚΜΝΟΡΤΧο", "ABEZHIKMNOPTXo", strict=True))
    | {sub: f"$_{digit}$" for digit, sub in enumerate("₀₁₂₃₄₅₆₇₈₉")}
    | {"−": "$-$", "²": "$^2$", "\u00a0": "~", '"': r"\UseTextSymbol{T1}{\textquotedbl}"}
)
_ACCENTS = dict(zip("\u0300\u0301\u0302\u0303\u0304\u0306\u0307\u0308", "`'^~=u.\"", strict=True))
_ACCENTS |= dict(zip("\u030a\u030b\u030c\u0323\u0327", "rHvdc", strict=True))
_NOT_IN_T1 = "ĦħĸĿŀŉŦŧ"
_PUNCTUATION = "–—‘’“”„…†‡•€‰ȘșȚț"


def escaped(text: str) -> str:
    """Return text that pdfLaTeX prints as it is. What its fonts lack appears as `[U+4E2D]`."""
    text = unicodedata.normalize("NFC", text)
    lacking = [letter for letter in text if _printed(letter) is None]
    if lacking:
        log.warning(
            "pdfLaTeX has no letters for %r, and prints their codes. "
            "XeLaTeX or LuaLaTeX prints them, given a font that has them.",
            "".join(lacking[:20]),
        )
    written = "".join(
        _printed(c) or rf"\ifdefined\Umathchar {c}\else{{[}}U+{ord(c):04X}{{]}}\fi{{}}"
        for c in text
    )
    return re.sub(r"([-,'])(?=\1)", r"\1\\kern0pt{}", written)  # TeX would join -- into a dash.


def with_code(text: str) -> str:
    """Return `escaped` text in which backticks mark code."""
    pieces = map(escaped, re.split(r"`([^`]+)`", text))
    return "".join(rf"\texttt{{{piece}}}" if k % 2 else piece for k, piece in enumerate(pieces))


def _printed(letter: str) -> str | None:
    if letter in _SYMBOLS:
        return _SYMBOLS[letter]
    if (letter < "\u017f" and letter not in _NOT_IN_T1) or letter in _PUNCTUATION:
        return letter
    if letter.isspace():
        return " "
    base, *marks = list(unicodedata.normalize("NFD", letter))
    if marks and (written := _printed(base)) and all(mark in _ACCENTS for mark in marks):
        for mark in marks:
            written = f"\\{_ACCENTS[mark]}{{{written}}}"
        return written
    return None
