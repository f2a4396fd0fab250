"""`hedgerow ui`."""

from typing import TYPE_CHECKING, Any

import click

from hedgerow.cli.run import interruptible, tracking_option
from hedgerow.errors import InputError

if TYPE_CHECKING:
    from hedgerow.tracking.store import Store


@click.command("ui")
@tracking_option
@click.option("--port", type=click.IntRange(0, 65535), help="Default: 5000, or any that is free.")
def command(tracking_uri: str | None, port: int | None) -> None:
    """Start the MLflow UI, and print a link for each experiment, the latest first."""
    from hedgerow.tracking import database
    from hedgerow.tracking.server import serving
    from hedgerow.tracking.store import Store

    store = Store.at(tracking_uri)
    if store.address:
        _print_links(store.address, _experiments(store))
        return
    if store.path and not database.exists(store.path):
        raise _no_results(store)
    with interruptible("Stopped."), serving(store, port) as server:
        click.echo(f"Starting MLflow on {store}. Ctrl-C stops it.", err=True)
        experiments = _experiments(store)
        server.wait_until_ready()
        _print_links(server.address, experiments)
        server.wait()


def _experiments(store: "Store") -> list[Any]:
    from hedgerow.tracking.view import latest_first

    with store.client("Mend it, or choose another store with `--tracking-uri`.") as client:
        experiments = latest_first(client)
    if not experiments:
        raise _no_results(store)
    return experiments


def _print_links(address: str, experiments: list[Any]) -> None:
    """The names go to stderr, so that a program finds a bare link on each line of stdout."""
    from hedgerow.reports.names import printable
    from hedgerow.tracking.view import link

    for experiment in experiments:
        click.echo(f"{printable(experiment.name)}: ", err=True, nl=False)
        click.echo(link(address, experiment.experiment_id))


def _no_results(store: "Store") -> InputError:
    return InputError(
        f"There are no results in {store}. Use `hedgerow run` in this folder first, or name the"
        " store with `--tracking-uri`."
    )
