"""The `--site` option of the commands that work on a site's database."""

from pathlib import Path
from typing import Annotated

import typer

DEFAULT_SITE = Path("site.toml")
SiteFile = Annotated[Path, typer.Option("--site", exists=True, dir_okay=False, help="The site file.")]
