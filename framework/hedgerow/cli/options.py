"""The options that several subcommands share."""

import click

force_option = click.option(
    "--force", is_flag=True, help="Write --out even over a file that may hold your own work."
)
