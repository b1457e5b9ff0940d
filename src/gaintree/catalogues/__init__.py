"""A gettext catalogue for each language but English. Every `.po` file here adds one."""

import os
from functools import cache
from pathlib import Path

FOLDER = Path(__file__).parent
LANGUAGES = ("en", *sorted(path.stem for path in FOLDER.glob("*.po")))
VARIABLE = "GAINTREE_LANG"


def language(lang: str | None = None) -> str:
    """`lang`, or else the language of the environment, which `--lang` sets for a command."""
    return lang or os.environ.get(VARIABLE) or "en"


def english(text: str) -> str:
    """Marks for the catalogues a text that is kept in English, and translated where it is used."""
    return text


def translate(text: str, lang: str | None = None, context: str | None = None) -> str:
    """A template in `lang`, or in English if it has no translation."""
    return translations(language(lang)).get((context, text), text)


@cache
def translations(lang: str) -> dict[tuple[str | None, str], str]:
    """By context and English template. The `.po` itself is read, so nothing can go stale."""
    if lang not in LANGUAGES[1:]:
        return {}
    from babel.messages.pofile import read_po

    with (FOLDER / f"{lang}.po").open(encoding="utf-8") as stream:
        entries = [each for each in read_po(stream) if each.id and each.string and not each.fuzzy]
    return {(each.context, str(each.id)): str(each.string) for each in entries}
