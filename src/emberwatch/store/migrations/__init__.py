"""Alembic migrations. Opening a database applies those that it lacks."""

from pathlib import Path

from alembic import command
from alembic.config import Config
from alembic.util import CommandError
from sqlalchemy import Connection

from emberwatch.errors import InputError


def configuration(connection: Connection) -> Config:
    """Point Alembic at these scripts and at an open connection."""
    config = Config(attributes={"connection": connection})
    config.set_main_option("script_location", str(Path(__file__).parent).replace("%", "%%"))
    return config


def upgrade(connection: Connection) -> None:
    """Bring the schema up to date, inside the caller's transaction."""
    try:
        command.upgrade(configuration(connection), "head")
    except CommandError as error:
        raise InputError(
            f"The database belongs to a newer Emberwatch or to another program ({error}).", fix="Upgrade Emberwatch."
        ) from None
