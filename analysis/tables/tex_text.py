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

LETTER = r"\blufflabletter"
#: Where XeLaTeX and LuaLaTeX look for a letter that the document's own font lacks.
_FONTS = ("DejaVu Serif", "Times New Roman", "Noto Serif CJK SC")
_DEFINITION = "\n".join(
    [
        "% A rare letter: itself if the engine finds a font for it, and else its code.",
        rf"\protected\gdef{LETTER}#1#2{{\leavevmode{{\def\found{{\allowbreak{{[}}U+#1{{]}}\allowbreak}}%",
        r"  \ifdefined\Umathchar \suppressfontnotfounderror=1 \dimen0=1em \edef\own{\the\font}%",
        r'    \def\try##1{\iffontchar\font"#1 \else\font\other="##1" at\dimen0 \other\fi}%',
        "    " + "".join(rf"\try{{{font}}}" for font in _FONTS) + "%",
        r'    \iffontchar\font"#1 \def\found{#2}\else\own\fi',
        r"  \fi\found}}",
    ]
)


def lacking(text: str) -> str:
    """Return the letters of a text that pdfLaTeX does not have."""
    return "" if text.isascii() else "".join(c for c in text if _printed(c) is None)


def with_definitions(latex: str) -> str:
    """Return a whole file's LaTeX, after any macro that it uses."""
    return f"{_DEFINITION}\n{latex}" if LETTER in latex else latex


def escaped(text: str) -> str:
    """Return LaTeX that prints the text. It may need `with_definitions`."""
    text = unicodedata.normalize("NFC", text)
    if unknown := lacking(text):
        log.warning(
            "pdfLaTeX has no letters for %r, and prints their codes. "
            "XeLaTeX or LuaLaTeX prints them, given a font that has them.",
            unknown[:20],
        )
    written = "".join(_printed(c) or rf"{LETTER}{{{ord(c):04X}}}{{{c}}}" for c in text)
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
