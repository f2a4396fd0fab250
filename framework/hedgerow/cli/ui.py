"""`hedgerow ui`."""

from typing import TYPE_CHECKING

import click

from hedgerow.cli.run import interruptible, tracking_option
from hedgerow.errors import InputError

if TYPE_CHECKING:
    from hedgerow.tracking.store import Store


@click.command("ui")
@tracking_option
@click.option("--port", type=click.IntRange(0, 65535), help="Default: 5000, or any that is free.")
def command(tracking_uri: str | None, port: int | None) -> None:
    """Start the MLflow UI, and print the link to the latest results."""
    from hedgerow.tracking import database
    from hedgerow.tracking.server import serving
    from hedgerow.tracking.store import Store
    from hedgerow.tracking.view import link

    store = Store.at(tracking_uri)
    if store.address:
        click.echo(link(store.address, _latest(store)))
        return
    if store.path and not database.exists(store.path):
        raise _no_results(store)
    with interruptible("Stopped."), serving(store, port) as server:
        click.echo(f"Starting MLflow on {store}. Ctrl-C stops it.", err=True)
        experiment = _latest(store)
        server.wait_until_ready()
        click.echo(link(server.address, experiment))
        server.wait()


def _latest(store: "Store") -> str:
    from hedgerow.tracking.view import latest_experiment

    with store.client("Mend it, or choose another store with `--tracking-uri`.") as client:
        experiment = latest_experiment(client)
    if experiment is None:
        raise _no_results(store)
    return experiment


def _no_results(store: "Store") -> InputError:
    return InputError(
        f"There are no results in {store}. Use `hedgerow run` in this folder first, or name the"
        " store with `--tracking-uri`."
    )
