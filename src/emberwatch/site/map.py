"""What the dashboard's map shows under the stations."""

from emberwatch.site.service import SitePath, WebAddress
from emberwatch.site.station import Settings


class MapSettings(Settings):
    """The `[map]` table. Without `tiles`, no page asks any other server for anything."""

    outlines: SitePath | None = None
    tiles: WebAddress | None = None
    attribution: str = ""
