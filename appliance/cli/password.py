"""`feedscope password`."""

from pathlib import Path
from typing import TYPE_CHECKING

import click

from appliance.cli.options import data_dir_option

if TYPE_CHECKING:
    from appliance.access.vault import Role


@click.command("password")
@click.argument("user", default="admin")
@click.option("--role", type=click.Choice(["operator", "viewer"]), help="A new user is a viewer by default.")
@click.option("--generate", is_flag=True, help="Make a random password and print it, instead of asking.")
@click.option("--if-unset", is_flag=True, help="Like --generate, but leave an existing password alone.")
@data_dir_option
def command(user: str, role: "Role | None", generate: bool, if_unset: bool, data_dir: Path) -> None:
    """Set or reset a user's password.

    USER is admin by default, and is added if new. Their browsers are logged out.
    """
    from appliance.access import users

    if if_unset and users.has_password(data_dir, user):
        return
    if generate or if_unset:
        password = users.generate_password()
        users.set_user(data_dir, user, password, role)
        click.echo(password)
    else:
        password = click.prompt(f"New password for {user}", hide_input=True, confirmation_prompt=True)
        users.set_user(data_dir, user, password, role)
