"""Any text as LaTeX that pdflatex sets literally, with no package but amsmath."""

import re
import unicodedata
from functools import cache

_TEXT = (
    {character: "\\" + character for character in "&%$#_{}"}
    | {character: f"{{{character}}}" for character in "[]*"}  # or \\ would take them as its own
    | {"\\": r"\textbackslash{}", "~": r"\textasciitilde{}", "^": r"\textasciicircum{}"}
    | {"<": r"\textless{}", ">": r"\textgreater{}", "|": r"\textbar{}"}
    | {'"': r"\texttt{\char34}", "`": r"\textasciigrave{}"}
    | {"ß": r"\ss{}", "ø": r"\o{}", "Ø": r"\O{}", "ł": r"\l{}", "Ł": r"\L{}", "æ": r"\ae{}"}
    | {"Æ": r"\AE{}", "œ": r"\oe{}", "§": r"\S{}", "…": r"\dots{}", "“": "``", "”": "''"}
    | {"\N{EN DASH}": r"\textendash{}", "\N{EM DASH}": r"\textemdash{}"}
    | {"\N{LATIN SMALL LETTER DOTLESS I}": r"\i{}"}
    | {"\N{LEFT SINGLE QUOTATION MARK}": "{`}", "\N{RIGHT SINGLE QUOTATION MARK}": "{'}"}
)
_SYMBOLS = r"""
    ≤\le ≥\ge ≠\ne ≈\approx ≡\equiv ∝\propto ∞\infty ∈\in ∉\notin ⊂\subset ⊆\subseteq ⊃\supset
    ⊇\supseteq ∩\cap ∅\emptyset ∑\sum ∏\prod ∂\partial ∇\nabla √\surd ±\pm ·\cdot ⋅\cdot ⊕\oplus
    →\to ←\leftarrow ↔\leftrightarrow ⇒\Rightarrow ⇔\Leftrightarrow ↦\mapsto ∀\forall ∃\exists
    ¬\neg ∧\wedge ‖\| ⟨\langle ⟩\rangle ⪰\succeq ⊥\perp °^\circ µ\mu ∫\int ⊗\otimes
"""
_MATH = {entry[0]: entry[1:] for entry in _SYMBOLS.split()} | {
    "\N{MINUS SIGN}": "-",
    "\N{MULTIPLICATION SIGN}": r"\times",
    "\N{UNION}": r"\cup",
    "\N{LOGICAL OR}": r"\vee",
    "\N{PRIME}": "'",
    "\N{FRACTION SLASH}": "/",
    "\N{SCRIPT SMALL L}": r"\ell",
    "\N{GREEK SMALL LETTER OMICRON}": "o",
    "\N{GREEK SMALL LETTER FINAL SIGMA}": r"\varsigma",
}
_ACCENTS = dict(
    zip(
        "\u0300\u0301\u0302\u0303\u0304\u0306\u0307\u0308\u030a\u030b\u030c\u0327",
        "`'^~=u.\"rHvc",
        strict=True,
    )
)
_GREEK = re.compile(r"GREEK (SMALL|CAPITAL) LETTER ([A-Z]+)")
_GREEK_CAPITALS = "ΓΔΘΛΞΠΣΦΨΩ"  # LaTeX writes the others as Latin letters


def escape(text: str) -> str:
    """A character that pdflatex has no glyph for is shown by its code point, as in [U+4E2D]."""
    letters = re.findall("(?s).[\u0300-\u036f]*", unicodedata.normalize("NFC", text))
    return re.sub("-(?=-)", "-{}", "".join(map(_letter, letters)))


@cache
def _letter(letter: str) -> str:
    if letter in _TEXT:
        return _TEXT[letter]
    if letter.isspace() or unicodedata.category(letter[0]) == "Cc":
        return " "
    if letter.isascii():
        return letter
    if len(letter) == 1 and (math := _math(letter)):
        return rf"\ensuremath{{{math}}}"
    if len(parts := unicodedata.normalize("NFKD", letter)) > 1 and parts[-1] in _ACCENTS:
        return rf"\{_ACCENTS[parts[-1]]}{{{escape(parts[:-1])}}}"
    if parts != letter:
        script = unicodedata.decomposition(letter[0]).partition(" ")[0]
        command = {"<super>": r"\textsuperscript", "<sub>": r"\textsubscript"}.get(script, "")
        return f"{command}{{{''.join(map(_letter, parts))}}}"
    return "".join(_letter(c) if c.isascii() else f"{{[}}U+{ord(c):04X}{{]}}" for c in letter)


def _math(character: str) -> str | None:
    greek = _GREEK.fullmatch(unicodedata.name(character, ""))
    if character in _MATH or not greek or not 0x391 <= ord(character) <= 0x3C9:
        return _MATH.get(character)
    name = greek[2].lower().replace("lamda", "lambda")
    if greek[1] == "SMALL":
        return f"\\{name}"
    latin = {"eta": "H", "rho": "P", "chi": "X", "upsilon": "Y"}.get(name, name[0].upper())
    return f"\\{name.title()}" if character in _GREEK_CAPITALS else rf"\mathrm{{{latin}}}"
