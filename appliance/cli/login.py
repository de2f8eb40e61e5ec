"""`feedscope login`."""

from pathlib import Path

import click

from appliance.cli.options import data_dir_option


@click.command("login")
@click.argument("user", required=False)
@data_dir_option
def command(user: str | None, data_dir: Path) -> None:
    """Print a link that logs in to the dashboard.

    It works once, within an hour. Without USER, it logs in the first operator.
    """
    from appliance.access import login_link

    click.echo(login_link(data_dir, user))
