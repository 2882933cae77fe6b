"""The entry point. Subcommands import the slow libraries only when they run."""

import importlib
from typing import Any

import click

from infocore.errors import InputError
from infocore.version import __version__

COMMANDS = ("serve", "inspect", "report", "batch", "identify", "reproduce")


class _Commands(click.Group):
    """Finds each subcommand as `command` in the module of its name, and shows bad input as one line."""

    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(COMMANDS)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        return importlib.import_module(f"infocore.cli.{cmd_name}").command if cmd_name in COMMANDS else None

    def invoke(self, ctx: click.Context) -> Any:
        try:
            return super().invoke(ctx)
        except InputError as error:
            raise click.ClickException(str(error)) from None
        except OSError as error:
            place = f"{error.filename}: " if error.filename else ""
            raise click.ClickException(f"{place}{error.strerror or error}.") from None


@click.group(cls=_Commands)
@click.version_option(__version__)
def main() -> None:
    """Find out whether a model could do better with the same data, and which process is wrong."""
