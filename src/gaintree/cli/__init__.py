"""The command line. Each command is a function in a module of the same name."""

import sys
from collections.abc import Sequence
from contextlib import ExitStack
from importlib import import_module
from typing import Annotated, Any

import typer

from gaintree.cli.console import emit, notice, session
from gaintree.cli.groups import spread_groups
from gaintree.cli.help import Command, Group
from gaintree.cli.language import Lang, speaking, take_language
from gaintree.errors import GaintreeError
from gaintree.messages import Message
from gaintree.options import plain_name
from gaintree.quotations import quoted
from gaintree.show.checks import checked_language

COMMANDS = (
    "fit",
    "gains",
    "evaluate",
    "edit",
    "show",
    "predict",
    "segments",
    "explain",
    "ask",
    "plot",
    "chart",
    "report",
    "export",
    "example",
)


def main(arguments: Sequence[str] | None = None) -> int:
    """Run one command and give its exit status."""
    lang, arguments = take_language(sys.argv[1:] if arguments is None else arguments)
    arguments = arguments or ["--help"]
    # Loading only the command that is asked for keeps the start quick.
    chosen = arguments[:1] if arguments[0] in COMMANDS else []
    with session(), ExitStack() as stack:
        try:
            stack.enter_context(speaking(checked_language(lang)))
            app = application(chosen or COMMANDS)
            return app(arguments, prog_name="gaintree", standalone_mode=False) or 0
        except (KeyboardInterrupt, typer.Abort):
            return 130
        except typer.TyperException as error:
            _fail(quoted(error.format_message()))
            notice(Message("See: {command} --help", command=" ".join(["gaintree", *chosen])))
            return 2
        except GaintreeError as error:
            _fail(error.message)
        except OSError as error:
            cause, path = quoted(error.strerror or str(error)), error.filename
            _fail(Message("{path}: {cause}", path=path, cause=cause) if path else cause)
        except MemoryError:
            notice("Error: out of memory. Use fewer rows or columns, or a larger machine.")
        return 1


def _fail(cause: str) -> None:
    notice(Message("Error: {cause}", cause=cause))


def application(commands: Sequence[str] = COMMANDS) -> Any:  # noqa: ANN401 - Click is private to Typer
    """The group of these commands, in English."""
    app = typer.Typer(
        cls=Group,
        add_completion=False,
        pretty_exceptions_enable=False,
        context_settings={
            "help_option_names": ["-h", "--help"],
            "token_normalize_func": plain_name,
        },
    )
    app.callback()(_about)
    for name in commands:
        command = getattr(import_module(f"gaintree.cli.{name}"), name)
        app.command(name, cls=Command)(spread_groups(command))
    return typer.main.get_command(app)


def _print_version(wanted: bool) -> None:  # noqa: FBT001 - Typer passes it by position
    if wanted:
        from importlib.metadata import version

        emit(f"gaintree {version('gaintree')}")
        raise typer.Exit


def _about(
    *,
    _version: Annotated[
        bool, typer.Option("--version", callback=_print_version, help="Print the version.")
    ] = False,
    _lang: Lang = None,
) -> None:
    """Learn one decision tree that a person can read, check and ship.

    Start with: gaintree fit TABLE.csv
    """
