"""`feedscope token`."""

from pathlib import Path
from typing import TYPE_CHECKING

import click

from appliance.cli.options import data_dir_option

if TYPE_CHECKING:
    from appliance.access.vault import Role


@click.command("token")
@click.argument("name", default="script")
@click.option("--role", type=click.Choice(["operator", "viewer"]), default="operator", show_default=True)
@click.option("--list", "show", is_flag=True, help="List the tokens instead.")
@click.option("--revoke", metavar="ID", help="Revoke a token instead.")
@data_dir_option
def command(name: str, role: "Role", show: bool, revoke: str | None, data_dir: Path) -> None:
    """Print a new API token.

    Send it as `Authorization: Bearer TOKEN`. NAME says what it is for, in lists and in the audit log.
    """
    from appliance.access import tokens

    if revoke:
        tokens.revoke(data_dir, revoke)
    elif show:
        for token in tokens.listed(data_dir):
            click.echo(f"{token['id']}  {token['role']:8}  {token['name']}")
    else:
        click.echo(tokens.create(data_dir, name, role))
