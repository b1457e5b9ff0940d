"""Refuses the options that a view cannot honour."""

from collections.abc import Sequence

from gaintree.errors import ParameterError
from gaintree.messages import Option


def check_choice(option: Option, value: str, choices: Sequence[str]) -> None:
    """Refuse any value but the `choices`."""
    if value not in choices:
        template = "{option} must be one of {choices}, but is {value!r}."
        raise ParameterError(template, option=option, choices=", ".join(choices), value=value)


def check_limit(option: Option, value: int | None, least: int) -> None:
    """Refuse any value but None and the whole numbers from `least` up."""
    if value is not None and (value < least or value % 1):
        template = "{option} must be a whole number from {least} up, but is {value!r}."
        raise ParameterError(template, option=option, least=least, value=value)
