"""Finds font files that hold a picture's characters, and measures text in them."""

import contextlib
import functools
import importlib.util
import itertools
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import NamedTuple

import matplotlib as mpl
from matplotlib import font_manager
from matplotlib.font_manager import FontEntry, FontPath
from matplotlib.ft2font import FT2Font, LoadFlags

from gaintree.errors import ExportError


class Family(NamedTuple):
    """A typeface's files. One that has no bold gives its regular file for both."""

    name: str
    regular: FontPath
    bold: FontPath


def _bundled(name: str) -> FontPath:
    return FontPath(str(Path(mpl.get_data_path(), "fonts", "ttf", name)), 0)


# It comes with Matplotlib, so layouts match on every machine. It is also wider than the fonts that
# a browser would put in its place, so text stays inside its box there too.
BASE = Family("DejaVu Sans", _bundled("DejaVuSans.ttf"), _bundled("DejaVuSans-Bold.ttf"))

_EXTRA_PACKAGE = "noto_cjk_sans_jp_regular"
# Tried before the rest, as the usual sans-serif faces of Linux, macOS and Windows.
_PREFERRED = (
    *("Noto Sans CJK SC", "Source Han Sans SC", "PingFang SC", "Microsoft YaHei"),
    *("Noto Sans CJK JP", "Hiragino Sans", "Yu Gothic", "Apple SD Gothic Neo", "Malgun Gothic"),
)
_REGULAR_WEIGHT, _BOLD_WEIGHT = 400, 700
# An SVG's viewer may have a character that we lack. Emoji, the widest, take a little over an em.
_UNKNOWN_WIDTH = 1.3


@functools.lru_cache(maxsize=4096)
def text_width(text: str, *, bold: bool = False) -> float:
    """The width of one line, in ems."""
    return sum(_advance(character, bold=bold) for character in text)


def runs(text: str) -> list[tuple[str, Family]]:
    """`text` in pieces, each with the family that draws it."""
    pieces = itertools.groupby(text, lambda character: _family_of(character) or BASE)
    return [("".join(characters), family) for family, characters in pieces]


def require_glyphs(text: str) -> None:
    """Refuse a text that would be drawn with boxes for some of its characters."""
    missing = [character for character in dict.fromkeys(text) if not _family_of(character)]
    if missing:
        raise ExportError(
            "No font on this machine can draw {characters}. Write an .svg file, or install a font "
            "that can. For Chinese, Japanese and Korean, in the gaintree folder, "
            'run: pip install ".[cjk]"',
            characters=" ".join(missing[:5]),
        )


@functools.cache
def _advance(character: str, *, bold: bool) -> float:
    if (family := _family_of(character)) is None:
        return _UNKNOWN_WIDTH
    font = font_manager.get_font(family.bold if bold else family.regular)
    return font.load_char(ord(character), LoadFlags.NO_SCALE).horiAdvance / font.units_per_EM


@functools.cache
def _family_of(character: str) -> Family | None:
    for family in _candidates():
        # Some bold files hold fewer characters than their regular ones.
        if ord(character) in _characters(family.regular):
            has_bold = ord(character) in _characters(family.bold)
            return family if has_bold else family._replace(bold=family.regular)
    return None


@functools.cache
def _characters(file: FontPath) -> frozenset[int]:
    return frozenset(font_manager.get_font(file).get_charmap())


def _candidates() -> Iterator[Family]:
    yield BASE
    yield from _listed_families()
    yield from _unlisted_families()


@functools.cache
def _listed_families() -> list[Family]:
    """Those that Matplotlib knows."""
    return _ranked(font_manager.fontManager.ttflist)


@functools.cache
def _unlisted_families() -> list[Family]:
    """The `cjk` extra's, and any installed since Matplotlib's list, which it never renews."""
    files = set(font_manager.findSystemFonts())
    if (package := importlib.util.find_spec(_EXTRA_PACKAGE)) and package.origin:
        files.update(font_manager.findSystemFonts([str(Path(package.origin).parent)]))
    entries: list[FontEntry] = []
    for file in sorted(files - {entry.fname for entry in font_manager.fontManager.ttflist}):
        with contextlib.suppress(OSError, RuntimeError):  # a bitmap font, or a damaged one
            faces = [FT2Font(file, face_index=at) for at in range(FT2Font(file).num_faces)]
            entries += map(font_manager.ttfFontProperty, faces)
    return _ranked(entries)


def _ranked(entries: Iterable[FontEntry]) -> list[Family]:
    """The upright families among `entries`, the best first."""
    faces: dict[str, list[FontEntry]] = {}
    for entry in entries:
        # A "last resort" font claims every character, and draws a box for each.
        draws_boxes = "lastresort" in entry.name.lower().replace(" ", "")
        if entry.style == "normal" and not draws_boxes and Path(entry.fname).exists():
            faces.setdefault(entry.name, []).append(entry)
    others = sorted(faces, key=lambda name: ("Sans" not in name or "Mono" in name, name))
    return [
        Family(name, _nearest(faces[name], _REGULAR_WEIGHT), _nearest(faces[name], _BOLD_WEIGHT))
        for name in dict.fromkeys([*filter(faces.__contains__, _PREFERRED), *others])
    ]


def _nearest(faces: list[FontEntry], weight: int) -> FontPath:
    def distance(face: FontEntry) -> int:
        return abs(int(font_manager.weight_dict.get(str(face.weight), face.weight)) - weight)

    face = min(faces, key=distance)
    return FontPath(face.fname, face.index)
