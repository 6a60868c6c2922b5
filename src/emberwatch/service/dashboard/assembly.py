"""Plugging the pages into a service."""

from emberwatch.service.core import Service
from emberwatch.service.dashboard import assets, briefing, fire, overview, sensors, session, station, warnings


def install(service: Service) -> None:
    """Give a service its pages."""
    service.routers += [page.router for page in (session, overview, station, fire, warnings, sensors, briefing)]
    service.routers += [assets.router, assets.outlines_router(service.site)]
