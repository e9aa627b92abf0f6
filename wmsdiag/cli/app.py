"""The commands, and what an error that reaches them does to the exit status."""

import io
import sys
from typing import Annotated

import typer

from wmsdiag import __version__
from wmsdiag.base.errors import InputError, ToolError
from wmsdiag.base.jsontext import printable
from wmsdiag.cli.allow import allow
from wmsdiag.cli.call import call
from wmsdiag.cli.check import check
from wmsdiag.cli.diff import diff
from wmsdiag.cli.doctor import doctor
from wmsdiag.cli.dump import dump
from wmsdiag.cli.import_ import import_
from wmsdiag.cli.init import init
from wmsdiag.cli.login import login
from wmsdiag.cli.proxy import proxy
from wmsdiag.cli.record import record
from wmsdiag.cli.run import run
from wmsdiag.cli.serve import serve
from wmsdiag.cli.show import show
from wmsdiag.cli.tools import tools
from wmsdiag.cli.upgrade import upgrade

_COMMANDS = (
    *(init, check, run, record, show, serve, call, tools),
    *(dump, diff, login, allow, doctor, import_, proxy, upgrade),
)
_ANYWHERE = ("--workspace", "--config")


def _show_version(asked: bool) -> None:
    if asked:
        print(f"wmsdiag {__version__}")
        raise typer.Exit


def _options(
    version: Annotated[bool, typer.Option("--version", callback=_show_version, help="Show the version.")] = False,
) -> None:
    """Offline-first diagnostic harness and MCP server for Mecalux Easy WMS.

    Exit status: 0 fine; 1 a tool, scenario or check failed; 2 bad usage or an unreadable file; 3 could not connect or
    log in.
    """


def _options_after_command(arguments: list[str]) -> list[str]:
    """Moves options from before the command to after it, so that `wmsdiag --workspace W run` works too."""
    index = 0
    while index < len(arguments) and arguments[index].partition("=")[0] in _ANYWHERE:
        index += 1 if "=" in arguments[index] else 2
    return [*arguments[index : index + 1], *arguments[:index], *arguments[index + 1 :]]


def main() -> None:
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            # A Windows pipe is cp1252, and a warehouse's text need not be.
            stream.reconfigure(errors="backslashreplace", line_buffering=True)
    app = typer.Typer(
        callback=_options,
        no_args_is_help=True,
        add_completion=False,
        pretty_exceptions_enable=False,
        rich_markup_mode=None,
    )
    for command in _COMMANDS:
        app.command(command.__name__.removesuffix("_"))(command)
    try:
        app(_options_after_command(sys.argv[1:]), prog_name="wmsdiag", windows_expand_args=False)
    except (InputError, ToolError) as error:
        print(f"wmsdiag: {printable(error.message)}", file=sys.stderr)
        # A tool's own errors are results. One that gets here stopped a command from reaching its tenant.
        sys.exit(2 if isinstance(error, InputError) or error.code == "invalid_configuration" else 3)
