"""`hedgerow schema`."""

import json

import click

from hedgerow.cli.plugins import plugin_option


@click.command("schema")
@plugin_option
def command() -> None:
    """Print the config's JSON Schema, for completion in editors.

    It covers the installed plugins, and those of any --plugin file.
    """
    from hedgerow.config.json_schema import config_schema

    click.echo(json.dumps(config_schema(), indent=2))
