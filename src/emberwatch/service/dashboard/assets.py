"""What pages load: scripts and styles from installed wheels, the map's outlines, and the stream of changes."""

import json
from collections.abc import AsyncIterator
from pathlib import Path

from fastapi import APIRouter, Response
from fastapi.responses import FileResponse, StreamingResponse
from xstatic.pkg import leaflet

from emberwatch.errors import InputError
from emberwatch.report import page
from emberwatch.service.access import Viewer
from emberwatch.service.api.common import TheService
from emberwatch.service.dashboard.pages import STATIC_FOLDER
from emberwatch.site import Site
from emberwatch.store.database import NotFoundError

HEARTBEAT_S = 5  # live.js gives the connection up after three of these
MAX_OUTLINES_MB = 20

_FILES = {
    "plotly.js": page.plotly_script(),
    "charts.js": page.STATIC_FOLDER / "charts.js",
    **{name: Path(leaflet.BASE_DIR, name) for name in ("leaflet.js", "leaflet.css")},
    **{path.name: path for path in STATIC_FOLDER.glob("*.js")},
}

router = APIRouter(include_in_schema=False)


@router.get("/static/{name}")
def static_file(_: Viewer, name: str) -> Response:
    """One of the listed files."""
    if name not in _FILES:
        raise NotFoundError("There is no such file.")
    return FileResponse(_FILES[name], headers={"Cache-Control": "private, max-age=3600"})


@router.get("/live")
async def live(_: Viewer, service: TheService) -> Response:
    """An event whenever something changes, and a heartbeat. Events carry no data: the page fetches itself again."""

    async def events() -> AsyncIterator[str]:
        yield "retry: 2000\n\n"
        async for _topics in service.changes.follow(heartbeat_s=HEARTBEAT_S):
            yield "data: changed\n\n"

    headers = {"Cache-Control": "no-store", "X-Accel-Buffering": "no"}
    return StreamingResponse(events(), media_type="text/event-stream", headers=headers)


def outlines_router(site: Site) -> APIRouter:
    """Serve the site's GeoJSON. It is read now, so that a mistake in it shows at the start."""
    outlines = _read_outlines(site.map.outlines) if site.map.outlines else '{"type":"FeatureCollection","features":[]}'
    own = APIRouter(include_in_schema=False)

    @own.get("/outlines")
    def get_outlines(_: Viewer) -> Response:
        return Response(outlines, media_type="application/geo+json")

    return own


def _read_outlines(path: Path) -> str:
    if path.stat().st_size > MAX_OUTLINES_MB * 2**20:
        raise InputError(f"outlines may take {MAX_OUTLINES_MB} MB.", file=path, fix="Simplify them in your GIS.")
    try:
        shapes = json.loads(path.read_bytes())
        if shapes["type"] in ("FeatureCollection", "Feature", "Polygon", "MultiPolygon"):
            return json.dumps(shapes, separators=(",", ":"), allow_nan=False)
    except (ValueError, LookupError, TypeError, RecursionError):
        pass
    raise InputError("this is not GeoJSON.", file=path, fix="Export the outlines as GeoJSON, in WGS 84.")
