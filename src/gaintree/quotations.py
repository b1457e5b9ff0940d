"""The words of libraries and of the system that errors quote, so that they too are translated."""

import re

from gaintree.catalogues import english
from gaintree.messages import Message

# The first that fits is taken. A field named `cause` is itself looked up.
_TEMPLATES = (
    # Typer, whose wording of a bad value differs between its releases
    english("Missing command."),
    english("Missing argument {name}."),
    english("Missing option {name}."),
    english("No such command {name}. Did you mean {others}?"),
    english("No such command {name}."),
    english("No such option: {name} (Possible options: {others})"),
    english("No such option: {name}"),
    english("Got unexpected extra argument(s) ({others})"),
    english("Option {name} requires an argument."),
    english("Option {name} does not take a value."),
    english("Invalid value for {name}: {cause}"),
    english("Path {name} is not readable."),
    english("{value} is not one of {choices}."),
    english("{value} is not in the range {range}."),
    english("{value} is not a valid {type}."),
    english("Input should be a valid integer, unable to parse string as an integer"),
    english("Input should be a valid number, unable to parse string as a number"),
    english("Input should be greater than or equal to {least}"),
    # The system
    english("No such file or directory"),
    english("Is a directory"),
    english("Not a directory"),
    english("File exists"),
    english("File name too long"),
    english("File too large"),
    english("Permission denied"),
    english("Operation not permitted"),
    english("Read-only file system"),
    english("No space left on device"),
    english("Disk quota exceeded"),
    english("Too many levels of symbolic links"),
    english("Input/output error"),
    english("Bad file descriptor"),
    english("Broken pipe"),
    # Codecs, gzip and msgspec
    english("{codec} codec can't decode byte {byte} in position {n}: {cause}"),
    english("invalid start byte"),
    english("invalid continuation byte"),
    english("illegal multibyte sequence"),
    english("Compressed file ended before the end-of-stream marker was reached"),
    english("Input data was truncated"),
    english("JSON is malformed: {cause} (byte {n})"),
    english("invalid character"),
    english("trailing characters"),
    english("{cause} - at {place}"),
    english("Expected `{wanted}`, got `{found}`"),
    english("Object missing required field {name}"),
    english("Object contains unknown field {name}"),
)


def quoted(text: str) -> str:
    """A library's text as a message, if it is a known one. Any other stays as it is."""
    text = text.removeprefix("Value error, ")  # which Typer puts before its own words
    for template in _TEMPLATES:
        pattern = re.sub(r"\\{(\w+)\\}", r"(?P<\1>.*?)", re.escape(template))
        if found := re.fullmatch(pattern, text, re.DOTALL):
            values = found.groupdict()
            if "cause" in values:
                values["cause"] = quoted(values["cause"])
            return Message(template, **values)
    return text
