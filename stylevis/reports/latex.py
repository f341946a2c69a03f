"""A user's text in LaTeX, and a document around it that compiles as it stands."""

import re

from stylevis.errors import printable

_COMMANDS = {character: "\\" + character for character in "&%$#_{}"} | {
    "\\": r"\textbackslash{}",
    "~": r"\textasciitilde{}",
    "^": r"\textasciicircum{}",
    "<": r"\textless{}",
    ">": r"\textgreater{}",
    "|": r"\textbar{}",
    "`": r"\textasciigrave{}",
    "[": "{[}",  # which would be an option after \\
    "*": "{*}",
    "→": r"$\rightarrow$",
    "↔": r"$\leftrightarrow$",
    "↑": r"$\uparrow$",
    "↓": r"$\downarrow$",
    "≥": r"$\geq$",
    "†": r"$\dagger$",
}
_IN_T1_BEYOND_LATIN_1 = "–—‘’“”…€ČčŁłŒœŘřŠšŽžĞğİıŞş"
_PREAMBLE = r"""\documentclass{article}
\usepackage[T1]{fontenc}
\usepackage{booktabs,graphicx,iftex,longtable}
\IfFileExists{lmodern.sty}{\usepackage{lmodern}}{}
\usepackage[margin=2cm]{geometry}"""


def escape(text: str) -> str:
    line = "".join(character for character in printable(" ".join(text.split())) if character.isprintable())
    escaped = "".join(_COMMANDS.get(character, character) for character in line)
    return re.sub(r"([-'])(?=\1)", r"\1{}", escaped)  # or TeX would join -- and '' into one mark


def _has_glyph(character: str) -> bool:
    return ord(character) <= 0xFF or character in _IN_T1_BEYOND_LATIN_1


def signature(text: str) -> str:
    breakable = escape(text).replace(r"\textbar{}", r"\textbar\allowbreak{}")
    return rf"\texttt{{{breakable}}}"


def document(lines: list[str]) -> str:
    body = "\n".join(lines)
    # pdfLaTeX stops at a letter that it has no glyph for. It prints such a letter's number instead.
    codes = [f"{ord(letter):04X}" for letter in sorted(set(body)) if not _has_glyph(letter)]
    unknown = [rf"\ifPDFTeX\DeclareUnicodeCharacter{{{code}}}{{[U+{code}]}}\fi" for code in codes]
    return "\n".join([_PREAMBLE, *unknown, r"\begin{document}", body, r"\end{document}", ""])
