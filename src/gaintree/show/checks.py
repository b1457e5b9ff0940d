"""Refuses the options that a view cannot honour."""

from collections.abc import Sequence

from gaintree.catalogues import LANGUAGES, VARIABLE, language
from gaintree.errors import ParameterError
from gaintree.messages import Option
from gaintree.options import whole


def check_choice(option: Option | str, value: str, choices: Sequence[str]) -> None:
    """Refuse any value but the `choices`."""
    if value not in choices:
        template = "{option} must be one of {choices}, but is {value!r}."
        raise ParameterError(template, option=option, choices=", ".join(choices), value=value)


def checked_language(lang: str | None) -> str:
    """The language that `lang` or else the environment names, which must have a catalogue."""
    check_choice(Option("lang") if lang else VARIABLE, chosen := language(lang), LANGUAGES)
    return chosen


def check_limit(name: str, value: int | None, least: int) -> None:
    """Refuse any value but None and the whole numbers from `least` up."""
    if value is not None:
        whole(least).enforce(name, value)
