"""Options made from the fields of the settings classes, which are imported only when the command runs.

@click.command(cls=WithSettings)
def command(**options):
    network, missing = settings_from(study, options)
"""

import dataclasses
from collections.abc import Mapping
from functools import cached_property
from typing import TYPE_CHECKING, Any

import click

if TYPE_CHECKING:
    from infocore.io.recipe import Recipe
    from infocore.settings.missing import MissingSettings
    from infocore.settings.network import NetworkSettings
    from infocore.study import Study


class WithSettings(click.Command):
    def get_params(self, ctx: click.Context) -> list[click.Parameter]:
        own = super().get_params(ctx)
        return [*own[: len(self.params)], *self._settings, *own[len(self.params) :]]

    @cached_property
    def _settings(self) -> list[click.Option]:
        return [
            click.Option(
                [f"--{flag.replace('_', '-')}", f"setting_{flag}"],
                multiple=True,
                metavar="VALUE",
                help=field.metadata["help"],
            )
            for flag, field in (_flags("network") | _flags("missing")).items()
        ]


def _flags(analysis: str) -> dict[str, dataclasses.Field[Any]]:
    """An analysis's fields by option. Both analyses take the shared ones; other clashes get a prefix."""
    from infocore.settings.base import Settings
    from infocore.settings.missing import MissingSettings
    from infocore.settings.network import NetworkSettings

    network = {field.name: field for field in dataclasses.fields(NetworkSettings)}
    if analysis == "network":
        return network
    taken = network.keys() - {field.name for field in dataclasses.fields(Settings)}
    fields = dataclasses.fields(MissingSettings)
    return {f"missing_{field.name}" if field.name in taken else field.name: field for field in fields}


def settings_from(study: "Study | Recipe", options: Mapping[str, Any]) -> tuple["NetworkSettings", "MissingSettings"]:
    """The study's own settings, with a command's `options` in place. An option may repeat to give a list."""

    def given(analysis: str) -> dict[str, Any]:
        texts = {field.name: options[f"setting_{flag}"] for flag, field in _flags(analysis).items()}
        return {name: values[0] if len(values) == 1 else values for name, values in texts.items() if values}

    return study.network.updated(given("network")), study.missing.updated(given("missing"))
