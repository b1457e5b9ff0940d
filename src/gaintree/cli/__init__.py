"""The command line. Each command is a function in a module of the same name."""

import sys
from collections.abc import Sequence
from importlib import import_module
from typing import Annotated

import typer

from gaintree.cli.console import emit, notice, session
from gaintree.cli.groups import spread_groups
from gaintree.errors import GaintreeError
from gaintree.messages import Message

COMMANDS = (
    "fit",
    "gains",
    "evaluate",
    "show",
    "predict",
    "segments",
    "explain",
    "ask",
    "plot",
    "report",
    "export",
    "example",
)


def main(arguments: Sequence[str] | None = None) -> int:
    """Run one command and give its exit status."""
    arguments = list(sys.argv[1:] if arguments is None else arguments) or ["--help"]
    # Loading only the command that is asked for keeps the start quick.
    chosen = arguments[:1] if arguments[0] in COMMANDS else []
    with session():
        try:
            app = _application(chosen or COMMANDS)
            return app(arguments, prog_name="gaintree", standalone_mode=False) or 0
        except (KeyboardInterrupt, typer.Abort):
            return 130
        except typer.TyperException as error:
            notice(f"Error: {error.format_message()}")
            notice(f"See: {' '.join(['gaintree', *chosen])} --help")
            return 2
        except GaintreeError as error:
            notice(Message("Error: {cause}", cause=error.message))
        except OSError as error:
            place = f"{error.filename}: " if error.filename else ""
            notice(f"Error: {place}{error.strerror or error}")
        except MemoryError:
            notice("Error: out of memory. Use fewer rows or columns, or a larger machine.")
        return 1


def _application(commands: Sequence[str]) -> typer.Typer:
    app = typer.Typer(
        add_completion=False,
        pretty_exceptions_enable=False,
        context_settings={"help_option_names": ["-h", "--help"]},
    )
    app.callback()(_about)
    for name in commands:
        command = getattr(import_module(f"gaintree.cli.{name}"), name)
        app.command(name)(spread_groups(command))
    return app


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
) -> None:
    """Learn one decision tree that a person can read, check and ship.

    Start with: gaintree fit TABLE.csv
    """
