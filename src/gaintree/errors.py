"""What gaintree raises and warns when the input, not the program, is at fault."""

from gaintree.messages import Message


class GaintreeError(Exception):
    """A mistake that the user can mend. Its `message` names the cause and the remedy.

    It takes a `Message`, or the template and values of one.
    """

    def __init__(self, message: str, /, **values: object) -> None:
        self.message = Message(message, **values) if values else Message.of(message)
        super().__init__(self.message)


class DataError(GaintreeError, ValueError):
    """A table, row or file that cannot be used as it is."""


class CellTypeError(DataError, TypeError):
    """A cell of another type than its column had in training, or one such as a list."""


class ParameterError(GaintreeError, ValueError):
    """An option with an impossible value."""


class ModelFileError(GaintreeError, ValueError):
    """A model file that is damaged, or newer than this release."""


class ExportError(GaintreeError, ValueError):
    """A tree that the target cannot express exactly."""


class MissingExtraError(GaintreeError, ImportError):
    """An optional dependency that is not installed."""

    def __init__(self, purpose: str, extra: str) -> None:
        template = (
            "{purpose} needs the '{extra}' extra. "
            'In the gaintree folder, run: pip install ".[{extra}]"'
        )
        super().__init__(template, purpose=Message.of(purpose), extra=extra)


class UnseenValueWarning(UserWarning):
    """A category that its column never held in training, or a column that is newly all blank."""
