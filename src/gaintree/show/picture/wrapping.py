"""Breaks text into lines of a measured width."""

import re
from collections.abc import Sequence

from gaintree.show.picture.fonts import text_width

# A word with the spaces and joining marks after it, or a run of those alone.
_WORD = re.compile(r"[^ _/-]+[ _/-]*|[ _/-]+")
_MOST_LINES = 3
_MOST_CHARACTERS = 400


def wrap(text: str, ems: float, *, bold: bool = False) -> list[str]:
    """At most three lines. A longer text loses its middle, since names often differ at the end."""
    if len(text) <= _MOST_CHARACTERS and text_width(text, bold=bold) <= ems:
        return [text]
    lines = [""]
    for word in _WORD.findall(text[:_MOST_CHARACTERS]):
        for piece in [word] if text_width(word.rstrip(), bold=bold) <= ems else word:
            if lines[-1] and text_width((lines[-1] + piece).rstrip(), bold=bold) > ems:
                lines.append("")
            lines[-1] += piece
    if len(lines) > _MOST_LINES or len(text) > _MOST_CHARACTERS:
        lines[_MOST_LINES - 1 :] = ["…" + _fitting(text[::-1], ems - 1, bold=bold)[::-1]]
    return [line.rstrip() for line in lines]


def shorten(text: str, ems: float) -> str:
    """One line, with its middle left out if it is too wide."""
    if _fitting(text, ems) == text:
        return text
    half = (ems - 1) / 2
    return f"{_fitting(text, half)}…{_fitting(text[::-1], half)[::-1]}"


def wrap_list(names: Sequence[str], ems: float, more: str) -> list[str]:
    """Names parted by commas, on at most three lines. The template `more` counts the rest."""
    if len(names) == 1:
        return wrap(names[0], ems)
    lines: list[list[str]] = []
    for name in names:
        if lines and text_width(", ".join([*lines[-1], name])) <= ems:
            lines[-1].append(name)
        elif len(lines) == _MOST_LINES:
            last = lines[-1]
            while last and text_width(", ".join([*last, more.format(n=len(names))])) > ems:
                last.pop()
            last.append(more.format(n=len(names) - sum(map(len, lines))))
            break
        else:
            lines.append([shorten(name, 1.5 * ems)])
    return [", ".join(line) + "," * (line is not lines[-1]) for line in lines]


def _fitting(text: str, ems: float, *, bold: bool = False) -> str:
    """The longest start of `text` that fits."""
    for count, character in enumerate(text[:_MOST_CHARACTERS]):
        ems -= text_width(character, bold=bold)
        if ems < 0:
            return text[:count]
    return text[:_MOST_CHARACTERS]
